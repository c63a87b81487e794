#include "core/advice/tuner/tuning.h"

#include "core/advice/tuner/output.h"
#include "core/advice/tuner/rules.h"

TABLE_DEFINE(setting_changes_table, setting_change, SETTING_CHANGE_COLUMNS,
             .name = "setting_changes", .title = "Setting Changes",
             .about = "With --auto-tuner: a setting that the tuner would change, and why.");

static void copy_sheet(struct tuning *tuning, const struct sheet *sheet)
{
    struct arena *texts = &tuning->texts;

    VEC_EACH (each, sheet->proposals) {
        const struct proposal *proposal = *each;
        const char *current = properties_get(&sheet->logged, proposal->name);

        if (proposal->value && !sheet_is_change(sheet, proposal))
            continue;
        *VEC_ADD(tuning->changes) = (struct setting_change){
            .name = arena_text(texts, str_of(proposal->name)),
            .current = current ? arena_text(texts, str_of(current)) : NULL,
            .recommended = proposal->value ? arena_text(texts, str_of(proposal->value)) : NULL,
            .reason = arena_printf(texts, "%s.", proposal->reason),
            .needs_cluster = proposal->needs_cluster && sheet->now.manager == MANAGER_LOCAL,
        };
    }
    VEC_EACH (note, sheet->notes)
        VEC_PUSH(tuning->notes, arena_printf(texts, "%s.", *note));
}

int tuning_make(struct tuning *tuning, const struct profile *profile, struct err *err)
{
    struct profile_options options = *profile->options;
    struct target target;
    struct sheet sheet;

    if (!options.auto_tuner)
        options.worker_info = options.target_cluster_info = options.tuning_configs = NULL;

    int rc = target_load(&target, &options, err);

    if (rc == 0) {
        sheet_init(&sheet, &target, profile);
        tune_app(&sheet, profile);
        output_prepare(&sheet);
        copy_sheet(tuning, &sheet);
        sheet_release(&sheet);
    }
    target_release(&target);
    return rc;
}

void tuning_release(struct tuning *tuning)
{
    VEC_RELEASE(tuning->changes);
    VEC_RELEASE(tuning->notes);
    arena_release(&tuning->texts);
}

static void setting_changes_rows(const struct profile *profile, SINK(setting_change) out)
{
    struct tuning tuning = {0};
    struct err told_by_the_text_report;

    tuning_make(&tuning, profile, &told_by_the_text_report);
    VEC_EACH (change, tuning.changes)
        table_add(out, change);
    tuning_release(&tuning);
}

VIEW_OF_TABLE(setting_changes, setting_change);
