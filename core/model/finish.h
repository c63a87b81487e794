/* The last step of building a model, once the decoders have seen the whole log. */
#ifndef CORE_MODEL_FINISH_H
#define CORE_MODEL_FINISH_H

#include "core/model/app.h"

/* Sorts and links the model, which is read-only from then on. */
void app_finish(struct app *app);

#endif
