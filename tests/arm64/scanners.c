/* Holds each vector scanner against the portable one, on seeded soups of JSON's special bytes. It
 * needs no library but libc, so that any machine can build it for arm64 and run it under QEMU. */
#include <stdio.h>

#include "core/json/padding.h"
#include "core/json/scan.h"

#define ROUNDS 200000
#define MAX_LEN 300

static size_t fill(char *line, unsigned *seed)
{
    static const char special[] = "\"\"\\{}[]\t\x1f\x7f\x80\xfb ";
    size_t len = (size_t)rand_r(seed) % MAX_LEN;
    int sparseness = 1 + rand_r(seed) % 40;

    for (size_t i = 0; i < len + 1 + LINE_PADDING; i++)
        line[i] =
            rand_r(seed) % sparseness ? 'a' : special[(size_t)rand_r(seed) % (sizeof special - 1)];
    line[len] = '\n';
    return len;
}

int main(void)
{
    const struct scanner *portable = scanners[nscanners - 1], *vector = scanners[0];
    char line[MAX_LEN + 1 + LINE_PADDING];
    unsigned seed = 1;
    int failed = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const char *end = line + fill(line, &seed);

        failed += vector->string_stop(line) != portable->string_stop(line) ||
                  vector->container_end(line, end) != portable->container_end(line, end);
    }
    printf("%s against %s: %d of %d lines differ\n", vector->name, portable->name, failed, ROUNDS);
    return failed || vector == portable;
}
