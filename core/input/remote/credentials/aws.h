/* AWS's keys, looked for where its own tools look, and in their order. */
#ifndef CORE_INPUT_REMOTE_CREDENTIALS_AWS_H
#define CORE_INPUT_REMOTE_CREDENTIALS_AWS_H

#include "core/input/remote/credentials/credential.h"

/* `id` and `secret` are both set, or neither is. */
int aws_credential(struct credential *keys, struct err *err);

#endif
