/* What to do about the errors that users meet most. */
#ifndef CORE_ADVICE_FINDINGS_REMEDIES_H
#define CORE_ADVICE_FINDINGS_REMEDIES_H

#include "core/advice/findings/rules.h"

/* Appends whole sentences about the root cause of `message`. False, and nothing is appended, if it
 * is not an error that has a known remedy. */
bool advise_remedy(struct buf *advice, const struct inquiry *inquiry, const char *message);

#endif
