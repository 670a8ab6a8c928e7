"""What a transaction knows, and the history of changes by which replicas catch up."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from palmary.storage.tables import changes, watermark
from palmary.storage.vault import Vault

# A replica that is further behind than this loads everything again.
KEPT_CHANGES = 100_000


class Position(NamedTuple):
    """A state of the database. The random stamp tells apart two histories of equal length."""

    revision: int
    stamp: int


@dataclass
class Changes:
    """What was written: subjects by gallery, and whether any key or gallery was."""

    subjects: dict[int, set[int]] = field(default_factory=dict)
    catalogue: bool = False

    def add(self, gallery: int, subjects: Iterable[int]) -> None:
        """Note subjects that were added, altered or erased."""
        self.subjects.setdefault(gallery, set()).update(subjects)


@dataclass
class Reading:
    """The database as it stood at `position`."""

    connection: Connection
    vault: Vault
    position: Position
    last_key: int

    def changes_since(self, start: Position) -> Changes | None:
        """Return what was written after `start`, or None if that is not in this history."""
        found = Changes()
        if start == self.position:
            return found
        rows = self.connection.execute(
            select(changes).where(changes.c.revision >= start.revision).order_by("revision")
        ).all()
        if not rows or (rows[0].revision, rows[0].stamp) != start:
            return None
        for row in rows[1:]:
            found.catalogue |= row.catalogue
            for gallery, subjects in row.subjects.items():
                found.add(int(gallery), subjects)
        return found


@dataclass
class Writing(Reading):
    """The only writer there is, on any replica, until it commits."""

    changes: Changes = field(default_factory=Changes)
    erased: bool = False

    @property
    def revision(self) -> int:
        """The revision that this transaction will become."""
        return self.position.revision + 1

    def new_key(self) -> int:
        """Return an integer that no row has had."""
        self.last_key += 1
        return self.last_key

    def forget_history(self) -> None:
        """Make every replica load everything again."""
        self.connection.execute(delete(changes))
        self.changes = Changes()

    def prune_history(self) -> None:
        """Drop the oldest changes."""
        oldest = self.revision - KEPT_CHANGES
        self.connection.execute(delete(changes).where(changes.c.revision < oldest))

    def publish(self) -> None:
        """Raise the revision, and record what it changed."""
        position = {"revision": self.revision, "stamp": secrets.randbits(63)}
        subjects = {gallery: sorted(keys) for gallery, keys in self.changes.subjects.items()}
        self.connection.execute(update(watermark), position | {"last_key": self.last_key})
        self.connection.execute(
            insert(changes), {**position, "subjects": subjects, "catalogue": self.changes.catalogue}
        )
