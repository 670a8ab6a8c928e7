"""The list of commands. Each imports what is heavy only when it runs, so that help is quick."""

import typer

from palmary.cli import backup, duplicates, evaluate, importing, recognition, serve

app = typer.Typer(
    no_args_is_help=True,
    # A traceback's local variables would hold keys and images.
    pretty_exceptions_show_locals=False,
)


@app.callback()
def palmary() -> None:
    """Tell whose palm an image shows, or that it is nobody's."""


app.command()(serve.serve)
app.command()(recognition.enrol)
app.command()(recognition.identify)
app.command()(recognition.verify)
app.command()(serve.migrate)
app.command("import")(importing.import_palms)
app.command()(duplicates.duplicates)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(backup.rotate_secret)
app.command()(evaluate.evaluate)
