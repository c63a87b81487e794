# Embeds the files of core/render/assets in assets.inc, which assets.c includes. A page is an HTML
# file and the script of the same name; the other scripts enter through their imports.

ASSETS := $(sort $(wildcard $(addprefix core/render/assets/*.,css html js)))
PAGE_SCRIPTS := $(wildcard $(patsubst %.html,%.js,$(filter %.html,$(ASSETS))))
GENERATED += $(BUILD)/core/render/assets.inc

$(BUILD)/core/render/assets.inc: $(ASSETS) scripts/embed-assets
	@mkdir -p $(@D)
	@echo "embed $@"
	@scripts/embed-assets $(filter-out %.js,$(ASSETS)) $(PAGE_SCRIPTS) >$@
