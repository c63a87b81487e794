/* Which pool of memory ran out, by the words of a failure. */
#ifndef CORE_ADVICE_FINDINGS_SHORTAGE_H
#define CORE_ADVICE_FINDINGS_SHORTAGE_H

#include "core/advice/findings/findings.h"
#include "core/advice/known_settings.h"

/* `message` may be NULL. */
bool tells_of_shortage(const char *message);
/* The pool, for a task or an executor that has these settings. */
enum shortage shortage_in(const struct site *site, const char *message);
/* The line that tells of the shortage, up to the end of that sentence. */
struct str shortage_words(const char *message);

/* The driver may notice that an executor has gone before the cluster manager tells it why. */
const char *loss_reason(const struct executor *executor);

#endif
