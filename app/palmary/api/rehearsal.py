"""A search that nobody asked for, so that the first real one finds everything loaded."""

import asyncio
import threading
from functools import partial

import httpx

from palmary import schemas
from palmary.api import bodies
from palmary.api.runtime import Runtime
from palmary.services import search
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band


async def rehearse(runtime: Runtime) -> None:
    """Start every search thread, and take each through a request's work."""
    form = httpx.Request("POST", "/", files={Band.WHITE: synthetic_png(0)})
    content_type, body = form.headers["content-type"], form.read()
    lane = runtime.lanes["search"]
    together = threading.Barrier(lane.threads)
    work = partial(_rehearse, runtime, together, content_type, body)
    await asyncio.gather(*(lane.run(work) for _ in range(lane.threads)))


def _rehearse(runtime: Runtime, barrier: threading.Barrier, content_type: str, body: bytes) -> None:
    barrier.wait()
    request = bodies.parse(schemas.IdentifyRequest, content_type, body)
    search.rehearse(runtime.service.replica, request)
