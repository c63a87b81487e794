#include "core/json/scan.h"

#include "core/base/str.h"
#include "core/json/scan_vector.h"

static bool always(void)
{
    return true;
}

static const char *portable_string_stop(const char *at)
{
    while (*at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    return at;
}

static const char *portable_container_end(const char *at, const char *end)
{
    bool in_string = false;

    for (size_t depth = 1; at < end;) {
        char byte = *at++;

        if (byte == '\\')
            at += *at == '"' || *at == '\\';
        else if (byte == '"')
            in_string = !in_string;
        else if (in_string)
            continue;
        else if (byte == '{' || byte == '[')
            depth++;
        else if ((byte == '}' || byte == ']') && --depth == 0)
            return at;
    }
    return NULL;
}

static const struct scanner portable = {"portable", always, portable_string_stop,
                                        portable_container_end};

const struct scanner *const scanners[] = {
#if defined(__x86_64__)
    &avx2_scanner,
    &sse2_scanner,
#elif defined(__aarch64__) && defined(__AARCH64EL__)
    &neon_scanner,
#endif
    &portable,
};
const size_t nscanners = ARRAY_LEN(scanners);

int scanner_choose(const struct scanner **scanner, struct err *err)
{
    const char *wanted = text_or(getenv(SCANNER_VARIABLE), "");

    for (size_t i = 0; i < nscanners; i++) {
        *scanner = scanners[i];
        if ((!*wanted || text_equal(wanted, scanners[i]->name)) && scanners[i]->is_supported())
            return 0;
    }
    return err_set(err, SCANNER_VARIABLE "=%s is not a variant that this processor can run",
                   wanted);
}
