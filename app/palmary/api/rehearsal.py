"""A search that nobody asked for, so that the first real one finds everything loaded."""

import asyncio
from functools import partial

import httpx

from palmary import schemas
from palmary.api import bodies
from palmary.api.runtime import Runtime
from palmary.services import search
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band


async def rehearse(runtime: Runtime) -> None:
    """Start the search threads, and take them through a request's work."""
    form = httpx.Request("POST", "/", files={Band.WHITE: synthetic_png(0)})
    content_type, body = form.headers["content-type"].encode(), form.read()
    lane = runtime.lanes["search"]
    work = partial(_rehearse, runtime, content_type, body)
    await asyncio.gather(*(lane.run(work) for _ in range(lane.threads)))
    await lane.run(work)


def _rehearse(runtime: Runtime, content_type: bytes, body: bytes) -> None:
    request = bodies.parse(schemas.IdentifyRequest, content_type, body)
    search.rehearse(runtime.service.replica, request)
