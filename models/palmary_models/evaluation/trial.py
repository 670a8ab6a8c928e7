"""What happened when a method was run on a split: the raw material of every metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Indices, Mask, Matrix
from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.protocol import Split

RANKS = 10
NOBODY = -1
AMBIGUOUS = -2


class Refusal(NamedTuple):
    """Why an enrolment or a probe was turned away."""

    reason: str
    message: str
    image: Entry
    twin: int | None = None  # the enrolled palm of which this one is a duplicate


class Searches(NamedTuple):
    """One row a probe. A refused probe, and a short list, is padded with NOBODY and -inf."""

    ranked: Indices  # (probes, RANKS) palms, best first
    scores: Matrix  # (probes, RANKS) higher is more alike
    named: Indices  # (probes,) what the method's own threshold said: a palm, NOBODY or AMBIGUOUS

    @classmethod
    def blank(cls, probes: int) -> "Searches":
        shape = (probes, RANKS)
        return cls(np.full(shape, NOBODY), np.full(shape, -np.inf), np.full(probes, NOBODY))


class Claims(NamedTuple):
    """One row for each one-to-one comparison. One that could not be made scores -inf."""

    probe: Indices
    palm: Indices
    score: Matrix
    accepted: Mask  # by the method's own threshold

    @classmethod
    def blank(cls, probe: int, palms: Indices) -> "Claims":
        count = len(palms)
        return cls(np.full(count, probe), palms, np.full(count, -np.inf), np.zeros(count, bool))

    @classmethod
    def joined(cls, parts: Sequence["Claims"]) -> "Claims | None":
        return cls(*map(np.concatenate, zip(*parts, strict=True))) if parts else None


@dataclass(frozen=True, eq=False)
class Trial:
    split: Split
    unenrolled: Mapping[int, Refusal]  # by palm
    refused: Mapping[int, Refusal]  # by probe
    searches: Searches
    claims: Claims | None = None
    # Only the service knows its thresholds beforehand.
    threshold: float | None = None
    claim_threshold: float | None = None

    @property
    def mated(self) -> Mask:
        """(probes,) True where the probe's palm was meant to be enrolled."""
        return self.split.truth < self.split.enrolled

    @property
    def own(self) -> Mask:
        """(probes, RANKS) True where the candidate is the probe's own palm."""
        own: Mask = self.searches.ranked == self.split.truth[:, None]
        return own

    @property
    def own_scores(self) -> Matrix:
        """(probes,) The own palm's score; -inf where it is not among the candidates."""
        scores: Matrix = np.where(self.own, self.searches.scores, -np.inf).max(axis=1)
        return scores

    @property
    def rivals(self) -> tuple[Indices, Matrix]:
        """(probes,) The best palm that is not the probe's own, and its score."""
        rows, rank = np.arange(len(self.split.probes)), self.own[:, 0].astype(int)
        return self.searches.ranked[rows, rank], self.searches.scores[rows, rank]


def gallery_of(split: Split, unenrolled: Mapping[int, Refusal]) -> Indices:
    """The palms that were enrolled in the end."""
    return np.array([palm for palm in range(split.enrolled) if palm not in unenrolled], np.int64)
