#include "core/input/remote/aws_settings.h"

#include <strings.h>

#include "core/base/file.h"
#include "core/input/decode.h"

struct profile_reader {
    const char *name;
    bool found;
    struct aws_settings settings;
    struct arena *texts;
};

/* Trimmed, since a value from a file saved on Windows ends in '\r'. NULL if unset or empty. */
static const char *variable(const char *name, struct arena *texts)
{
    struct str value = str_trim(str_of(text_or(getenv(name), "")));

    return value.len ? arena_text(texts, value) : NULL;
}

static const char **field_named(struct aws_settings *settings, struct str key)
{
    const struct {
        const char *key;
        const char **field;
    } fields[] = {
        {"aws_access_key_id", &settings->key_id},
        {"aws_secret_access_key", &settings->secret_key},
        {"aws_session_token", &settings->session_token},
        {"region", &settings->region},
        {"endpoint_url", &settings->endpoint},
        {"ca_bundle", &settings->ca_file},
    };

    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        if (key.len == strlen(fields[i].key) && strncasecmp(key.at, fields[i].key, key.len) == 0)
            return fields[i].field;
    }
    return NULL;
}

/* The NAME of "[NAME]" or "[profile NAME]". */
static struct str section_name(struct str line)
{
    struct str name = str_trim((struct str){line.at + 1, strcspn(line.at + 1, "]\r\n")});
    struct str prefix = STR("profile ");

    if (name.len > prefix.len && text_starts_with(name.at, prefix.at))
        name = str_trim(str_between(name.at + prefix.len, name.at + name.len));
    return name;
}

/* A setting that is already known stays. */
static void read_profile(struct profile_reader *reader, const char *text)
{
    bool inside = false;

    for (const char *end; *text; text = end + (*end != '\0')) {
        end = text + strcspn(text, "\r\n");

        struct str line = str_trim(str_between(text, end));
        const char *equals = line.len ? memchr(line.at, '=', line.len) : NULL;

        if (line.len && line.at[0] == '[') {
            inside = str_is(section_name(line), reader->name);
            reader->found |= inside;
        } else if (inside && equals) {
            const char **field =
                field_named(&reader->settings, str_trim(str_between(line.at, equals)));
            struct str value = str_trim(str_between(equals + 1, end));

            if (field && !*field && value.len)
                *field = arena_text(reader->texts, value);
        }
    }
}

static int read_file(struct profile_reader *reader, const char *path_variable, const char *name,
                     struct err *err)
{
    const char *path = variable(path_variable, reader->texts);
    const char *home = variable("HOME", reader->texts);
    struct buf text = {0};
    int rc = 0;

    if (!path && home)
        path = arena_printf(reader->texts, "%s/.aws/%s", home, name);
    if (path && path_exists(path))
        rc = file_read(path, &text, err);
    if (rc == 0) {
        bool has_mark = text_starts_with(buf_text(&text), BYTE_ORDER_MARK.at);

        read_profile(reader, text.data + (has_mark ? BYTE_ORDER_MARK.len : 0));
    }
    buf_release(&text);
    return rc;
}

int aws_settings_load(struct aws_settings *settings, struct arena *texts, struct err *err)
{
    const char *named =
        text_or(variable("AWS_PROFILE", texts), variable("AWS_DEFAULT_PROFILE", texts));
    struct profile_reader profile = {.name = text_or(named, "default"), .texts = texts};

    profile.settings = (struct aws_settings){
        .region = text_or(variable("AWS_REGION", texts), variable("AWS_DEFAULT_REGION", texts)),
        .endpoint =
            text_or(variable("AWS_ENDPOINT_URL_S3", texts), variable("AWS_ENDPOINT_URL", texts)),
        .ca_file = variable("AWS_CA_BUNDLE", texts),
    };
    if (read_file(&profile, "AWS_SHARED_CREDENTIALS_FILE", "credentials", err) < 0 ||
        read_file(&profile, "AWS_CONFIG_FILE", "config", err) < 0)
        return -1;
    *settings = profile.settings;
    settings->region = text_or(settings->region, "us-east-1");

    const char *key_id = variable("AWS_ACCESS_KEY_ID", texts);
    const char *secret_key = variable("AWS_SECRET_ACCESS_KEY", texts);

    if (key_id || secret_key) { /* keys and token come from one place */
        settings->key_id = key_id;
        settings->secret_key = secret_key;
        settings->session_token = variable("AWS_SESSION_TOKEN", texts);
    } else if (named && !profile.found) {
        return err_set(
            err, "the AWS profile '%s' is in neither the credentials nor the config file", named);
    }
    if (!settings->key_id != !settings->secret_key)
        return err_set(err, "the AWS credentials lack the %s",
                       settings->key_id ? "secret access key" : "access key id");
    return 0;
}
