"""Stand-ins for the stores, to give to web.serve(). Each keeps FILES, a dictionary, up to date,
lists PAGE of them at a time, and checks signatures by working them out independently."""

import base64
import contextlib
import hashlib
import hmac
import zlib
from urllib.parse import quote, quote_plus, unquote
from xml.sax.saxutils import escape

from support.inputs import small_log, split_lines
from support.web import Reply, json_reply, ranged, serve

LOG = small_log(tasks=40)
SECRET = "hush/hush+1"
AWS_KEYS = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": SECRET}
AZURE_KEY = base64.b64encode(SECRET.encode()).decode()
PAGE = 2


def padded(mib):
    """LOG with blank lines between its events, so that they lie in many ranges."""
    return (b" " * (2**20 - 1) + b"\n").join(split_lines(LOG, mib + 1))


def refusal(code, status=403):
    return Reply(f"<Error><Code>{code}</Code>hush</Error>".encode(), status)


def page_of(files, prefix, token):
    """The names on a page, and the next page's token, which needs escapes."""
    names = sorted(name for name in files if name.startswith(prefix or ""))
    first = int((token or "0").removesuffix("+/="))
    return names[first : first + PAGE], f"{first + PAGE}+/=" if first + PAGE < len(names) else ""


def use_object(request, files, name):
    if request.method in ("PUT", "POST"):
        files[name] = request.body
        return Reply()
    if name not in files:
        return Reply(status=404)
    if request.method == "DELETE":
        del files[name]
        return Reply(status=204)
    return ranged(request, files[name], headers={"ETag": zlib.crc32(files[name])})


def aws_key_id(request):
    return request.headers["Authorization"].split("Credential=")[1].split("/")[0]


def is_signed_for_aws(request, region, service):
    """Signature Version 4, with SECRET."""
    signed = request.headers["Authorization"].split("SignedHeaders=")[1].split(",")[0]
    names = sorted({"host"} | {n.lower() for n in request.headers if n.lower()[:6] == "x-amz-"})
    query = "&".join(f"{k}={quote(v, safe='')}" for k, v in sorted(request.query.items()))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names)
    lines = [request.method, quote(request.path), query, headers, signed]
    lines.append(hashlib.sha256(request.body).hexdigest())
    time = request.headers["X-Amz-Date"]
    scope = [time[:8], region, service, "aws4_request"]
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    key = f"AWS4{SECRET}".encode()
    for text in [*scope, "\n".join(["AWS4-HMAC-SHA256", time, "/".join(scope), digest])]:
        key = hmac.digest(key, text.encode(), "sha256")
    return request.headers["Authorization"].endswith(key.hex())


def s3(files, region="us-east-1"):
    """The bucket is "b"."""

    def answer(request):
        if "/s3/" not in request.headers.get("Authorization", ""):
            return refusal("AccessDenied")
        if f"/{region}/" not in request.headers["Authorization"]:
            return Reply(status=301, headers={"x-amz-bucket-region": region})
        if not is_signed_for_aws(request, region, "s3"):
            return refusal("SignatureDoesNotMatch")
        if "list-type" not in request.query:
            return use_object(request, files, request.path.removeprefix("/b/"))
        names, token = page_of(
            files, request.query.get("prefix"), request.query.get("continuation-token")
        )
        page = "".join(
            f"<Contents><Key>{quote_plus(name)}</Key><Size>{len(files[name])}</Size></Contents>"
            for name in names
        )
        page += f"<IsTruncated>{str(bool(token)).lower()}</IsTruncated>"
        page += f"<NextContinuationToken>{token}</NextContinuationToken>"
        page += "<EncodingType>url</EncodingType>"
        return Reply(f"<ListBucketResult>{page}</ListBucketResult>".encode())

    return answer


def gcs(files, token=None):
    """The bucket is "b". With a TOKEN it is private."""

    def answer(request):
        query = request.query
        if token and request.headers["Authorization"] != f"Bearer {token}":
            return json_reply({"error": {"errors": [{"reason": "required"}]}}, 401)
        if request.path == "/upload/storage/v1/b/b/o" and query["uploadType"] == "media":
            return use_object(request, files, query["name"])
        if request.path != "/storage/v1/b/b/o":
            folder, _, name = request.target.partition("?")[0].rpartition("/")
            assert folder == "/storage/v1/b/b/o"
            assert request.method == "DELETE" or query["alt"] == "media"
            return use_object(request, files, unquote(name))
        names, following = page_of(files, query.get("prefix"), query.get("pageToken"))
        items = [
            {"name": n, "size": str(len(files[n])), "generation": str(zlib.crc32(files[n]))}
            for n in names
        ]
        page = {"kind": "storage#objects", "items": items, "nextPageToken": following}
        return json_reply({key: value for key, value in page.items() if value})

    return answer


def has_shared_key(request):
    """For the account "acct", with AZURE_KEY."""
    headers = request.headers
    lines = [request.method, "", "", str(len(request.body) or ""), ""]
    lines += [headers.get("Content-Type", ""), *[""] * 5, headers.get("Range", "")]
    lines += sorted(f"{name}:{value}" for name, value in headers.items() if name[:5] == "x-ms-")
    lines += [
        "/acct" + quote(request.path),
        *(f"{k}:{v}" for k, v in sorted(request.query.items())),
    ]
    code = hmac.digest(SECRET.encode(), "\n".join(lines).encode(), "sha256")
    return headers["Authorization"] == f"SharedKey acct:{base64.b64encode(code).decode()}"


def azure(files, is_allowed=has_shared_key):
    """The container is "c". A name that maps to None is a directory, as Data Lake lists them."""

    def blob(name):
        mark = "<hdi_isfolder>true</hdi_isfolder>" * (files[name] is None)
        size = f"<Content-Length>{len(files[name] or b'')}</Content-Length>"
        properties = f"<Properties>{size}</Properties><Metadata>{mark}</Metadata>"
        return f"<Blob><Name>{escape(name)}</Name>{properties}</Blob>"

    def answer(request):
        if not is_allowed(request):
            return refusal("AuthenticationFailed")
        if request.query.get("comp") != "list":
            name = request.path.removeprefix("/c/")
            return Reply() if files.get(name, b"") is None else use_object(request, files, name)
        names, marker = page_of(files, request.query.get("prefix"), request.query.get("marker"))
        page = f"<Blobs>{''.join(map(blob, names))}</Blobs><NextMarker>{marker}</NextMarker>"
        return Reply(f"\ufeff<EnumerationResults>{page}</EnumerationResults>".encode())

    return answer


def hadoop_refusal(exception, status):
    return json_reply({"RemoteException": {"exception": exception}}, status)


def webhdfs(files):
    def status(suffix, name):
        kind = "FILE" if name in files else "DIRECTORY"
        return {"pathSuffix": suffix, "type": kind, "length": len(files.get(name, b""))}

    def answer(request):
        query, name = request.query, request.path.removeprefix("/webhdfs/v1").strip("/")
        if query["op"] == "OPEN" and name in files:
            rest = files[name][int(query.get("offset", 0)) :]
            return Reply(rest[: int(query.get("length", len(rest)))])
        if query["op"] in ("CREATE", "DELETE"):
            return use_object(request, files, name)
        prefix = f"{name}/".lstrip("/")
        below = sorted({n[len(prefix) :].split("/")[0] for n in files if n.startswith(prefix)})
        if not below and name not in files:
            return hadoop_refusal("FileNotFoundException", 404)
        entries = [status(n, prefix + n) for n in below if n > query.get("startAfter", "")]
        entries = entries or [status("", name)]
        listing = {
            "partialListing": {"FileStatuses": {"FileStatus": entries[:PAGE]}},
            "remainingEntries": len(entries[PAGE:]),
        }
        return json_reply({"DirectoryListing": listing})

    return answer


# For each store: its stand-in, and from the server its root address and the variables it needs.
STORES = {
    "s3": (s3, lambda server: ("s3://b", {"AWS_ENDPOINT_URL": server.url, **AWS_KEYS})),
    "gcs": (gcs, lambda server: ("gs://b", {"STORAGE_EMULATOR_HOST": server.url})),
    "azure": (
        azure,
        lambda server: (
            "abfss://c@acct.dfs.core.windows.net",
            {"AZURE_STORAGE_SERVICE_ENDPOINT": server.url, "AZURE_STORAGE_KEY": AZURE_KEY},
        ),
    ),
    "hdfs": (webhdfs, lambda server: (f"webhdfs://{server.host}", {})),
}


@contextlib.contextmanager
def store(kind, files, before=lambda _: None):
    """BEFORE sees each request first, and may answer it."""
    stand_in, describe = STORES[kind]
    answer = stand_in(files)
    with serve(lambda request: before(request) or answer(request)) as server:
        server.root, server.settings = describe(server)
        yield server
