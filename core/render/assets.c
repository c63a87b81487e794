#include "core/render/assets.h"

#include "core/render/assets.inc"
