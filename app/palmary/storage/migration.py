"""Bring a database to this release's schema, all or nothing."""

from collections.abc import Callable, Iterable

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, func, insert, select
from sqlalchemy.exc import DBAPIError

from palmary.problems import OperatorError
from palmary.schemas import DEFAULT_GALLERY
from palmary.storage import engines, galleries, tables
from palmary.storage.transactions import Position, Writing
from palmary.storage.vault import Vault

_ADVISORY_LOCK = int.from_bytes(b"palmary")
_NEWER = "A newer release of Palmary wrote this database. Upgrade Palmary. Nothing was changed."


def prepare(
    url: URL,
    secrets: Callable[[], Iterable[str]],
    first_secret: Callable[[], str],
    extractor: int,
    upgrade: bool,
) -> None:
    """Check that this release and these secrets can use the database, migrating if `upgrade`.

    `first_secret` is asked only for a database that has never held anything.
    """
    engine = engines.connect(url)
    try:
        with engine.connect() as connection:
            _lock(connection)
            _migrate(connection, upgrade)
            if keyring := connection.scalar(select(tables.watermark.c.keyring)):
                Vault.unlock(keyring, secrets())
            else:
                _initialise(connection, first_secret)
            if (connection.scalar(select(func.max(tables.templates.c.extractor))) or 0) > extractor:
                raise OperatorError(_NEWER)
            connection.commit()
            if engines.sqlite_file(url):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    except DBAPIError as error:
        place = url.set(query={}).render_as_string(hide_password=True)
        raise OperatorError(f"Cannot use the database {place}: {error.orig}") from None
    finally:
        engine.dispose()


def _lock(connection: Connection) -> None:
    """Begin the one transaction, for which replicas that start together wait in turn."""
    if connection.dialect.name == "sqlite":
        # With them on, rebuilding a table deletes the rows that refer to it.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        engines.begin(connection, writing=True)
    else:
        connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))


def _migrate(connection: Connection, upgrade: bool) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "palmary_migrations:.")
    scripts = ScriptDirectory.from_config(config)
    current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise OperatorError(_NEWER)
    if not upgrade:
        raise OperatorError("The database is not ready for this release. Run `palmary migrate`.")
    command.upgrade(config, "head")


def _initialise(connection: Connection, first_secret: Callable[[], str]) -> None:
    if connection.scalar(select(tables.galleries.c.key).limit(1)):
        raise OperatorError("The database has data but no keyring. Is it still being restored?")
    writing = Writing(connection, Vault(first_secret()), Position(0, 0), last_key=0)
    row = {"key": 1, "revision": 0, "stamp": 0, "last_key": 0}
    connection.execute(insert(tables.watermark), {**row, "keyring": writing.vault.lock()})
    galleries.create(writing, DEFAULT_GALLERY)
    writing.publish()
