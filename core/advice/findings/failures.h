/* What the search for failures hands to the rules that put them into words. */
#ifndef CORE_ADVICE_FINDINGS_FAILURES_H
#define CORE_ADVICE_FINDINGS_FAILURES_H

#include "core/advice/findings/rules.h"

extern const struct rule retries_rule, loss_rule;

enum failure_class { FAILED_OOM, FAILED_EXCEPTION, FAILED_EXECUTOR, FAILED_FETCH, FAILURE_CLASSES };

/* The figures of each rule's suspects. For oom and retries, `subject` is a failure's message. */
enum { OOM_SHORTAGE, OOM_TASKS };
enum { RETRY_CLASS, RETRY_TASKS };
enum { LOSS_TASKS };

/* What ran out, by the text of a failure, which may be NULL. */
enum shortage shortage_in(const char *message);

#endif
