"""The command that enrols a manifest or a folder."""

import json
from pathlib import Path
from typing import Annotated

import typer

from palmary.cli.operating import GalleryOption, operator, track
from palmary_models.terms import Band, Input


def import_palms(
    source: Annotated[
        Path, typer.Argument(help="A CSV manifest, or a folder with a subfolder for each subject.")
    ],
    gallery: GalleryOption = "default",
    band: Annotated[Band, typer.Option(help="For images whose band is not named.")] = Band.WHITE,
    input: Annotated[Input, typer.Option(help="What the images show.")] = Input.AUTO,
    device: Annotated[str | None, typer.Option(help="The camera, for the record.")] = None,
    allow_duplicate: Annotated[
        bool,
        typer.Option("--allow-duplicate", help="Enrol even if another subject or hand has it."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Enrol a manifest or a folder. It is safe to run again; the exit code is 1 after a refusal."""
    from palmary.problems import OperatorError
    from palmary.services.importing import Importer, by_palm
    from palmary_models.evaluation.entries import ManifestError
    from palmary_models.evaluation.manifest import read_source

    with operator(gallery) as caller:
        try:
            palms = by_palm(read_source(source, band))
        except ManifestError as error:
            raise OperatorError(str(error)) from None
        importer = Importer(caller, input, device, allow_duplicate)
        for entries in track(palms, "Enrolling"):
            importer.add(entries)
    if as_json:
        refused = [each._asdict() for each in importer.refused]
        report = {"enrolled": importer.enrolled, "known": importer.known, "refused": refused}
        typer.echo(json.dumps(report))
    else:
        for file, row, _, message in importer.refused:
            typer.echo(f"Refused {file!r}{f' (row {row})' if row else ''}: {message}")
        typer.echo(
            f"Images: {importer.enrolled} enrolled, {importer.known} enrolled before, "
            f"{len(importer.refused)} refused."
        )
    raise typer.Exit(1 if importer.refused else 0)
