/* Tells a server that is down from a file that is broken, so that a sweep waits for it once and not
 * for each log. A process judges each server by all of its own requests to it. */
#ifndef CORE_INPUT_REMOTE_OUTAGE_H
#define CORE_INPUT_REMOTE_OUTAGE_H

#include "core/base/err.h"
#include "core/base/str.h"

/* One request's view of its server. */
struct outage_watch {
    struct server *server;
    int64_t counted_in; /* the spell of failures in which this request has been counted */
    bool is_trial;      /* it began after the server had been found down */
};

enum outage {
    OUTAGE_NONE,      /* only this request is known to fail */
    OUTAGE_SUSPECTED, /* several do, and none succeeds: worth waiting out */
    OUTAGE_CERTAIN,   /* that has lasted too long */
};

/* Fails, with EHOSTDOWN, if the server of `address` has been given up for good. */
int outage_begin(struct outage_watch *watch, const char *address, struct err *err);
/* The server has done as asked, or refused with a reason. */
void outage_note_answer(struct outage_watch *watch);
/* A try that began at `began_ms` has failed with `status`, or with 0 for none. OUTAGE_CERTAIN
 * replaces the message. */
enum outage outage_note_failure(struct outage_watch *watch, int64_t began_ms, int status,
                                int patience_seconds, struct err *err);

#endif
