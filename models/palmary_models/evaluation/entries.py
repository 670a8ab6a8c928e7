"""A labelled image, as a manifest or a folder lists it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from palmary_models.evaluation.errors import EvaluationError
from palmary_models.terms import Band, Hand


class ManifestError(EvaluationError):
    """The list of images cannot be used; the message names the place and the cause."""


class Entry(NamedTuple):
    """One image. Those with the same palm, session and shot are the bands of one capture."""

    folder: Path
    name: str  # the image's path from `folder`, with forward slashes
    palm: str
    subject: str
    hand: Hand
    band: Band
    session: int
    shot: int
    row: int | None  # the manifest's line; None in a folder

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def where(self) -> str:
        """How a message refers to this image."""
        return f"row {self.row} ({self.name!r})" if self.row else repr(self.name)

    # These two run for every image, and making a `Path` costs more than the system call.
    def exists(self) -> bool:
        return os.path.isfile(os.path.join(self.folder, self.name))  # noqa: PTH113, PTH118

    def read(self) -> bytes:
        try:
            with open(os.path.join(self.folder, self.name), "rb", 0) as file:  # noqa: PTH118, PTH123
                return file.read()
        except OSError as error:
            raise ManifestError(f"Cannot read {self.where}: {error.strerror}.") from None


def palm_label(subject: str, hand: Hand, separator: str = "-") -> str:
    return subject if hand is Hand.UNSPECIFIED else f"{subject}{separator}{hand}"


def natural(text: str) -> tuple[list[str | int], str]:
    """A sort key that puts shot2 before shot10."""
    parts = re.split(r"(\d{1,18})", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text
