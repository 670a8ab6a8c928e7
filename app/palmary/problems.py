"""Every kind of error that the API reports, and the exception that carries one."""

from enum import Enum
from typing import Any

from palmary.schemas import Problem


class Fault(Enum):
    """A kind of error: its HTTP status and its title."""

    MALFORMED_BODY = 400, "The body is not well-formed JSON or multipart form data"
    UNAUTHORISED = 401, "The key is missing, unknown or revoked"
    FORBIDDEN = 403, "The key may not do this"
    NOT_FOUND = 404, "There is no such thing"
    METHOD_NOT_ALLOWED = 405, "This path does not take this method"
    BODY_TIMEOUT = 408, "The body took too long to arrive"
    DUPLICATE_PALM = 409, "The palm is enrolled under another subject or hand"
    DIFFERENT_PALMS = 409, "The images are not all of one palm"
    NAME_TAKEN = 409, "The name is in use"
    BODY_TOO_LARGE = 413, "The body is too large"
    INVALID_REQUEST = 422, "A field or parameter is unknown, missing or invalid"
    IMAGE_REFUSED = 422, "An image is unreadable or too poor to use"
    BAND_NOT_ENROLLED = 422, "Nothing is enrolled in the request's bands"
    TOO_MANY_SAMPLES = 422, "The palm would have too many samples"
    IDEMPOTENCY_KEY_REUSED = 422, "The Idempotency-Key was used for another request"
    RATE_LIMITED = 429, "The key is over its rate limit"
    INTERNAL_ERROR = 500, "The service failed"
    TRAINING_FAILED = 500, "Training failed, and the last model stays in use"
    OVERLOADED = 503, "Too many requests are waiting"
    UNAVAILABLE = 503, "The database cannot be used at the moment"
    STORAGE_FULL = 507, "The database's disk is full"

    def __init__(self, status: int, title: str) -> None:
        self.status = status
        self.title = title

    @property
    def type(self) -> str:
        """The problem document's stable `type`."""
        return f"urn:palmary:problem:{self.name.lower().replace('_', '-')}"


class ServiceError(Exception):
    """A request that cannot be served. `members` are further members of its problem document."""

    def __init__(self, fault: Fault, detail: str, **members: Any) -> None:
        super().__init__(detail)
        self.fault = fault
        self.problem = Problem(
            type=fault.type, title=fault.title, status=fault.status, detail=detail, **members
        )


class OperatorError(Exception):
    """A fault of the settings, the database or a file, which only the operator can put right."""
