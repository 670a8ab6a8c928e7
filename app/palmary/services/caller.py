"""Who is asking, and about which gallery."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from palmary.problems import Fault, ServiceError
from palmary.schemas import DEFAULT_GALLERY, Scope
from palmary.services.replica import Replica, no_gallery
from palmary.services.roster import Roster
from palmary.storage import audit, galleries
from palmary.storage.records import OPERATOR, AuditRecord, GalleryRecord, KeyRecord
from palmary.storage.transactions import Reading, Writing


def builtin_key(name: str, digest: bytes = b"") -> KeyRecord:
    """Make a key with every right, for an actor that is not in the database."""
    return KeyRecord(id=name, name=name, digest=digest, scopes=[Scope.ADMIN])


_OPERATOR_KEY = builtin_key(OPERATOR)


def require_scope(key: KeyRecord, what: str, *scopes: Scope) -> None:
    """Refuse a key that has none of these scopes."""
    if not key.has(*scopes):
        raise ServiceError(Fault.FORBIDDEN, f"{what} needs the scope {' or '.join(scopes)}.")


def require_gallery(key: KeyRecord, name: str) -> None:
    """Refuse a key that may not use this gallery, whether the gallery exists or not."""
    if key.galleries is not None and name not in key.galleries:
        raise ServiceError(
            Fault.FORBIDDEN,
            f"This key may not use the gallery '{name}'. "
            f"Its galleries are: {', '.join(key.galleries) or 'none'}. "
            "Name one (?gallery= in a URL, or --gallery in a command).",
        )


@dataclass(frozen=True, slots=True)
class Caller:
    """The context of one request, or of one operator's command."""

    replica: Replica
    key: KeyRecord = _OPERATOR_KEY
    gallery_name: str = DEFAULT_GALLERY
    request_id: str | None = None

    def roster(self) -> Roster:
        """Return the gallery as this replica holds it."""
        require_gallery(self.key, self.gallery_name)
        return self.replica.roster(self.gallery_name)

    def gallery(self, tx: Reading) -> GalleryRecord:
        """Return the gallery as this transaction sees it."""
        require_gallery(self.key, self.gallery_name)
        if (gallery := galleries.find(tx, self.gallery_name)) is None:
            raise no_gallery(self.gallery_name)
        return gallery

    @contextmanager
    def read(self) -> Iterator[Reading]:
        """Read the database."""
        with self.replica.database.read() as tx:
            yield tx

    @contextmanager
    def write(self) -> Iterator[Writing]:
        """Write, and bring the result into memory so that the next search need not."""
        with self.replica.database.write() as tx:
            yield tx
        # The write has happened, so the caller must hear of success whatever follows.
        with suppress(ServiceError):
            self.replica.refresh()

    def audit(self, tx: Writing, action: str, pseudonym: str | None = None, **what: object) -> None:
        """Record something that the caller did in their gallery."""
        entry = AuditRecord(
            actor=self.key.id,
            action=action,
            gallery=self.gallery_name,
            pseudonym=pseudonym,
            details=what,
        )
        audit.add(tx, entry)
