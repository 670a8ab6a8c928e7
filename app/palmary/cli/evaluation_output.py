"""How `palmary evaluate` shows its progress and its results. Rich loads only if it is needed."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from palmary_models.evaluation import wording
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.result import Result
from palmary_models.evaluation.studies.study import Study
from palmary_models.evaluation.tables import Table
from palmary_models.evaluation.workers import Progress, silent

# A file's name may hold a terminal's escape codes, or bytes that are not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\t\v-\x1f\x7f-\x9f\ud800-\udfff]")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns()[:2], progress.MofNCompleteColumn())
    # No thread draws the bar, because the workers are forked.
    with progress.Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("Starting")
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total, refresh=True
        )


def show(outcome: Result | Study) -> None:
    if isinstance(outcome, Study):
        _print(outcome.title, outcome.summary, outcome.tables)
    else:
        suspects = [wording.suspects_table(outcome.suspects)] if outcome.suspects else []
        _print(wording.title(outcome), wording.summary(outcome), wording.tables(outcome) + suspects)


def write_report(outcome: Result | Study, file: Path) -> None:
    from palmary_models.evaluation.report.page import result_page, study_page

    page = study_page(outcome) if isinstance(outcome, Study) else result_page(outcome)
    try:
        file.touch(mode=0o600)  # It shows palms, which are personal data.
        file.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise EvaluationError(f"Cannot write the report to {file}: {error.strerror}.") from None
    print(f"Wrote {file}", file=sys.stderr)


def _print(title: str, summary: str, tables: Sequence[Table]) -> None:
    import rich.box
    import rich.table
    from rich.console import Console

    # Labels and file names are the user's text, never markup.
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(_printable(title), style="bold")
    console.print(summary)
    for table in tables:
        grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in table.columns:
            grid.add_column(column, overflow="fold")
        for row in table.rows:
            grid.add_row(*map(_printable, row))
        console.print(f"\n{table.title}", style="bold")
        console.print(grid)
        if table.note:
            console.print(table.note, style="dim")


def _printable(value: object) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", str(value))
