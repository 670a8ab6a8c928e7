"""The right to train, which one replica holds at a time and loses if it falls silent."""

import time
from datetime import timedelta

from palmary.storage import models
from palmary.storage.database import Database
from palmary.storage.records import new_id

TERM = timedelta(seconds=9)


class LeaseLostError(Exception):
    """Another replica has taken over."""


class Lease:
    """This replica's side of the lease."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._holder = new_id()
        self._gallery: int | None = None
        self._renew_at = 0.0

    def take(self, gallery: int) -> bool:
        """Try for the right to train a gallery."""
        with self._database.write(publish=False) as tx:
            taken = models.take_lease(tx, self._holder, gallery, TERM)
        self._gallery = gallery if taken else None
        self._renew_at = time.monotonic() + TERM.total_seconds() / 3
        return taken

    def renew(self) -> None:
        """Keep the lease, if it is held. Call this often."""
        if self._gallery and time.monotonic() >= self._renew_at and not self.take(self._gallery):
            raise LeaseLostError

    def release(self) -> None:
        """Let others train."""
        self._gallery = None
        with self._database.write(publish=False) as tx:
            models.release_lease(tx, self._holder)
