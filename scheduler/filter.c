#include "scheduler/filter.h"

#include "core/base/hash.h"

static bool is_in_shard(struct shard shard, const struct log *log)
{
    return !shard.count ||
           hash_str(str_of(log->address)) % (uint64_t)shard.count == (uint64_t)shard.index - 1;
}

static int compare_ages(const void *left, const void *right, void *oldest_first)
{
    const struct log *a = *(const struct log *const *)left, *b = *(const struct log *const *)right;
    int64_t a_ns = log_mtime_ns(a), b_ns = log_mtime_ns(b);
    int order = a_ns != b_ns ? COMPARE(a_ns, b_ns) : strcmp(a->address, b->address);

    return *(bool *)oldest_first ? order : -order;
}

void filter_logs(const struct filters *filters, const log_list *logs, log_refs *chosen,
                 log_refs *spare)
{
    struct age_filter by_age = filters->by_age;
    log_refs matching = {0};

    VEC_EACH (log, *logs) {
        bool is_failure = log->problem && log->named;

        if (is_failure && is_in_shard(filters->shard, log))
            VEC_PUSH(*chosen, log);
        if (!is_failure &&
            (!filters->name_part || text_contains(log_name(log), filters->name_part)))
            VEC_PUSH(matching, log);
    }
    if (by_age.count && matching.len > 1)
        qsort_r(matching.items, matching.len, sizeof *matching.items, compare_ages, &by_age.oldest);
    for (size_t i = 0; i < matching.len; i++) {
        if (!by_age.count || i < (size_t)by_age.count) {
            if (is_in_shard(filters->shard, matching.items[i]))
                VEC_PUSH(*chosen, matching.items[i]);
        } else if (filters->shard.count <= 1) {
            VEC_PUSH(*spare, matching.items[i]);
        }
    }
    VEC_RELEASE(matching);
}
