"""Serve the console and the API reference. Neither loads anything from another host."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from palmary import schemas
from palmary.api.routing import Call, KeyedRoute, needs
from palmary.problems import Fault, ServiceError
from palmary_models.synthetic.hands import synthetic_hand_jpeg

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# With this, the browser itself refuses to read any text as markup. Swagger UI cannot run under it.
_TEXT_STAYS_TEXT = "require-trusted-types-for 'script'; trusted-types 'none'"
# Past the seeds of examples/, whose stranger must be a stranger in the demo too.
_DEMO_SEED = 100
# Few, and each drawn once, because anyone may ask for them.
_DEMO = {f"{n}-{shot}.jpg": (_DEMO_SEED + n, shot) for n in range(1, 11) for shot in range(3)}

router = APIRouter(include_in_schema=False)
_helpers = APIRouter(route_class=KeyedRoute)


@router.api_route("/", methods=["GET", "HEAD"])
def console() -> Response:
    """Give the console, which asks for a key and then calls the API."""
    return _page("console.html", f"{_POLICY}; {_TEXT_STAYS_TEXT}")


@router.api_route("/docs", methods=["GET", "HEAD"])
def reference() -> Response:
    """Give the API reference."""
    return _page("reference.html", _POLICY)


@router.get("/console/demo/{name}")
def demo_hand(name: str) -> Response:
    """Give a drawn hand."""
    if name not in _DEMO:
        raise ServiceError(Fault.NOT_FOUND, "The demo has no such image.")
    return Response(_drawn(*_DEMO[name]), media_type="image/jpeg")


@_helpers.get("/key")
@needs(*schemas.Scope)
def own_key(call: Call) -> schemas.Key:
    """Describe the caller's key, so that the console offers only what it may do."""
    return schemas.Key(**vars(call.caller.key))


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Otherwise a browser would mix the modules of two releases after an upgrade.
        response.headers["cache-control"] = "no-cache"
        return response


def _page(name: str, policy: str) -> Response:
    headers = {
        "content-security-policy": policy,
        "referrer-policy": "no-referrer",
        "cache-control": "no-cache",
    }
    return HTMLResponse(files("palmary.console").joinpath(name).read_bytes(), headers=headers)


_drawn = cache(synthetic_hand_jpeg)
_files = _Files(packages=[("palmary.console", "static"), ("fastapi_offline", "static")])
router.routes.append(Mount("/console", routes=[*_helpers.routes, Mount("/", _files)]))
