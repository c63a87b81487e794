# Snappy (which brings libstdc++), libcurl and Expat are loaded on first use: see dynamic.h.
PACKAGES += libisal liblzf
