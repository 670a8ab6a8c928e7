"""Make, list, set and erase galleries."""

from dataclasses import replace

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.schemas import DEFAULT_GALLERY
from palmary.services.caller import Caller, require_gallery
from palmary.storage import galleries, keys
from palmary.storage.records import GalleryRecord


def create(caller: Caller, request: schemas.GalleryRequest) -> schemas.Gallery:
    """Make an empty gallery."""
    require_gallery(caller.key, request.name)
    with caller.write() as tx:
        if galleries.find(tx, request.name):
            raise ServiceError(Fault.NAME_TAKEN, f"The gallery '{request.name}' exists already.")
        gallery = galleries.create(tx, request.name, request.fpir)
        replace(caller, gallery_name=gallery.name).audit(tx, "gallery.created", fpir=gallery.fpir)
    return _view(caller, gallery)


def list_all(caller: Caller) -> schemas.GalleryList:
    """List the galleries that the caller may use."""
    allowed = caller.key.galleries
    records = [roster.record for roster in caller.replica.rosters.values()]
    items = [_view(caller, g) for g in records if allowed is None or g.name in allowed]
    return schemas.GalleryList(items=items)


def edit(caller: Caller, name: str, edits: schemas.GalleryEdit) -> schemas.Gallery:
    """Change a gallery's settings."""
    caller = replace(caller, gallery_name=name)
    with caller.write() as tx:
        gallery = replace(caller.gallery(tx), fpir=edits.fpir)
        galleries.save(tx, gallery)
        caller.audit(tx, "gallery.edited", fpir=gallery.fpir)
    return _view(caller, gallery)


def erase(caller: Caller, name: str) -> None:
    """Erase a gallery with all its subjects. The default one is emptied instead."""
    caller = replace(caller, gallery_name=name)
    with caller.write() as tx:
        gallery = caller.gallery(tx)
        galleries.erase(tx, gallery)
        caller.audit(tx, "gallery.erased")
        if name == DEFAULT_GALLERY:
            galleries.create(tx, name, gallery.fpir)
            return
        # A later gallery of the same name may be someone else's.
        for key in keys.load(tx):
            if key.galleries and name in key.galleries:
                keys.save(tx, replace(key, galleries=[g for g in key.galleries if g != name]))


def _view(caller: Caller, record: GalleryRecord) -> schemas.Gallery:
    roster = caller.replica.rosters.get(record.key)
    return schemas.Gallery(
        **vars(record),
        subjects=len(roster.members) if roster else 0,
        palms=len(roster.gallery) if roster else 0,
        bands=sorted(roster.gallery.bands) if roster else [],
    )
