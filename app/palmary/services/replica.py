"""This process's copy of the database, which catches up before every request."""

import threading
import time
from collections.abc import Iterable
from datetime import datetime
from math import inf

from palmary.problems import Fault, ServiceError
from palmary.services.batching import batches
from palmary.services.jobs import Sketches
from palmary.services.roster import Roster, parse_model, parse_palms
from palmary.storage import galleries, keys, subjects, templates
from palmary.storage.database import Database
from palmary.storage.records import KeyRecord, now
from palmary.storage.transactions import Position, Reading


class Replica:
    """The keys and galleries as of `position`."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.position = Position(-1, 0)
        self.keys: dict[bytes, KeyRecord] = {}
        self.rosters: dict[int, Roster] = {}
        self._by_name: dict[str, Roster] = {}
        self._next_expiry = -inf
        self._lock = threading.Lock()

    def refresh(self) -> None:
        """Take in all that has been committed or has expired. Usually this is one small query."""
        if self.database.position() == self.position and time.time() < self._next_expiry:
            return
        with self._lock, self.database.read() as tx:
            self._catch_up(tx)

    def roster(self, name: str) -> Roster:
        """Return the gallery of this name."""
        if (roster := self._by_name.get(name)) is None:
            raise no_gallery(name)
        return roster

    def adopt(self, sketches: Sketches) -> None:
        """Put a new model to use, given the sketches that it made of the gallery a moment ago."""
        model = parse_model(sketches.model)
        band = sketches.model.band
        with self._lock, self.database.read() as tx:
            self._catch_up(tx)
            roster = self.rosters.get(sketches.model.gallery)
            since = tx.changes_since(sketches.position)
            if roster is None or since is None:
                return
            written = [s for s in since.subjects.get(roster.record.key, ()) if s in roster.members]
            changed = parse_palms(p for part in batches(written) for p in templates.load(tx, part))
            roster.gallery.adopt(band, model, sketches.keys, sketches.words, changed)
            roster.versions[band] = sketches.model.version

    def rebuild(self, gallery: int) -> None:
        """Load a gallery anew on the side, and swap it in, while the old copy is searched."""
        with self.database.read() as tx:
            start = tx.position
            found = [Roster.load(tx, g) for g in galleries.load(tx) if g.key == gallery]
        with self._lock, self.database.read() as tx:
            self._catch_up(tx)
            since = tx.changes_since(start)
            if found and since is not None and gallery in self.rosters:
                found[0].update(tx, since.subjects.get(gallery, ()))
                self._load_catalogue(tx, self.rosters | {gallery: found[0]})
                self._drop_expired(tx)

    def _catch_up(self, tx: Reading) -> None:
        changes = tx.changes_since(self.position)
        if changes is None:
            # This is the first load, or the database was restored under us.
            self._load_catalogue(tx, {})
        else:
            if changes.catalogue:
                self._load_catalogue(tx, self.rosters)
            for gallery, written in changes.subjects.items():
                if roster := self.rosters.get(gallery):
                    self._expect(roster.update(tx, written))
        if time.time() >= self._next_expiry:
            self._drop_expired(tx)
        # Last, so that a catch-up that fails half way is done again.
        self.position = tx.position

    def _load_catalogue(self, tx: Reading, known: dict[int, Roster]) -> None:
        rosters = {}
        for record in galleries.load(tx):
            rosters[record.key] = known.get(record.key) or Roster.load(tx, record)
            rosters[record.key].record = record
        self.keys = {key.digest: key for key in keys.load(tx) if not key.revoked_at}
        self.rosters = rosters
        self._by_name = {roster.record.name: roster for roster in rosters.values()}
        self._next_expiry = -inf

    def _drop_expired(self, tx: Reading) -> None:
        moment = now()
        for gallery, expired in subjects.expired(tx, moment).items():
            self.rosters[gallery].update(tx, expired)
        upcoming = subjects.next_expiry(tx, moment)
        self._next_expiry = upcoming.timestamp() if upcoming else inf

    def _expect(self, expiries: Iterable[datetime]) -> None:
        self._next_expiry = min([self._next_expiry, *map(datetime.timestamp, expiries)])


def no_gallery(name: str) -> ServiceError:
    """Make the error for an unknown gallery."""
    return ServiceError(
        Fault.NOT_FOUND,
        f"There is no gallery named '{name}'. An admin can make one under Galleries in the "
        "console, or with POST /v1/admin/galleries.",
    )
