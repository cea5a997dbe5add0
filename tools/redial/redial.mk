TOOL_LIBS ?= -lelf

$(BUILD)/tests/unit: $(BUILD)/obj/tools/redial/stats_rows.o
