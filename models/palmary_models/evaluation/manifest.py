"""Read a list of labelled images: a CSV manifest, as a spreadsheet may save it, or a folder."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from palmary_models.evaluation.entries import Entry, ManifestError, palm_label
from palmary_models.evaluation.folder import read_folder
from palmary_models.terms import Band, Hand

MAX_BYTES = 1 << 30
MAX_TITLE_ROWS = 50
COLUMNS = ("path", "palm", "subject", "hand", "band", "session", "shot")

_HANDS: dict[str, Hand] = {
    **dict.fromkeys(("left", "l"), Hand.LEFT),
    **dict.fromkeys(("right", "r"), Hand.RIGHT),
    **dict.fromkeys(("unspecified", ""), Hand.UNSPECIFIED),
}

Row = tuple[int, list[str]]


def read_source(source: Path, band: Band = Band.WHITE) -> list[Entry]:
    """List the images of a manifest or folder, without opening them.

    `band` is the band of images for which the source names none.
    """
    try:
        return read_folder(source, band) if source.is_dir() else _read_manifest(source, band)
    except OSError as error:
        raise ManifestError(f"{error.filename or source}: {error.strerror}.") from None
    except ManifestError as error:
        raise ManifestError(f"{source}: {error}") from None


def _read_manifest(manifest: Path, band: Band) -> list[Entry]:
    lines = _read_lines(manifest)
    start, delimiter, header = _find_header(lines)
    rows = list(_split(lines, start, delimiter, len(header)))
    if not rows:
        raise ManifestError("There are no rows under the header.")
    columns = {
        name: index
        for index, name in enumerate(header)
        if name in COLUMNS and any(cells[index] for _, cells in rows)
    }
    if not columns.keys() & {"palm", "subject"}:
        raise ManifestError("No row names a palm or a subject.")
    entries = list(_parse(rows, columns, manifest.parent, band))
    _check_repeats(entries)
    return entries


def _read_lines(manifest: Path) -> list[str]:
    if manifest.stat().st_size > MAX_BYTES:
        raise ManifestError(f"A manifest may hold {MAX_BYTES >> 30} GB. Split this one.")
    try:
        with manifest.open(encoding="utf-8-sig") as file:
            return file.readlines()
    except UnicodeDecodeError:
        raise ManifestError("This is not UTF-8 text. Save it as 'CSV UTF-8'.") from None


def _find_header(lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """Return the header's line number, its delimiter and its names."""
    for number, line in enumerate(lines[: MAX_TITLE_ROWS + 1], start=1):
        for delimiter in ",;\t|":
            names = [_keyword(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if "path" in names and ("palm" in names or "subject" in names):
                _, header = next(_records([line], number - 1, delimiter))
                names = [_keyword(cell) for cell in header]
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise ManifestError(f"Row {number} names the column {twice[0]!r} twice.")
                return number, delimiter, names
    first = next((line.strip() for line in lines if line.strip()), None)
    found = f"The file starts with {first[:80]!r}." if first else "The file is empty."
    raise ManifestError(f"No header row has the columns 'path' and 'palm' (or 'subject'). {found}")


def _records(lines: Sequence[str], start: int, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    number = start + 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise ManifestError(f"Row {number}: {error}. Is a quotation mark left open?") from None


def _split(lines: Sequence[str], start: int, delimiter: str, width: int) -> Iterator[Row]:
    for number, cells in _records(lines[start:], start, delimiter):
        if any(cells[width:]):
            raise ManifestError(
                f"Row {number} has {len(cells)} cells and the header {width}. "
                f"Put quotation marks around a value that holds {delimiter!r}."
            )
        if any(cells):
            yield number, cells + [""] * (width - len(cells))


def _parse(
    rows: Sequence[Row], columns: dict[str, int], folder: Path, default: Band
) -> Iterator[Entry]:
    shots: Counter[tuple[str, int, Band]] = Counter()
    for number, cells in rows:
        row = {name: cells[index] for name, index in columns.items()}
        try:
            name = _text(row.get("path", ""), "path").replace("\\", "/")
            hand = _hand(row.get("hand", ""))
            owner = "subject" if "subject" in row else "palm"
            subject = _label(row[owner], owner)
            named = owner == "subject" and "palm" in row
            palm = _label(row["palm"], "palm") if named else palm_label(subject, hand)
            band = _band(row["band"]) if "band" in row else default
            session = _number(row["session"], "session") if "session" in row else 1
            if "shot" in row:
                shot = _number(row["shot"], "shot")
            else:
                shot = shots[palm, session, band] = shots[palm, session, band] + 1
        except ValueError as error:
            raise ManifestError(f"Row {number}: {error}") from None
        yield Entry(folder, name, palm, subject, hand, band, session, shot, number)


def _keyword(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold()


def _text(cell: str, column: str) -> str:
    if not cell:
        raise ValueError(f"the {column} is empty.")
    if not cell.isprintable() and any(unicodedata.category(char) == "Cc" for char in cell):
        raise ValueError(f"the {column} {cell[:80]!r} holds a line break or control character.")
    return cell


@lru_cache
def _label(cell: str, column: str) -> str:
    if cell in {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!"}:
        raise ValueError(f"the {column} is the spreadsheet error {cell}.")
    return " ".join(unicodedata.normalize("NFC", _text(cell, column)).split())


@lru_cache
def _hand(cell: str) -> Hand:
    if (hand := _HANDS.get(_keyword(cell))) is None:
        raise ValueError(f"the hand is {cell[:80]!r}. Write left or right, or leave it empty.")
    return hand


@lru_cache
def _band(cell: str) -> Band:
    try:
        return Band(_keyword(cell))
    except ValueError:
        raise ValueError(f"the band is {cell[:80]!r}. Write one of {', '.join(Band)}.") from None


@lru_cache
def _number(cell: str, column: str) -> int:
    try:
        if (value := float(cell.replace(",", "."))).is_integer():
            return int(value)
    except ValueError:
        pass
    raise ValueError(f"the {column} is {cell[:80]!r}. Write a whole number, such as 1.")


def _check_repeats(entries: Sequence[Entry]) -> None:
    files: dict[str, Entry] = {}
    shots: dict[tuple[str, int, int, Band], Entry] = {}
    palms: dict[str, Entry] = {}
    for entry in entries:
        first = palms.setdefault(entry.palm.casefold(), entry)
        if first.palm != entry.palm:
            cause = f"spell one name as {first.palm!r} and {entry.palm!r}. Use one, or two names"
        elif (first.subject, first.hand) != (entry.subject, entry.hand):
            cause = f"give the palm {entry.palm!r} two subjects or hands. Name each palm apart"
        elif (first := files.setdefault(entry.name, entry)) is not entry:
            cause = f"both list {entry.name!r}. Remove one"
        elif (
            first := shots.setdefault((entry.palm, entry.session, entry.shot, entry.band), entry)
        ) is not entry:
            cause = f"give {entry.palm!r} the same session, shot and band. Tell them apart"
        else:
            continue
        raise ManifestError(f"Rows {first.row} and {entry.row} {cause}.")
