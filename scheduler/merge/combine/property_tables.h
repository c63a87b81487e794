/* The applications' properties: all in long form in properties.csv, and each table pivoted. */
#ifndef SCHEDULER_MERGE_COMBINE_PROPERTY_TABLES_H
#define SCHEDULER_MERGE_COMBINE_PROPERTY_TABLES_H

#include "scheduler/merge/combine/report.h"

/* clang-format off */
#define LONG_PROPERTY_COLUMNS(X) \
    X(TEXT, name, "propertyName", "text", "Name of the property") \
    X(TEXT, value, "propertyValue", "text", "Its value in this application") \
    X(TEXT, source, "source", "text", "The property table that it is from")
/* clang-format on */

TABLE_ROW(long_property, LONG_PROPERTY_COLUMNS);

extern const struct table_def long_properties_table;

/* `texts` runs parallel to the catalog. Each property table's gets its part of the text report. */
int property_tables_write(const struct report *report, struct buf *texts, struct err *err);

#endif
