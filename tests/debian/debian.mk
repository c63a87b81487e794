.PHONY: check-debian

check-debian: ## Build, test and install on a fresh Debian 12 and 13 (as root; about half an hour)
	@scripts/install-packages test debian
	$(PYTEST) -q tests/debian
