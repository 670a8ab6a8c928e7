"""Enrol a split's palms as the service does: one request a palm, accepted or refused whole."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from palmary_models.evaluation.captures import read
from palmary_models.evaluation.protocol import Split
from palmary_models.evaluation.trial import Refusal
from palmary_models.evaluation.workers import Workers
from palmary_models.features.template import Template
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import PalmImage
from palmary_models.matching.enrolment import owners, strays
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import TRAINING_PALMS, Model, train
from palmary_models.matching.probe import Probe
from palmary_models.terms import Band, Input


class _Request(NamedTuple):
    palm: Palm
    images: list[PalmImage]


def enrol(split: Split, input: Input, workers: Workers) -> tuple[Gallery, dict[int, Refusal]]:
    """Return the trained gallery, and why each palm that is not in it was refused."""
    prepared = workers.map("Enrolling", partial(_prepare, split, input), range(split.enrolled))
    refusals = {key: each for key, each in enumerate(prepared) if isinstance(each, Refusal)}
    requests = [each for each in prepared if not isinstance(each, Refusal)]
    palms = [request.palm for request in requests]

    # The service checks a newcomer against those before them. So that all can be checked at once,
    # each is checked against everybody, and only owners who were accepted earlier count.
    check = partial(_owners, _gallery(palms, {}))
    with workers.start("Training, and checking for duplicates", check, requests) as finish:
        models = _train(palms)
        found = finish()
    for palm, twins in zip(palms, found, strict=True):
        if earlier := [twin for twin in twins if twin < palm.key and twin not in refusals]:
            message = f"This palm is enrolled as {split.palms[earlier[0]].label}."
            image = split.palms[palm.key].enrolment[0][0]
            refusals[palm.key] = Refusal("duplicate_palm", message, image, earlier[0])

    accepted = [palm for palm in palms if palm.key not in refusals]
    if len(accepted) < len(palms):
        models = _train(accepted)
    return _gallery(accepted, models), dict(sorted(refusals.items()))


def _prepare(split: Split, input: Input, key: int) -> _Request | Refusal:
    palm, images = split.palms[key], []
    for capture in palm.enrolment:
        if isinstance(bands := read(capture, input, Purpose.ENROL), Refusal):
            return bands
        images += bands
    probe = Probe(images)
    if apart := strays(probe, {}):
        entries = [entry for capture in palm.enrolment for entry in capture]
        message = "It does not show the same palm as the other images."
        return Refusal("different_palms", message, entries[apart[0]])
    templates: dict[Band, list[Template]] = defaultdict(list)
    for image, template in zip(images, probe.templates(), strict=True):
        templates[image.band].append(template)
    return _Request(Palm(key, palm.subject, dict(templates)), images)


def _owners(gallery: Gallery, request: _Request) -> list[int]:
    return [owner.palm for owner in owners(gallery, Probe(request.images))]


def _train(palms: list[Palm]) -> dict[Band, Model]:
    models = {}
    for band in Band:
        if samples := [palm.templates[band] for palm in palms if band in palm.templates]:
            count = min(len(samples), TRAINING_PALMS)
            models[band] = train(samples[index * len(samples) // count] for index in range(count))
    return models


def _gallery(palms: list[Palm], models: Mapping[Band, Model]) -> Gallery:
    gallery = Gallery(models)
    gallery.put(palms)
    return gallery
