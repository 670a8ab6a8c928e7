"""What differs between SQLite and PostgreSQL: connecting, beginning, and failing."""

import sqlite3
from pathlib import Path
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from palmary.problems import Fault, OperatorError, ServiceError

T = TypeVar("T")

DriverError = (sqlite3.Error, psycopg.Error)

LOCK_SECONDS = 30
_ANSWER_SECONDS = 3
_POSTGRESQL_DEFAULTS = {
    # Without these, a server that vanishes from the network is waited for for many minutes.
    "connect_timeout": "4",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "application_name": "palmary",
}
_BEGIN_READ = {
    "sqlite": "BEGIN",
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY",
}
_BEGIN_WRITE = {
    "sqlite": "BEGIN IMMEDIATE",
    # The last setting keeps a frozen replica from holding the write lock for ever.
    "postgresql": "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
    f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s';"
    "SET LOCAL idle_in_transaction_session_timeout = '120s'",
}
_FULL = {"DiskFull", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"}


class _Impatient(psycopg.Connection[Any]):
    """Gives up on a server that keeps its connections open but has stopped answering."""

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        return super().wait(gen, interval, timeout or _ANSWER_SECONDS)


def parse_url(text: str) -> URL:
    """Read a database URL, as hosting platforms write them."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = URL.create("")
    if url.get_backend_name() in {"postgres", "postgresql"}:
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **url.query})
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return sqlite_url(Path(url.database).expanduser().absolute())
    raise OperatorError(
        "PALMARY_DATABASE_URL must look like postgresql://user:password@host/name "
        "or sqlite:////path/to/palmary.db."
    )


def sqlite_url(file: Path) -> URL:
    """Return the URL of a SQLite file."""
    return URL.create("sqlite", database=str(file))


def sqlite_file(url: URL) -> Path | None:
    """Return the file that a URL names, or None for PostgreSQL."""
    return Path(url.database or "") if url.drivername == "sqlite" else None


def connect(url: URL) -> Engine:
    """Make an engine. The callers' threads bound its connections, so the pool does not."""
    options = {"pool_size": 8, "max_overflow": -1, "hide_parameters": True}
    if not sqlite_file(url):
        return create_engine(url, pool_pre_ping=True, **options)
    arguments = {"isolation_level": None, "timeout": LOCK_SECONDS, "check_same_thread": False}
    engine = create_engine(url, connect_args=arguments, **options)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
        "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216;"
    )


def bare_cursor(engine: Engine) -> Any:
    """Open a connection of the driver's own, outside the pool and outside any transaction."""
    if file := sqlite_file(engine.url):
        return sqlite3.connect(file, LOCK_SECONDS, check_same_thread=False).cursor()
    arguments, options = engine.dialect.create_connect_args(engine.url)
    return _Impatient.connect(*arguments, **options, autocommit=True).cursor()


def begin(connection: Connection, writing: bool) -> None:
    """Begin a transaction. One that reads sees the database at a single moment."""
    connection.exec_driver_sql((_BEGIN_WRITE if writing else _BEGIN_READ)[connection.dialect.name])


def explain(error: BaseException | None) -> ServiceError:
    """Tell a caller what a driver's error means for them."""
    # The driver's message may quote a stored value, so only the error's name is passed on.
    name = getattr(error, "sqlite_errorname", None)
    if isinstance(error, psycopg.Error) and error.sqlstate:
        name = type(error).__name__
    if name in _FULL:
        return ServiceError(
            Fault.STORAGE_FULL,
            "The database could not write, because its disk is full or failing. "
            "Nothing was changed. Free some space and try again.",
        )
    return unavailable(f"The database reports {name}." if name else "The database does not answer.")


def unavailable(cause: str) -> ServiceError:
    """Make the error for a database that may be usable again soon."""
    return ServiceError(Fault.UNAVAILABLE, cause, retry_after=1)
