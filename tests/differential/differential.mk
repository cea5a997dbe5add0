# make test-differential [SEED=1] [SEQUENCES=2000]   random sequences, with and without redial
# make soak [SEED=1] [SEQUENCES=100000] [TRANSFERS=1000000]

PLAYER_OBJECTS := $(call test_objects,tests/differential/player/*.c)
DIFFERENTIAL_OBJECTS := $(call test_objects,tests/differential/*.c tests/e2e/main.c)
DIFFERENTIAL_PROGRAMS := $(BUILD)/tests/differential $(BUILD)/tests/player

.PHONY: test-differential soak
test-programs: $(DIFFERENTIAL_PROGRAMS)

# The tests read these from the environment.
soak: export SEQUENCES ?= 100000
soak: export TRANSFERS ?= 1000000
soak test-differential: all $(DIFFERENTIAL_PROGRAMS)
	$(BUILD)/tests/differential $(CRITERION_FLAGS) $(if $(filter soak,$@),--verbose)

$(BUILD)/tests/differential: $(DIFFERENTIAL_OBJECTS) $(SUPPORT) $(LIBCURL_NAMES)
	$(CC) $(TEST_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) -lcriterion $(ANY_LIBCURL) -ldl

$(BUILD)/tests/player: $(PLAYER_OBJECTS) $(SUPPORT) $(LIBCURL_NAMES)
	$(CC) $(TEST_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(ANY_LIBCURL) -ldl

-include $(patsubst %.o,%.d,$(PLAYER_OBJECTS) $(DIFFERENTIAL_OBJECTS))
