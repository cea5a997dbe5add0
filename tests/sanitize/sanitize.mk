# make sanitize                          all the tests under each sanitizer, built in BUILD/NAME
# make sanitize-thread ONLY='handles/*'  one of them, and some tests

SANITIZE_address := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_thread := -fsanitize=thread

.PHONY: sanitize sanitize-address sanitize-thread
sanitize:
	@$(MAKE) --no-print-directory -j1 -k sanitize-address sanitize-thread

sanitize-address sanitize-thread: export ASAN_OPTIONS = allocator_may_return_null=1
sanitize-address sanitize-thread: export TSAN_OPTIONS = allocator_may_return_null=1:halt_on_error=1
sanitize-address sanitize-thread: sanitize-%:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/$* LTO= CFLAGS='-O1 -g $(SANITIZE_$*)'

$(patsubst %,$(BUILD)/tests/%,unit e2e differential): $(BUILD)/test-obj/tests/sanitize/arena.o
