"""Encryption. Rows are sealed under random data keys, and the secret key seals those."""

import hmac
import os
from collections.abc import Iterable, Sequence
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from sqlalchemy import Column

from palmary.problems import OperatorError

SALT_BYTES = 16
NONCE_BYTES = 12
_LABEL_BYTES = 4
_KEY_BYTES = 32
# A data key is its label, a key for AES and a key for HMAC.
_DATA_KEY_BYTES = _LABEL_BYTES + 2 * _KEY_BYTES


class WrongSecretError(OperatorError):
    """The secret key is not the one that sealed the data."""


def cipher_from(secret: str, salt: bytes) -> AESGCM:
    """Stretch a secret, which a person may have chosen, into a cipher."""
    return AESGCM(Scrypt(salt, _KEY_BYTES, n=2**15, r=8, p=1).derive(secret.encode()))


class Vault:
    """The secret key and the data keys, newest first; there are several only during a rotation."""

    def __init__(self, secret: str, keys: Sequence[bytes] = ()) -> None:
        self.secret = secret
        self._keys = list(keys) or [os.urandom(_DATA_KEY_BYTES)]
        self.label = self._keys[0][:_LABEL_BYTES]
        self._ciphers = {
            key[:_LABEL_BYTES]: AESGCM(key[_LABEL_BYTES:-_KEY_BYTES]) for key in self._keys
        }

    @classmethod
    def unlock(cls, keyring: bytes, secrets: Iterable[str]) -> Self:
        """Open what `lock` made, with the first of the secrets that fits."""
        salt, sealed = keyring[:SALT_BYTES], keyring[SALT_BYTES:]
        for secret in secrets:
            try:
                keys = _decrypt(cipher_from(secret, salt), sealed, b"keyring")
            except InvalidTag:
                continue
            starts = range(0, len(keys), _DATA_KEY_BYTES)
            return cls(secret, [keys[start : start + _DATA_KEY_BYTES] for start in starts])
        raise WrongSecretError(
            "The secret key is missing, or is not the one that encrypted this database. Set "
            "PALMARY_SECRET_KEY to that key, or put its secret.key back in the data folder. "
            "Nothing was changed."
        )

    def lock(self) -> bytes:
        """Return the keyring: the data keys, sealed under the secret."""
        salt = os.urandom(SALT_BYTES)
        return salt + _encrypt(cipher_from(self.secret, salt), b"".join(self._keys), b"keyring")

    def rotated(self, secret: str) -> Self:
        """Return a vault that seals under a fresh key, and still opens what this one sealed."""
        return type(self)(secret, [os.urandom(_DATA_KEY_BYTES), *self._keys])

    def without_old_keys(self) -> Self:
        """Return a vault of the newest key alone."""
        return type(self)(self.secret, self._keys[:1])

    def seal(self, data: bytes, column: Column[Any], *row: object) -> bytes:
        """Encrypt a value so that it opens only in this column, under this primary key."""
        return self.label + _encrypt(self._ciphers[self.label], data, _place(column, row))

    def open(self, sealed: bytes, column: Column[Any], *row: object) -> bytes:
        """Decrypt a value."""
        try:
            cipher = self._ciphers[sealed[:_LABEL_BYTES]]
            return _decrypt(cipher, sealed[_LABEL_BYTES:], _place(column, row))
        except (InvalidTag, KeyError, ValueError):
            raise OperatorError(
                f"The stored value {_place(column, row).decode()} is damaged. Restore a backup."
            ) from None

    def lookups(self, text: str) -> list[bytes]:
        """Return keyed hashes by which to find an encrypted text; store the first."""
        return [hmac.digest(key[-_KEY_BYTES:], text.encode(), "sha256") for key in self._keys]


def _place(column: Column[Any], row: Iterable[object]) -> bytes:
    return f"{column.table.name}.{column.name}/{'/'.join(map(str, row))}".encode()


def _encrypt(cipher: AESGCM, data: bytes, place: bytes) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    return nonce + cipher.encrypt(nonce, data, place)


def _decrypt(cipher: AESGCM, sealed: bytes, place: bytes) -> bytes:
    return cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], place)
