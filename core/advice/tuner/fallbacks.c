/* Switches that a driver log names as the reason why an operator stayed on the CPU. */
#include "core/advice/tuner/rules.h"

#define DATE_FORMATS "spark.rapids.sql.incompatibleDateFormats.enabled"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

static void tune_switch(struct sheet *sheet, const char *name, const char *rest_of_reason,
                        const char *operator_name)
{
    if (text_equal(name, DATE_FORMATS))
        sheet_set_flag(sheet, name, true,
                       "Lets %.80s run on the GPU. Results can differ from the CPU's for "
                       "malformed dates",
                       operator_name);
    else if (text_starts_with(rest_of_reason, " to true"))
        sheet_leave_open(sheet, name,
                         "True would let %.80s run on the GPU, but can change its results or be "
                         "slower; see the plugin's reason in the table",
                         operator_name);
}

void tune_fallbacks(struct sheet *sheet, const struct driver_log *log)
{
    VEC_EACH (fallback, log->operators) {
        for (const char *at = fallback->reason; at && (at = strstr(at, PLUGIN_PREFIX));) {
            struct str name = {at, strspn(at, NAME_CHARACTERS)};

            while (name.at[name.len - 1] == '.')
                name.len--;
            at += name.len;
            tune_switch(sheet, intern(&sheet->texts, name), at,
                        text_or(fallback->name, "an operator"));
        }
    }
}
