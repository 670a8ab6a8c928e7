"""Replace the secret key, and every data key that it has ever sealed.

The first transaction moves the keyring to the new secret and adds a data key. From then on every
row opens, under the old data key or the new, so the work can stop anywhere and be run again.
"""

from contextlib import closing
from pathlib import Path

from palmary.problems import OperatorError
from palmary.services.installation import Installation, read_or_generate
from palmary.storage import audit, files, resealing
from palmary.storage.database import Database
from palmary.storage.records import OPERATOR, AuditRecord, now
from palmary.storage.transactions import Writing


def rotate(installation: Installation) -> Path | None:
    """Rotate the secret key. If it is kept in the data folder, return where the old one is now."""
    settings = installation.settings
    if bool(settings.secret_key) != bool(settings.new_secret_key):
        raise OperatorError(
            "Set PALMARY_SECRET_KEY to the present key and PALMARY_NEW_SECRET_KEY to the new one. "
            "If the key is the data folder's secret.key, set neither."
        )
    with closing(installation.open(upgrade=False)) as database:
        if settings.new_secret_key:
            _rotate(database, settings.new_secret_key.get_secret_value())
            return None
        with installation.data_folder():
            secret = read_or_generate(installation.new_secret_key_file)
        _rotate(database, secret)
    current = installation.secret_key_file
    retired = current.with_name(f"secret.key.until-{now():%Y%m%dT%H%M%S.%fZ}")
    with installation.data_folder():
        with files.replacing(retired) as file:
            file.write(current.read_bytes())
        files.rename(installation.new_secret_key_file, current)
    return retired


def _rotate(database: Database, secret: str) -> None:
    with database.write() as tx:
        vault = tx.vault.rotated(secret)
        resealing.set_keyring(tx, vault)
    for table in resealing.SEALED_TABLES:
        after = None
        while True:
            with database.write(publish=False) as tx:
                _check_alone(tx, vault.label)
                after = resealing.reseal(tx, table, after)
            if after is None:
                break
    with database.write() as tx:
        _check_alone(tx, vault.label)
        resealing.set_keyring(tx, vault.without_old_keys())
        audit.add(tx, AuditRecord(actor=OPERATOR, action="secret.rotated"))


def _check_alone(tx: Writing, label: bytes) -> None:
    if tx.vault.label != label:
        raise OperatorError("Another rotation has begun since this one. Let that one finish.")
