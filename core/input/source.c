#include "core/input/source.h"

struct stream *source_open(const char *address, int64_t offset, struct err *err)
{
    return stream_of_file(address, offset, err);
}
