"""Labels that the scores contradict. They are suspicions for a person to look at, not findings."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.trial import Trial


class Suspect(NamedTuple):
    kind: Literal["same_palm", "wrong_label", "mixed_palms"]
    palms: tuple[str, ...]
    evidence: str
    images: tuple[Entry, Entry]  # the pair to compare by eye


def find_suspects(trial: Trial) -> list[Suspect]:
    suspects = [*_refused_enrolments(trial), *_crossed_probes(trial)]
    # Each label of a pair may accuse the other.
    unique: dict[object, Suspect] = {}
    for suspect in suspects:
        key = frozenset(suspect.palms) if suspect.kind == "same_palm" else suspect
        unique.setdefault(key, suspect)
    return sorted(unique.values(), key=lambda suspect: suspect.kind != "same_palm")


def _refused_enrolments(trial: Trial) -> list[Suspect]:
    palms, suspects = trial.split.palms, []
    for index, refusal in trial.unenrolled.items():
        palm = palms[index]
        if refusal.twin is not None:
            twin = palms[refusal.twin]
            evidence = f"The enrolment of {palm.label} was refused as a duplicate of {twin.label}."
            images = (refusal.image, twin.enrolment[0][0])
            suspects.append(Suspect("same_palm", (twin.label, palm.label), evidence, images))
        elif refusal.reason == "different_palms":
            other = next(capture[0] for capture in palm.enrolment if refusal.image not in capture)
            evidence = f"{refusal.image.name} is unlike the other enrolment images of {palm.label}."
            suspects.append(Suspect("mixed_palms", (palm.label,), evidence, (refusal.image, other)))
    return suspects


def _crossed_probes(trial: Trial) -> list[Suspect]:
    """Find probes that are as like another palm as genuine probes are like their own."""
    split, genuine = trial.split, trial.searches.scores[trial.own]
    if not len(genuine):
        return []
    rivals, scores = trial.rivals
    level = np.median(genuine) if trial.threshold is None else trial.threshold
    crossed: dict[tuple[int, int], list[int]] = defaultdict(list)
    for probe in np.flatnonzero(scores >= level).tolist():
        crossed[split.truth[probe], rivals[probe]].append(probe)

    suspects, probes_of, own_scores = [], np.bincount(split.truth), trial.own_scores
    for (own, other), probes in crossed.items():
        palm, twin = split.palms[own], split.palms[other]
        labels, enrolled = (twin.label, palm.label), twin.enrolment[0][0]
        if 2 * len(probes) > probes_of[own]:
            evidence = (
                f"{len(probes)} of {probes_of[own]} probes of {palm.label} match {twin.label}."
            )
            if palm.enrolment and own not in trial.unenrolled and own_scores[probes].max() < level:
                evidence += " They do not match their own enrolment, which may be of a third palm."
            images = (split.probes[probes[0]][0], enrolled)
            suspects.append(Suspect("same_palm", labels, evidence, images))
            continue
        for probe in probes:
            # A stranger who barely passes is a false match, which must not be explained away.
            if own_scores[probe] < level and scores[probe] >= np.quantile(genuine, 0.05):
                image = split.probes[probe][0]
                evidence = f"{image.name} is labelled {palm.label} but matches {twin.label}."
                suspects.append(Suspect("wrong_label", labels, evidence, (image, enrolled)))
    return suspects
