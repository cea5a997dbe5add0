# Plain `make` builds the library and the tool. The other targets live beside what they serve.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
LTO ?= -flto=auto
MACHINE := $(shell $(CC) -dumpmachine)

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla
BASE_CFLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(WARNINGS)
# Fortified calls are glibc's alone, and a musl child inherits LD_PRELOAD. Unwind tables let a
# program's exceptions pass through the hooks.
PRODUCT_CFLAGS = $(BASE_CFLAGS) -DREDIAL_VERSION='"$(VERSION)"' $(CPPFLAGS) $(CFLAGS) $(LTO) \
	-U_FORTIFY_SOURCE -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-fasynchronous-unwind-tables
# libgcc's atomics import __getauxval, which would stop a musl child too.
PRODUCT_CFLAGS += $(if $(filter aarch64%,$(MACHINE)),-mno-outline-atomics)
INIH_LIBS ?= -l:libinih.a

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(wildcard $(1))))
# The tool and the unit tests link the very objects that the library decides with.
CORE_OBJECTS := $(call objects,shim/policy/*.c shim/process/*.c shim/log/*.c shim/state/*.c \
	config/*.c)
SHIM_OBJECTS := $(call objects,shim/hooks/*.c shim/hooks/*.S shim/transfer/*.c shim/real/*.c)
TOOL_OBJECTS := $(call objects,tools/redial/*.c)

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/libredial.so $(BUILD)/redial

# Every process under LD_PRELOAD loads it, so it binds lazily and has few segments.
$(BUILD)/libredial.so: $(SHIM_OBJECTS) $(CORE_OBJECTS) shim/hooks/exports.map
	$(CC) $(PRODUCT_CFLAGS) -shared $(LDFLAGS) -Wl,--version-script=shim/hooks/exports.map \
		-Wl,-Bsymbolic-functions,-z,relro,-z,nodelete,-z,noseparate-code,--as-needed \
		-o $@ $(filter %.o,$^) $(INIH_LIBS) -ldl

$(BUILD)/redial: $(TOOL_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(PRODUCT_CFLAGS) $(LDFLAGS) -o $@ $^ $(INIH_LIBS) $(TOOL_LIBS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(PRODUCT_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.S Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(CORE_OBJECTS) $(SHIM_OBJECTS) $(TOOL_OBJECTS))
include $(wildcard tests/*.mk tests/*/*.mk tools/*/*.mk)
