"""What the operator's commands share: they open the database themselves, not through the API."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from palmary.services.caller import Caller
    from palmary.services.installation import Installation

T = TypeVar("T")

GalleryOption = Annotated[str, typer.Option(help="The gallery to use.")]


@contextmanager
def installation() -> Iterator["Installation"]:
    """Read the settings, and turn any fault that an operator can put right into one line."""
    from palmary.problems import OperatorError, ServiceError
    from palmary.services.installation import Installation
    from palmary.settings import load_settings

    try:
        yield Installation(load_settings())
    except (OperatorError, ServiceError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@contextmanager
def operator(gallery: str, upgrade: bool | None = None) -> Iterator["Caller"]:
    """Load the galleries, and act on one with every right."""
    from palmary.services.caller import Caller
    from palmary.services.replica import Replica
    from palmary.services.worker import use_one_thread

    with installation() as found, closing(found.open(upgrade)) as database:
        use_one_thread()
        caller = Caller(Replica(database), gallery_name=gallery)
        caller.replica.refresh()
        caller.roster()
        yield caller


def track(items: Sequence[T], description: str) -> Iterable[T]:
    """Show a progress bar on standard error."""
    from rich import progress
    from rich.console import Console

    return progress.track(items, description, console=Console(stderr=True))
