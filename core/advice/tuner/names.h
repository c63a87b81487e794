#include "core/advice/known_settings.h"
