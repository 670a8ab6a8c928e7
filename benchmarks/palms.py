"""The real palms under $PALM_DATA, and galleries of them, through the service's own reading."""

import os
from collections import defaultdict
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from palmary_models.evaluation.manifest import read_source
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import read_capture
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import train
from palmary_models.matching.probe import Probe
from palmary_models.terms import Band, Input

POLYU_BANDS = (Band.BLUE, Band.GREEN, Band.RED, Band.NIR)


@cache
def visits(band):
    """Return each palm's two visits, as lists of files: tongji for white, otherwise polyu-ms."""
    name = "tongji" if band is Band.WHITE else "polyu-ms"
    palms = defaultdict(lambda: defaultdict(list))
    for entry in read_source(Path(os.environ["PALM_DATA"], name, "manifest.csv")):
        if entry.band is band:
            palms[entry.palm][entry.session].append(entry.path.read_bytes())
    return [tuple(sessions.values()) for sessions in palms.values()]


def altered(file, change):
    """Return the file with `change` applied to its pixels, as a lossless file."""
    image = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_GRAYSCALE)
    changed = np.clip(np.rint(change(image.astype(np.float32))), 0, 255).astype(np.uint8)
    return cv2.imencode(".bmp", changed)[1].tobytes()


def probe(capture, purpose=Purpose.IDENTIFY):
    """Return the probe of one file for each band, or None if it is refused."""
    try:
        return Probe(read_capture(capture, Input.AUTO, purpose))
    except ImageError:
        return None


def palm(key, files):
    """Return a palm from lists of files by band, without the files that enrolment refuses."""
    templates = {}
    for band, each in files.items():
        probes = (probe({band: file}, Purpose.ENROL) for file in each)
        templates[band] = [p.templates()[0] for p in probes if p]
    return Palm(key, key, templates)


def gallery(palms):
    bands = {band for p in palms for band in p.templates}
    models = {b: train(p.templates[b] for p in palms if p.templates.get(b)) for b in bands}
    enrolled = Gallery(models)
    enrolled.put(palms)
    return enrolled
