"""Find a study by its name."""

from collections.abc import Sequence

from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.selection import bands_of
from palmary_models.evaluation.studies.study import Study
from palmary_models.evaluation.workers import Workers


def reproduce(name: str, entries: Sequence[Entry], repeats: int, workers: Workers) -> Study:
    # The studies' libraries load only when one is run.
    from palmary_models.evaluation.studies import ahmed, el_tarhouni

    if name == "el-tarhouni":
        return el_tarhouni.reproduce(entries, repeats, workers)
    if len(bands_of(entries)) > 1:
        raise EvaluationError("This study takes one band. Choose it with --band.")
    return ahmed.reproduce(entries, workers)
