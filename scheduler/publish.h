/* Gives staged folders their names. The outcome does not depend on the order of the offers.
 *
 * The folders on disk are the only record. A summary is read when its name is first asked for, so
 * a run costs nothing for the folders that it does not touch. */
#ifndef SCHEDULER_PUBLISH_H
#define SCHEDULER_PUBLISH_H

#include "core/folder/folder.h"

/* Set `directory` and zero the rest. */
struct publisher {
    const char *directory;
    struct text_map places; /* by folder name */
    struct intern_pool texts;
};

/* The folder that holds this attempt, or NULL. It is valid until the next offer. */
const struct app_folder *publisher_find(struct publisher *publisher, const char *app_id,
                                        int64_t attempt);
/* Whether an offer would be published. A log replaces its own earlier folder. Among this run's
 * copies the best wins; a copy from an earlier run stays only if it holds more. */
bool publisher_wants(struct publisher *publisher, const struct summary *summary);
/* Publishes the staged folder if it is wanted. The caller removes what is then at `staged`:
 * nothing, the refused folder, or the replaced one. The summary's texts must outlive the publisher.
 */
int publisher_offer(struct publisher *publisher, const struct summary *summary, const char *staged,
                    struct err *err);
/* Counts a folder that publisher_find() gave as this run's, since its log has not changed. */
void publisher_confirm(struct publisher *publisher, const struct app_folder *folder);
void publisher_release(struct publisher *publisher);

#endif
