"""The calls on subjects, galleries, models and keys."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, TypedDict, Unpack
from urllib.parse import quote

from pydantic_core import PydanticSerializationError, to_json

from palmary import schemas
from palmary.client.connection import Connection, given
from palmary.client.errors import not_sent

_PAGE = 200


class SubjectChanges(TypedDict, total=False):
    """What `edit_subject` can change. None clears a field."""

    metadata: Mapping[str, Any] | None
    expires_at: datetime | str | None


class Management(Connection):
    """The calls that take no images."""

    def ready(self) -> schemas.Health:
        """Return the service's version, if it is able to answer."""
        return self._call(schemas.Health, "GET", "/readyz")

    def subjects(
        self, q: str | None = None, *, device: str | None = None, gallery: str | None = None
    ) -> Iterator[schemas.SubjectSummary]:
        """Yield the subjects whose id contains `q`, oldest first, fetching pages as needed."""
        query = {"q": q, "device": device}
        return self._items(schemas.SubjectPage, "/v1/subjects", query, gallery)

    def subject(self, subject: str, *, gallery: str | None = None) -> schemas.Subject:
        """Return a subject, with their samples."""
        return self._call(schemas.Subject, "GET", _at("subjects", subject), gallery=gallery)

    def rename_subject(
        self, subject: str, new_id: str, *, gallery: str | None = None
    ) -> schemas.Subject:
        """Give a subject another id."""
        path, body = _at("subjects", subject), _json(subject=new_id)
        return self._call(schemas.Subject, "PATCH", path, gallery=gallery, **body)

    def edit_subject(
        self, subject: str, *, gallery: str | None = None, **changes: Unpack[SubjectChanges]
    ) -> schemas.Subject:
        """Set a subject's `metadata` or `expires_at`, or clear it with None."""
        path, body = _at("subjects", subject), _json(**changes)
        return self._call(schemas.Subject, "PATCH", path, gallery=gallery, repeatable=True, **body)

    def merge(self, source: str, target: str, *, gallery: str | None = None) -> schemas.Subject:
        """Move the source's samples to the target, and delete the source."""
        body = _json(source=source, target=target)
        return self._call(schemas.Subject, "POST", "/v1/merge", gallery=gallery, **body)

    def erase_subject(self, subject: str, *, gallery: str | None = None) -> None:
        """Erase a subject's images, templates, metadata and id."""
        self._erase(_at("subjects", subject), gallery)

    def erase_sample(self, id: str, *, gallery: str | None = None) -> None:
        """Erase one image."""
        self._erase(_at("samples", id), gallery)

    def export(self, subject: str, *, gallery: str | None = None) -> schemas.Export:
        """Return all that is held about a subject, images included."""
        return self._call(schemas.Export, "GET", _at("admin/export", subject), gallery=gallery)

    def galleries(self) -> list[schemas.Gallery]:
        """List the galleries."""
        return self._call(schemas.GalleryList, "GET", "/v1/admin/galleries").items

    def create_gallery(self, name: str, *, fpir: float | None = None) -> schemas.Gallery:
        """Make an empty gallery."""
        body = _json(**given(name=name, fpir=fpir))
        return self._call(schemas.Gallery, "POST", "/v1/admin/galleries", **body)

    def edit_gallery(self, name: str, *, fpir: float) -> schemas.Gallery:
        """Set the accepted chance that a search gives a stranger a name."""
        path = _at("admin/galleries", name)
        return self._call(schemas.Gallery, "PATCH", path, repeatable=True, **_json(fpir=fpir))

    def erase_gallery(self, name: str) -> None:
        """Erase a gallery with all its subjects."""
        self._erase(_at("admin/galleries", name))

    def models(self, *, gallery: str | None = None) -> schemas.Models:
        """Describe the model of each band."""
        return self._call(schemas.Models, "GET", "/v1/admin/model", gallery=gallery)

    def retrain(self, *, wait: bool = False, gallery: str | None = None) -> schemas.Models:
        """Train now. With `wait`, return once the new models are in use, however long it takes."""
        options = {"query": {"wait": True}, "timeout": None} if wait else {}
        path = "/v1/admin/retrain"
        return self._call(schemas.Models, "POST", path, gallery=gallery, repeatable=True, **options)

    def api_keys(self) -> list[schemas.Key]:
        """List the keys, revoked ones too."""
        return self._call(schemas.KeyList, "GET", "/v1/admin/keys").items

    def create_key(
        self,
        name: str,
        scopes: Iterable[schemas.Scope | str],
        *,
        galleries: Iterable[str] | None = None,
        rate_limit: int | None = None,
    ) -> schemas.NewKey:
        """Make a key. The reply's `key` is the secret, which is never shown again."""
        body = _json(name=name, scopes=scopes, galleries=galleries, rate_limit=rate_limit)
        return self._call(schemas.NewKey, "POST", "/v1/admin/keys", **body)

    def revoke_key(self, id: str) -> None:
        """Revoke the key with this id."""
        self._erase(_at("admin/keys", id))

    def audit(
        self, *, pseudonym: str | None = None, gallery: str | None = None
    ) -> Iterator[schemas.AuditEntry]:
        """Yield who changed what, newest first, fetching pages as needed."""
        return self._items(schemas.AuditPage, "/v1/admin/audit", {"pseudonym": pseudonym}, gallery)

    def _erase(self, path: str, gallery: str | None = None) -> None:
        response = self._send("DELETE", path, gallery=gallery)
        if response.status_code != 204:
            raise self._foreign(response)

    def _items(
        self, kind: type[Any], path: str, query: dict[str, Any], gallery: str | None
    ) -> Iterator[Any]:
        query = query | {"limit": _PAGE}
        while True:
            page = self._call(kind, "GET", path, gallery=gallery, query=query)
            yield from page.items
            if not page.next_cursor:
                return
            query["cursor"] = page.next_cursor


def json_text(value: object) -> bytes:
    """Write a value as JSON, dates included."""
    try:
        return to_json(value)
    except PydanticSerializationError as error:
        raise not_sent(f"A value cannot be written as JSON. {error}") from None


def _json(**fields: Any) -> dict[str, Any]:
    return {"content": json_text(fields), "headers": {"content-type": "application/json"}}


def _at(collection: str, id: str) -> str:
    # An id of dots alone would be taken for a step up the path.
    return f"/v1/{collection}/{quote(str(id), safe='').replace('.', '%2E')}"
