#include "core/render/slots.h"

#include "core/base/alloc.h"

struct heap_entry {
    int64_t key;
    uint32_t slot;
};

/* A binary heap with the least key first. */
typedef VEC(struct heap_entry) slot_heap;

static void heap_push(slot_heap *heap, int64_t key, uint32_t slot)
{
    size_t at = heap->len;

    VEC_RESERVE(*heap, at + 1);
    for (heap->len++; at && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = (struct heap_entry){key, slot};
}

static uint32_t heap_pop(slot_heap *heap)
{
    struct heap_entry *items = heap->items, last = items[--heap->len];
    uint32_t slot = items[0].slot;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < heap->len; at = child) {
        child += child + 1 < heap->len && items[child + 1].key < items[child].key;
        if (items[child].key >= last.key)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return slot;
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

size_t slots_assign(struct bar *bars, size_t count)
{
    slot_heap busy = {0}, idle = {0}; /* keyed by the end of the bar, and by the slot itself */
    uint32_t nslots = 0;

    if (count > 1)
        qsort(bars, count, sizeof *bars, compare_bars);
    for (size_t i = 0; i < count; i++) {
        while (busy.len && busy.items[0].key <= bars[i].start_ms) {
            uint32_t slot = heap_pop(&busy);

            heap_push(&idle, slot, slot);
        }
        bars[i].slot = idle.len ? heap_pop(&idle) : nslots++;
        heap_push(&busy, bars[i].end_ms, bars[i].slot);
    }
    VEC_RELEASE(busy);
    VEC_RELEASE(idle);
    return nslots;
}
