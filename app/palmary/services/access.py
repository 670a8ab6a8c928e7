"""Make, list and revoke keys, and read the audit trail.

An admin key that is limited to some galleries reaches only the keys and entries within them.
"""

from dataclasses import replace
from datetime import UTC, datetime

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.schemas import DEFAULT_GALLERY
from palmary.services import views
from palmary.services.caller import Caller, require_gallery
from palmary.services.installation import new_secret
from palmary.storage import audit, galleries, keys, tombstones
from palmary.storage.records import AuditRecord, KeyRecord, now
from palmary.storage.transactions import Reading, Writing


def create_key(caller: Caller, request: schemas.KeyRequest) -> schemas.NewKey:
    """Make a key. Only its hash is stored."""
    secret = new_secret()
    key = KeyRecord(
        digest=keys.digest(secret.encode()),
        name=request.name,
        scopes=sorted(set(request.scopes)),
        galleries=sorted(set(request.galleries)) if request.galleries else None,
        rate_limit=request.rate_limit,
    )
    if not _reaches(caller, key):
        raise ServiceError(
            Fault.FORBIDDEN, "A key that is limited to galleries makes keys only within them."
        )
    with caller.write() as tx:
        for name in key.galleries or ():
            replace(caller, gallery_name=name).gallery(tx)
        keys.add(tx, key)
        _audit(caller, tx, "key.created", key)
    return schemas.NewKey(**vars(key), key=secret)


def list_keys(caller: Caller) -> schemas.KeyList:
    """List keys, revoked ones too."""
    with caller.read() as tx:
        reached = [key for key in keys.load(tx) if _reaches(caller, key)]
    return schemas.KeyList(items=[schemas.Key(**vars(key)) for key in reached])


def revoke_key(caller: Caller, id: str) -> None:
    """Revoke a key, on every replica."""
    with caller.write() as tx:
        key = next((key for key in keys.load(tx) if key.id == id and _reaches(caller, key)), None)
        if key is None:
            raise ServiceError(Fault.NOT_FOUND, "There is no key with this id.")
        if not key.revoked_at:
            keys.save(tx, replace(key, revoked_at=now()))
            tombstones.add(tx, [key.id])
            _audit(caller, tx, "key.revoked", key)


def audit_page(caller: Caller, query: schemas.AuditQuery, gallery: str | None) -> schemas.AuditPage:
    """List the entries about one gallery, or all that the caller may see."""
    if gallery:
        require_gallery(caller.key, gallery)
    with caller.read() as tx:
        within = _tenure(caller, tx)
        entries = audit.page(tx, query.limit + 1, query.cursor, gallery, query.pseudonym, within)
    items = list(map(views.audit_entry, entries[: query.limit]))
    cursor = items[-1].id if len(entries) > len(items) else None
    return schemas.AuditPage(items=items, next_cursor=cursor)


def _reaches(caller: Caller, key: KeyRecord) -> bool:
    own = caller.key.galleries
    return own is None or bool(key.galleries and set(key.galleries) <= set(own))


def _tenure(caller: Caller, tx: Reading) -> dict[str, datetime] | None:
    """Return since when each of a limited key's galleries has had its name.

    An earlier gallery of that name may have been someone else's. The default one is only emptied.
    """
    if caller.key.galleries is None:
        return None
    made = {gallery.name: gallery.created_at for gallery in galleries.load(tx)}
    made[DEFAULT_GALLERY] = datetime.fromtimestamp(0, UTC)
    return {name: made[name] for name in made.keys() & caller.key.galleries}


def _audit(caller: Caller, tx: Writing, action: str, key: KeyRecord) -> None:
    only = key.galleries[0] if key.galleries and len(key.galleries) == 1 else None
    details = {"key": key.id, "scopes": key.scopes, "galleries": key.galleries}
    audit.add(tx, AuditRecord(actor=caller.key.id, action=action, gallery=only, details=details))
