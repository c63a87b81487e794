/* Libraries that are loaded on first use, because linking them would slow every start and swell
 * every worker. A library stays loaded. */
#ifndef CORE_INPUT_DYNAMIC_H
#define CORE_INPUT_DYNAMIC_H

#include "core/base/err.h"

struct dynamic_symbol {
    const char *name;
    void *pointer_address; /* of the function pointer to set */
};

/* In a struct of function pointers: a member with the name and type of the library's function. */
#define DYNAMIC_MEMBER(function) __typeof__(function) *(function)
#define DYNAMIC_SYMBOL(table, function) {#function, (void *)&(table).function}

/* Sets the pointers, unless an earlier call has. Any thread may call it. */
int dynamic_load(const char *soname, const struct dynamic_symbol *symbols, size_t nsymbols,
                 struct err *err);

#endif
