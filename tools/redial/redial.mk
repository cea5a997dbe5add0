TOOL_LIBS ?= -lelf
