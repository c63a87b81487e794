#include "core/render/bar_rows.h"

#include "core/base/alloc.h"

struct heap_entry {
    int64_t key;
    size_t value;
};

/* A binary heap with the least key first. */
typedef VEC(struct heap_entry) slot_heap;

static void heap_push(slot_heap *heap, int64_t key, size_t value)
{
    size_t at = heap->len;

    VEC_RESERVE(*heap, at + 1);
    for (heap->len++; at && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = (struct heap_entry){key, value};
}

static size_t heap_pop(slot_heap *heap)
{
    struct heap_entry *items = heap->items, last = items[--heap->len];
    size_t value = items[0].value;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < heap->len; at = child) {
        child += child + 1 < heap->len && items[child + 1].key < items[child].key;
        if (items[child].key >= last.key)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return value;
}

static int compare_bars(const void *left, const void *right)
{
    const struct bar *a = left, *b = right;

    if (a->start_ms != b->start_ms)
        return COMPARE(a->start_ms, b->start_ms);
    if (a->end_ms != b->end_ms)
        return COMPARE(a->end_ms, b->end_ms);
    if (a->subject != b->subject)
        return COMPARE(a->subject, b->subject);
    return COMPARE(a->task_id, b->task_id);
}

/* Ends the bar that is due first at `now_ms`, if that is soon enough to be a handover. */
static void trim_for_handover(struct bar *bars, slot_heap *busy, int64_t now_ms)
{
    struct bar *due = &bars[busy->items[0].value];

    if (due->end_ms - MAX_HANDOVER_MS > now_ms)
        return;
    due->trimmed_ms = (unsigned)(due->end_ms - now_ms);
    due->end_ms = busy->items[0].key = now_ms;
}

static void free_ended(const struct bar *bars, slot_heap *busy, slot_heap *idle, int64_t now_ms)
{
    while (busy->len && busy->items[0].key <= now_ms) {
        unsigned slot = bars[heap_pop(busy)].slot;

        heap_push(idle, slot, slot);
    }
}

size_t bars_assign_slots(struct bar *bars, size_t count, size_t capacity)
{
    slot_heap busy = {0}, idle = {0}; /* bars by their end, and slots by their number */
    size_t nslots = 0;

    if (count > 1)
        qsort(bars, count, sizeof *bars, compare_bars);
    for (size_t i = 0; i < count; i++) {
        free_ended(bars, &busy, &idle, bars[i].start_ms);
        if (capacity && busy.len >= capacity) {
            trim_for_handover(bars, &busy, bars[i].start_ms);
            free_ended(bars, &busy, &idle, bars[i].start_ms);
        }
        bars[i].slot = (unsigned)(idle.len ? heap_pop(&idle) : nslots++);
        heap_push(&busy, bars[i].end_ms, i);
    }
    VEC_RELEASE(busy);
    VEC_RELEASE(idle);
    return nslots;
}
