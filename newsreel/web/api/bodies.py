"""Files come as the raw body of a request, so that they stream and can be refused before they are read."""

from collections.abc import Iterator

from django.http import HttpRequest

from newsreel.web.errors import BadRequest, TooMuch

RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
_CHUNK_BYTES = 1 << 20


def content_length(request: HttpRequest) -> int:
    size = request.headers.get("Content-Length", "")
    if not size.isdecimal() or request.content_type == "multipart/form-data":
        raise BadRequest("Send the file itself as the request's body, with a Content-Length.")
    return int(size)


def chunks(request: HttpRequest) -> Iterator[bytes]:
    while chunk := request.read(_CHUNK_BYTES):
        yield chunk


def small_body(request: HttpRequest, limit: int, what: str) -> bytes:
    if content_length(request) > limit:
        raise TooMuch(f"{what} can be {limit // 10**6} MB at most.")
    if body := b"".join(chunks(request)):
        return body
    raise BadRequest(f"{what} was expected, and nothing came.")
