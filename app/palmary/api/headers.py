"""A request's headers, read without the cost of decoding them all."""

from starlette.types import Scope


def header(scope: Scope, name: bytes) -> bytes:
    """Return a header's value, or nothing. The name is in lower case."""
    headers: list[tuple[bytes, bytes]] = scope["headers"]
    for key, value in headers:
        if key == name:
            return value
    return b""
