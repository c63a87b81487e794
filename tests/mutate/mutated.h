/* A threshold that the environment can move, so it cannot size an array or start a static one.
 *
 * MUTANT is "HEADER:NAME up" or "HEADER:NAME down". If MUTANT_READS names a file, each threshold
 * that the process reads is noted in it. */
#ifndef TESTS_MUTATE_MUTATED_H
#define TESTS_MUTATE_MUTATED_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUTATED(name, value) \
    __extension__({ \
        static _Thread_local double factor_; \
        factor_ = factor_ > 0 ? factor_ : mutant_factor(name); \
        (__typeof__(value))mutated(value, factor_, (__typeof__(value))0.5 == 0); \
    })

static inline double mutant_factor(const char *name)
{
    const char *mutant = getenv("MUTANT"), *path = getenv("MUTANT_READS");
    size_t len = strlen(name);
    FILE *reads = path ? fopen(path, "ae") : NULL;

    if (reads) {
        fprintf(reads, "%s\n", name);
        fclose(reads);
    }
    if (!mutant || strncmp(mutant, name, len) != 0 || mutant[len] != ' ')
        return 1;
    return strcmp(mutant + len, " up") == 0 ? 1.25 : 0.75;
}

/* An integer moves by at least one. */
static inline double mutated(double value, double factor, bool is_integer)
{
    return !is_integer ? value * factor : factor > 1 ? ceil(value * factor) : floor(value * factor);
}

#endif
