/* A folder that is being filled, with the size of each file that has been written in it. While it
 * is open, outfiles in that folder are created through its descriptor and note themselves here.
 * That spares the kernel a walk down the path for each file, and the folder a listing. */
#ifndef CORE_BASE_LEDGER_H
#define CORE_BASE_LEDGER_H

#include "core/base/buf.h"
#include "core/base/err.h"

struct ledger_entry {
    const char *name; /* below the folder */
    int64_t size;
};

typedef VEC(struct ledger_entry *) ledger_entries;

/* Makes the folder. A process has one ledger at a time, and closes it also after a failure. */
int ledger_open(const char *folder, struct err *err);
void ledger_close(void);
/* In the order of a walk that sorts each directory by bytes. NULL if it is another folder's. */
const ledger_entries *ledger_entries_of(const char *folder);

/* For outfiles, on any thread. The first is open(), and the second ignores a file elsewhere. */
int ledger_create(const char *path, int flags);
void ledger_note(const char *path, int64_t size);

#endif
