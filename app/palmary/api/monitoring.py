"""The calls for probes and for Prometheus."""

from importlib.metadata import version

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from palmary import schemas
from palmary.api.routing import Call, keyed_router, needs
from palmary.api.runtime import Runtime
from palmary.schemas import Scope

VERSION = version("palmary")

probes = APIRouter(tags=["Monitoring"])
router = keyed_router("Monitoring")


@probes.get("/healthz")
async def alive() -> schemas.Health:
    """Answer as long as the process runs."""
    return schemas.Health(version=VERSION)


@probes.get("/readyz")
async def ready(request: Request) -> schemas.Health:
    """Answer if the replica is warm and up to date with the database."""
    runtime: Runtime = request.app.state.runtime
    await runtime.lanes["probe"].run(runtime.service.replica.refresh)
    return schemas.Health(version=VERSION)


@router.get("/metrics", response_class=PlainTextResponse)
@needs(Scope.METRICS, lane="probe")
def metrics(call: Call) -> Response:
    """Give this replica's metrics in Prometheus's text format."""
    text = generate_latest(call.runtime.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
