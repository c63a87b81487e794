#include "core/input/remote/outage.h"

#include <errno.h>
#include <pthread.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/input/address.h"

/* So many requests must fail, with no success between them, before the server is suspected. */
#define SUSPECT_AFTER 3
/* A few broken files can look like an outage. So this many new requests still get one try each. */
#define TRIALS 16

struct server {
    char *name;
    int64_t spell; /* counts the successes, each of which ends a spell of failures */
    int nfailing, nfailed_trials;
    int64_t failing_since_ms;
    bool is_down;
    struct err why;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct text_map servers;

static struct server *server_of(const char *address)
{
    struct url url = address_split(address);
    char *name = xasprintf("%.*s://%.*s", STR_ARGS(url.scheme), STR_ARGS(url.host));
    struct server *server = text_map_get(&servers, str_of(name));

    if (server) {
        free(name);
        return server;
    }
    server = xmalloc(sizeof *server);
    *server = (struct server){.name = name, .spell = 1};
    text_map_put(&servers, str_of(name), server);
    return server;
}

int outage_begin(struct outage_watch *watch, const char *address, struct err *err)
{
    pthread_mutex_lock(&lock);

    struct server *server = server_of(address);
    bool is_given_up = server->nfailed_trials >= TRIALS;

    *watch = (struct outage_watch){.server = server, .is_trial = server->is_down};
    if (is_given_up)
        *err = server->why;
    pthread_mutex_unlock(&lock);
    return is_given_up ? -1 : 0;
}

void outage_note_answer(struct outage_watch *watch)
{
    struct server *server = watch->server;

    pthread_mutex_lock(&lock);
    server->spell++;
    server->nfailing = server->nfailed_trials = 0;
    server->is_down = false;
    pthread_mutex_unlock(&lock);
}

/* The words do not depend on the request, so that all the logs that are lost share one message. */
static void declare_down(struct server *server, int status, int patience_seconds)
{
    if (status)
        err_describe(&server->why, "the server answered HTTP %d", status);
    else
        err_describe(&server->why, "the server did not answer");
    err_add_context(&server->why, "gave up on %s, where every request failed for %d s",
                    server->name, patience_seconds);
    server->why.system_error = EHOSTDOWN;
    server->is_down = true;
}

enum outage outage_note_failure(struct outage_watch *watch, int64_t began_ms, int status,
                                int patience_seconds, struct err *err)
{
    struct server *server = watch->server;

    pthread_mutex_lock(&lock);
    if (!server->nfailing)
        server->failing_since_ms = began_ms;
    server->nfailing += watch->counted_in != server->spell;
    watch->counted_in = server->spell;

    enum outage outage = server->nfailing >= SUSPECT_AFTER ? OUTAGE_SUSPECTED : OUTAGE_NONE;

    if (outage == OUTAGE_SUSPECTED && !server->is_down &&
        clock_now_ms() - server->failing_since_ms >= (int64_t)patience_seconds * 1000)
        declare_down(server, status, patience_seconds);
    if (server->is_down) {
        server->nfailed_trials += watch->is_trial;
        *err = server->why;
        outage = OUTAGE_CERTAIN;
    }
    pthread_mutex_unlock(&lock);
    return outage;
}
