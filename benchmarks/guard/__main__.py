"""Trains and checks the guard against marks. Run both after changing features or traits.

    python -m benchmarks.guard train    writes the two networks, from synthetic palms alone
    python -m benchmarks.guard check    prints how many pairs of each kind pass, from $PALM_DATA

Training needs the `train` extra and 10 GB of temporary space.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import chain

import numpy as np

from benchmarks import palms
from benchmarks.accuracy import one_thread
from benchmarks.guard import glance
from benchmarks.guard.examples import examples
from benchmarks.guard.pairs import GROUP, pairs, real_group
from palmary_models.matching import guard, networks
from palmary_models.terms import Band

GROUPS = 3000


def train():
    from benchmarks.guard import scrutiny

    lessons = examples(GROUPS)
    np.savez(networks.GLANCE_FILE, *glance.train(lessons))
    layers, head = scrutiny.train(lessons)
    arrays = [array for layer in layers for array in (layer.filters, layer.biases)]
    np.savez(networks.SCRUTINY_FILE, *arrays, *head)


def check():
    """There is no gallery here, so no pair is odd."""
    groups = [(band, n) for band in Band for n in range(len(palms.visits(band)) // GROUP)]
    with ProcessPoolExecutor(initializer=one_thread) as pool:
        counts = Counter(chain.from_iterable(pool.map(_verdicts, *zip(*groups, strict=True))))
    print("| pairs | strong | pass |\n| --- | --- | --- |")
    for kind in sorted({kind for kind, _ in counts}):
        print(
            "|", kind, "|", counts[kind, True] + counts[kind, False], "|", counts[kind, True], "|"
        )


def _verdicts(band, number):
    found = pairs(real_group(band, number), np.random.default_rng([*band.encode(), number]))
    return [(kind, guard.margin(pair) >= 0) for kind, pair in found]


if __name__ == "__main__":
    steps = {"train": train, "check": check}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    steps[parser.parse_args().step]()
