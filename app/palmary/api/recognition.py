"""The calls that take images."""

from palmary import schemas
from palmary.api.routing import Call, keyed_router, needs
from palmary.problems import Fault
from palmary.schemas import Scope
from palmary.services import captures, enrolment, search

router = keyed_router("Recognition")

_SEARCH_FAULTS = (Fault.IMAGE_REFUSED, Fault.BAND_NOT_ENROLLED)
_ENROL_FAULTS = (
    Fault.DUPLICATE_PALM,
    Fault.DIFFERENT_PALMS,
    Fault.IMAGE_REFUSED,
    Fault.TOO_MANY_SAMPLES,
    Fault.IDEMPOTENCY_KEY_REUSED,
)
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any unique text. For a day, the same request with it gets the first reply.",
    "schema": {"type": "string"},
}


@router.post("/v1/identify")
@needs(Scope.IDENTIFY, lane="search", faults=_SEARCH_FAULTS)
def identify(call: Call, body: schemas.IdentifyRequest) -> schemas.Decision:
    """Tell whose palm the images show, or that it is nobody's."""
    return _counted(call, search.identify(call.caller, body))


@router.post("/v1/verify")
@needs(Scope.VERIFY, Scope.IDENTIFY, lane="search", faults=_SEARCH_FAULTS)
def verify(call: Call, body: schemas.VerifyRequest) -> schemas.Decision:
    """Tell whether the images show a palm of this subject."""
    return _counted(call, search.verify(call.caller, body))


@router.post("/v1/enrol", status_code=201, openapi_extra={"parameters": [_IDEMPOTENCY_KEY]})
@needs(Scope.ENROL, faults=_ENROL_FAULTS)
def enrol(call: Call, body: schemas.EnrolRequest) -> schemas.Enrolment:
    """Store images of one palm, all or none. The next search on any replica finds them."""
    return enrolment.enrol(call.caller, body, call.headers.get("idempotency-key"))


@router.post("/v1/inspect")
@needs(Scope.ENROL, Scope.IDENTIFY, Scope.VERIFY, lane="search", faults=(Fault.IMAGE_REFUSED,))
def inspect(call: Call, body: schemas.ImageRequest) -> schemas.Inspection:
    """Show each image's crop, its quality and any reasons for refusal. Nothing is stored."""
    return captures.inspect(body)


def _counted(call: Call, reply: schemas.Decision) -> schemas.Decision:
    call.runtime.metrics.decisions[reply.decision].inc()
    return reply
