#include "core/input/remote/s3_signer.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "core/input/address.h"
#include "core/input/dynamic.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define EMPTY_BODY_SHA256 "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define SIGNED_NAMES "host;x-amz-content-sha256;x-amz-date"
#define TOKEN_NAME "x-amz-security-token"
#define DAY_LEN 8 /* of a time stamp's YYYYMMDD */

static struct {
    DYNAMIC_MEMBER(SHA256);
    DYNAMIC_MEMBER(EVP_sha256);
    DYNAMIC_MEMBER(HMAC);
} crypto;

struct s3_signer {
    char *region, *key_id, *root_key;
    char *session_token; /* may be NULL */
};

struct s3_signer *s3_signer_new(const struct http_request *request, struct err *err)
{
    static const struct dynamic_symbol symbols[] = {
        DYNAMIC_SYMBOL(crypto, SHA256),
        DYNAMIC_SYMBOL(crypto, EVP_sha256),
        DYNAMIC_SYMBOL(crypto, HMAC),
    };

    if (!crypto.HMAC && dynamic_load("libcrypto.so.3", symbols, ARRAY_LEN(symbols), err) < 0)
        return NULL;

    struct s3_signer *signer = xcalloc(1, sizeof *signer);

    signer->region = xstrdup(request->region);
    signer->key_id = xstrdup(request->key_id);
    signer->root_key = xasprintf("AWS4%s", text_or(request->secret_key, ""));
    signer->session_token = request->session_token ? xstrdup(request->session_token) : NULL;
    return signer;
}

static void add_hex(struct buf *out, struct str bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        buf_printf(out, "%02x", (unsigned char)bytes.at[i]);
}

static void add_digest(struct buf *out, struct str text)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];

    if (!crypto.SHA256((const unsigned char *)text.at, text.len, digest))
        alloc_fail();
    add_hex(out, (struct str){(const char *)digest, sizeof digest});
}

/* Replaces `key` with the code that it gives to `text`. */
static void derive(struct buf *key, struct str text)
{
    unsigned char code[SHA256_DIGEST_LENGTH];

    if (!crypto.HMAC(crypto.EVP_sha256(), key->data, (int)key->len, (const unsigned char *)text.at,
                     text.len, code, NULL))
        alloc_fail();
    buf_reset(key);
    buf_add(key, code, sizeof code);
}

static void add_authorization(struct buf *headers, const struct s3_signer *signer,
                              const char *stamp, const char *names, struct str request)
{
    struct buf text = {0}, key = {0};
    char *scope = xasprintf("%.*s/%s/s3/aws4_request", DAY_LEN, stamp, signer->region);

    buf_printf(&text, ALGORITHM "\n%s\n%s\n", stamp, scope);
    add_digest(&text, request);
    buf_add_text(&key, signer->root_key);
    derive(&key, (struct str){stamp, DAY_LEN});
    derive(&key, str_of(signer->region));
    derive(&key, str_of("s3"));
    derive(&key, str_of("aws4_request"));
    derive(&key, buf_str(&text));
    buf_printf(headers,
               "Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=",
               signer->key_id, scope, names);
    add_hex(headers, buf_str(&key));
    free(scope);
    buf_release(&key);
    buf_release(&text);
}

char *s3_signer_headers(const struct s3_signer *signer, const char *url, time_t now)
{
    const char *names = signer->session_token ? SIGNED_NAMES ";" TOKEN_NAME : SIGNED_NAMES;
    struct url parts = address_split(url);
    struct buf headers = {0}, request = {0};
    char stamp[sizeof "YYYYMMDDThhmmssZ"] = "";
    struct tm utc;

    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &utc));
    buf_printf(&headers, "host:%.*s\nx-amz-content-sha256:" EMPTY_BODY_SHA256 "\nx-amz-date:%s\n",
               STR_ARGS(parts.host), stamp);
    if (signer->session_token)
        buf_printf(&headers, TOKEN_NAME ":%s\n", signer->session_token);
    buf_printf(&request, "GET\n%.*s\n%.*s\n%s\n%s\n" EMPTY_BODY_SHA256, STR_ARGS(parts.path),
               STR_ARGS(parts.query), buf_text(&headers), names);
    add_authorization(&headers, signer, stamp, names, buf_str(&request));
    buf_release(&request);
    return buf_detach(&headers);
}

void s3_signer_free(struct s3_signer *signer)
{
    if (!signer)
        return;
    free(signer->region);
    free(signer->key_id);
    free(signer->root_key);
    free(signer->session_token);
    free(signer);
}
