# The libraries' headers are the same on every architecture, so the host's serve for compiling.
ARM64_HEADERS = -idirafter /usr/include -idirafter /usr/include/$(shell $(CC) -print-multiarch)

.PHONY: check-arm64 objects
check-arm64: ## Compile everything for arm64, and test the NEON scanner under QEMU
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc CFLAGS=-O1 \
		CPPFLAGS='$(ARM64_HEADERS)' objects $(BUILD)/arm64/scanners
	qemu-aarch64 $(BUILD)/arm64/scanners

objects: $(OBJECTS)

$(BUILD)/scanners: $(addprefix $(BUILD)/,tests/arm64/scanners.o core/base/err.o \
		core/json/scan.o core/json/scan_neon.o core/json/scan_x86.o)
	$(CC) -static -o $@ $^
