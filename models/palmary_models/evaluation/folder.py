"""List the images of a folder that has one subfolder for each palm or subject."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from palmary_models.evaluation.entries import Entry, ManifestError, natural, palm_label
from palmary_models.terms import Band, Hand

# Anything else is taken for an image, so that an unreadable one is reported instead of lost.
_NOT_IMAGES = {".csv", ".db", ".ini", ".json", ".md", ".pdf", ".tsv", ".txt", ".xml", ".xmp"}
_HANDS = (Hand.LEFT, Hand.RIGHT)

Word = TypeVar("Word", bound=str)


def read_folder(folder: Path, band: Band) -> list[Entry]:
    """Shots follow the order of the file names. A word in a name may give its hand or band."""
    subfolders = [path for path in _children(folder) if path.is_dir()]
    # One count for all subfolders, because two of them may spell one name.
    shots: Counter[tuple[str, Band]] = Counter()
    entries = [entry for each in subfolders for entry in _read_subject(each, band, shots)]
    if entries:
        return entries
    if loose := next(_files(folder), None):
        raise ManifestError(
            f"Its files, such as {loose.name!r}, are in no subfolder, so nothing says whose they "
            "are. Move each person's images into a subfolder named for them, as in ana/1.png, "
            "or list them in a CSV manifest and give that."
        )
    raise ManifestError("No images found. Give each person a subfolder, with their images in it.")


def _read_subject(
    subfolder: Path, default: Band, shots: Counter[tuple[str, Band]]
) -> Iterator[Entry]:
    subject = unicodedata.normalize("NFC", subfolder.name)
    for path in _files(subfolder):
        name = path.relative_to(subfolder.parent).as_posix()
        # "Ana Green/Ana Green 1.jpg" is not in the green band.
        words = _words(name) - _words(subfolder.name)
        hand = _named(_HANDS, words, name) or Hand.UNSPECIFIED
        band = _named(Band, words, name) or default
        # No folder's name holds a slash, so no other subject can have this label.
        palm = palm_label(subject, hand, "/")
        shots[palm, band] += 1
        yield Entry(subfolder.parent, name, palm, subject, hand, band, 1, shots[palm, band], None)


def _children(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(visible, key=lambda path: natural(path.name))


def _files(folder: Path) -> Iterator[Path]:
    for path in _children(folder):
        if path.is_dir():
            yield from _files(path)
        elif path.suffix.lower() not in _NOT_IMAGES:
            yield path


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))


def _named(choices: Iterable[Word], words: set[str], name: str) -> Word | None:
    found = [choice for choice in choices if choice in words]
    if len(found) > 1:
        raise ManifestError(f"{name!r} says both {' and '.join(found)}. Rename it.")
    return found[0] if found else None
