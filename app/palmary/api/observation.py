"""The outermost layer: request ids, problem documents, the log and the metrics."""

import logging
import re
import time
from http import HTTPMethod

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from palmary import logs
from palmary.api.headers import header
from palmary.api.metrics import Metrics
from palmary.problems import Fault, ServiceError
from palmary.storage.records import new_id

_REQUEST_ID = re.compile(rb"[\w-]{1,64}")
_NO_SNIFFING = b"x-content-type-options", b"nosniff"
_METHODS = frozenset(HTTPMethod)
# Probes would fill the log, and a decision has a line of its own.
_SILENT = frozenset({"/healthz", "/readyz", "/metrics", "/v1/identify", "/v1/verify"})


class Observer:
    """ASGI middleware. It knows a request by its route's pattern, since a path may hold an id."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        request_id = scope["request_id"] = _request_id(scope)
        status, fault = 0, None

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = (b"x-request-id", request_id.encode()), _NO_SNIFFING
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            problem = _as_service_error(error, request_id)
            fault = problem.fault
            if not status:
                await problem_response(problem)(scope, receive, send_with_id)
        self._record(scope, status, fault, time.perf_counter() - began)

    def _record(self, scope: Scope, status: int, fault: Fault | None, seconds: float) -> None:
        route = getattr(scope.get("route"), "path_format", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.request_seconds(method, route, status).observe(seconds)
        if status != 200 or route not in _SILENT:
            logs.event(
                "request",
                logging.WARNING if status >= 500 else logging.INFO,
                request=scope["request_id"],
                key=scope.get("key_id"),
                method=method,
                route=route,
                status=status,
                problem=fault.type if fault else None,
                ms=round(seconds * 1000, 2),
            )


def problem_response(error: ServiceError) -> Response:
    """Make an RFC 9457 problem document."""
    headers = {"cache-control": "no-store"}
    if error.problem.retry_after:
        headers["retry-after"] = str(error.problem.retry_after)
    if error.fault is Fault.UNAUTHORISED:
        headers["www-authenticate"] = "Bearer"
    content = error.problem.model_dump_json(exclude_none=True)
    return Response(content, error.fault.status, headers, "application/problem+json")


async def routing_problem(request: Request, error: Exception) -> Response:
    """Answer for a path or a method that no route has."""
    if isinstance(error, HTTPException) and error.status_code == 405:
        response = problem_response(
            ServiceError(Fault.METHOD_NOT_ALLOWED, "The header Allow lists what this path takes.")
        )
        allowed = {
            method
            for route in request.app.routes
            if route.path_regex.match(request.scope["path"])
            for method in getattr(route, "methods", None) or ["GET"]
        }
        response.headers["allow"] = ", ".join(sorted(allowed))
        return response
    return problem_response(ServiceError(Fault.NOT_FOUND, "No such path. /docs lists the calls."))


def _request_id(scope: Scope) -> str:
    given = header(scope, b"x-request-id")
    return given.decode() if _REQUEST_ID.fullmatch(given) else new_id()


def _as_service_error(error: Exception, request_id: str) -> ServiceError:
    if isinstance(error, ServiceError):
        return error
    logs.failure("request_failed", error, request=request_id)
    return ServiceError(Fault.INTERNAL_ERROR, f"The log has more under the request {request_id}.")
