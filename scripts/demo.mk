.PHONY: demo

demo: ## Install what is missing, build, and profile the bundled logs
	@scripts/install-packages build
	@$(MAKE) --no-print-directory $(JOBS) all
	$(PROGRAM) --combined --html -o $(BUILD)/demo fixtures/logs
	@echo "Open $(abspath $(BUILD))/demo/rapids_4_spark_profile/index.html in a browser."
