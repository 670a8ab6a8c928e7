"""What a reader needs in the OpenAPI description: an introduction, examples and every error."""

from typing import Any

from palmary.problems import Fault, ServiceError

_ERROR_ROWS = "\n".join(f"| {fault.status} | `{fault.type}` | {fault.title}. |" for fault in Fault)
INTRODUCTION = f"""\
To try a call, press **Authorize** and give a key; the admin key is in the file `admin.key` of the \
data folder. Put each image in the field named for its band, which is `white` for an ordinary \
camera. The same fields work as JSON, with images in base64.

<details><summary>Every type of error</summary>

An error is an RFC 9457 problem document. Programs go by its `type`, and people by its `detail`.

| Status | Type | Meaning |
| --- | --- | --- |
{_ERROR_ROWS}

</details>
"""
_TIME = "2031-01-31T12:00:00Z"
_MATCH = {"subject": "ana", "hand": "right", "score": 212.4}
_SAMPLE = {
    "id": "01KE3V5W8N6T0B9QH2M4XZ7R1C",
    "hand": "right",
    "band": "white",
    "capture": "01KE3V5W8N2D7FJ4S9A0YBW5PE",
    "created_at": _TIME,
    "enrolled_by": "admin",
    "device": "front door",
}
_SUBJECT = {
    "subject": "ana",
    "pseudonym": "01KE3V5W8M9R3C6GZ1TNH8K2VD",
    "metadata": {"team": "night"},
    "created_at": _TIME,
    "expires_at": None,
    "palms": [{"hand": "right", "bands": {"white": 1}}],
}
_KEY_REQUEST = {"name": "front door", "scopes": ["identify"], "galleries": ["default"]}
_KEY = _KEY_REQUEST | {
    "id": "01KE3V2B7Q5X8M1WD4G6JC0ZTA",
    "rate_limit": None,
    "created_at": _TIME,
    "revoked_at": None,
}
_GALLERY_REQUEST = {"name": "staff", "fpir": 0.0001}
_MODEL = {"state": "ready", "version": 3, "palms": 120, "samples": 360, "trained_at": _TIME}

EXAMPLES: dict[str, dict[str, Any]] = {
    "Decision": {
        "id": "01KE3V9F0C4H7P2N6B8RXS3YQM",
        "decision": "match",
        "match": _MATCH,
        "threshold": 60.8,
        "candidates": [],
    },
    "Enrolment": {"subject": "ana", "hand": "right", "samples": [_SAMPLE]},
    "Subject": _SUBJECT | {"samples": [_SAMPLE]},
    "SubjectPage": {"items": [_SUBJECT], "next_cursor": None},
    "SubjectEdit": {"metadata": {"team": "night"}},
    "MergeRequest": {"source": "ana (second visit)", "target": "ana"},
    "KeyRequest": _KEY_REQUEST,
    "Key": _KEY,
    "NewKey": _KEY | {"key": "pk_shown-this-once"},
    "GalleryRequest": _GALLERY_REQUEST,
    "GalleryEdit": {"fpir": 0.00001},
    "Gallery": _GALLERY_REQUEST
    | {"created_at": _TIME, "subjects": 60, "palms": 120, "bands": ["white"]},
    "Models": {"gallery": "default", "extractor": 2, "bands": {"white": _MODEL | {"error": None}}},
}


def problem_example(fault: Fault) -> dict[str, Any]:
    """Return an OpenAPI example of this error."""
    problem = ServiceError(fault, "The cause in this case, and what to do.").problem
    return {"summary": fault.title, "value": problem.model_dump(exclude_none=True)}
