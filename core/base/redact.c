/* One pass looks for clues, such as "passw" or "://". Each clue has a function that tells whether a
 * secret is really there. */
#include "core/base/redact.h"

#include <ctype.h>
#include <pthread.h>

#include "core/base/secret_names.h"
#include "core/base/secret_values.h"

#define CLUE_PREFIX 3      /* the bytes of a clue that the first pass compares */
#define MIN_TOKEN_BYTES 16 /* after its prefix; what is shorter is a word */

struct sighting {
    struct str text;
    const char *start, *end; /* of the clue */
};

/* The secret; if there is none, an empty slice at the place where the search goes on. */
typedef struct str secret_finder(struct sighting seen);

static const char *text_end(struct sighting seen)
{
    return seen.text.at + seen.text.len;
}

static struct str nothing_before(const char *at)
{
    return (struct str){at, 0};
}

/* The first byte from `at` on that is among `stops`, or the text's end. */
static const char *find_any(struct sighting seen, const char *at, const char *stops)
{
    while (at < text_end(seen) && !strchr(stops, *at))
        at++;
    return at;
}

static const char *skip_token(struct sighting seen, const char *at, const char *punctuation)
{
    while (at < text_end(seen) && *at && (isalnum((unsigned char)*at) || strchr(punctuation, *at)))
        at++;
    return at;
}

static struct str named_secret(struct sighting seen)
{
    return secret_value_of(seen.text, name_around(seen.text, seen.start));
}

static bool follows_s3_scheme(struct sighting seen)
{
    struct str scheme = name_around(str_between(seen.text.at, seen.start), seen.start);

    return scheme.len <= strlen("s3a") && str_starts_caseless(scheme, "s3");
}

#define ADDRESS_ENDS " \t\r\n\"'<>"

/* scheme://user:password@host. The password may hold '/' and '@'. In an S3 address the user is a
 * key too, and since a bucket has no port, one that Spark has cut before the '@' is known too. */
static struct str address_password(struct sighting seen)
{
    const char *colon = find_any(seen, seen.end, ":/@[?;," ADDRESS_ENDS), *end = text_end(seen);

    if (colon == end || *colon != ':')
        return nothing_before(seen.end);

    bool is_s3 = follows_s3_scheme(seen);
    const char *at = colon + 1, *at_sign = NULL;

    while (at < end && isdigit((unsigned char)*at))
        at++;
    if (!is_s3 && at > colon + 1 && (at == end || strchr("/?;,:", *at)))
        return nothing_before(seen.end);
    for (; at < end && !strchr(ADDRESS_ENDS, *at) && !(at_sign && strchr("/?;,", *at)); at++) {
        if (*at == '@')
            at_sign = at;
        else if (str_starts_caseless(str_between(at, end), "://"))
            break;
    }
    if (is_s3 && (at_sign || memmem(colon, (size_t)(at - colon), "...", 3)))
        return str_between(seen.end, at_sign ? at_sign : find_any(seen, colon, ".]"));
    return at_sign ? str_between(colon + 1, at_sign) : nothing_before(seen.end);
}

/* jdbc:oracle:thin:user/password@host */
static struct str oracle_password(struct sighting seen)
{
    const char *slash = find_any(seen, seen.end, "/@:" ADDRESS_ENDS);

    if (slash == text_end(seen) || *slash != '/')
        return nothing_before(seen.end);
    return str_between(slash + 1, find_any(seen, slash, "@" ADDRESS_ENDS));
}

/* "Bearer TOKEN". A word of prose has no digit, and no capital after its first letter. */
static struct str authorization(struct sighting seen)
{
    struct str token = str_between(seen.end, skip_token(seen, seen.end, "-._~+/="));
    bool is_prose = true;

    for (size_t i = 1; i < token.len; i++)
        is_prose &= !isdigit((unsigned char)token.at[i]) && !isupper((unsigned char)token.at[i]);
    return token.len >= MIN_TOKEN_BYTES / 2 && !is_prose ? token : nothing_before(seen.end);
}

/* "Basic" is too common a word to count without the header's name shortly before it. */
static struct str basic_authorization(struct sighting seen)
{
    size_t len = MIN((size_t)(seen.start - seen.text.at), sizeof "Authorization\\\" -> \\\"");

    return memmem(seen.start - len, len, "uthorization", strlen("uthorization"))
               ? str_between(seen.end, skip_token(seen, seen.end, "+/="))
               : nothing_before(seen.end);
}

/* SQL's IDENTIFIED BY 'password' */
static struct str quoted_password(struct sighting seen)
{
    return str_between(seen.end, find_any(seen, seen.end, "'\n"));
}

/* The lines between a PEM file's BEGIN and END. */
static struct str private_key(struct sighting seen)
{
    struct str name = str_between(seen.start - MIN(seen.start - seen.text.at, 16), seen.start);

    if (!memmem(name.at, name.len, "BEGIN ", strlen("BEGIN ")))
        return nothing_before(seen.end);
    return str_between(seen.end, skip_token(seen, seen.end, "+/=\\ \r\n"));
}

/* A token that its issuer marks with a prefix. */
static struct str marked_token(struct sighting seen)
{
    if (seen.start > seen.text.at &&
        (isalnum((unsigned char)seen.start[-1]) || seen.start[-1] == '_' || seen.start[-1] == '-'))
        return nothing_before(seen.start + 1);

    bool has_parts = *seen.start == 'e' || !isalnum((unsigned char)seen.end[-1]);
    const char *end = skip_token(seen, seen.end,
                                 *seen.start == 'e' ? "-_."
                                 : has_parts        ? "-_"
                                                    : "");

    return end - seen.end >= MIN_TOKEN_BYTES ? str_between(seen.start, end)
                                             : nothing_before(seen.start + 1);
}

static const struct clue {
    const char *text;
    secret_finder *find;
} clues[] = {
    /* Each name that name_secrecy() knows holds one of these. */
    {"secret", named_secret},
    {"pass", named_secret},
    {"pwd", named_secret},
    {"token", named_secret},
    {"key", named_secret},
    {"sig", named_secret},
    {"sas", named_secret},
    {"credential", named_secret},
    {"authorization", named_secret},

    {"://", address_password},
    {"thin:", oracle_password},
    {"bearer ", authorization},
    {"basic ", basic_authorization},
    {"identified by '", quoted_password},
    {"private key-----", private_key},

    /* Only these are told by their case: JSON web tokens, AWS, Google, Databricks, GitHub, Slack.
     */
    {"eyJ", marked_token},
    {"AKIA", marked_token},
    {"AIza", marked_token},
    {"dapi", marked_token},
    {"ghp_", marked_token},
    {"github_pat_", marked_token},
    {"xoxb-", marked_token},
};

/* For each place in a clue's prefix and each byte, the clues that have the byte there. */
static uint32_t clues_with[CLUE_PREFIX][UINT8_MAX + 1];
_Static_assert(ARRAY_LEN(clues) <= 32, "a bit for each clue");

static void index_clues(void)
{
    for (size_t i = 0; i < ARRAY_LEN(clues); i++) {
        for (size_t place = 0; place < CLUE_PREFIX; place++) {
            unsigned char byte = (unsigned char)clues[i].text[place];

            clues_with[place][tolower(byte)] |= 1U << i;
            clues_with[place][toupper(byte)] |= 1U << i;
        }
    }
}

static struct str follow_clues(struct str text, const char *at, uint32_t candidates)
{
    struct str rest = str_between(at, text.at + text.len);

    for (; candidates; candidates &= candidates - 1) {
        const struct clue *clue = &clues[__builtin_ctz(candidates)];
        size_t len = strlen(clue->text);

        if (str_starts_caseless(rest, clue->text) &&
            (clue->find != marked_token || memcmp(at, clue->text, len) == 0))
            return clue->find((struct sighting){text, at, at + len});
    }
    return nothing_before(at + 1);
}

/* The first secret whose clue is at `at` or later; empty if there is none. */
static struct str next_secret(struct str text, const char *at)
{
    while (text.at + text.len - at >= CLUE_PREFIX) {
        const unsigned char *bytes = (const unsigned char *)at;
        uint32_t candidates =
            clues_with[0][bytes[0]] & clues_with[1][bytes[1]] & clues_with[2][bytes[2]];

        if (!UNLIKELY(candidates)) {
            at++;
            continue;
        }

        struct str secret = follow_clues(text, at, candidates);

        if (secret.len)
            return secret;
        at = secret.at;
    }
    return (struct str){0};
}

struct str redact_text(struct str text, struct buf *scratch)
{
    static pthread_once_t indexed = PTHREAD_ONCE_INIT;
    const char *copied = text.at;

    if (!text.len)
        return text;
    pthread_once(&indexed, index_clues);
    buf_reset(scratch);
    for (struct str secret; (secret = next_secret(text, copied)).len;) {
        buf_add_str(scratch, str_between(copied, secret.at));
        buf_add_text(scratch, REDACTED_TEXT);
        copied = secret.at + secret.len;
    }
    if (copied == text.at)
        return text;
    buf_add_str(scratch, str_between(copied, text.at + text.len));
    return str_equal(text, buf_str(scratch)) ? text : buf_str(scratch);
}

struct str redact_property(struct str name, struct str value)
{
    bool is_secret = matches_spark_redaction(name) || matches_spark_redaction(value) ||
                     (name.len && name_secrecy(name) != SECRECY_NONE && !str_is(value, "true") &&
                      !str_is(value, "false"));

    return is_secret ? STR(REDACTED_TEXT) : value;
}
