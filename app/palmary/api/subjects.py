"""The calls on subjects and their samples."""

from typing import Annotated

from fastapi import Query

from palmary import schemas
from palmary.api.routing import Call, keyed_router, needs
from palmary.problems import Fault
from palmary.schemas import Scope
from palmary.services import directory, erasure, merging

router = keyed_router("Subjects")


@router.get("/v1/subjects")
@needs(Scope.MANAGE)
def list_subjects(
    call: Call, query: Annotated[schemas.SubjectQuery, Query()]
) -> schemas.SubjectPage:
    """List subjects, a page at a time."""
    return directory.page(call.caller, query)


@router.get("/v1/subjects/{id:path}")
@needs(Scope.MANAGE)
def show_subject(call: Call, id: str) -> schemas.Subject:
    """Show a subject and list their samples."""
    return directory.show(call.caller, id)


@router.patch("/v1/subjects/{id:path}")
@needs(Scope.MANAGE, faults=(Fault.NAME_TAKEN,))
def edit_subject(call: Call, id: str, body: schemas.SubjectEdit) -> schemas.Subject:
    """Rename a subject, or set their metadata or expiry."""
    return directory.edit(call.caller, id, body)


@router.delete("/v1/subjects/{id:path}", status_code=204)
@needs(Scope.MANAGE)
def erase_subject(call: Call, id: str) -> None:
    """Erase a subject's images, templates, metadata and id."""
    erasure.erase_subject(call.caller, id)


@router.delete("/v1/samples/{id}", status_code=204)
@needs(Scope.MANAGE)
def erase_sample(call: Call, id: str) -> None:
    """Erase one image. Its subject stays."""
    erasure.erase_sample(call.caller, id)


@router.post("/v1/merge")
@needs(Scope.MANAGE, faults=(Fault.DIFFERENT_PALMS, Fault.TOO_MANY_SAMPLES))
def merge_subjects(call: Call, body: schemas.MergeRequest) -> schemas.Subject:
    """Join two subjects, unless that would put two palms under one hand."""
    return merging.merge(call.caller, body)


@router.get("/v1/admin/export/{id:path}")
@needs(Scope.ADMIN)
def export_subject(call: Call, id: str) -> schemas.Export:
    """Give all that is held about a subject, images included, for their access request."""
    return directory.export(call.caller, id)
