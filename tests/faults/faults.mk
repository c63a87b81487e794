.PHONY: check-faults
check-faults: $(PROGRAM) $(BUILD)/faults.so ## Fail each call of a sweep in turn, and damage logs
	SPARKPROF=$(abspath $(PROGRAM)) $(PYTEST) -q tests/faults

$(BUILD)/faults.so: tests/faults/shim.c $(BUILD)/flags
	@echo "cc $<"
	@$(CC) $(ALL_CPPFLAGS) -U_FORTIFY_SOURCE $(ALL_CFLAGS) -fPIC -shared -o $@ $< -ldl
