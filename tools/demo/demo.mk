.PHONY: demo
demo:
	@tools/setup/install-missing build demo
	@$(MAKE) -s --no-print-directory $(PARALLEL) all $(FAULT_SERVER)
	@tools/demo/run $(BUILD)
