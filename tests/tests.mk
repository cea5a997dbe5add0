# make test                     installs what is missing, then runs everything
# make test-unit, make test-e2e one binary, with no set-up
# make test-e2e ONLY='gate/*'   the tests that match SUITE/NAME

TEST_CFLAGS = $(BASE_CFLAGS) -DREDIAL_VERSION='"$(VERSION)"' -DSOURCE_DIR='"$(CURDIR)"' \
	-DBUILD_DIR='"$(abspath $(BUILD))"' $(CPPFLAGS) $(CFLAGS) -pthread
# End-to-end tests mostly wait, so more of them run at once than there are cores.
TEST_JOBS ?= 8
TEST_FLAGS ?=
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))
CRITERION_FLAGS = --jobs $(TEST_JOBS) $(if $(ONLY),--filter '$(ONLY)') $(TEST_FLAGS)

test_objects = $(patsubst %.c,$(BUILD)/test-obj/%.o,$(wildcard $(1)))
SUPPORT_OBJECTS := $(call test_objects,tests/support/*.c)
UNIT_OBJECTS := $(call test_objects,tests/unit/*.c)
E2E_OBJECTS := $(call test_objects,tests/e2e/*.c)
# An archive, so that a program links only the parts that it uses.
SUPPORT := $(BUILD)/tests/libsupport.a
FAULT_SERVER := $(BUILD)/tests/fault-server

# tests/hosts/NAME_module.c becomes NAME_module.so, and any other NAME.c a program. A host that
# needs more sets HOST_CFLAGS or HOST_LIBS for its own target.
HOST_MODULES := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/hosts/*_module.c))
HOST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter-out %_module.c,$(wildcard tests/hosts/*.c)))
HOST_LIBS = $(ANY_LIBCURL) -ldl
$(BUILD)/tests/hosts/libuv_fetch: HOST_LIBS += -luv
$(BUILD)/tests/hosts/sanitizer_first_module.so: HOST_LIBS = -Wl,-z,initfirst

# Linking against names alone leaves out Debian's symbol versions, and lazy binding lets a function
# be absent until it is called. So LD_LIBRARY_PATH can swap in any build of libcurl.
LIBCURL_NAMES := $(BUILD)/tests/link/libcurl-names.so
ANY_LIBCURL = -Wl,-z,lazy,--as-needed $(LIBCURL_NAMES)

.PHONY: test test-programs test-unit test-e2e e2e-programs
test:
	@tools/setup/install-missing build demo test
	@$(MAKE) --no-print-directory $(PARALLEL) test-programs
	@$(MAKE) --no-print-directory -j1 -k test-unit test-e2e test-differential

test-programs: $(BUILD)/tests/unit e2e-programs
e2e-programs: all $(BUILD)/tests/e2e $(FAULT_SERVER) $(HOST_PROGRAMS) $(HOST_MODULES)

test-unit: $(BUILD)/tests/unit
	$< $(CRITERION_FLAGS)

test-e2e: e2e-programs
	$(BUILD)/tests/e2e $(CRITERION_FLAGS)

$(BUILD)/tests/unit: $(UNIT_OBJECTS) $(CORE_OBJECTS) $(SUPPORT) $(LIBCURL_NAMES)
	$(CC) $(TEST_CFLAGS) $(LTO) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(INIH_LIBS) $(UNIT_LIBS) \
		-lcriterion $(ANY_LIBCURL) -ldl -lm

$(BUILD)/tests/e2e: $(E2E_OBJECTS) $(SUPPORT) $(LIBCURL_NAMES)
	$(CC) $(TEST_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(E2E_LIBS) \
		-lcriterion $(ANY_LIBCURL) -ldl -lm

# Not from the archive, so that the demo builds without Criterion.
$(FAULT_SERVER): tests/support/program/fault_server.c \
		$(call test_objects,$(patsubst %,tests/support/%.c,server reply net threads bytes check))
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(LDFLAGS) -o $@ $^

$(SUPPORT): $(SUPPORT_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(LIBCURL_NAMES):
	@mkdir -p $(@D)
	nm -D --defined-only "$$($(CC) -print-file-name=libcurl.so)" \
		| sed -n 's/.* T \(curl_[a-z0-9_]*\).*/void \1(void) {}/p' \
		| $(CC) -x c -w -fPIC -shared -Wl,-soname,libcurl.so.4 -o $@ -

$(BUILD)/tests/hosts/%_module.so: tests/hosts/%_module.c $(LIBCURL_NAMES)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(HOST_CFLAGS) -MMD -MP -fPIC -shared $(LDFLAGS) -o $@ $< $(HOST_LIBS)

$(BUILD)/tests/hosts/%: tests/hosts/%.c $(LIBCURL_NAMES)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(HOST_CFLAGS) -MMD -MP $(LDFLAGS) -o $@ $< $(HOST_LIBS)

$(BUILD)/test-obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -MMD -MP -c -o $@ $<

-include $(patsubst %.o,%.d,$(SUPPORT_OBJECTS) $(UNIT_OBJECTS) $(E2E_OBJECTS))
-include $(HOST_MODULES:.so=.d) $(HOST_PROGRAMS:=.d)
