#include "cmd/nearest.h"

#include <ctype.h>

#include "core/base/alloc.h"

#define MAX_NAME_LEN 63
#define MIN_PART_LEN 3

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t edit_distance(struct str a, struct str b)
{
    size_t cost[MAX_NAME_LEN + 1][MAX_NAME_LEN + 1];

    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }

            size_t least = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;

            least = MIN(least, cost[i - 1][j - 1] + !alike(a.at[i - 1], b.at[j - 1]));
            if (i > 1 && j > 1 && alike(a.at[i - 1], b.at[j - 2]) &&
                alike(a.at[i - 2], b.at[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    }
    return cost[a.len][b.len];
}

void nearest_consider(struct nearest *nearest, const char *candidate)
{
    struct str typed = nearest->typed, name = str_of(candidate);

    if (typed.len > MAX_NAME_LEN || name.len > MAX_NAME_LEN)
        return;

    size_t distance = edit_distance(typed, name), tolerated = MAX(typed.len / 3, 1);
    const char *part =
        typed.len >= MIN_PART_LEN ? memmem(name.at, name.len, typed.at, typed.len) : NULL;

    /* Part of a name is worth suggesting too, after any slip of the fingers; its start first. */
    if (distance > tolerated && !part)
        return;
    if (distance > tolerated)
        distance = tolerated + (part == name.at ? 1 : 2);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
