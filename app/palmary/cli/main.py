"""The list of commands. Each imports what is heavy only when it runs, so that help is quick."""

from typing import Annotated

import typer

from palmary.cli import backup, duplicates, evaluate, importing, recognition, serve
from palmary.cli.help import Command, Group

app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    # A traceback's local variables would hold keys and images.
    pretty_exceptions_show_locals=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"palmary {version('palmary')}")
        raise typer.Exit


@app.callback()
def palmary(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Tell whose palm an image shows, or that it is nobody's."""


app.command(cls=Command)(serve.serve)
app.command(cls=Command)(recognition.enrol)
app.command(cls=Command)(recognition.identify)
app.command(cls=Command)(recognition.verify)
app.command(cls=Command)(serve.migrate)
app.command("import", cls=Command)(importing.import_palms)
app.command(cls=Command)(duplicates.duplicates)
app.command(cls=Command)(backup.backup)
app.command(cls=Command)(backup.restore)
app.command(cls=Command)(backup.rotate_secret)
app.command(cls=Command)(evaluate.evaluate)
