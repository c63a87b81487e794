# Neither runs under ASan, which needs the allocator to itself, and terabytes of address space.
.PHONY: check-faults check-limits
check-faults: all $(BUILD)/faults.so ## Fail each call of a sweep in turn, and damage logs
	$(RUN_TESTS) tests/faults --ignore tests/faults/test_limits.py

check-limits: all ## Profile huge and absurd logs under caps on memory and CPU time
	SPARKPROF=$(abspath $(PROGRAM)) $(PYTEST) -q tests/faults/test_limits.py

$(BUILD)/faults.so: tests/faults/shim.c $(BUILD)/flags
	@echo "cc $<"
	@$(CC) $(ALL_CPPFLAGS) -U_FORTIFY_SOURCE $(ALL_CFLAGS) -fPIC -shared -o $@ $< -ldl
