#include "core/fleet/pair/pair.h"

#include "core/base/hash.h"
#include "core/facts/shape.h"
#include "core/facts/shape_operator.h"
#include "core/fleet/pair/plan.h"

#define BY_PLAN "plan"
#define BY_OPERATORS "operators"
#define BY_DESCRIPTION "description"

/* One application's facts, by query. */
struct run {
    const struct query_fact *queries;
    size_t nqueries;
    struct query_parts *parts; /* for each query, and a last one for the jobs without SQL */
    VEC(struct stage_attempts) stages;
};

static size_t owner_of(const struct facts *facts, int64_t sql_id)
{
    const struct query_fact *query = facts_find_query(facts, sql_id);

    return query ? (size_t)(query - facts->queries.items) : facts->queries.len;
}

static int compare_owners(const void *left, const void *right)
{
    const struct stage_attempts *a = left, *b = right;

    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a->first, b->first);
}

static void run_init(struct run *run, const struct facts *facts)
{
    *run = (struct run){.queries = facts->queries.items, .nqueries = facts->queries.len};
    run->parts = xcalloc(run->nqueries + 1, sizeof *run->parts);
    VEC_EACH (node, facts->operators) {
        size_t owner = owner_of(facts, node->sql_id);
        struct query_parts *parts = &run->parts[owner];

        if (owner < run->nqueries && parts->noperators == 0)
            parts->operators = node;
        if (parts->operators && parts->operators + parts->noperators == node)
            parts->noperators++;
    }
    VEC_EACH (stage, facts->stages) {
        if (run->stages.len > 0 && stage[-1].id == stage->id)
            run->stages.items[run->stages.len - 1].count++;
        else
            VEC_PUSH(run->stages, (struct stage_attempts){.first = stage,
                                                          .count = 1,
                                                          .owner = owner_of(facts, stage->sql_id)});
    }
    VEC_SORT(run->stages, compare_owners);
    VEC_EACH (stage, run->stages)
        if (run->parts[stage->owner].nstages++ == 0)
            run->parts[stage->owner].stages = stage;
}

static const struct query_fact *query_at(const void *runs, enum side side, size_t index)
{
    return &((const struct run *)runs)[side].queries[index];
}

static uint64_t both_keys(uint64_t first, uint64_t second)
{
    return first == NO_KEY ? NO_KEY : hash_combine(first, second);
}

static uint64_t plan_key(const void *runs, enum side side, size_t index)
{
    const char *shape = query_at(runs, side, index)->plan_shape;

    return shape ? hash_str(str_of(shape)) : NO_KEY;
}

static uint64_t description_key(const void *runs, enum side side, size_t index)
{
    const char *description = query_at(runs, side, index)->description;

    return name_shape(str_of(description), is_call_site(description) ? MASK_NUMBERS : MASK_RUN_IDS);
}

static uint64_t given_description_key(const void *runs, enum side side, size_t index)
{
    const char *description = query_at(runs, side, index)->description;

    if (!description || !*description || is_call_site(description))
        return NO_KEY;
    return description_key(runs, side, index);
}

static uint64_t plan_and_text_key(const void *runs, enum side side, size_t index)
{
    const char *description = text_or(query_at(runs, side, index)->description, "");

    /* A call site's line says less than the order does, once lines have been inserted. */
    if (is_call_site(description))
        return NO_KEY;
    return both_keys(plan_key(runs, side, index), hash_str(str_of(description)));
}

static uint64_t plan_and_description_key(const void *runs, enum side side, size_t index)
{
    return both_keys(plan_key(runs, side, index), description_key(runs, side, index));
}

static uint64_t outline_key(const void *runs, enum side side, size_t index)
{
    return plan_outline(&((const struct run *)runs)[side].parts[index]);
}

static uint64_t outline_and_description_key(const void *runs, enum side side, size_t index)
{
    return both_keys(outline_key(runs, side, index), description_key(runs, side, index));
}

static bool plans_are_alike(const void *context, size_t base, size_t current)
{
    const struct run *runs = context;

    return plans_resemble(&runs[SIDE_BASE].parts[base], &runs[SIDE_NEW].parts[current]);
}

static bool uses_gpu(const struct query_parts *parts)
{
    for (size_t i = 0; i < parts->noperators; i++)
        if (operator_kind(parts->operators[i].name).on_gpu)
            return true;
    return false;
}

/* Two descriptions that somebody chose, on two different plans, are two different queries. */
static bool may_be_one_query(const void *context, size_t base, size_t current)
{
    const struct run *runs = context;

    if (uses_gpu(&runs[SIDE_BASE].parts[base]) != uses_gpu(&runs[SIDE_NEW].parts[current]))
        return true;
    return (given_description_key(runs, SIDE_BASE, base) == NO_KEY ||
            given_description_key(runs, SIDE_NEW, current) == NO_KEY) &&
           plans_are_alike(runs, base, current);
}

/* A write can be logged as several executions under one description, of which one does the work. */
static bool ran_stages(const void *runs, enum side side, size_t index)
{
    return ((const struct run *)runs)[side].parts[index].nstages > 0;
}

static const struct match_round query_rounds[] = {
    {.how = BY_PLAN, .key = plan_and_text_key, .trait = ran_stages},
    {.how = BY_PLAN, .key = plan_and_description_key, .trait = ran_stages},
    {.how = BY_DESCRIPTION, .key = given_description_key, .trait = ran_stages, .unique_only = true},
    {.how = BY_PLAN, .key = plan_key, .trait = ran_stages},
    {.how = BY_OPERATORS, .key = outline_and_description_key, .trait = ran_stages},
    {.how = BY_DESCRIPTION,
     .key = description_key,
     .trait = ran_stages,
     .accepts = plans_are_alike},
    {.how = BY_OPERATORS, .key = outline_key, .trait = ran_stages, .accepts = may_be_one_query},
};

static struct pair_range add_operators(struct pairing *pairing, const struct matching *matching,
                                       const struct query_parts parts[NSIDES])
{
    size_t first = pairing->operators.len;

    for (struct match_cursor pair = {0}; matching_next(matching, &pair);)
        VEC_PUSH(pairing->operators,
                 (struct operator_pair){
                     ITEM_OR_NULL(parts[SIDE_BASE].operators, pair.index[SIDE_BASE]),
                     ITEM_OR_NULL(parts[SIDE_NEW].operators, pair.index[SIDE_NEW]),
                 });
    return (struct pair_range){first, pairing->operators.len - first};
}

static struct pair_range add_stages(struct pairing *pairing, const struct matching *matching,
                                    const struct query_parts parts[NSIDES])
{
    size_t first = pairing->stages.len;

    for (struct match_cursor pair = {0}; matching_next(matching, &pair);) {
        struct stage_attempts sides[NSIDES] = {{0}};

        for (enum side side = 0; side < NSIDES; side++)
            if (pair.index[side] < parts[side].nstages)
                sides[side] = parts[side].stages[pair.index[side]];
        VEC_PUSH(pairing->stages,
                 (struct stage_pair){sides[SIDE_BASE].first, sides[SIDE_NEW].first,
                                     sides[SIDE_BASE].count, sides[SIDE_NEW].count, pair.how,
                                     MAX(sides[SIDE_BASE].plan, sides[SIDE_NEW].plan)});
    }
    return (struct pair_range){first, pairing->stages.len - first};
}

/* Pairs what ran within the parts at `index`, and gives their ranges. */
static struct query_pair add_parts(struct pairing *pairing, const struct run runs[NSIDES],
                                   const size_t index[NSIDES])
{
    struct query_parts parts[NSIDES] = {{0}};
    struct matching operators, stages;
    struct query_pair pair = {0};

    for (enum side side = 0; side < NSIDES; side++)
        if (index[side] != NO_PARTNER)
            parts[side] = runs[side].parts[index[side]];
    match_operators(&operators, parts);
    match_stages(&stages, parts, &operators);
    pair.operators = add_operators(pairing, &operators, parts);
    for (size_t i = pair.operators.first; i < pairing->operators.len; i++)
        mark_changed_stages(parts, &pairing->operators.items[i]);
    pair.stages = add_stages(pairing, &stages, parts);
    matching_release(&stages);
    matching_release(&operators);
    return pair;
}

void pair_facts(struct pairing *pairing, const struct facts *base, const struct facts *current)
{
    const size_t without_sql[NSIDES] = {base->queries.len, current->queries.len};
    struct run runs[NSIDES];
    struct matching queries;

    run_init(&runs[SIDE_BASE], base);
    run_init(&runs[SIDE_NEW], current);
    matching_init(&queries, base->queries.len, current->queries.len);
    for (size_t i = 0; i < ARRAY_LEN(query_rounds); i++)
        matching_run(&queries, &query_rounds[i], runs);
    for (struct match_cursor at = {0}; matching_next(&queries, &at);) {
        struct query_pair pair = add_parts(pairing, runs, at.index);

        pair.base = ITEM_OR_NULL(base->queries.items, at.index[SIDE_BASE]);
        pair.current = ITEM_OR_NULL(current->queries.items, at.index[SIDE_NEW]);
        pair.match = at.how;
        VEC_PUSH(pairing->queries, pair);
    }
    pairing->plain_stages = add_parts(pairing, runs, without_sql).stages;
    matching_release(&queries);
    for (enum side side = 0; side < NSIDES; side++) {
        free(runs[side].parts);
        VEC_RELEASE(runs[side].stages);
    }
}

void pairing_release(struct pairing *pairing)
{
    VEC_RELEASE(pairing->queries);
    VEC_RELEASE(pairing->stages);
    VEC_RELEASE(pairing->operators);
}
