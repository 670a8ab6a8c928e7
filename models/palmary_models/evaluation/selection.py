"""Choose the bands and the hand to measure, and check that their files exist."""

import re
from collections.abc import Sequence
from pathlib import Path

from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.manifest import read_source
from palmary_models.terms import Band, Hand


def select(source: Path, bands: Sequence[Band] | None, hand: Hand | None = None) -> list[Entry]:
    """Return the images in `bands`: None means them all, and none the source's only band."""
    entries = read_source(source)
    if bands and len(bands) == 1 and bands[0] not in bands_of(entries):
        entries = read_source(source, bands[0])  # Then it is the band of the unmarked images.
    present = bands_of(entries)
    if bands is not None and not bands and len(present) > 1:
        raise EvaluationError(
            f"{source} has the bands {', '.join(present)}. Choose with --band: one, several or all."
        )
    if absent := [band for band in bands or () if band not in present]:
        raise EvaluationError(f"{source} has no {absent[0]} images, only {', '.join(present)}.")
    entries = [entry for entry in entries if not bands or entry.band in bands]
    if hand:
        entries = of_hand(entries, hand)
    if missing := [entry for entry in entries if not entry.exists()]:
        raise EvaluationError(
            f"{source}: {missing[0].where} is not a file; paths start from the manifest's folder."
            + (f" {len(missing) - 1} more are missing." if missing[1:] else "")
        )
    return entries


def bands_of(entries: Sequence[Entry]) -> list[Band]:
    return sorted({entry.band for entry in entries}, key=list(Band).index)


def of_hand(entries: Sequence[Entry], hand: Hand) -> list[Entry]:
    """Keep one hand, as the hand column says, or else the last word of the palm's label."""
    ending = re.compile(rf"(?<![^\W\d_]){hand}$", re.IGNORECASE)
    kept = [
        entry
        for entry in entries
        if entry.hand == hand or (entry.hand is Hand.UNSPECIFIED and ending.search(entry.palm))
    ]
    if not kept:
        raise EvaluationError(
            f"No palm is a {hand} hand. Add a hand column, or end the labels in -left and -right."
        )
    return kept
