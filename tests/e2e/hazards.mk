# What starvation_test.c and hazards_test.c need.

# The library's own objects, linked so that its allocations go to the test binary.
STARVED := $(BUILD)/tests/starved/libredial.so
ALLOCATORS := malloc calloc realloc aligned_alloc strdup strndup mmap64
E2E_LIBS += $(ALLOCATORS:%=-Wl,--export-dynamic-symbol=__wrap_%)

e2e-programs: $(STARVED) $(BUILD)/tests/hosts/thrower

$(STARVED): $(SHIM_OBJECTS) $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(PRODUCT_CFLAGS) -shared $(LDFLAGS) -Wl,--version-script=shim/hooks/exports.map \
		-Wl,-Bsymbolic-functions $(ALLOCATORS:%=-Wl,--wrap=%) -o $@ $^ $(INIH_LIBS) -ldl

$(BUILD)/tests/hosts/thrower: tests/hosts/thrower.cc $(LIBCURL_NAMES)
	@mkdir -p $(@D)
	$(CXX) -Wall -Wextra $(CFLAGS) $(LDFLAGS) -o $@ $< $(ANY_LIBCURL)
