"""Synthetic probes and galleries."""

from functools import cache

import numpy as np

from benchmarks.marks import to_grey
from palmary_models.features.template import extract
from palmary_models.imaging.quality import assess
from palmary_models.imaging.reading import PalmImage
from palmary_models.imaging.roi import Roi
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import train
from palmary_models.matching.probe import Probe
from palmary_models.synthetic.palms import synthetic_roi
from palmary_models.terms import Band, Input

SIZE = 60


def roi(palm, shot=9, band=Band.WHITE, change=None):
    image = synthetic_roi(palm, shot, band)
    return to_grey(change(image.astype(np.float32))) if change else image


def image(palm, shot=9, band=Band.WHITE, change=None):
    pixels = roi(palm, shot, band, change)
    return PalmImage(band, (Roi(pixels),), Input.ROI, assess(pixels))


def probe(*args, **options):
    return Probe([image(*args, **options)])


@cache
def palm(number, samples=2, bands=(Band.WHITE,), change=None):
    """Its key and subject are its number."""
    shots = {b: [extract(roi(number, shot, b, change)) for shot in range(samples)] for b in bands}
    return Palm(number, number, shots)


@cache
def model():
    return train(palm(n).templates[Band.WHITE] for n in range(SIZE))


def gallery(palms=None):
    made = Gallery({Band.WHITE: model()})
    made.put([palm(n) for n in range(SIZE)] if palms is None else palms)
    return made
