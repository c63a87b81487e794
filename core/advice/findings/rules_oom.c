/* oom: which memory ran out, and what gives more of it. search_failures finds the cases. */
#include "core/advice/findings/advise.h"
#include "core/advice/findings/failures.h"
#include "core/base/utf8.h"
#include "core/views/oom_signals.h"

#define MAX_QUOTE_CHARACTERS 120

/* The first that a message holds decides. */
static const struct sign {
    const char *text;
    enum shortage shortage;
} signs[] = {
    {"GPU OutOfMemory", SHORT_OF_GPU_MEMORY},
    {"RMM failure", SHORT_OF_GPU_MEMORY},
    {"std::bad_alloc: out_of_memory", SHORT_OF_GPU_MEMORY},
    {"cudaErrorMemoryAllocation", SHORT_OF_GPU_MEMORY},
    {"CpuRetryOOM", SHORT_OF_OVERHEAD},
    {"CpuSplitAndRetryOOM", SHORT_OF_OVERHEAD},
    {"exceeding memory limits", SHORT_OF_OVERHEAD},
    {"exceeding physical memory", SHORT_OF_OVERHEAD},
    {"beyond physical memory", SHORT_OF_OVERHEAD},
    {"beyond the 'PHYSICAL' memory", SHORT_OF_OVERHEAD},
    {"OOMKilled", SHORT_OF_OVERHEAD},
    {"irect buffer memory", SHORT_OF_OVERHEAD},
    {"OutOfDirectMemoryError", SHORT_OF_OVERHEAD},
    {"\nMemoryError", SHORT_OF_OVERHEAD}, /* Python's */
    {"ArrayMemoryError", SHORT_OF_OVERHEAD},
    {"Not enough memory to build and broadcast", SHORT_OF_DRIVER_MEMORY},
    {"OutOfMemoryError", SHORT_OF_HEAP},
    {"exited with code 52", SHORT_OF_HEAP}, /* an executor's status after that error */
    {"Exit status: 52", SHORT_OF_HEAP},
    {"exit code 52", SHORT_OF_HEAP},
};

static const struct sign *sign_in(const char *message)
{
    for (size_t i = 0; i < ARRAY_LEN(signs); i++)
        if (text_contains(message, signs[i].text))
            return &signs[i];
    return NULL;
}

enum shortage shortage_in(const char *message)
{
    if (is_gpu_oom(message))
        return SHORT_OF_GPU_MEMORY;

    const struct sign *sign = sign_in(message);

    return sign ? sign->shortage : SHORT_OF_NOTHING;
}

/* The line that tells of the shortage, up to the end of that sentence. */
static struct str telling_words(const char *message)
{
    const struct sign *sign = sign_in(message);
    const char *at = sign ? strstr(message, sign->text) + 1 : message;
    const char *start = at, *end = at + strcspn(at, "\r\n");
    const char *stop = memmem(at, (size_t)(end - at), ". ", 2);

    while (start > message && start[-1] != '\n' && !(start[-1] == ' ' && at - start > 60))
        start--;
    return utf8_prefix(str_trim(str_between(start, stop ? stop : end)), MAX_QUOTE_CHARACTERS);
}

static void advise_oom(const struct inquiry *inquiry, const struct suspect *suspect,
                       struct buf *advice)
{
    enum shortage shortage = (enum shortage)suspect->figures[OOM_SHORTAGE];

    if (shortage == SHORT_OF_GPU_MEMORY) {
        advise_gpu_memory(advice, inquiry, suspect->stage);
    } else if (shortage == SHORT_OF_DRIVER_MEMORY) {
        raise_setting(advice, inquiry, DRIVER_MEMORY);
        buf_add_text(advice, ", or bring less to the driver: collect fewer rows, and ");
        lower_setting(advice, inquiry, BROADCAST_THRESHOLD);
        buf_add_char(advice, '.');
    } else {
        if (shortage == SHORT_OF_HEAP)
            raise_setting(advice, inquiry, heap_setting(&inquiry->site));
        else
            advise_more_overhead(advice, inquiry);
        buf_add_text(advice, ", or make the tasks smaller: ");
        advise_smaller_tasks(advice, inquiry, suspect->stage);
        buf_add_char(advice, '.');
    }
}

static void explain_oom(const struct inquiry *inquiry, const struct suspect *suspect,
                        struct wording *out)
{
    static const char *const memories[] = {
        [SHORT_OF_GPU_MEMORY] = "GPU memory",
        [SHORT_OF_OVERHEAD] = "memory outside the heap",
        [SHORT_OF_DRIVER_MEMORY] = "memory",
        [SHORT_OF_HEAP] = "heap",
    };
    struct str words = telling_words(suspect->subject);
    int64_t tasks = suspect->figures[OOM_TASKS];

    if (suspect->stage)
        buf_printf(&out->evidence, "%" PRId64 " of %" PRId64 " tasks", tasks,
                   suspect->stage->tasks);
    else if (suspect->executor)
        buf_printf(&out->evidence, "Executor %s", suspect->executor->id);
    else
        buf_add_text(&out->evidence, "The driver");
    buf_printf(&out->evidence, " ran out of %s (%.*s).", memories[suspect->figures[OOM_SHORTAGE]],
               (int)words.len, words.at);
    advise_oom(inquiry, suspect, &out->advice);
}

const struct rule oom_rule = {"oom", explain_oom, COST_OF_WORK, .at_any_cost = true};
