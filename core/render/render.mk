# Embeds the files of core/render/assets: each becomes an entry of assets.inc, which assets.c
# includes. A page's scripts are joined into one module, so their import lines are left out.

ASSETS := $(sort $(wildcard $(addprefix core/render/assets/*.,css html js)))
GENERATED += $(BUILD)/core/render/assets.inc

$(BUILD)/core/render/assets.inc: $(ASSETS) core/render/render.mk
	@mkdir -p $(@D)
	@echo "embed $@"
	@set -e; export LC_ALL=C; for file in $(ASSETS); do \
		echo "const char asset_$$(basename $$file | tr .- __)[] = {"; \
		sed -e '/^import .*;$$/d' -e '/^import /,/;$$/d' -e 's/^ *//' $$file | \
			od -An -v -to1 | sed "s/ \([0-7]\{3\}\)/'\\\\\1',/g"; \
		echo "0};"; \
	done >$@
