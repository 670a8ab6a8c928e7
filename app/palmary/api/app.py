"""Put the HTTP application together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI
from starlette.exceptions import HTTPException

from palmary.api import description, galleries, keys, monitoring, pages, recognition, subjects
from palmary.api.observation import Observer, routing_problem
from palmary.api.rehearsal import rehearse
from palmary.api.routing import Shortcut
from palmary.api.runtime import Runtime
from palmary.settings import Settings

# Routes are tried in this order, so the searches come first.
_ROUTERS = (
    recognition.router,
    subjects.router,
    galleries.router,
    keys.router,
    monitoring.router,
    monitoring.probes,
    pages.router,
)


def create_app(settings: Settings) -> FastAPI:
    """Migrate the database, load it, and return the application that serves it."""
    runtime = Runtime(settings)
    runtime.service.start()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            await rehearse(runtime)
            yield
        finally:
            await asyncio.to_thread(runtime.close)

    app = FastAPI(
        title="Palmary",
        version=monitoring.VERSION,
        summary="Tells whose palm an image shows, or that it is nobody's.",
        routes=[route for router in _ROUTERS for route in router.routes],
        lifespan=lifespan,
        exception_handlers={HTTPException: routing_problem},
        redirect_slashes=False,
        docs_url=None,
        redoc_url=None,
        # Its spans would carry paths, and so subjects' ids.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.runtime = runtime
    app.add_middleware(Shortcut, routes=recognition.router.routes)
    app.add_middleware(Observer, metrics=runtime.metrics)
    app.openapi = cache(lambda: description.describe(app))  # type: ignore[method-assign]
    return app
