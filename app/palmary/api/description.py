"""The OpenAPI description: what FastAPI derives, and what only `KeyedRoute` knows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from palmary.api.examples import EXAMPLES, INTRODUCTION, problem_example
from palmary.api.routing import KeyedRoute
from palmary.problems import Fault
from palmary.schemas import DEFAULT_GALLERY, Problem
from palmary.schemas.fields import GalleryName
from palmary_models.terms import Band

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_ANY_CALL = (
    Fault.UNAUTHORISED,
    Fault.FORBIDDEN,
    Fault.NOT_FOUND,
    Fault.INVALID_REQUEST,
    Fault.RATE_LIMITED,
    Fault.INTERNAL_ERROR,
    Fault.OVERLOADED,
    Fault.UNAVAILABLE,
    Fault.STORAGE_FULL,
)
_ANY_BODY = (Fault.MALFORMED_BODY, Fault.BODY_TIMEOUT, Fault.BODY_TOO_LARGE)
_GALLERY = {
    "name": "gallery",
    "in": "query",
    "description": f"The gallery to use, if not `{DEFAULT_GALLERY}`.",
    "schema": TypeAdapter(GalleryName).json_schema(),
}
_FILE = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}


def describe(app: FastAPI) -> Json:
    """Return the document served at /openapi.json."""
    document = get_openapi(
        title=app.title,
        version=app.version,
        summary=app.summary,
        description=INTRODUCTION,
        routes=app.routes,
    )
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["examples"] = {fault.name: problem_example(fault) for fault in Fault}
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = Problem.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas.update(problem.pop("$defs"), Problem=problem)
    for route in app.routes:
        if isinstance(route, KeyedRoute):
            for method in route.methods or ():
                _complete(document["paths"][route.path_format][method.lower()], route, schemas)
    unready = _problems([Fault.UNAVAILABLE, Fault.OVERLOADED])
    document["paths"]["/readyz"]["get"]["responses"] |= unready
    for name, example in EXAMPLES.items():
        schemas[name]["examples"] = [example]
    return document


def _complete(operation: Json, route: KeyedRoute, schemas: Json) -> None:
    scopes = route.policy.scopes
    operation["operationId"] = route.name
    operation["description"] += f"\n\nScope: {' or '.join(f'`{scope}`' for scope in scopes)}."
    operation["security"] = [{"key": [scope.value]} for scope in scopes]
    if route.path.startswith("/v1/"):
        operation.setdefault("parameters", []).append(_GALLERY)
    faults = [*route.policy.faults, *_ANY_CALL, *(_ANY_BODY if route.body_model else ())]
    operation["responses"] = dict(sorted((operation["responses"] | _problems(faults)).items()))
    if route.body_model and route.takes_images:
        body = operation["requestBody"]
        form = {"schema": _as_form(schemas[route.body_model.__name__])}
        body["content"] = {"multipart/form-data": form, **body["content"]}


def _as_form(schema: Json) -> Json:
    """Turn base64 images into files."""
    fields = dict(schema["properties"])
    for band in Band:
        fields[band] = {"type": "array", "items": _FILE, "description": fields[band]["description"]}
    if "metadata" in fields:
        fields["metadata"] = {"type": "string", "description": "A JSON object."}
    return schema | {"properties": fields}


def _problems(faults: Iterable[Fault]) -> Json:
    by_status = defaultdict(list)
    for fault in faults:
        by_status[str(fault.status)].append(fault)
    return {status: _problem_reply(alike) for status, alike in by_status.items()}


def _problem_reply(faults: list[Fault]) -> Json:
    content = {
        "schema": {"$ref": _SCHEMAS + "Problem"},
        "examples": {f.name: {"$ref": f"#/components/examples/{f.name}"} for f in faults},
    }
    return {
        "description": "\n\n".join(f"`{fault.type}`: {fault.title}." for fault in faults),
        "content": {"application/problem+json": content},
    }
