# Snappy (which brings libstdc++), libcurl, libcrypto, Expat and inih are loaded on first use:
# see dynamic.h.
PACKAGES += libisal liblzf
