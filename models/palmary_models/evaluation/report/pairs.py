"""The pairs of images that a person should look at."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Indices
from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.result import Result
from palmary_models.evaluation.trial import Trial
from palmary_models.evaluation.wording import MOST_LISTED, remedy

WORST = 6


class Pair(NamedTuple):
    caption: str
    images: tuple[Entry, Entry]
    remedy: str = ""


def worst_genuine(trial: Trial) -> list[Pair]:
    """Pair the lowest-scoring probes of enrolled palms with their first enrolment image."""
    split, scores, pairs = trial.split, trial.own_scores, []
    compared = trial.mated & ~np.isin(split.truth, list(trial.unenrolled))
    for probe in _worst(trial, np.flatnonzero(compared), scores):
        rank = trial.own[probe].argmax() + 1
        found = np.isfinite(scores[probe])
        caption = f"Score {scores[probe]:.4g}, rank {rank}" if found else "Not among the candidates"
        pairs.append(_pair(trial, caption, probe, split.truth[probe]))
    return pairs


def worst_impostors(trial: Trial) -> list[Pair]:
    """Pair the highest-scoring strangers, or in a closed set any probes, with the wrong palm."""
    rivals, scores = trial.rivals
    impostors = np.isfinite(scores) & (trial.mated.all() | ~trial.mated)
    pairs = []
    for probe in _worst(trial, np.flatnonzero(impostors), -scores):
        named = ", and given the name" if trial.searches.named[probe] == rivals[probe] else ""
        pairs.append(_pair(trial, f"Score {scores[probe]:.4g}{named}", probe, rivals[probe]))
    return pairs


def suspected(result: Result) -> list[Pair]:
    suspects = result.suspects[:MOST_LISTED]
    return [Pair(suspect.evidence, suspect.images, remedy(suspect)) for suspect in suspects]


def _worst(trial: Trial, probes: Indices, merit: np.ndarray) -> Iterator[int]:
    """Take each palm's worst probe, so that one bad palm does not fill the page."""
    worst: dict[int, int] = {}
    for probe in probes[np.argsort(merit[probes], kind="stable")].tolist():
        if probe not in trial.refused:
            worst.setdefault(trial.split.truth[probe], probe)
    return islice(worst.values(), WORST)


def _pair(trial: Trial, caption: str, probe: int, palm: int) -> Pair:
    return Pair(caption, (trial.split.probes[probe][0], trial.split.palms[palm].enrolment[0][0]))
