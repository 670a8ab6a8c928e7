"""The backup file: a line of text, a header in JSON, and encrypted parts, each after its length.

A part is bound to the header and to its place in the order, and the last says that it is the
last, so no part can be altered, moved or dropped unnoticed.
"""

import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import BaseModel, ConfigDict, ValidationError

from palmary.problems import OperatorError
from palmary.storage import files
from palmary.storage.records import (
    AuditRecord,
    FullSample,
    GalleryRecord,
    KeyRecord,
    ModelRecord,
    SubjectRecord,
)
from palmary.storage.vault import NONCE_BYTES, SALT_BYTES, cipher_from

FORMAT = 1
_MAGIC = b"Palmary backup\n"
_LENGTH_BYTES = 4


class _Stored(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class _Version(BaseModel):
    format: int


class Header(_Stored):
    """What can be known of a backup without its key."""

    format: int = FORMAT
    created_at: datetime
    extractor: int
    last_key: int
    salt: bytes = b""


class Part(_Stored):
    """Some records. A subject shares a part with their samples, and comes after their gallery."""

    tombstones: list[str] = []
    galleries: list[GalleryRecord] = []
    keys: list[KeyRecord] = []
    subjects: list[SubjectRecord] = []
    samples: list[FullSample] = []
    models: list[ModelRecord] = []
    audit: list[AuditRecord] = []
    last: bool = False


def write(path: Path, secret: str, header: Header, parts: Iterable[Part]) -> None:
    """Write a backup. An earlier one at that path stays until the new one is whole."""
    if path.exists() and not _replaceable(path):
        raise OperatorError(f"{path} exists and is not a backup. Choose another name.")
    header = header.model_copy(update={"salt": os.urandom(SALT_BYTES)})
    line = header.model_dump_json().encode() + b"\n"
    cipher = cipher_from(secret, header.salt)
    with files.replacing(path.resolve()) as file:
        file.write(_MAGIC + line)
        for number, part in enumerate(_ended(parts)):
            sealed = cipher.encrypt(_nonce(number), part.model_dump_json().encode(), line)
            file.write(len(sealed).to_bytes(_LENGTH_BYTES) + sealed)


class Archive:
    """An open backup, whose header has been read and whose key has been found."""

    def __init__(self, file: BinaryIO, secrets: Iterable[str], extractor: int) -> None:
        self._file = file
        if file.read(len(_MAGIC)) != _MAGIC:
            raise OperatorError(f"{file.name} is not a Palmary backup.")
        self._line = file.readline(4096)
        self._start = file.tell()
        self._size = os.fstat(file.fileno()).st_size
        newer = OperatorError(f"A newer release of Palmary wrote {file.name}. Upgrade Palmary.")
        try:
            if _Version.model_validate_json(self._line).format > FORMAT:
                raise newer
            self.header = Header.model_validate_json(self._line)
        except ValidationError:
            raise self._damaged() from None
        if self.header.extractor > extractor:
            raise newer
        self._cipher = self._find_cipher(secrets)

    def parts(self) -> Iterator[Part]:
        """Read from the start, and raise if anything is wrong."""
        self._file.seek(self._start)
        for number in count():
            try:
                plain = self._cipher.decrypt(_nonce(number), self._frame(), self._line)
            except InvalidTag:
                raise self._damaged() from None
            yield (part := Part.model_validate_json(plain))
            if part.last:
                return

    def _find_cipher(self, secrets: Iterable[str]) -> AESGCM:
        first = self._frame()
        for secret in secrets:
            cipher = cipher_from(secret, self.header.salt)
            try:
                cipher.decrypt(_nonce(0), first, self._line)
            except InvalidTag:
                continue
            return cipher
        raise OperatorError(
            f"The secret key is missing or does not open {self._file.name}, unless that file is "
            "damaged. Give the key under which the backup was made, with --secret-key-file or "
            "PALMARY_SECRET_KEY. Nothing was changed."
        )

    def _frame(self) -> bytes:
        length = int.from_bytes(self._file.read(_LENGTH_BYTES))
        if not 0 < length <= self._size - self._file.tell():
            raise self._damaged()
        return self._file.read(length)

    def _damaged(self) -> OperatorError:
        return OperatorError(f"{self._file.name} is damaged or cut short. Nothing was changed.")


def _replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) in {b"", _MAGIC}


def _ended(parts: Iterable[Part]) -> Iterator[Part]:
    # The first part is the test of the key. Being small, it is unlikely to be the damaged one.
    yield Part()
    yield from parts
    yield Part(last=True)


def _nonce(number: int) -> bytes:
    """A counter will do, because each backup's salt gives it a key of its own."""
    return number.to_bytes(NONCE_BYTES)
