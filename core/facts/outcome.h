/* How the application ended, and with which failure. */
#ifndef CORE_FACTS_OUTCOME_H
#define CORE_FACTS_OUTCOME_H

#include "core/facts/facts.h"
#include "core/model/app.h"

/* A failure that the application did not go on from. Each part is NULL if it has none, and all are
 * if there is no such failure. */
struct last_failure {
    const struct stream *stream;
    const struct query_fact *query; /* the root execution */
    const struct job *job;
    const struct stage_attempt *attempt; /* the stage that failed the job */
    const char *message;                 /* the fullest account of it */
    bool was_cancelled;                  /* stopped from outside */
};

/* Needs the facts of the queries, and the application's kind. */
struct last_failure last_failure_of(const struct facts *facts, const struct app *app);

/* Whether the job was stopped from outside, and did not fail by itself. */
bool job_was_cancelled(const struct job *job);

/* By its RDDs, or else by the reason for its failure. */
bool attempt_is_barrier(const struct stage_attempt *attempt);

/* The job whose failure ended the query, or NULL. */
const struct job *query_fatal_job(const struct app *app, const struct query *query);

/* The stream of whose batch the query is a part, or NULL. */
const struct stream *stream_of_query(const struct app *app, const struct query *query);
/* Whether it ended with an error of its own, rather than by being stopped. */
bool stream_died(const struct stream *stream);

#endif
