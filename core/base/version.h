#ifndef CORE_BASE_VERSION_H
#define CORE_BASE_VERSION_H

#define SPARKPROF_VERSION "0.1.0"

/* The layout of stored output. Every later release must open every earlier format. */
#define OUTPUT_FORMAT_VERSION 2

#endif
