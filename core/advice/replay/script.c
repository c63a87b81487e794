#include "core/advice/replay/script.h"

#include <math.h>

size_t script_add_moment(struct script *script, double recorded_ms)
{
    VEC_PUSH(script->steps, (struct step){.recorded_begin_ms = recorded_ms,
                                          .recorded_end_ms = recorded_ms,
                                          .delay_ms = INFINITY});
    return script->steps.len - 1;
}

void script_add_wait(struct script *script, size_t waiter, size_t awaited)
{
    struct step *later = &script->steps.items[waiter], *earlier = &script->steps.items[awaited];

    later->delay_ms =
        fmin(later->delay_ms, fmax(later->recorded_begin_ms - earlier->recorded_end_ms, 0));
    later->nwaits++;
    VEC_PUSH(earlier->followers, waiter);
}

void script_release(struct script *script)
{
    VEC_EACH (step, script->steps)
        VEC_RELEASE(step->followers);
    VEC_RELEASE(script->steps);
    VEC_RELEASE(script->capacity);
    arena_release(&script->arena);
}
