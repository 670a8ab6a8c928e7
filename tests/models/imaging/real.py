"""The public data sets under PALM_DATA, and the open-set protocol on their whole hands."""

import csv
import os
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from palmary_models.imaging.decoding import decode
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.hand.locator import locate
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import read_capture
from palmary_models.imaging.roi import resize, to_grey
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import train
from palmary_models.matching.probe import Probe
from palmary_models.matching.search import identify
from palmary_models.terms import Band, Input
from tests.models.imaging.scenes import Scene

needs_palms = pytest.mark.skipif("PALM_DATA" not in os.environ, reason="PALM_DATA is not set")

POLYU, COEP = "polyu-nir-hands", "coep-hands"
ENROLLED = {POLYU: 3, COEP: 1}
# Labels of COEP that are one palm. They are model-labelled; the set's owners have not confirmed it.
SAME_PALM = {
    "163": "076", "153": "077", "155": "080", "157": "080", "156": "081",
    "158": "081", "154": "085", "165": "088", "146": "099", "144": "100",
}  # fmt: skip


def rows(name):
    folder = Path(os.environ["PALM_DATA"]) / name
    with (folder / "manifest.csv").open(newline="") as file:
        return [{**row, "path": folder / row["path"]} for row in csv.DictReader(file)]


def read(data, purpose):
    return read_capture({Band.WHITE: data}, Input.AUTO, purpose)


def as_file(pixels):
    return cv2.imencode(".bmp", pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes()


def scene_of(path, shrink=1):
    """The pose is the locator's, and only places the changes. The mask is a plain threshold."""
    pixels = decode(path.read_bytes())
    pixels = resize(pixels, pixels.shape[1] // shrink, pixels.shape[0] // shrink)
    grey = cv2.medianBlur(to_grey(pixels), 5)
    level, _ = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)
    hand = np.uint8(255) * (grey > 0.75 * level)
    return Scene(pixels, hand, locate(pixels)[0].within(pixels))


class OpenSet:
    """The first 60% of a set's palms enrolled; the images of the others are strangers."""

    def __init__(self, name):
        by_palm = defaultdict(list)
        for row in rows(name):
            by_palm[SAME_PALM.get(row["palm"], row["palm"])].append(row)
        palms = list(by_palm.values())
        known, count = round(0.6 * len(palms)), ENROLLED[name]
        self.refused_enrolments = Counter()
        samples = [self._templates(images[:count]) for images in palms[:known]]
        self.gallery = Gallery({Band.WHITE: train(filter(None, samples))})
        self.gallery.put([Palm(k, k, {Band.WHITE: s}) for k, s in enumerate(samples) if s])
        self.genuine = [
            (key, row["path"])
            for key, images in enumerate(palms[:known])
            for row in images[count:]
            if name == COEP or row["session"] == "2"
        ]
        self.strangers = [(None, row["path"]) for images in palms[known:] for row in images]

    def _templates(self, images):
        templates = []
        for row in images:
            try:
                templates += Probe(read(row["path"].read_bytes(), Purpose.ENROL)).templates()
            except ImageError as error:
                self.refused_enrolments[error.reason] += 1
        return templates

    def outcome(self, key, data):
        """Return `found`, `wrong name`, `no name`, or the reason for a refusal."""
        try:
            match = identify(self.gallery, Probe(read(data, Purpose.IDENTIFY))).match
        except ImageError as error:
            return error.reason
        return "no name" if match is None else "found" if match.palm == key else "wrong name"

    def outcomes(self, probes, change=None, shrink=1):
        counts = Counter()
        for seed, (key, path) in enumerate(probes):
            if change is None:
                data = path.read_bytes()
            else:
                data = as_file(change(scene_of(path, shrink), np.random.default_rng(seed)).pixels)
            counts[self.outcome(key, data)] += 1
        return counts


open_set = cache(OpenSet)
