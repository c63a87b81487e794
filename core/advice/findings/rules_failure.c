/* retries and executor_loss: what went wrong, and what to try. search_failures finds the cases. */
#include "core/advice/findings/failures.h"
#include "core/facts/parts.h"

static void quote_error(struct buf *out, const char *message)
{
    struct intern_pool texts = {0};
    struct str brief = str_of(text_or(facts_brief_error(&texts, message), "no reason given"));

    brief.len -= brief.len && brief.at[brief.len - 1] == '.';
    buf_add_str(out, brief);
    intern_release(&texts);
}

static void advise_against_loss(const struct inquiry *inquiry, struct buf *advice)
{
    if (release_since(inquiry, 3, 1) && !is_on(inquiry, "spark.decommission.enabled", false))
        buf_add_text(advice, "If the machines are pre-emptible, set spark.decommission.enabled and "
                             "spark.storage.decommission.enabled to true, so that their shuffle "
                             "data moves in time.");
    else if (!is_on(inquiry, "spark.shuffle.service.enabled", false))
        buf_add_text(advice, "With spark.shuffle.service.enabled=true, shuffle data outlives its "
                             "executor.");
}

static void explain_retries(const struct inquiry *inquiry, const struct suspect *suspect,
                            struct wording *out)
{
    const struct stage_fact *stage = suspect->stage;

    if (stage->failed_tasks > 0)
        buf_printf(&out->evidence, "%" PRId64 " of %" PRId64 " tasks failed%s", stage->failed_tasks,
                   stage->tasks, stage->repeated_tasks > 0 ? " and " : "");
    if (stage->repeated_tasks > 0)
        buf_printf(&out->evidence, "%" PRId64 " task%s ran again for lost output",
                   stage->repeated_tasks, plural(stage->repeated_tasks));
    buf_printf(&out->evidence, ", wasting %s of task time",
               human_duration(stage->wasted_time_ms).text);
    if (suspect->subject) {
        buf_printf(&out->evidence,
                   "; %" PRId64 " failed like this: ", suspect->figures[RETRY_TASKS]);
        quote_error(&out->evidence, suspect->subject);
    }
    buf_add_char(&out->evidence, '.');
    if (suspect->figures[RETRY_CLASS] != FAILED_EXCEPTION) {
        buf_add_text(&out->advice,
                     "Executors or their shuffle data went away: their logs tell why. ");
        advise_against_loss(inquiry, &out->advice);
    } else if (suspect->harm != HARM_NONE) {
        buf_add_text(&out->advice, "Fix the error in the code or the data; failed_tasks.csv lists "
                                   "the tries. Only if it comes and goes, raise ");
        name_setting(&out->advice, inquiry, "spark.task.maxFailures",
                     runs_locally(inquiry) ? "1" : "4");
        buf_add_char(&out->advice, '.');
    } else {
        buf_add_text(&out->advice, "Fix the error that failed_tasks.csv shows.");

        const char *exclusion = release_since(inquiry, 3, 1) ? "spark.excludeOnFailure.enabled"
                                                             : "spark.blacklist.enabled";

        if (!runs_locally(inquiry) && !is_on(inquiry, exclusion, false))
            buf_printf(&out->advice, " If hosts.csv puts the failures on one host, set %s=true.",
                       exclusion);
    }
}

static void explain_loss(const struct inquiry *inquiry, const struct suspect *suspect,
                         struct wording *out)
{
    const struct executor *executor = suspect->executor;
    const char *reason = executor->removed_reason;
    int64_t tasks = suspect->figures[LOSS_TASKS];
    int64_t after_ms = elapsed(inquiry->app->start_ms, executor->removed_ms);

    buf_printf(&out->evidence, "Executor %s on %s was lost", executor->id,
               text_or(executor->host, "an unknown host"));
    if (after_ms >= 0)
        buf_printf(&out->evidence, " %s into the run", human_duration(after_ms).text);
    if (tasks)
        buf_printf(&out->evidence, ", with %" PRId64 " running task%s", tasks, plural(tasks));
    buf_add_text(&out->evidence, ": ");
    quote_error(&out->evidence, reason);
    buf_add_char(&out->evidence, '.');
    if (shortage_in(reason) != SHORT_OF_NOTHING) {
        buf_add_text(&out->advice, "It ran out of memory: see the oom finding.");
    } else if (text_contains(reason, "code 137") || text_contains(reason, "status: 137")) {
        buf_add_text(&out->advice, "Status 137 means that it was killed, most often by the kernel "
                                   "for its memory. If the host's log says so, raise ");
        name_setting(&out->advice, inquiry, "spark.executor.memoryOverhead", "10 % of the heap");
        buf_add_char(&out->advice, '.');
    } else if (text_contains(reason, "heartbeat")) {
        buf_add_text(&out->advice, "Look for long GC pauses in its log, and raise ");
        name_heap_setting(&out->advice, inquiry);
        buf_add_text(&out->advice, " or ");
        name_setting(&out->advice, inquiry, "spark.network.timeout", "120s");
        buf_add_char(&out->advice, '.');
    } else {
        buf_add_text(&out->advice, "Its log, or its host's, tells why. ");
        advise_against_loss(inquiry, &out->advice);
    }
}

const struct rule retries_rule = {"retries", explain_retries, COST_OF_WORK, .at_any_cost = true};
const struct rule loss_rule = {"executor_loss", explain_loss, COST_OF_WORK, .at_any_cost = true};
