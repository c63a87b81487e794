#include "core/advice/findings/shortage.h"

#include "core/base/utf8.h"
#include "core/views/oom_signals.h"

#define MAX_QUOTE_CHARACTERS 120
#define MAX_LEAD_CHARACTERS 60

/* The first that a message holds decides. */
static const struct sign {
    const char *text;
    enum shortage shortage;
    const char *along_with; /* or NULL */
} signs[] = {
    {"GPU OutOfMemory", SHORT_OF_GPU_MEMORY, NULL},
    {"RMM failure", SHORT_OF_GPU_MEMORY, NULL},
    {"std::bad_alloc: out_of_memory", SHORT_OF_GPU_MEMORY, NULL},
    {"cudaErrorMemoryAllocation", SHORT_OF_GPU_MEMORY, NULL},
    {"CUDA out of memory", SHORT_OF_GPU_MEMORY, NULL},

    {"Not enough spark off-heap execution memory", SHORT_OF_OFF_HEAP, NULL},
    {"ThrowOnOomMemoryTarget$OutOfMemoryException", SHORT_OF_OFF_HEAP, NULL},
    {"MEM_CAP_EXCEEDED", SHORT_OF_OFF_HEAP, NULL},
    {"Exceeded memory pool cap", SHORT_OF_OFF_HEAP, NULL},
    {"Photon ran out of memory", SHORT_OF_OFF_HEAP, NULL},
    {"Additional allocation failed", SHORT_OF_OFF_HEAP, "Comet"},
    {"Resources exhausted", SHORT_OF_OFF_HEAP, "Comet"},
    {"Failed to acquire", SHORT_OF_OFF_HEAP, "CometNativeException"},
    {"Failed to allocate additional", SHORT_OF_OFF_HEAP, "Comet"},

    {"OutOfMemoryError: Metaspace", SHORT_OF_METASPACE, NULL},
    {"OutOfMemoryError: Compressed class space", SHORT_OF_METASPACE, NULL},
    {"OutOfMemoryError: PermGen", SHORT_OF_METASPACE, NULL},
    {"unable to create native thread", SHORT_OF_THREADS, NULL},
    {"unable to create new native thread", SHORT_OF_THREADS, NULL},
    {"Requested array size exceeds VM limit", SHORT_OF_ARRAY_LENGTH, NULL},
    {"Required array ", SHORT_OF_ARRAY_LENGTH, "OutOfMemoryError"},

    {"CpuRetryOOM", SHORT_OF_OVERHEAD, NULL},
    {"CpuSplitAndRetryOOM", SHORT_OF_OVERHEAD, NULL},
    {"exceeding memory limits", SHORT_OF_OVERHEAD, NULL},
    {"exceeding physical memory", SHORT_OF_OVERHEAD, NULL},
    {"exceeding virtual memory", SHORT_OF_OVERHEAD, NULL},
    {"beyond physical memory", SHORT_OF_OVERHEAD, NULL},
    {"beyond virtual memory", SHORT_OF_OVERHEAD, NULL},
    {"beyond the 'PHYSICAL' memory", SHORT_OF_OVERHEAD, NULL},
    {"beyond the 'VIRTUAL' memory", SHORT_OF_OVERHEAD, NULL},
    {"OOMKilled", SHORT_OF_OVERHEAD, NULL},
    {"irect buffer memory", SHORT_OF_OVERHEAD, NULL},
    {"OutOfDirectMemoryError", SHORT_OF_OVERHEAD, NULL},
    {"arrow.memory.OutOfMemoryException", SHORT_OF_OVERHEAD, NULL},
    {"OutOfMemoryError", SHORT_OF_OVERHEAD, "Unsafe.allocateMemory"},
    {"OutOfMemoryError: Map failed", SHORT_OF_OVERHEAD, NULL},

    {"\nMemoryError", SHORT_OF_PYTHON_MEMORY, NULL},
    {"ArrayMemoryError", SHORT_OF_PYTHON_MEMORY, NULL},
    {"ArrowMemoryError", SHORT_OF_PYTHON_MEMORY, NULL},

    {"Not enough memory to build and broadcast", SHORT_OF_DRIVER_MEMORY, NULL},
    {"Exception while getting task result", SHORT_OF_DRIVER_MEMORY, "OutOfMemoryError"},

    {"UNABLE_TO_ACQUIRE_MEMORY", SHORT_OF_EXECUTION_MEMORY, NULL},
    {"SparkOutOfMemoryError", SHORT_OF_EXECUTION_MEMORY, NULL},
    /* With its package: YARN's account of any failed container quotes -XX:OnOutOfMemoryError. */
    {"java.lang.OutOfMemoryError", SHORT_OF_HEAP, NULL},
    {"exited with code 52", SHORT_OF_HEAP, NULL}, /* an executor's status after that error */
    {"Exit status: 52", SHORT_OF_HEAP, NULL},
    {"exit code 52", SHORT_OF_HEAP, NULL},
};

static const struct sign *sign_in(const char *message)
{
    for (const struct sign *sign = signs; sign < signs + ARRAY_LEN(signs); sign++)
        if (text_contains(message, sign->text) &&
            (!sign->along_with || strstr(message, sign->along_with)))
            return sign;
    return NULL;
}

bool tells_of_shortage(const char *message)
{
    return is_gpu_oom(message) || sign_in(message);
}

enum shortage shortage_in(const struct site *site, const char *message)
{
    if (is_gpu_oom(message))
        return SHORT_OF_GPU_MEMORY;

    const struct sign *sign = sign_in(message);

    if (!sign)
        return SHORT_OF_NOTHING;
    if (sign->shortage == SHORT_OF_EXECUTION_MEMORY)
        return setting_is_on(site, OFF_HEAP_ENABLED) ? SHORT_OF_OFF_HEAP : SHORT_OF_HEAP;
    /* Without a limit of their own, Python's workers live in the overhead. */
    if (sign->shortage == SHORT_OF_PYTHON_MEMORY && !setting_given(site, PYTHON_MEMORY))
        return SHORT_OF_OVERHEAD;
    return sign->shortage;
}

struct str shortage_words(const char *message)
{
    const struct sign *sign = sign_in(message);
    const char *at = sign ? strstr(message, sign->text) + 1 : message;
    const char *start = at, *end = at + strcspn(at, "\r\n");
    const char *stop = memmem(at, (size_t)(end - at), ". ", 2);

    while (start > message && start[-1] != '\n' &&
           !(start[-1] == ' ' &&
             (at - start > MAX_LEAD_CHARACTERS || text_starts_with(start, "java."))))
        start--;

    struct str words =
        utf8_prefix(str_trim(str_between(start, stop ? stop : end)), MAX_QUOTE_CHARACTERS);

    words.len -= words.len && words.at[words.len - 1] == '.';
    return words;
}

const char *loss_reason(const struct executor *executor)
{
    return tells_of_shortage(executor->last_removed_reason) ? executor->last_removed_reason
                                                            : executor->removed_reason;
}
