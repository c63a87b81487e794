/* The XML of listings, token services and Hadoop's settings, read by Expat. */
#ifndef CORE_INPUT_REMOTE_XML_H
#define CORE_INPUT_REMOTE_XML_H

#include "core/base/err.h"
#include "core/base/str.h"

/* Its texts last during the call that is given it. */
struct xml_element {
    const char *path; /* the names from the root on, as in "/configuration/property/name" */
    const char *text; /* what follows its last child; all that it holds if it has none */
    const char *href; /* that attribute, or NULL */
};

/* Calls `take` at the end of each element. Fails if `xml` is malformed or its root is not `root`.
 */
int xml_read(struct str xml, const char *root,
             void (*take)(void *context, const struct xml_element *element), void *context,
             struct err *err);

#endif
