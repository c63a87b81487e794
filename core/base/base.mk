PACKAGES += libutf8proc
