"""The command that lists subjects who share a palm."""

import json
from typing import Annotated

import typer

from palmary.cli.operating import GalleryOption, operator, track


def duplicates(
    gallery: GalleryOption = "default",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """List the subjects who share a palm."""
    from palmary.services import merging

    with operator(gallery, upgrade=False) as caller:
        pairs = merging.duplicates(caller, lambda subjects: track(subjects, "Searching"))
    if as_json:
        typer.echo(json.dumps([pair._asdict() for pair in pairs]))
        return
    for pair in pairs:
        typer.echo("\t".join(map(str, pair)))
    typer.echo(f"Pairs of subjects who share a palm: {len(pairs)}.", err=True)
