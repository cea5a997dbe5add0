# What redial notes at load, such as standard error, can only be set in a process that a test starts.

UNIT_PROGRAMS := $(patsubst tests/unit/programs/%.c,$(BUILD)/tests/programs/%,\
	$(wildcard tests/unit/programs/*.c))

$(BUILD)/tests/unit: $(UNIT_PROGRAMS)

$(BUILD)/tests/programs/%: tests/unit/programs/%.c $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(LTO) $(LDFLAGS) -o $@ $^ $(INIH_LIBS)
