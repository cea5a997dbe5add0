# The parts of shim/transfer that call no libcurl.

$(BUILD)/tests/unit: $(call objects,$(patsubst %,shim/transfer/%.c,buffer registry timetable))
