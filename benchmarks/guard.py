"""Trains and calibrates the guard against marks. Run both after changing features or traits.

    python -m benchmarks.guard train        writes matching/guard.npz, from synthetic palms alone
    python -m benchmarks.guard calibrate    prints the constants of `margin`, from $PALM_DATA

Both compare images of one palm, and strangers who share a mark. The second also prints how many
pairs of each kind pass, under the constants in use.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain, product

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from benchmarks import marks, palms
from benchmarks.accuracy import one_thread
from benchmarks.varied import VariedPalm
from palmary_models.imaging.quality import Purpose, assess
from palmary_models.matching import guard
from palmary_models.matching.probe import Crop
from palmary_models.matching.traits import Traits
from palmary_models.terms import Band

# What it costs to doubt a pair of each kind, where a stranger who passes a drifting mark costs 1.
GENUINE = {
    "clean": 8,
    "one visit": 4,
    "blanked": 3,
    "blanked elsewhere": 1,
    "processed": 3,
    "probe processed": 3,
    "probe shifted": 2,
    "itself": 3,
    "marked": 0.15,
    "probe marked": 0.5,
}
FIXED_MARK = 8  # Most marks stay where they are.
# A weaker agreement gets no name, even in a gallery of one.
STRENGTH = 7
SYNTHETIC_PALMS, SYNTHETIC_STRANGERS, SYNTHETIC_DRAWS = 10_000, 2000, 350
REAL_DRAWS = {Band.WHITE: 60, Band.BLUE: 12, Band.GREEN: 24, Band.RED: 16, Band.NIR: 24}
NETWORKS, UNITS = 4, 32
CORRECTED = ("creases", "moved", "usual", "spread")
# The share of clean real pairs that a margin of zero doubts.
DOUBTED = 0.0013


def visits(band, number):
    """Return a palm's two visits, as images. The palms of no band are synthetic."""
    if band is None:
        palm = VariedPalm(number)
        return palm.visit(3), palm.visit(2)
    read = partial(cv2.imdecode, flags=cv2.IMREAD_GRAYSCALE)
    return [[read(np.frombuffer(f, np.uint8)) for f in v] for v in palms.visits(band)[number]]


@cache
def first_image(band, number):
    return visits(band, number)[0][0]


def population(band):
    return len(palms.visits(band)) if band else SYNTHETIC_PALMS


def crops(images, changes, purpose):
    for image in images:
        for change in changes:
            image = marks.to_grey(change(image.astype(np.float32)))
        if not assess(image).refusals(purpose):
            yield Crop(Band.WHITE, image)


def compare(kind, enrolled, probes, first=(), second=()):
    """Return the kind and traits of each strong agreement, once both sides have been changed."""
    imprints = [crop.template.imprint for crop in crops(enrolled, first, Purpose.ENROL)]
    return [
        (kind, crop.traits(imprint))
        for crop in crops(probes, second, Purpose.IDENTIFY)
        for imprint, strength in zip(imprints, crop.compare(imprints), strict=True)
        if strength > STRENGTH
    ]


def genuine(band, number):
    (enrolled, *same), later = visits(band, number)
    random = np.random.default_rng([*str(band).encode(), number])
    blank, process = [marks.blanked(random)], [marks.processed(random)]
    mark = [marks.MARKS[number % len(marks.MARKS)](random)]
    shift = [partial(marks.moved, random=random, pixels=14, degrees=8, scale=0.07)]
    cases = {
        "clean": (later,),
        "one visit": (same[:2],),
        "blanked": (later[::2], blank, blank),
        "blanked elsewhere": (later[1:2], blank, [marks.blanked(random)]),
        "processed": (later[::3], process, process),
        "probe processed": (later[1::3], (), process),
        "probe shifted": (later[::3], (), shift),
        "itself": ([enrolled], (), shift if number % 2 else process),
        "marked": (later[:1], mark, mark),
        "probe marked": (later[1:2], (), mark),
    }
    return [pair for kind, case in cases.items() for pair in compare(kind, [enrolled], *case)]


def strangers(band, mark, drift, draw):
    kind = mark.__name__ + drift * ", drifting"
    random = np.random.default_rng([*f"{kind} {band}".encode(), draw])
    changes = [partial(marks.drifting, mark(random), random) if drift else mark(random)]
    if draw % 5 == 0:
        changes.append(marks.processed(random))
    numbers = random.choice(min(population(band), SYNTHETIC_STRANGERS), 8, replace=False)
    images = [first_image(band, number) for number in numbers.tolist()]
    return compare(kind, images[:4], images[4:], changes, changes)


def pairs(draws):
    """Return each pair's kind, traits, whether it is of one palm, and what an error costs."""
    palm_cases = [(band, number) for band in draws for number in range(population(band))]
    mark_cases = [
        (band, mark, drift, draw)
        for band, mark, drift in product(draws, marks.MARKS, (0, 1))
        for draw in range(draws[band] * (1 + drift) * (3 if mark is marks.several else 1))
    ]
    with ProcessPoolExecutor(initializer=one_thread) as pool:
        found = chain(
            pool.map(genuine, *zip(*palm_cases, strict=True), chunksize=50),
            pool.map(strangers, *zip(*mark_cases, strict=True), chunksize=50),
        )
        kinds, traits = zip(*chain.from_iterable(found), strict=True)
    costs = [GENUINE.get(kind, 1 if kind.endswith("drifting") else FIXED_MARK) for kind in kinds]
    return np.array(kinds), np.array(traits), np.isin(kinds, list(GENUINE)), np.array(costs)


def train():
    _, traits, alike, costs = pairs({None: SYNTHETIC_DRAWS})
    mean, unit = traits.mean(axis=0), traits.std(axis=0)
    # Networks from different seeds agree on synthetic palms, and err in different ways beyond them.
    recipe = partial(MLPClassifier, [UNITS], alpha=0.4, batch_size=512, learning_rate_init=0.003)
    fitted = [
        recipe(tol=0.001, random_state=seed).fit((traits - mean) / unit, alike, costs)
        for seed in range(NETWORKS)
    ]
    inward = np.hstack([each.coefs_[0] for each in fitted]) / unit[:, None]
    biases = np.hstack([each.intercepts_[0] for each in fitted]) - mean @ inward
    outward = np.vstack([each.coefs_[1] for each in fitted]).ravel() / NETWORKS
    # The penalty leaves many units with nothing to say.
    live = (np.maximum(traits @ inward + biases, 0) * outward).std(axis=0) > 0.002
    network = guard.Network(inward[:, live], biases[live], outward[live])
    np.savez(guard.NETWORK_FILE, **network._asdict())


def calibrate():
    kinds, traits, alike, costs = pairs(REAL_DRAWS)
    corrected = traits[:, [Traits._fields.index(name) for name in CORRECTED]]
    values = np.column_stack([guard.network()(traits), corrected])
    regression = LogisticRegression().fit(
        (values - values.mean(axis=0)) / values.std(axis=0), alike, costs
    )
    weights = regression.coef_[0] / values.std(axis=0)
    weights = np.array([float(f"{weight:.2g}") for weight in weights / weights[0]])
    offset = -np.quantile((values @ weights)[kinds == "clean"], DOUBTED)
    print(f"{offset:.1f}", *map("{:+g} * seen.{}".format, weights[1:], CORRECTED))

    print("\n| pairs | strong | pass |\n| --- | --- | --- |")
    passing = Counter(kinds[[guard.margin(Traits(*row)) >= 0 for row in traits]])
    for kind, count in Counter(kinds).items():
        print("|", kind, "|", count, "|", passing[kind], "|")


if __name__ == "__main__":
    steps = {"train": train, "calibrate": calibrate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    steps[parser.parse_args().step]()
