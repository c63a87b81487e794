#ifndef CORE_JSON_PADDING_H
#define CORE_JSON_PADDING_H

/* How far past a line's closing '\n' the cursor may read, in vectors and in guesses at a key. */
#define LINE_PADDING 128

#endif
