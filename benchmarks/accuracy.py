"""The safety tables of docs/matching.md, on the real palms under $PALM_DATA.

    python -m benchmarks.accuracy [open-set] [small] [fused] [marks] [drifting] [unseen]
                                  [odd] [blanked] [loose]

The first 60% of a set's palms are enrolled from their first visit and probed with their second.
Every image of the others is a stranger. A refused image is a miss. `--share 0.1` uses a tenth of
the probes.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import marks, palms, unseen
from palmary_models.matching.search import identify, verify
from palmary_models.terms import DEFAULT_FPIR, Band

RATES = (0.1, 0.01, 0.001, DEFAULT_FPIR)


class OpenSet:
    """One capture is a file for each band. `share` thins the probes out, for a quick look."""

    def __init__(self, bands, share):
        self.bands = bands
        sets = [palms.visits(band) for band in bands]
        self.palms = [
            [[dict(zip(bands, files, strict=True)) for files in zip(*visit, strict=True)]
             for visit in zip(*palm, strict=True)]
            for palm in zip(*sets, strict=True)
        ]  # fmt: skip
        self.size = len(self.palms) * 6 // 10
        random = np.random.default_rng(0)

        def some(items):
            return [items[i] for i in random.permutation(len(items))[: round(share * len(items))]]

        self.genuine = some([(key, c) for key in range(self.size) for c in self.palms[key][1]])
        self.strangers = some(
            [c for first, second in self.palms[self.size :] for c in first + second]
        )

    def enrol(self, key, samples, change=None):
        captures = [changed(c, change) for c in self.palms[key][0][:samples]]
        return palms.palm(key, {band: [c[band] for c in captures] for band in self.bands})

    def enrolled(self, samples):
        return [self.enrol(key, samples) for key in range(self.size)]


def changed(capture, change):
    return {b: palms.altered(file, change) for b, file in capture.items()} if change else capture


def name(gallery, capture):
    probe = palms.probe(capture)
    match = probe and identify(gallery, probe).match
    return match.palm if match else None


def passes(search, capture):
    """Return, for each rate, whether anybody passes. A stricter rate can only pass fewer."""
    probe, passed = palms.probe(capture), [False] * len(RATES)
    for n, rate in enumerate(RATES):
        passed[n] = bool(probe) and search(probe, fpir=rate).outcome != "no_match"
        if not passed[n]:
            break
    return passed


def open_set(bands, samples, share):
    data = OpenSet(bands, share)
    gallery = palms.gallery(data.enrolled(samples))
    missed = sum(name(gallery, capture) != key for key, capture in data.genuine)
    named = np.sum([passes(partial(identify, gallery), c) for c in data.strangers], axis=0)
    return "+".join(bands), samples, missed, len(data.genuine), *named, len(data.strangers)


def small(size, samples, share):
    """Each set's strangers meet many small galleries. Size 0 is a claim in the full gallery."""
    named, count = 0, 0
    for band in Band:
        data = OpenSet([band], share)
        enrolled = data.enrolled(samples)
        if size:
            groups = (enrolled[at : at + size] for at in range(0, data.size - size + 1, size))
            searches = [partial(identify, palms.gallery(group)) for group in groups]
        else:
            whole = palms.gallery(enrolled)
            searches = [partial(verify, whole, palms=[key]) for key in range(data.size)]
        results = [passes(searches[n % len(searches)], c) for n, c in enumerate(data.strangers)]
        named, count = named + np.sum(results, axis=0), count + len(results)
    return size or "verify", samples, *named, count


def marked(mark, drift, share, draws=12):
    """Each draw has its own strength, and falls on tongji or on one band of polyu-ms."""
    named, count, found, genuine = np.zeros(3, int), 0, 0, 0
    for bands in ([Band.WHITE], [Band.GREEN], [Band.NIR]):
        data = OpenSet(bands, 1)
        clean = data.enrolled(3)
        gallery = palms.gallery(clean)
        for draw in range(draws // 2 if Band.WHITE in bands else draws // 4):
            random = np.random.default_rng([*mark.__name__.encode(), *bands[0].encode(), draw])
            change = mark(random)
            if drift:
                change = partial(marks.drifting, change, random)
            picks = random.permutation(len(data.strangers))[: round(100 * share)]
            strangers = [changed(data.strangers[i], change) for i in picks]
            order = random.permutation(data.size).tolist()
            for n, sharing in enumerate((1, 5, data.size)):
                gallery.put([data.enrol(key, 3, change) for key in order[:sharing]])
                named[n] += sum(name(gallery, capture) is not None for capture in strangers)
            probes = data.genuine[draw :: round(90 / share)]
            found += sum(name(gallery, changed(capture, change)) == key for key, capture in probes)
            count, genuine = count + len(strangers), genuine + len(probes)
            gallery.put(clean)
    return mark.__name__ + drift * ", drifting", *named, count, f"{found / genuine:.0%}"


def odd(band, share):
    """Each palm of a band in turn is the only one of its camera, in tongji's gallery."""
    data, host = OpenSet([band], share), OpenSet([Band.WHITE], share)
    gallery, found = palms.gallery(host.enrolled(3)), 0
    for key, capture in data.genuine:
        files = [each[band] for each in data.palms[key][0][:3]]
        gallery.put([palms.palm(host.size, {Band.WHITE: files})])
        found += name(gallery, {Band.WHITE: capture[band]}) == host.size
    return band, len(data.genuine) - found, len(data.genuine)


def blanked(band, samples, share):
    data, random = OpenSet([band], share), np.random.default_rng(1)
    covers = [marks.blanked(random) for _ in range(data.size)]
    gallery = palms.gallery([data.enrol(key, samples, covers[key]) for key in range(data.size)])
    same = [name(gallery, changed(c, covers[key])) == key for key, c in data.genuine]
    other = [name(gallery, changed(c, marks.blanked(random))) == key for key, c in data.genuine]
    return band, samples, f"{np.mean(same):.1%}", f"{np.mean(other):.1%}"


def loose(fill, samples, limits, share):
    data, random = OpenSet([Band.WHITE], share), np.random.default_rng(2)
    gallery = palms.gallery(data.enrolled(samples))
    border = {"mirror": cv2.BORDER_REFLECT, "black": cv2.BORDER_CONSTANT}[fill]

    def move(image):
        return marks.moved(image, random, *limits, fill=border)

    found = [name(gallery, changed(capture, move)) == key for key, capture in data.genuine]
    return fill, samples, limits, f"{np.mean(found):.1%}"


NAMED = " | ".join(f"named at {rate}" for rate in RATES)
MARKED = "mark | named, 1 shares it | 5 share it | all share it | strangers | genuine found"
OPEN = f"bands | enrolled | missed | genuine | {NAMED} | strangers"
TABLES = {
    "open-set": (OPEN, open_set, [([band], n) for n in (3, 1) for band in Band]),
    "fused": (OPEN, open_set, [(palms.POLYU_BANDS, 1), ((Band.RED, Band.NIR), 3)]),
    "small": (
        f"palms | enrolled | {NAMED} | strangers",
        small,
        [(n, 3) for n in (1, 2, 10, 50, 0)],
    ),
    "marks": (MARKED, marked, [(mark, False) for mark in marks.MARKS]),
    "drifting": (MARKED, marked, [(mark, True) for mark in marks.MARKS]),
    "unseen": (MARKED, marked, [(m, drift) for drift in (False, True) for m in unseen.MARKS]),
    "odd": ("band | missed | genuine", odd, [(Band.GREEN,), (Band.NIR,)]),
    "blanked": (
        "band | enrolled | found, same fifth | another fifth",
        blanked,
        [(band, n) for band in (Band.WHITE, Band.GREEN, Band.NIR) for n in (3, 1)],
    ),
    "loose": (
        "fill | enrolled | pixels, degrees, scale | found",
        loose,
        [
            *((fill, n, (28, 20, 0.15)) for fill in ("mirror", "black") for n in (3, 1)),
            ("mirror", 3, (32, 25, 0.2)),
        ],
    ),
}


def one_thread():
    threadpool_limits(1)
    cv2.setNumThreads(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="|".join(TABLES))
    parser.add_argument("--share", type=float, default=1, help="of the probes to use")
    options = parser.parse_args()
    with ProcessPoolExecutor(initializer=one_thread) as pool:
        for header, measure, cases in map(TABLES.__getitem__, options.tables or TABLES):
            print(f"\n| {header} |\n|{' --- |' * (header.count('|') + 1)}")
            for row in [pool.submit(measure, *case, options.share) for case in cases]:
                print("|", " | ".join(map(str, row.result())), "|", flush=True)


if __name__ == "__main__":
    main()
