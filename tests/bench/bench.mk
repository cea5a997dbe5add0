# make bench                    every part, as Markdown; also kept in $(BUILD)/bench/figures.md
# make bench BENCH='latency startup'    some parts; an unknown name lists them
# make bench BENCH_SCALE=0.1    a tenth of the rounds and sizes, for a quick look
# make bench-docs               a full run, written into docs/performance.md

BENCH ?=
BENCH_SCALE ?= 1
BENCH_DIR := $(BUILD)/bench
BENCH_OBJECTS := $(call test_objects,tests/bench/*.c)
BENCH_HOSTS := $(patsubst tests/bench/hosts/%.c,$(BENCH_DIR)/%,$(wildcard tests/bench/hosts/*.c))

.PHONY: bench bench-programs bench-docs
bench:
	@tools/setup/install-missing build demo bench
	@$(MAKE) --no-print-directory -s bench-programs
	@{ $(BENCH_DIR)/bench $(BENCH_SCALE) $(BENCH) || rm $(BENCH_DIR)/figures.md; } \
		| tee $(BENCH_DIR)/figures.md; test -e $(BENCH_DIR)/figures.md

bench-programs: all $(BENCH_DIR)/bench $(BENCH_HOSTS) $(BENCH_DIR)/empty.so

bench-docs: bench
	sed -i '/^## Figures$$/q' docs/performance.md
	cat $(BENCH_DIR)/figures.md >>docs/performance.md
	cp $(BENCH_DIR)/load.svg docs/load.svg

$(BENCH_DIR)/bench: $(BENCH_OBJECTS) $(SUPPORT)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(LDFLAGS) -o $@ $^ -ldl -lm

$(BENCH_HOSTS): $(BENCH_DIR)/%: tests/bench/hosts/%.c $(SUPPORT)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -MMD -MP $(LDFLAGS) -o $@ $< $(SUPPORT) -lcurl

$(BENCH_DIR)/empty.so:
	@mkdir -p $(@D)
	echo 'int nothing;' | $(CC) -x c -fPIC -shared -o $@ -

-include $(BENCH_OBJECTS:.o=.d) $(BENCH_HOSTS:=.d)
