"""One call over HTTP, tried again where that can do no harm."""

import random
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from palmary.client.errors import PalmaryError, foreign_reply, no_reply, not_sent
from palmary.problems import Fault
from palmary.schemas import Problem

M = TypeVar("M", bound=BaseModel)

DEFAULT_URL = "http://127.0.0.1:8000"

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 10
_NEVER_ARRIVED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_NEVER_BEGUN = (Fault.RATE_LIMITED, Fault.OVERLOADED)
_PASSING = (408, 429, 502, 503, 504)


class Connection:
    """A pool of connections to one service, with one key. Threads may share it."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        key: str | None = None,
        *,
        gallery: str | None = None,
        timeout: float | None = 30,
        retries: int = 3,
        tls: ssl.SSLContext | None = None,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """`gallery` is that of calls that name none; `timeout` is in seconds, for each attempt."""
        address = parse_url(url)
        self._url = str(address).rstrip("/")
        self._gallery = gallery
        self._retries = retries
        authorisation = _authorisation(key)
        self._has_key = bool(authorisation)
        self._http = httpx.Client(
            headers=authorisation,
            timeout=timeout,
            # Loading certificates takes as long as many calls, and plain HTTP needs none.
            verify=tls or address.scheme == "https",
            transport=transport,
            trust_env=not is_local(address),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections."""
        self._http.close()

    def _call(self, reply: type[M], method: str, path: str, **options: Any) -> M:
        response = self._send(method, path, **options)
        try:
            return reply.model_validate_json(response.content)
        except ValidationError:
            raise self._foreign(response) from None

    def _send(
        self,
        method: str,
        path: str,
        *,
        gallery: str | None = None,
        query: Mapping[str, Any] = {},
        repeatable: bool = False,
        **options: Any,
    ) -> httpx.Response:
        """Return a successful reply. A call is `repeatable` if twice does what once does."""
        params = given(gallery=self._gallery if gallery is None else gallery, **query)
        request = self._http.build_request(
            method, self._url + path, params=params or None, **options
        )
        # In one piece, the body takes one system call instead of several for each field.
        request.read()
        repeatable |= method == "GET"
        attempts = count()
        while True:
            try:
                response = self._http.send(request)
            except httpx.RequestError as cause:
                error = self._silence(cause)
                again = repeatable or isinstance(cause, _NEVER_ARRIVED)
            else:
                if response.is_success:
                    return response
                error = self._error(response)
                again = error.fault in _NEVER_BEGUN or (
                    repeatable and response.status_code in _PASSING
                )
            attempt, asked = next(attempts), error.problem.retry_after or 0
            if not again or attempt >= self._retries or asked > _LONGEST_PAUSE:
                raise error
            # At random, so that the clients of a service that restarts do not come back together.
            backoff = min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE) * random.uniform(0.5, 1)
            time.sleep(max(asked, backoff))

    def _silence(self, cause: httpx.RequestError) -> PalmaryError:
        detail = f"No answer from {self._url}: {str(cause).rstrip('.')}."
        if isinstance(cause, httpx.ConnectError) and "refused" in str(cause):
            detail += (
                " Start the service with `make run` or `palmary serve`, or say where it is "
                "(url= in Python, or PALMARY_URL for a command)."
            )
        return no_reply(detail)

    def _error(self, response: httpx.Response) -> PalmaryError:
        with suppress(ValidationError):
            problem = Problem.model_validate_json(response.content)
            if problem.type == Fault.UNAUTHORISED.type and not self._has_key:
                problem.detail = "This client has no key. Pass key= to palmary.Client."
            return PalmaryError(problem, response.headers.get("x-request-id"))
        return self._foreign(response)

    def _foreign(self, response: httpx.Response) -> PalmaryError:
        status = f"{response.status_code} {response.reason_phrase}"
        advice = "Check the URL, and any proxy on the way"
        if response.has_redirect_location:
            advice = f"It points to {response.headers['location'].partition('/v1/')[0]}"
        detail = f"{self._url} answered {status}, but not as Palmary does. {advice}."
        return foreign_reply(response.status_code, detail)


def given(**fields: Any) -> dict[str, Any]:
    """Leave out what is None."""
    return {name: value for name, value in fields.items() if value is not None}


def parse_url(url: str) -> httpx.URL:
    """Check the service's address."""
    with suppress(httpx.InvalidURL):
        address = httpx.URL(url.strip())
        extras = address.userinfo or address.query or address.fragment
        if address.scheme in {"http", "https"} and address.host and not extras:
            return address
    raise not_sent(f"Give the service's URL in the form {DEFAULT_URL} or https://host/path.")


def is_local(address: httpx.URL) -> bool:
    """Tell whether the service is on this machine, where no proxy should come between."""
    return address.host in {"localhost", "127.0.0.1", "::1"}


def _authorisation(key: str | None) -> dict[bytes, bytes]:
    if not key or not key.strip():
        return {}
    # httpx would refuse it too, in a message that repeats the key.
    if not key.strip().isprintable():
        raise not_sent("The key holds a line break or another invisible character.")
    return {b"authorization": f"Bearer {key.strip()}".encode()}
