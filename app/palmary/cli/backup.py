"""The commands that look after the stored data: backup, restore and rotation of the secret key."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from palmary.cli.operating import installation

_TIME = "%Y-%m-%dT%H:%M:%SZ"


def backup(file: Annotated[Path, typer.Argument(help="Where to write the backup.")]) -> None:
    """Write an encrypted backup. The service may keep running."""
    from palmary.services.backup import back_up

    with installation() as found, closing(found.open(upgrade=False)) as database:
        moment = back_up(database, file)
    key = "PALMARY_SECRET_KEY" if found.settings.secret_key else found.secret_key_file
    typer.echo(
        f"Wrote {file}, as of {moment:{_TIME}}.\n"
        f"It cannot be restored without the secret key in {key}. Keep that too, in another place."
    )


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `palmary backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace what the database holds.")
    ] = False,
    secret_key_file: Annotated[
        Path | None, typer.Option(help="The backup's secret key, if it is not the database's.")
    ] = None,
) -> None:
    """Check a backup, and then restore it into SQLite or PostgreSQL."""
    from palmary.services import restoration
    from palmary.settings import read_secret

    with installation() as found:
        secret = read_secret(secret_key_file) if secret_key_file else None
        done = restoration.restore(found, file, secret, replace)
    moment = f"{done.backed_up_at:{_TIME}}"
    typer.echo(f"Restored the backup of {moment}. Subjects: {done.subjects}.")
    erased = done.erased_galleries, done.erased_subjects, done.erased_samples
    if any(erased) or done.revoked_keys:
        typer.echo(
            "Left out because they were erased since: galleries {}, subjects {}, samples {}. "
            "Keys revoked again: {}.".format(*erased, done.revoked_keys)
        )
    typer.echo(
        f"Redo any erasure or key revocation since {moment} that this database has not seen."
    )


def rotate_secret() -> None:
    """Encrypt everything again under a new secret key. If it is interrupted, run it again."""
    from palmary.services.rotation import rotate

    with installation() as found:
        retired = rotate(found)
    if retired:
        typer.echo(f"The new secret key is in {found.secret_key_file}.")
        typer.echo(f"Earlier backups need the old one, which is now in {retired}.")
    else:
        typer.echo("Now set PALMARY_SECRET_KEY to the new key, and unset PALMARY_NEW_SECRET_KEY.")
        typer.echo("Earlier backups need the old key.")
