"""How a call is served: its key is checked, its body is read, and one thread does the rest.

FastAPI describes a route from its function's signature, but does not run it, because it would
read the body before the key and spool uploads to disk. A function takes `call` and, as it needs
them, a model `body`, a model `query` and its path's parameters.
"""

from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, get_type_hints

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette import types as asgi
from starlette.routing import BaseRoute

from palmary import limits
from palmary.api import bodies
from palmary.api.headers import header
from palmary.api.runtime import LaneName, Runtime
from palmary.problems import Fault, ServiceError
from palmary.schemas import DEFAULT_GALLERY, ImageRequest, Scope
from palmary.schemas.fields import GalleryName, Strict
from palmary.services.caller import Caller, require_gallery, require_scope
from palmary.storage.records import KeyRecord

F = TypeVar("F", bound=Callable[..., Any])


class Call(Request):
    """A request whose key has passed. `gallery` is its `?gallery=`, if it has one."""

    runtime: Runtime
    caller: Caller
    gallery: str | None = None


class _Gallery(Strict):
    gallery: GalleryName


@dataclass(frozen=True)
class Policy:
    """The scopes of which a key needs one, the threads to use, and the route's own errors."""

    scopes: tuple[Scope, ...]
    lane: LaneName
    faults: tuple[Fault, ...]


def needs(
    *scopes: Scope, lane: LaneName = "manage", faults: tuple[Fault, ...] = ()
) -> Callable[[F], F]:
    """Give a route its policy. A route without one cannot be registered."""

    def attach(endpoint: F) -> F:
        vars(endpoint)["policy"] = Policy(scopes, lane, faults)
        return endpoint

    return attach


class KeyedRoute(APIRoute):
    """A route that needs a key."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        hints = get_type_hints(self.endpoint)
        self.policy: Policy = vars(self.endpoint)["policy"]
        self.body_model: type[BaseModel] | None = hints.get("body")
        self._query_model: type[BaseModel] | None = hints.get("query")
        self.takes_images = bool(self.body_model and issubclass(self.body_model, ImageRequest))
        return self.serve

    async def serve(self, request: Request) -> Response:
        """Answer a request for this route."""
        call = Call(request.scope, request.receive)
        runtime: Runtime = call.app.state.runtime
        call.runtime = runtime
        lane = runtime.lanes[self.policy.lane]
        secret = _bearer(call)
        if not runtime.service.key(secret):
            # Another replica may have just made it.
            await runtime.lanes["key"].run(runtime.service.replica.refresh)
        key = self._authorise(call, secret)
        if key.rate_limit:
            runtime.rate_limits.spend(key.id, key.rate_limit)
        if not self.body_model:
            return await lane.run(partial(self._answer, call, secret, b""))
        lane.check_room()
        limit = limits.UPLOAD_BYTES if self.takes_images else limits.BODY_BYTES
        body = await runtime.buffers.read(call, limit)
        try:
            return await lane.run(partial(self._answer, call, secret, body))
        finally:
            runtime.buffers.release(body)

    def _answer(self, call: Call, secret: bytes, body: bytes) -> Response:
        replica = call.runtime.service.replica
        replica.refresh()
        # Checked again, since only now is a revocation on another replica sure to be known.
        key = self._authorise(call, secret)
        arguments = self._read_url(call)
        gallery = call.gallery or DEFAULT_GALLERY
        call.caller = Caller(replica, key, gallery, call.scope["request_id"])
        if call.gallery or self.takes_images:
            require_gallery(key, gallery)
        if self.body_model:
            content_type = header(call.scope, b"content-type")
            arguments["body"] = bodies.parse(self.body_model, content_type, body)
        reply = self.endpoint(call, **arguments)
        return reply if isinstance(reply, Response) else respond(reply, self.status_code or 200)

    def _authorise(self, call: Call, secret: bytes) -> KeyRecord:
        key = call.runtime.service.key(secret)
        if key is None:
            raise ServiceError(Fault.UNAUTHORISED, "This key is unknown, or has been revoked.")
        call.scope["key_id"] = key.id
        require_scope(key, "This call", *self.policy.scopes)
        return key

    def _read_url(self, call: Call) -> dict[str, Any]:
        # A route's pattern ignores a last line break, which would make "ana\n" the subject "ana".
        if self.param_convertors and min(call.scope["path"]) < " ":
            raise ServiceError(Fault.NOT_FOUND, "No id holds a control character.")
        query = {}
        if call.scope["query_string"]:
            query = bodies.once_each(call.query_params.multi_items(), "parameter")
        if "gallery" in query:
            named = {"gallery": query.pop("gallery")}
            call.gallery = bodies.validate(_Gallery, named, "parameter").gallery
        if self._query_model:
            filled = {name: value for name, value in query.items() if value}
            return {
                **call.path_params,
                "query": bodies.validate(self._query_model, filled, "parameter"),
            }
        if query:
            bodies.validate(Strict, query, "parameter")
        return dict(call.path_params)


class Shortcut:
    """ASGI middleware that takes a request straight to its route, past the other layers."""

    def __init__(self, app: asgi.ASGIApp, routes: Iterable[BaseRoute]) -> None:
        self._app = app
        self._routes = {
            (method, route.path): route
            for route in routes
            if isinstance(route, KeyedRoute) and not route.param_convertors
            for method in route.methods or ()
        }

    async def __call__(self, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        if route := self._routes.get((scope.get("method", ""), scope.get("path", ""))):
            scope["route"] = route
            response = await route.serve(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def keyed_router(tag: str) -> APIRouter:
    """Make a router whose routes all need a key."""
    return APIRouter(route_class=KeyedRoute, tags=[tag])


def respond(reply: BaseModel | None, status: int) -> Response:
    """Make a reply that no cache may keep."""
    content, kind = (None, None) if reply is None else (reply.model_dump_json(), "application/json")
    return Response(content, status, {"cache-control": "no-store"}, kind)


def _bearer(request: Request) -> bytes:
    scheme, _, secret = header(request.scope, b"authorization").partition(b" ")
    if scheme.lower() != b"bearer" or not secret.strip():
        raise ServiceError(Fault.UNAUTHORISED, "Send the header 'Authorization: Bearer <key>'.")
    return secret.strip()
