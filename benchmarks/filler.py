"""Synthetic palms that fill large galleries. They are extracted once and kept in a cache file."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from platformdirs import user_cache_path

from benchmarks.accuracy import one_thread
from palmary_models.features.template import EXTRACTOR_VERSION, Template, extract
from palmary_models.synthetic.palms import synthetic_roi
from palmary_models.terms import Band

FIRST = 1_000_000  # the number of the first palm; lower ones are free for other uses
CACHE = user_cache_path("palmary") / f"filler-{EXTRACTOR_VERSION}.bin"


def _record(number):
    return extract(synthetic_roi(FIRST + number, 0, Band.RED)).to_bytes()


def templates(start, stop):
    """Yield one template for each of the filler's palms from `start` to before `stop`."""
    size = len(_record(0))
    CACHE.parent.mkdir(parents=True, exist_ok=True)
    with CACHE.open("ab") as file:
        missing = range(file.truncate(file.tell() // size * size) // size, stop)
        if missing:
            # OpenCV's threads do not survive a fork.
            with ProcessPoolExecutor(None, get_context("spawn"), one_thread) as pool:
                file.writelines(pool.map(_record, missing, chunksize=200))
    for record in np.memmap(CACHE, np.uint8, "r").reshape(-1, size)[start:stop]:
        yield Template.from_bytes(record.tobytes())
