"""Which images are enrolled, which are probes, and who is a stranger."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from palmary_models.arrays import Indices
from palmary_models.evaluation.entries import Entry, natural
from palmary_models.evaluation.errors import EvaluationError

Capture = tuple[Entry, ...]  # the bands of one shot
Visits = list[list[Capture]]


@dataclass(frozen=True)
class Protocol:
    """How a set of images is used."""

    enrol: int | None = None  # shots a palm; by default the first visit, or half of an only visit
    probes: int | None = None  # the most probes of an enrolled palm
    strangers: float = 0.0  # the share of the palms, from the end, that is never enrolled
    impostors: int = 0  # false claims a probe in the one-to-one protocol; 0 leaves it out
    merge: tuple[tuple[str, ...], ...] = ()  # groups of labels that are one palm


class Palm(NamedTuple):
    label: str
    subject: int
    enrolment: Sequence[Capture]  # empty for a stranger


@dataclass(frozen=True, eq=False)
class Split:
    """A protocol applied to a set. A palm is known by its index, and the strangers come last."""

    protocol: Protocol
    palms: Sequence[Palm]
    enrolled: int
    probes: Sequence[Capture]
    truth: Indices  # (probes,) the palm that each probe shows
    across_visits: bool

    def claims(self, probe: int, gallery: Indices) -> Indices:
        """The palms of `gallery` that a probe claims to be: its own, then other subjects'."""
        own = self.truth[probe]
        others = gallery[self.subjects[gallery] != self.subjects[own]]
        count = min(self.protocol.impostors, len(others))
        false = np.random.default_rng(probe).choice(others, count, replace=False)
        return np.concatenate([[own], false]) if own < self.enrolled else false

    @property
    def entries(self) -> list[Entry]:
        """Every image that is enrolled or probes."""
        enrolment = (capture for palm in self.palms for capture in palm.enrolment)
        return [entry for capture in (*enrolment, *self.probes) for entry in capture]

    @cached_property
    def subjects(self) -> Indices:
        return np.array([palm.subject for palm in self.palms])


def split(entries: Sequence[Entry], protocol: Protocol) -> Split:
    """Enrol from each palm's first visit and probe with the later ones.

    Shots of one visit are nearly identical, so they are probes only if nobody came twice.
    """
    visits = _visits(entries, _merged(entries, protocol.merge))
    enrolled = round(len(visits) * (1 - protocol.strangers))
    if enrolled == 0 or (protocol.strangers > 0 and enrolled == len(visits)):
        raise EvaluationError(
            f"A share of {protocol.strangers:g} of {len(visits)} palms leaves no "
            f"{'stranger' if enrolled else 'palm to enrol'}. Change --strangers or add palms."
        )
    across_visits = any(len(own) > 1 for own in visits.values())
    shots = protocol.enrol
    if shots is None and not across_visits:
        shots = max(1, statistics.median_low(len(own[0]) for own in visits.values()) // 2)

    subjects: dict[str, int] = {}
    palms, probes, truth = [], [], []
    for index, (label, own) in enumerate(visits.items()):
        captures = [capture for visit in own for capture in visit]
        enrolment = own[0][:shots] if index < enrolled else []
        if enrolment:
            captures = captures[len(own[0] if across_visits else enrolment) :][: protocol.probes]
        subject = subjects.setdefault(own[0][0][0].subject, len(subjects))
        palms.append(Palm(label, subject, enrolment))
        probes += captures
        truth += [index] * len(captures)
    if not truth or truth[0] >= enrolled:
        advice = "Give some a second session" if across_visits else "Lower --enrol, or add images"
        raise EvaluationError(f"No enrolled palm has an image left to probe with. {advice}.")
    return Split(protocol, palms, enrolled, probes, np.array(truth), across_visits)


def _merged(entries: Sequence[Entry], groups: Sequence[Sequence[str]]) -> dict[str, str]:
    """Map each label, in natural order, to the first label of its palm."""
    merged = {label: label for label in sorted({entry.palm for entry in entries}, key=natural)}
    for group in groups:
        if unknown := [label for label in group if label not in merged]:
            raise EvaluationError(f"Cannot merge {unknown[0]!r}: no palm has that label.")
        joined = {merged[label] for label in group}
        first = min(joined, key=natural)
        merged = {label: first if to in joined else to for label, to in merged.items()}
    return merged


def _visits(entries: Sequence[Entry], merged: Mapping[str, str]) -> dict[str, Visits]:
    order = {label: index for index, label in enumerate(merged)}
    captures: dict[tuple[int, int, int], list[Entry]] = defaultdict(list)
    for entry in entries:
        captures[order[entry.palm], entry.session, entry.shot].append(entry)
    sessions: dict[str, dict[int, list[Capture]]] = defaultdict(lambda: defaultdict(list))
    for _, capture in sorted(captures.items()):
        first = capture[0]
        sessions[merged[first.palm]][first.session].append(tuple(capture))
    return {label: [own[session] for session in sorted(own)] for label, own in sessions.items()}
