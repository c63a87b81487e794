/* What to do about the errors that users meet most. */
#ifndef CORE_ADVICE_FINDINGS_REMEDIES_H
#define CORE_ADVICE_FINDINGS_REMEDIES_H

#include "core/advice/findings/rules.h"

enum remedy_kind {
    NO_REMEDY,      /* the error is not a known one, and nothing was appended */
    REMEDY_NEEDED,  /* every try would fail alike */
    ERROR_MAY_PASS, /* another try may work */
};

/* Appends whole sentences about the root cause of `message`. */
enum remedy_kind advise_remedy(struct buf *advice, const struct inquiry *inquiry,
                               const char *message);

#endif
