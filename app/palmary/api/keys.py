"""The calls on keys and the audit trail."""

from typing import Annotated

from fastapi import Query

from palmary import schemas
from palmary.api.routing import Call, keyed_router, needs
from palmary.schemas import Scope
from palmary.services import access

router = keyed_router("Keys")


@router.post("/v1/admin/keys", status_code=201)
@needs(Scope.ADMIN)
def create_key(call: Call, body: schemas.KeyRequest) -> schemas.NewKey:
    """Make a key. Its secret is shown this once."""
    return access.create_key(call.caller, body)


@router.get("/v1/admin/keys")
@needs(Scope.ADMIN)
def list_keys(call: Call) -> schemas.KeyList:
    """List keys, revoked ones too."""
    return access.list_keys(call.caller)


@router.delete("/v1/admin/keys/{id}", status_code=204)
@needs(Scope.ADMIN)
def revoke_key(call: Call, id: str) -> None:
    """Revoke a key. Every replica refuses it from the next request on."""
    access.revoke_key(call.caller, id)


@router.get("/v1/admin/audit")
@needs(Scope.ADMIN)
def read_audit(call: Call, query: Annotated[schemas.AuditQuery, Query()]) -> schemas.AuditPage:
    """List who changed what, newest first: in one gallery, or in all if none is named."""
    return access.audit_page(call.caller, query, call.gallery)
