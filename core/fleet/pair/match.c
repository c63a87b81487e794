#include "core/fleet/pair/match.h"

#include "core/base/alloc.h"
#include "core/base/hash.h"

/* How many items a refused one is tried against. It keeps a round linear. */
#define MAX_TRIES 16

struct entry {
    uint64_t key;
    size_t index;
};

typedef VEC(struct entry) entry_list;

enum pass { PASS_EQUAL_COUNTS, PASS_SAME_TRAIT, PASS_SAME_PREDECESSOR, PASS_REST };

void matching_init(struct matching *matching, size_t nbase, size_t nnew)
{
    *matching = (struct matching){.count = {nbase, nnew}, .how = xcalloc(nnew, sizeof(char *))};
    for (enum side side = 0; side < NSIDES; side++) {
        matching->partner[side] = xcalloc(matching->count[side], sizeof(size_t));
        for (size_t i = 0; i < matching->count[side]; i++)
            matching->partner[side][i] = NO_PARTNER;
    }
}

void matching_link(struct matching *matching, size_t base, size_t current, const char *how)
{
    matching->partner[SIDE_BASE][base] = current;
    matching->partner[SIDE_NEW][current] = base;
    matching->how[current] = how;
    matching->npairs++;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->index, b->index);
}

static void list_free_items(const struct matching *matching, const struct match_round *round,
                            const void *context, enum side side, enum pass pass, entry_list *list)
{
    size_t predecessor = NO_PARTNER;

    list->len = 0;
    for (size_t i = 0; i < matching->count[side]; i++) {
        uint64_t key;

        if (!matching_is_free(matching, side, i)) {
            predecessor = matching_pair_id(matching, side, i);
            continue;
        }
        key = round->key(context, side, i);
        if (key == NO_KEY)
            continue;
        if (pass == PASS_SAME_TRAIT)
            key = hash_combine(key, round->trait(context, side, i));
        else if (pass == PASS_SAME_PREDECESSOR)
            key = hash_combine(key, predecessor);
        VEC_PUSH(*list, (struct entry){key, i});
    }
    VEC_SORT(*list, compare_entries);
}

static size_t count_equal(const entry_list *list, size_t from, uint64_t key)
{
    size_t end = from;

    while (end < list->len && list->items[end].key == key)
        end++;
    return end - from;
}

static void pair_in_order(struct matching *matching, const struct match_round *round,
                          const void *context, const struct entry *base, size_t nbase,
                          const struct entry *current, size_t ncurrent)
{
    size_t next = 0;

    for (size_t i = 0; i < ncurrent; i++) {
        for (size_t j = next; j < MIN(nbase, next + MAX_TRIES); j++) {
            if (round->accepts && !round->accepts(context, base[j].index, current[i].index))
                continue;
            matching_link(matching, base[j].index, current[i].index, round->how);
            next = j + 1;
            break;
        }
    }
}

/* Tells whether it left items of a key that both sides have to a later pass. */
static bool run_pass(struct matching *matching, const struct match_round *round,
                     const void *context, enum pass pass, entry_list lists[NSIDES])
{
    const entry_list *base = &lists[SIDE_BASE], *current = &lists[SIDE_NEW];
    bool deferred = false;

    for (enum side side = 0; side < NSIDES; side++)
        list_free_items(matching, round, context, side, pass, &lists[side]);
    for (size_t b = 0, c = 0; b < base->len && c < current->len;) {
        uint64_t key = MIN(base->items[b].key, current->items[c].key);
        size_t nbase = count_equal(base, b, key), ncurrent = count_equal(current, c, key);

        if (pass <= PASS_SAME_TRAIT && (nbase != ncurrent || (round->unique_only && nbase > 1)))
            deferred |= nbase > 0 && ncurrent > 0;
        else
            pair_in_order(matching, round, context, base->items + b, nbase, current->items + c,
                          ncurrent);
        b += nbase;
        c += ncurrent;
    }
    return deferred;
}

void matching_run(struct matching *matching, const struct match_round *round, const void *context)
{
    entry_list lists[NSIDES] = {{0}};
    bool deferred;

    if (matching->npairs == MIN(matching->count[SIDE_BASE], matching->count[SIDE_NEW]))
        return;
    deferred = run_pass(matching, round, context, PASS_EQUAL_COUNTS, lists);
    if (deferred && round->trait)
        run_pass(matching, round, context, PASS_SAME_TRAIT, lists);
    if (deferred && !round->unique_only) {
        run_pass(matching, round, context, PASS_SAME_PREDECESSOR, lists);
        run_pass(matching, round, context, PASS_REST, lists);
    }
    for (enum side side = 0; side < NSIDES; side++)
        VEC_RELEASE(lists[side]);
}

bool matching_next(const struct matching *matching, struct match_cursor *cursor)
{
    size_t nnew = matching->count[SIDE_NEW];

    while (cursor->position < nnew + matching->count[SIDE_BASE]) {
        size_t i = cursor->position++;

        if (i < nnew) {
            cursor->index[SIDE_BASE] = matching->partner[SIDE_NEW][i];
            cursor->index[SIDE_NEW] = i;
            cursor->how = matching->how[i];
            return true;
        }
        if (matching_is_free(matching, SIDE_BASE, i - nnew)) {
            cursor->index[SIDE_BASE] = i - nnew;
            cursor->index[SIDE_NEW] = NO_PARTNER;
            cursor->how = NULL;
            return true;
        }
    }
    return false;
}

void matching_release(struct matching *matching)
{
    for (enum side side = 0; side < NSIDES; side++)
        free(matching->partner[side]);
    free((void *)matching->how);
    *matching = (struct matching){0};
}
