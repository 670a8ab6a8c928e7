"""How much work is let in: bounded queues, bounded uploads and each key's rate.

All of this runs on the event loop, so none of it needs a lock.
"""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.requests import Request

from palmary import limits
from palmary.api.headers import header
from palmary.problems import Fault, ServiceError

R = TypeVar("R")

_BUFFERED_BYTES = 4 * limits.UPLOAD_BYTES


class Lane:
    """A pool of threads with a bounded queue."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self.threads = threads
        self._busy = 0
        self._capacity = threads + queue
        self._pool = ThreadPoolExecutor(threads, name)
        # A pool's threads take turns. A lone request is quicker on one whose caches are warm.
        self._first = ThreadPoolExecutor(1, name) if threads > 1 else self._pool

    def load(self) -> int:
        """Count the work that is running or queued."""
        return self._busy

    def check_room(self) -> None:
        """Refuse at once if the queue is full."""
        if self._busy >= self._capacity:
            raise _overloaded()

    async def run(self, work: Callable[[], R]) -> R:
        """Do some work on one of the threads."""
        self.check_room()
        pool = self._pool if self._busy else self._first
        self._busy += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, work)
        finally:
            self._busy -= 1

    def close(self) -> None:
        """Let running work finish, and drop the rest."""
        self._first.shutdown()
        self._pool.shutdown(cancel_futures=True)


class Buffers:
    """The request bodies that are in memory. Each that is read must be released."""

    def __init__(self) -> None:
        self._held = 0

    async def read(self, request: Request, limit: int) -> bytes:
        """Read a body, refusing it as soon as it is known to be too large."""
        declared = header(request.scope, b"content-length")
        if declared.isdigit() and int(declared) > limit:
            raise _too_large(limit)
        chunks, size = [], 0
        try:
            async with asyncio.timeout(limits.BODY_SECONDS):
                more = True
                while more:
                    message = await request.receive()
                    if message["type"] != "http.request":
                        raise ServiceError(Fault.MALFORMED_BODY, "The body was cut short.")
                    chunks.append(chunk := message.get("body", b""))
                    more = message.get("more_body", False)
                    size += len(chunk)
                    self._held += len(chunk)
                    if size > limit:
                        raise _too_large(limit)
                    # Small bodies always pass, so that a few huge ones cannot shut the doors.
                    if size > limits.BODY_BYTES and self._held > _BUFFERED_BYTES:
                        raise _overloaded()
        except TimeoutError:
            detail = f"The body must arrive within {limits.BODY_SECONDS} seconds."
            raise ServiceError(Fault.BODY_TIMEOUT, detail) from None
        finally:
            self._held -= size
        self._held += size
        return b"".join(chunks)

    def release(self, body: bytes) -> None:
        """Note that a body is no longer needed."""
        self._held -= len(body)


class RateLimits:
    """A token bucket for each key that has a limit."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, key: str, per_minute: int) -> None:
        """Count a request, or refuse it."""
        now, rate = time.monotonic(), per_minute / 60
        tokens, then = self._buckets.get(key, (per_minute, now))
        tokens = min(per_minute, tokens + (now - then) * rate)
        if tokens < 1:
            raise ServiceError(
                Fault.RATE_LIMITED,
                f"This key may make {per_minute} requests a minute.",
                retry_after=math.ceil((1 - tokens) / rate),
            )
        self._buckets[key] = tokens - 1, now


def _overloaded() -> ServiceError:
    return ServiceError(Fault.OVERLOADED, "This replica is busy. Try again.", retry_after=1)


def _too_large(limit: int) -> ServiceError:
    return ServiceError(Fault.BODY_TOO_LARGE, f"This call's body may take {limit >> 20} MB.")
