# Snappy (which brings libstdc++), libcurl, libcrypto and Expat are loaded on first use: see
# dynamic.h.
PACKAGES += libisal liblzf
