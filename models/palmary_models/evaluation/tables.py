"""A table of results, for the terminal, the report and JSON alike."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Percentage:
    """A figure that was measured here, beside the one that was published."""

    measured: float | None
    published: float | None = None

    def __str__(self) -> str:
        measured = "-" if self.measured is None else f"{self.measured:.2f}"
        return measured if self.published is None else f"{measured} ({self.published:.2f})"


Row = Sequence[str | Percentage]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    sweep: bool = False  # the rows are steps of one parameter, which a chart can show
