"""The database: transactions, and the one cheap question of whether anything has changed."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import URL, Connection, select
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from palmary.storage import engines
from palmary.storage.tables import watermark
from palmary.storage.transactions import Position, Reading, Writing
from palmary.storage.vault import Vault, WrongSecretError

_READ_WATERMARK = select(watermark)
_LOCK_WATERMARK = select(watermark).with_for_update()
_NO_WATERMARK = "The database is empty, or is being restored."


class Database:
    """A migrated database. `secrets` gives the secret keys to try on its keyring."""

    def __init__(self, url: URL, secrets: Callable[[], Iterable[str]]) -> None:
        self.url = url
        self._engine = engines.connect(url)
        self._secrets = secrets
        self._unlocked: tuple[bytes, Vault] | None = None
        self._cursors: list[Any] = []
        # SQLite's own waiting is a sleep loop, which is slow and unfair.
        self._turn = threading.Lock()
        # The last process may have died between an erasure and its scrub.
        self._scrub_due = True

    def position(self) -> Position:
        """Return the latest position. Every request asks, so this goes straight to the driver."""
        try:
            try:
                return self._ask_position(self._cursors.pop())
            except (IndexError, *engines.DriverError):
                # There was no kept connection, or it has not survived a restart of the server.
                return self._ask_position(engines.bare_cursor(self._engine))
        except engines.DriverError as error:
            raise engines.explain(error) from error

    @contextmanager
    def read(self) -> Iterator[Reading]:
        """Read the database as it stands now."""
        with self._connection() as connection:
            yield Reading(connection, *self._begin(connection, writing=False))

    @contextmanager
    def write(self, publish: bool = True) -> Iterator[Writing]:
        """Write, and commit unless the block raises.

        Without `publish` the revision stays, which suits what no replica keeps in memory.
        """
        with self._connection() as connection, self._turn:
            try:
                writing = Writing(connection, *self._begin(connection, writing=True))
                yield writing
                if publish:
                    writing.publish()
                connection.commit()
            finally:
                connection.rollback()
            self._scrub_due |= writing.erased
        if writing.erased:
            self.scrub(patience=2)

    def scrub(self, patience: float) -> None:
        """Empty SQLite's log of erased rows, unless a reader outlasts `patience` seconds."""
        if not (self._scrub_due and engines.sqlite_file(self.url)):
            return
        with suppress(DBAPIError), self._engine.connect() as connection, self._turn:
            run = connection.exec_driver_sql
            run(f"PRAGMA busy_timeout = {int(patience * 1000)}")
            try:
                self._scrub_due = bool(run("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
            finally:
                run(f"PRAGMA busy_timeout = {engines.LOCK_SECONDS * 1000}")

    def close(self) -> None:
        """Close every idle connection."""
        while self._cursors:
            self._cursors.pop().connection.close()
        self._engine.dispose()

    def _ask_position(self, cursor: Any) -> Position:
        try:
            # Both drivers keep a statement that is repeated in its prepared form.
            rows = cursor.execute("SELECT revision, stamp FROM watermark").fetchall()
        except engines.DriverError:
            cursor.connection.close()
            raise
        self._cursors.append(cursor)
        if not rows:
            raise engines.unavailable(_NO_WATERMARK)
        return Position(*rows[0])

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (IntegrityError, DataError):
            raise
        except DBAPIError as error:
            raise engines.explain(error.orig) from error.orig

    def _begin(self, connection: Connection, writing: bool) -> tuple[Vault, Position, int]:
        engines.begin(connection, writing)
        row = connection.execute(_LOCK_WATERMARK if writing else _READ_WATERMARK).first()
        if row is None:
            raise engines.unavailable(_NO_WATERMARK)
        return self._vault(row.keyring), Position(row.revision, row.stamp), row.last_key

    def _vault(self, keyring: bytes) -> Vault:
        unlocked = self._unlocked
        if unlocked is None or unlocked[0] != keyring:
            try:
                unlocked = self._unlocked = keyring, Vault.unlock(keyring, self._secrets())
            except WrongSecretError:
                cause = "The database now has another secret key. Restart with that key."
                raise engines.unavailable(cause) from None
        return unlocked[1]
