#include "core/input/remote/hadoop_config.h"

#include <pthread.h>

#include "core/base/file.h"
#include "core/input/remote/user_setup.h"
#include "core/input/remote/xml.h"

#define FILE_LIMIT 64         /* with the included ones; it also ends a loop of them */
#define SUBSTITUTION_LIMIT 20 /* Hadoop's */

struct reader {
    struct hadoop_config *config;
    struct hadoop_property property; /* the one being read */
    bool has_fallback;               /* the xi:include being read may be missing */
    int nfiles, rc;
    struct err *err;
};

static void add_property(struct hadoop_config *config, const struct hadoop_property *property)
{
    const struct hadoop_property *earlier = text_map_get(&config->in_force, str_of(property->name));

    if (earlier && earlier->is_final)
        return;
    VEC_PUSH(config->properties, *property);
    text_map_put(&config->in_force, str_of(property->name),
                 arena_copy(&config->texts, property, sizeof *property));
}

static void read_file(struct reader *reader, const char *name, bool may_be_missing);

static void take_element(void *context, const struct xml_element *element)
{
    struct reader *reader = context;
    struct hadoop_property *property = &reader->property;
    struct str text = str_trim(str_of(element->text));
    const char *name = path_base_name(element->path);

    if (text_equal(name, "name")) {
        property->name = arena_text(&reader->config->texts, text);
    } else if (text_equal(name, "value")) {
        property->value = arena_text(&reader->config->texts, text);
    } else if (text_equal(name, "final")) {
        property->is_final = str_is(text, "true");
    } else if (text_equal(name, "property")) {
        if (property->name && property->value)
            add_property(reader->config, property);
        *property = (struct hadoop_property){0};
    } else if (text_ends_with(name, ":fallback")) {
        reader->has_fallback = true;
    } else if (text_ends_with(name, ":include") && element->href) {
        bool may_be_missing = reader->has_fallback;

        reader->has_fallback = false;
        read_file(reader, element->href, may_be_missing);
    }
}

static void read_file(struct reader *reader, const char *name, bool may_be_missing)
{
    const char *local = name + (text_starts_with(name, "file:") ? strlen("file:") : 0);
    char *path = local[0] == '/' ? xstrdup(local) : path_join(reader->config->directory, local);
    struct err err;

    if (reader->rc == 0 && ++reader->nfiles > FILE_LIMIT)
        reader->rc = err_set(reader->err, "Hadoop's settings include over %d files", FILE_LIMIT);
    if (reader->rc == 0 && (!may_be_missing || path_exists(path))) {
        const char *xml = settings_file_text(path, &reader->config->texts, reader->err);

        if (!xml)
            reader->rc = -1;
        else if (xml_read(str_of(xml), "configuration", take_element, reader, &err) < 0)
            reader->rc = err_set(reader->err, "cannot use '%s': %s", path, err.message);
    }
    free(path);
}

int hadoop_config_read(struct hadoop_config *config, const char *directory, struct err *err)
{
    struct reader reader = {.config = config, .err = err};

    config->directory = directory;
    read_file(&reader, "core-site.xml", true);
    read_file(&reader, "hdfs-site.xml", true);
    return reader.rc;
}

static struct hadoop_config own;
static struct err own_failure;

static void read_own(void)
{
    const char *directory = variable("HADOOP_CONF_DIR", &own.texts);
    const char *home = variable("HADOOP_HOME", &own.texts);

    if (!directory)
        directory = home ? arena_printf(&own.texts, "%s/etc/hadoop", home) : "/etc/hadoop/conf";
    hadoop_config_read(&own, directory, &own_failure);
}

const struct hadoop_config *hadoop_config_get(struct err *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_own);
    if (!own_failure.message[0])
        return &own;
    *err = own_failure;
    return NULL;
}

static const char *written_value(const struct hadoop_config *config, struct str name)
{
    const struct hadoop_property *property = text_map_get(&config->in_force, name);

    return property ? property->value : NULL;
}

/* What "${NAME}" stands for, or NULL. A variable may be written "env.NAME:-DEFAULT". */
static const char *substitute(const struct hadoop_config *config, char *name)
{
    if (!text_starts_with(name, "env."))
        return written_value(config, str_of(name));

    char *fallback = strstr(name, ":-");

    if (fallback)
        *fallback = '\0';

    const char *value = getenv(name + strlen("env."));

    return fallback && (!value || !*value) ? fallback + strlen(":-") : value;
}

const char *hadoop_config_value(const struct hadoop_config *config, const char *name,
                                struct arena *texts)
{
    const char *value = written_value(config, str_of(name));

    for (int i = 0; value && i < SUBSTITUTION_LIMIT; i++) {
        const char *start = strstr(value, "${");
        const char *end = start ? strchr(start, '}') : NULL;
        const char *inner =
            end ? substitute(config, arena_text(texts, str_between(start + strlen("${"), end)))
                : NULL;

        if (!inner)
            break;
        value = arena_printf(texts, "%.*s%s%s", (int)(start - value), value, inner, end + 1);
    }
    return value && *value ? value : NULL;
}

void hadoop_config_release(struct hadoop_config *config)
{
    VEC_RELEASE(config->properties);
    text_map_release(&config->in_force);
    arena_release(&config->texts);
}
