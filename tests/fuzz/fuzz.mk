# make fuzz                  each target in turn, for FUZZ_SECONDS; -j runs them side by side
# make fuzz-url              one of them
# A finding ends the run, and is kept as BUILD/fuzz/NAME-crash-HASH. Give that to BUILD/fuzz/NAME.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ := $(BUILD)/fuzz
FUZZ_CC = clang $(BASE_CFLAGS) -DREDIAL_VERSION='"$(VERSION)"' -O1 -g \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_OBJECTS := $(patsubst $(BUILD)/obj/%,$(FUZZ)/obj/%,$(CORE_OBJECTS)) \
	$(patsubst %,$(FUZZ)/obj/tools/redial/%.o,stats_rows stats_print)

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz:
	@tools/setup/install-missing build fuzz
	@$(MAKE) --no-print-directory $(FUZZ_TARGETS:%=fuzz-%)

# Inputs are long enough to pass the limit on a config's line.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ)/%
	tests/fuzz/seed $* $<-corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=9000 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
		-artifact_prefix=$<- $<-corpus

$(FUZZ_TARGETS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/obj/tests/fuzz/%.o $(FUZZ_OBJECTS)
	$(FUZZ_CC) -o $@ $^ $(INIH_LIBS) -Wl,--as-needed -lcurl

$(FUZZ)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(FUZZ_CC) -MMD -MP -c -o $@ $<

-include $(FUZZ_OBJECTS:.o=.d) $(FUZZ_TARGETS:%=$(FUZZ)/obj/tests/fuzz/%.d)
