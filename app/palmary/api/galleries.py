"""The calls on galleries and their models."""

from typing import Annotated

from fastapi import Query, Response

from palmary import schemas
from palmary.api.routing import Call, keyed_router, needs, respond
from palmary.problems import Fault
from palmary.schemas import Scope
from palmary.services import catalogue, retraining

router = keyed_router("Galleries")


@router.post("/v1/admin/galleries", status_code=201)
@needs(Scope.ADMIN, faults=(Fault.NAME_TAKEN,))
def create_gallery(call: Call, body: schemas.GalleryRequest) -> schemas.Gallery:
    """Make an empty gallery."""
    return catalogue.create(call.caller, body)


@router.get("/v1/admin/galleries")
@needs(Scope.ADMIN)
def list_galleries(call: Call) -> schemas.GalleryList:
    """List galleries."""
    return catalogue.list_all(call.caller)


@router.patch("/v1/admin/galleries/{name}")
@needs(Scope.ADMIN)
def edit_gallery(call: Call, name: str, body: schemas.GalleryEdit) -> schemas.Gallery:
    """Set a gallery's `fpir`."""
    return catalogue.edit(call.caller, name, body)


@router.delete("/v1/admin/galleries/{name}", status_code=204)
@needs(Scope.ADMIN)
def erase_gallery(call: Call, name: str) -> None:
    """Erase a gallery with all its subjects. `default` is emptied, and stays."""
    catalogue.erase(call.caller, name)


@router.get("/v1/admin/model")
@needs(Scope.ADMIN)
def show_models(call: Call) -> schemas.Models:
    """Show the state, version, size and last error of each band's model."""
    return retraining.status(call.caller)


@router.post(
    "/v1/admin/retrain",
    status_code=202,
    response_model=schemas.Models,
    responses={200: {"model": schemas.Models, "description": "The new models are in use."}},
)
@needs(Scope.ADMIN, lane="wait", faults=(Fault.TRAINING_FAILED,))
def retrain(call: Call, query: Annotated[schemas.RetrainQuery, Query()]) -> Response:
    """Train now. The service also trains by itself, soon after samples change."""
    models = retraining.retrain(call.runtime.service, call.caller, query.wait)
    return respond(models, 200 if query.wait else 202)
