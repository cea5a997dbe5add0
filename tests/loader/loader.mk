# The programs and modules of tests/e2e/loader_test.c. They are built without CFLAGS, as other
# people's would be.

LOADER := $(BUILD)/tests/loader
LOADER_CC = $(CC) $(BASE_CFLAGS) -O2 -g -fPIC -pthread -o $@ $(filter %.c,$^)
LOADER_MODULE = mkdir -p $(@D) && $(LOADER_CC) -shared -Wl,-z,lazy,-z,relro,-rpath,'$$ORIGIN'
LOADER_PROGRAM = mkdir -p $(@D) && $(LOADER_CC) -rdynamic \
	-Wl,--enable-new-dtags,-rpath,'$$ORIGIN/modules'
LOADER_HEADERS := $(wildcard tests/loader/*.h) tests/loader/loader.mk
SYSTEM_LIBCURL = $$($(CC) -print-file-name=libcurl.so)

FETCHERS := $(patsubst %,$(LOADER)/modules/%.so,openssl gnutls unversioned hardened renamed mocked)
LOADER_PIECES := $(patsubst %,$(LOADER)/modules/%.so,curl_tracer dlsym_tracer mock_libcurl)

e2e-programs: $(FETCHERS) $(LOADER_PIECES) $(LOADER)/modules/relay.so $(LOADER)/driver \
	$(LOADER)/linked-driver $(LOADER)/static-driver $(LOADER)/unoptimised/libredial.so

$(LOADER)/modules/openssl.so: FETCHER_FLAGS = -lcurl
$(LOADER)/modules/gnutls.so: FETCHER_FLAGS = -l:libcurl-gnutls.so.4
$(LOADER)/modules/unversioned.so: FETCHER_FLAGS = $(LIBCURL_NAMES)
$(LOADER)/modules/hardened.so: FETCHER_FLAGS = -DWITH_TABLE -fno-plt -Wl,-z,now -lcurl
$(LOADER)/modules/renamed.so: FETCHER_FLAGS = $(LOADER)/modules/libfetch-1a2b.so
$(LOADER)/modules/mocked.so: FETCHER_FLAGS = -L$(@D) -l:mock_libcurl.so
$(LOADER)/modules/unversioned.so: $(LIBCURL_NAMES)
$(LOADER)/modules/renamed.so: $(LOADER)/modules/libfetch-1a2b.so
$(LOADER)/modules/mocked.so: $(LOADER)/modules/mock_libcurl.so

$(FETCHERS): tests/loader/fetcher.c $(LOADER_HEADERS)
	$(LOADER_MODULE) $(FETCHER_FLAGS) -ldl

# With the older kind of hash table, which nothing else here has.
$(LOADER_PIECES): $(LOADER)/modules/%.so: tests/loader/%.c $(LOADER_HEADERS)
	$(LOADER_MODULE) -Wl,--hash-style=sysv -ldl

$(LOADER)/modules/relay.so: tests/loader/relay.c $(LOADER)/modules/gnutls.so
	$(LOADER_MODULE) -L$(@D) -l:gnutls.so -ldl

# As a Python wheel bundles it.
$(LOADER)/modules/libfetch-1a2b.so:
	@mkdir -p $(@D)
	patchelf --set-soname $(@F) --output $@ "$(SYSTEM_LIBCURL)"

$(LOADER)/driver: tests/loader/driver.c $(LOADER_HEADERS)
	$(LOADER_PROGRAM) -ldl

$(LOADER)/linked-driver: tests/loader/driver.c tests/loader/fetcher.c $(LOADER_HEADERS)
	$(LOADER_PROGRAM) -no-pie -lcurl -ldl

$(LOADER)/static-driver: tests/loader/driver.c tests/loader/fetcher.c $(LOADER_HEADERS)
	$(LOADER_PROGRAM) -l:libcurl.a $$(ldd "$(SYSTEM_LIBCURL)" | awk '/=>/ { print $$3 }') -ldl

# A C wrapper's tail call is lost at -O0, so the tests run against such a build as well.
$(LOADER)/unoptimised/libredial.so: $(BUILD)/libredial.so
	@$(MAKE) --no-print-directory BUILD=$(@D) CFLAGS='-O0 -g' LDFLAGS= LTO= $@
	@touch $@
