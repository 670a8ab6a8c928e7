"""The list of commands. Each imports what is heavy only when it runs, so that help is quick."""

import typer

app = typer.Typer(
    no_args_is_help=True,
    # A traceback's local variables would hold keys and images.
    pretty_exceptions_show_locals=False,
)


@app.callback()
def palmary() -> None:
    """Tell whose palm an image shows, or that it is nobody's."""
