#include "core/input/dynamic.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static int load(const char *soname, const struct dynamic_symbol *symbols, size_t nsymbols,
                struct err *err)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);

    if (!library)
        return err_set(err, "this needs the library %s: %s", soname, dlerror());
    for (size_t i = 0; i < nsymbols; i++) {
        void *function = dlsym(library, symbols[i].name);

        if (!function)
            return err_set(err, "%s is too old: it lacks %s", soname, symbols[i].name);
        memcpy(symbols[i].pointer_address, (void *)&function, sizeof function);
    }
    return 0;
}

int dynamic_load(const char *soname, const struct dynamic_symbol *symbols, size_t nsymbols,
                 struct err *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *last;

    pthread_mutex_lock(&lock);
    memcpy((void *)&last, symbols[nsymbols - 1].pointer_address, sizeof last);

    int rc = last ? 0 : load(soname, symbols, nsymbols, err);

    pthread_mutex_unlock(&lock);
    return rc;
}
