# make lint checks the layout and runs clang-tidy; make tidy/FILE.c runs it on one file.

C_FILES = $(shell find shim config tests tools -name '*.[ch]' | sort)

.PHONY: lint check-format format
lint:
	@$(MAKE) --no-print-directory -k check-format $(addprefix tidy/,$(filter %.c,$(C_FILES)))

check-format:
	@clang-format --dry-run --Werror $(C_FILES)

format:
	@clang-format -i $(C_FILES)

tidy/%.c: %.c
	@clang-tidy --quiet $< -- $(TEST_CFLAGS) -fno-caret-diagnostics
