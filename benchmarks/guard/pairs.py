"""Pairs of images that agree strongly: those of one palm, and strangers who share a mark."""

from functools import partial

import cv2
import numpy as np

from benchmarks import marks, palms
from benchmarks.guard import hazards
from benchmarks.guard.creased import Camera, CreasedPalm
from benchmarks.guard.plain import PlainPalm
from benchmarks.guard.streaked import StreakedPalm
from palmary_models.imaging.quality import Purpose, assess
from palmary_models.matching.probe import Crop
from palmary_models.synthetic.palms import synthetic_roi
from palmary_models.terms import Band

# A weaker agreement gets no name, even in a gallery of one.
STRENGTH = 7
# A group is so many palms under one camera. Strangers come from one group.
GROUP = 8
DRAWS = 80


def synthetic_group(number):
    """Return five images of each palm: two, two and one from three visits."""
    numbers = range(number * GROUP, (number + 1) * GROUP)
    if number % 40 == 0:
        band = list(Band)[number // 40 % len(Band)]
        return [[synthetic_roi(10**5 + n, shot, band) for shot in range(5)] for n in numbers]
    if number % 10 == 1:
        group = [PlainPalm(n, style=number) for n in numbers]
    elif number % 10 > 6:
        group = map(StreakedPalm, numbers)
    else:
        group = map(partial(CreasedPalm, camera=Camera(number)), numbers)
    return [palm.visit(2) + palm.visit(2) + palm.visit(1) for palm in group]


def real_group(band, number):
    """Likewise, though real palms have two visits."""
    read = partial(cv2.imdecode, flags=cv2.IMREAD_GRAYSCALE)
    return [
        [read(np.frombuffer(file, np.uint8)) for file in (*first[:2], *second[::2][:3])]
        for first, second in palms.visits(band)[number * GROUP :][:GROUP]
    ]


def pairs(group, random):
    """Yield the kind of each strong agreement in a group, and its `Pair`."""
    for images in group:
        yield from _genuine(images, random)
    for _ in range(DRAWS):
        kind, changes = hazards.draw(random)
        images = [group[n][random.integers(5)] for n in random.permutation(GROUP)[:4]]
        yield from _compare(kind, images[:2], images[2:], changes, changes)


def _genuine(images, random):
    a, again, b, c, d = images
    blank, process = [marks.blanked(random)], [marks.processed(random)]
    mark = [random.choice(marks.MARKS)(random)]
    shift = [partial(marks.moved, random=random, pixels=14, degrees=8, scale=0.07)]
    yield from _compare("clean", [a], [b, d])
    yield from _compare("one visit", [again], [a])
    yield from _compare("blanked", [c], [again], blank, blank)
    yield from _compare("blanked elsewhere", [d], [again], blank, [marks.blanked(random)])
    yield from _compare("processed", [a], [d], process, process)
    yield from _compare("probe processed", [again], [c], (), process)
    yield from _compare("probe shifted", [d], [a], (), shift)
    yield from _compare("marked", [a], [b], mark, mark)
    yield from _compare("probe marked", [c], [a], (), mark)
    if random.random() < 0.5:
        yield from _compare("itself", [a], [a], (), random.choice([shift, process]))


def _compare(kind, enrolled, probes, first=(), second=()):
    imprints = [crop.template.imprint for crop in _crops(enrolled, first, Purpose.ENROL)]
    for crop in _crops(probes if imprints else (), second, Purpose.IDENTIFY):
        for imprint, strength in zip(imprints, crop.compare(imprints), strict=True):
            if strength > STRENGTH:
                yield kind, crop.pair(imprint)


def _crops(images, changes, purpose):
    for image in images:
        for change in changes:
            image = marks.to_grey(change(image.astype(np.float32)))
        if not (quality := assess(image)).refusals(purpose):
            yield Crop(Band.WHITE, image, quality)
