#include "worker/write_folder.h"

#include "core/advice/findings/findings.h"
#include "core/advice/replay/what_if.h"
#include "core/advice/tuner/tuner.h"
#include "core/base/file.h"
#include "core/folder/catalog.h"
#include "core/folder/platform_files.h"
#include "core/render/render.h"
#include "core/views/connect.h"
#include "core/views/plans/plan_text.h"

static int write_tables(const struct profile *profile, const char *folder, struct buf *report,
                        struct err *err)
{
    enum report_section section = SECTION_NONE;

    for (const struct catalog_entry *entry = catalog; entry < catalog + catalog_len; entry++) {
        struct table_writer out;

        if (entry->is_enabled && !entry->is_enabled(profile->options))
            continue;
        while (section < entry->section)
            buf_printf(report, "\n%s\n", report_section_heading(++section));
        table_writer_open(&out, entry->view->table, folder, OUTFILE_STAGED, profile->options->style,
                          entry->section == SECTION_NONE ? NULL : report);
        entry->view->add_rows(profile, &out);
        if (table_writer_close(&out, err) < 0)
            return -1;
    }
    return 0;
}

static int write_tables_and_report(const struct profile *profile, const char *folder,
                                   struct err *err)
{
    struct outfile report;

    outfile_init(&report, folder, REPORT_FILE, OUTFILE_STAGED);
    findings_describe(profile->findings, &report.buf);
    what_if_describe(profile, &report.buf);

    int rc = write_tables(profile, folder, &report.buf, err);

    if (rc == 0 && profile->options->auto_tuner) {
        buf_add_text(&report.buf, "\n" TUNER_HEADING "\n");
        rc = tuner_advise_app(profile, folder, &report.buf, err);
    }
    if (rc == 0)
        rc = outfile_commit(&report, err);
    outfile_abandon(&report);
    return rc;
}

int write_folder(const struct profile *profile, const char *staged_folder, struct err *err)
{
    const struct profile_options *options = profile->options;
    const struct {
        bool wanted;
        int (*write)(const struct profile *profile, const char *staged_folder, struct err *err);
    } outputs[] = {
        {true, write_tables_and_report},
        {true, plan_files_write},
        {true, platform_write_files},
        {options->connect_statements, connect_statements_write},
        {options->generate_timeline, timeline_write},
        {options->generate_dot, dot_write},
        {options->html, app_page_write},
    };
    int rc = directory_make(staged_folder, err);

    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(outputs); i++)
        if (outputs[i].wanted)
            rc = outputs[i].write(profile, staged_folder, err);
    return rc;
}
