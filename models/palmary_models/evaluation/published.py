"""Run a `Method` on a split. Like the papers, it enrols and scores whatever can be read."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.evaluation.captures import read_roi
from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.methods.interface import Method
from palmary_models.evaluation.protocol import Split
from palmary_models.evaluation.trial import RANKS, Claims, Refusal, Searches, Trial, gallery_of
from palmary_models.evaluation.workers import Workers
from palmary_models.terms import Input

Rois = Mapping[Entry, Grey | Refusal]
Features = Mapping[Entry, Floats | Refusal]

_BATCH = 512


def run_published(method: Method, split: Split, input: Input, workers: Workers) -> Trial:
    entries = split.entries
    if len({entry.band for entry in entries}) > 1:
        raise EvaluationError("Only the method palmary fuses bands. Choose one with --band.")
    return compare(method, split, describe(method, read_rois(entries, input, workers), workers))


def read_rois(entries: Sequence[Entry], input: Input, workers: Workers) -> Rois:
    rois = workers.map("Reading", partial(read_roi, input=input), entries)
    return dict(zip(entries, rois, strict=True))


def describe(method: Method, rois: Rois, workers: Workers) -> Features:
    features = workers.map("Describing", partial(features_of, method), list(rois.values()))
    return dict(zip(rois, features, strict=True))


def features_of(method: Method, roi: Grey | Refusal) -> Floats | Refusal:
    return roi if isinstance(roi, Refusal) else method.describe(roi)


def compare(method: Method, split: Split, features: Features) -> Trial:
    """Enrol the gallery, and score every probe against all of it."""
    samples, unenrolled = [], {}
    for index, palm in enumerate(split.palms[: split.enrolled]):
        readable, refusals = _partition([features[entry] for (entry,) in palm.enrolment])
        if refusals:
            unenrolled[index] = refusals[min(refusals)]
        else:
            samples.append(np.array(list(readable.values())))
    gallery = gallery_of(split, unenrolled)
    probes, refused = _partition([features[entry] for (entry,) in split.probes])

    searches = Searches.blank(len(split.probes))
    claimants = range(len(split.probes) if split.protocol.impostors else 0)
    claims = [Claims.blank(probe, split.claims(probe, gallery)) for probe in claimants]
    if samples:
        score, indices = method.enrol(samples), list(probes)
        for start in range(0, len(indices), _BATCH):
            batch = indices[start : start + _BATCH]
            scores = np.full((len(batch), split.enrolled), -np.inf)
            scores[:, gallery] = score(np.array([probes[probe] for probe in batch]))
            best = np.argsort(-scores, axis=1, kind="stable")[:, : min(RANKS, len(gallery))]
            searches.ranked[batch, : best.shape[1]] = best
            searches.scores[batch, : best.shape[1]] = np.take_along_axis(scores, best, axis=1)
            for probe, row in zip(batch, scores, strict=True) if claims else ():
                claims[probe].score[:] = row[claims[probe].palm]
    return Trial(split, unenrolled, refused, searches, Claims.joined(claims))


def _partition(items: Sequence[Floats | Refusal]) -> tuple[dict[int, Floats], dict[int, Refusal]]:
    """Return the features and the refusals, each by its index."""
    return (
        {index: item for index, item in enumerate(items) if not isinstance(item, Refusal)},
        {index: item for index, item in enumerate(items) if isinstance(item, Refusal)},
    )
