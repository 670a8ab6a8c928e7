"""What the commands that call a running service share: its address, a key, images and errors."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from palmary_models.terms import Band, Input

if TYPE_CHECKING:
    from palmary.client import Client

ERROR = 2

Files = Annotated[
    list[Path] | None,
    typer.Argument(help="Images of one palm, in --band; - is standard input.", show_default=False),
]
BandOption = Annotated[Band, typer.Option(help="The band of FILES.", rich_help_panel="Images")]
BandFiles = Annotated[
    list[Path] | None,
    typer.Option(help="An image in this band; repeat for more.", rich_help_panel="Images"),
]
InputOption = Annotated[
    Input, typer.Option(help="A ready crop, a whole hand, or either.", rich_help_panel="Images")
]
Device = Annotated[
    str | None, typer.Option(help="The camera, for the record.", rich_help_panel="Images")
]
Url = Annotated[
    str | None,
    typer.Option(
        envvar="PALMARY_URL",
        help="The service, if not http://127.0.0.1:8000.",
        rich_help_panel="Service",
    ),
]
Key = Annotated[
    str | None,
    typer.Option(
        envvar="PALMARY_KEY",
        help="The API key. For a service on this machine, the default is its admin key.",
        rich_help_panel="Service",
    ),
]
Gallery = Annotated[
    str | None,
    typer.Option(envvar="PALMARY_GALLERY", help="The gallery to use.", rich_help_panel="Service"),
]
Json = Annotated[bool, typer.Option("--json", help="Print the reply, or the problem, as JSON.")]


@contextmanager
def service(options: Mapping[str, Any]) -> Iterator["Client"]:
    """Connect as a command's options say, and end the command with `ERROR` if a call fails."""
    from palmary.client import Client, PalmaryError
    from palmary.client.connection import DEFAULT_URL

    url = options["url"] or DEFAULT_URL
    try:
        with Client(url, options["key"] or _local_key(url), gallery=options["gallery"]) as client:
            yield client
    except PalmaryError as error:
        if options["as_json"]:
            typer.echo(error.problem.model_dump_json(exclude_none=True))
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(ERROR) from None


def capture(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return a command's images, `input` and `device`, as the client's arguments."""
    from palmary.client.errors import not_sent

    images = {band.value: options[band] for band in Band if options[band]}
    if images and options["files"]:
        # In `--red a.bmp b.bmp`, the second file would be taken for another band in silence.
        raise not_sent("Name the band of every file (--red a.bmp --red b.bmp), or use --band.")
    images = images or {str(options["band"]): options["files"]}
    if not any(images.values()):
        raise not_sent("Name at least one image file.")
    sources = {
        band: [typer.get_binary_stream("stdin") if str(file) == "-" else file for file in files]
        for band, files in images.items()
    }
    return sources | {"input": options["input"], "device": options["device"]}


def _local_key(url: str) -> str:
    """Return this machine's admin key, which is never sent to another machine unasked."""
    from palmary.client.connection import is_local, parse_url
    from palmary.client.errors import not_sent
    from palmary.problems import OperatorError
    from palmary.settings import load_settings, read_secret

    advice = "Give an API key in PALMARY_KEY."
    if not is_local(parse_url(url)):
        raise not_sent(advice)
    try:
        settings = load_settings()
        if settings.admin_key:
            return settings.admin_key.get_secret_value()
        return read_secret(settings.generated_admin_key_file)
    except OperatorError as error:
        raise not_sent(f"{advice} The local admin key is not to be had: {error}") from None
