"""What the commands that call a running service share: its address, a key, images and errors."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from palmary_models.terms import Band, Input

if TYPE_CHECKING:
    from palmary.client import Client

_ERROR = 2
_GIVE_A_KEY = "Give an API key in PALMARY_KEY or --key."


def _about_images(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Images")


def _about_service(variable: str, text: str) -> Any:
    return typer.Option(envvar=variable, help=text, rich_help_panel="Service")


_BandFiles = Annotated[
    list[Path] | None, _about_images("An image in this band; repeat for more.", "<file>")
]


@dataclass(frozen=True, repr=False)
class Options:
    """What each of these commands takes after its own arguments."""

    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Images of one palm, in --band; - is standard input.", show_default=False
        ),
    ] = None
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the reply, or the problem, as JSON.")
    ] = False
    band: Annotated[Band, _about_images("The band of FILES.")] = Band.WHITE
    white: _BandFiles = None
    blue: _BandFiles = None
    green: _BandFiles = None
    red: _BandFiles = None
    nir: _BandFiles = None
    input: Annotated[Input, _about_images("A ready crop, a whole hand, or either.")] = Input.AUTO
    device: Annotated[str | None, _about_images("The camera, for the record.")] = None
    url: Annotated[
        str | None, _about_service("PALMARY_URL", "The service, if not http://127.0.0.1:8000.")
    ] = None
    key: Annotated[
        str | None,
        _about_service(
            "PALMARY_KEY",
            "The API key. For a service on this machine, the default is its admin key.",
        ),
    ] = None
    gallery: Annotated[str | None, _about_service("PALMARY_GALLERY", "The gallery to use.")] = None

    def capture(self) -> dict[str, Any]:
        """Return the images, `input` and `device`, as the client's arguments."""
        from palmary.client.errors import not_sent

        images = {band.value: files for band in Band if (files := getattr(self, band))}
        if images and self.files:
            # In `--red a.bmp b.bmp`, the second file would be taken for another band in silence.
            raise not_sent("Name the band of every file (--red a.bmp --red b.bmp), or use --band.")
        if not images and not self.files:
            raise not_sent("Name at least one image file.")
        sources = {
            band: [typer.get_binary_stream("stdin") if str(file) == "-" else file for file in files]
            for band, files in (images or {self.band.value: self.files or []}).items()
        }
        return sources | {"input": self.input, "device": self.device}


def command(run: Callable[..., None]) -> Callable[..., None]:
    """Make a command of a function that takes a client, `Options`, and then its own arguments."""
    shared = signature(Options).parameters

    def invoke(**arguments: Any) -> None:
        options = Options(**{name: arguments.pop(name) for name in shared})
        with _client(options) as client:
            run(client, options, **arguments)

    # Typer has no groups of options: it reads them all from the one signature.
    _, _, *own = signature(run).parameters.values()
    vars(invoke)["__signature__"] = Signature([*own, *shared.values()])
    invoke.__name__, invoke.__doc__ = run.__name__, run.__doc__
    return invoke


@contextmanager
def _client(options: Options) -> Iterator["Client"]:
    """Connect as the options say, and end the command if a call fails."""
    from palmary.client import Client, Fault, PalmaryError
    from palmary.client.connection import DEFAULT_URL

    url, source = options.url or DEFAULT_URL, None
    try:
        if (key := _given_key(options)) is None:
            key, source = _local_key(url)
        with Client(url, key, gallery=options.gallery) as client:
            yield client
    except PalmaryError as error:
        if source and error.fault is Fault.UNAUTHORISED:
            error.problem.detail = (
                f"No key was given, so the admin key in {source} was tried, and {url} does not "
                f"know it. {_GIVE_A_KEY}"
            )
        if options.as_json:
            typer.echo(error.problem.model_dump_json(exclude_none=True))
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(_ERROR) from None


def _given_key(options: Options) -> str | None:
    """Refuse an empty key, lest a script that has lost its own run as the admin."""
    from palmary.client.errors import not_sent

    # Typer takes an empty variable for an unset one.
    key = os.environ.get("PALMARY_KEY") if options.key is None else options.key
    if key is not None and not key.strip():
        raise not_sent(f"The key is empty. {_GIVE_A_KEY}")
    return key


def _local_key(url: str) -> tuple[str, Path | str]:
    """Return this machine's admin key, and its place. It is never sent to another unasked."""
    from palmary.client.connection import is_local, parse_url
    from palmary.client.errors import not_sent
    from palmary.problems import OperatorError
    from palmary.settings import load_settings, read_secret

    if not is_local(parse_url(url)):
        raise not_sent(f"{_GIVE_A_KEY} The local admin key is used only for localhost.")
    try:
        settings = load_settings()
        if key := settings.admin_key:
            return key.get_secret_value(), settings.admin_key_file or "PALMARY_ADMIN_KEY"
        return read_secret(settings.generated_admin_key_file), settings.generated_admin_key_file
    except OperatorError as error:
        raise not_sent(f"{_GIVE_A_KEY} The local admin key is not to be had: {error}") from None
