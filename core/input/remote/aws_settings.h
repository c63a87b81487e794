/* Where S3 is and who asks, from the AWS_* variables, then the credentials file, then the config
 * file. Nothing is ever fetched to find out: there are no instance roles, SSO or assumed roles. */
#ifndef CORE_INPUT_REMOTE_AWS_SETTINGS_H
#define CORE_INPUT_REMOTE_AWS_SETTINGS_H

#include "core/base/arena.h"
#include "core/base/err.h"

/* All but `region` may be NULL. The two keys are set together. */
struct aws_settings {
    const char *key_id, *secret_key, *session_token;
    const char *region, *endpoint, *ca_file;
};

/* The texts go into `texts`. */
int aws_settings_load(struct aws_settings *settings, struct arena *texts, struct err *err);

#endif
