"""Find the database and the two secrets, and make them on the first start."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from fasteners import InterProcessLock
from sqlalchemy import URL

from palmary.problems import OperatorError
from palmary.settings import Settings, read_secret
from palmary.storage import engines, files, migration
from palmary.storage.database import Database
from palmary_models.features.template import EXTRACTOR_VERSION


class Installation:
    """The database and key files that a set of settings stands for."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.secret_key_file = settings.data_dir / "secret.key"
        self.new_secret_key_file = settings.data_dir / "secret.key.new"
        self.url: URL = (
            engines.parse_url(settings.database_url.get_secret_value())
            if settings.database_url
            else engines.sqlite_url(settings.data_dir / "palmary.db")
        )
        self.sqlite_file = engines.sqlite_file(self.url)

    def open(self, upgrade: bool | None = None) -> Database:
        """Return the database, checked. `upgrade` says whether to make or migrate it first.

        By default the settings say that.
        """
        upgrade = self.settings.migrate if upgrade is None else upgrade
        if not self.sqlite_file and not self.settings.secret_key:
            raise OperatorError(
                "With PostgreSQL, set PALMARY_SECRET_KEY, to the same value on every replica. "
                "Make one with `openssl rand -base64 32`, and keep it safe."
            )
        if not upgrade and self.sqlite_file and not self.sqlite_file.exists():
            raise OperatorError(
                f"There is no database at {self.sqlite_file}. "
                "Give this command the service's settings, or make one with `palmary migrate`."
            )
        with self.data_folder() if self.sqlite_file else nullcontext():
            if self.sqlite_file:
                self.sqlite_file.parent.mkdir(0o700, parents=True, exist_ok=True)
                self.sqlite_file.touch(0o600)
            migration.prepare(
                self.url, self.secret_keys, self._first_secret, EXTRACTOR_VERSION, upgrade
            )
        return Database(self.url, self.secret_keys)

    def admin_key(self) -> str:
        """Return the admin key."""
        if self.settings.admin_key:
            return self.settings.admin_key.get_secret_value()
        with self.data_folder():
            return read_or_generate(self.settings.generated_admin_key_file)

    def secret_keys(self) -> list[str]:
        """Return the secret key and, during a rotation, its successor."""
        if self.settings.secret_key:
            given = (self.settings.secret_key, self.settings.new_secret_key)
            return [secret.get_secret_value() for secret in given if secret]
        kept = (self.secret_key_file, self.new_secret_key_file)
        return [read_secret(file) for file in kept if file.exists()]

    @contextmanager
    def data_folder(self) -> Iterator[None]:
        """Make the data folder, and keep other processes from setting it up at the same time."""
        folder = self.settings.data_dir
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with InterProcessLock(folder / "setup.lock"):
                yield
        except OSError as error:
            raise OperatorError(
                f"Cannot write to {error.filename or folder}: {error.strerror}. "
                "Set PALMARY_DATA_DIR to a folder that this user may write to."
            ) from None

    def _first_secret(self) -> str:
        return next(iter(self.secret_keys()), None) or read_or_generate(self.secret_key_file)


def new_secret() -> str:
    """Return 256 random bits, as text that a shell takes unquoted and never as an option."""
    return f"pk_{secrets.token_urlsafe(32)}"


def read_or_generate(path: Path) -> str:
    """Return the secret in a file, writing a new one if there is no such file."""
    if not path.exists():
        with files.replacing(path) as file:
            file.write(f"{new_secret()}\n".encode())
    return read_secret(path)
