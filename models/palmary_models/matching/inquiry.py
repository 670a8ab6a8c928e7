"""One crop against one band's palms: whom the ensembles nominate, and what the verifier finds."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from palmary_models.features import imprint
from palmary_models.matching.calibration import Cohort
from palmary_models.matching.gallery import Shelf
from palmary_models.matching.guards import compare
from palmary_models.matching.model import SKETCH_BITS
from palmary_models.matching.probe import Crop, View

NOMINEES = 16
FAR_NOMINEES = 24
FINALISTS = 3
_TEXTURE, _LINES = range(2)


class Inquiry:
    """Starts with one sample of each nominee, and can be asked to look further."""

    def __init__(self, crop: Crop, shelf: Shelf) -> None:
        self.crop = crop
        self.shelf = shelf
        # Each compared palm's best strength: of all comparisons, and of those that are trusted.
        self.strongest: dict[int, float] = {}
        self.trusted: dict[int, float] = {}
        self._examined: set[int] = set()

        textures, lines = crop.near_views()
        self._sketches = shelf.model.texture.sketch(textures), shelf.model.lines.sketch(lines)
        by_lines = self.nominate(_LINES, NOMINEES)
        self.nominees = list(dict.fromkeys(by_lines + self.nominate(_TEXTURE, NOMINEES)))
        newest = [shelf.imprints[palm][-imprint.SIZE :] for palm in self.nominees]
        self._compare(self.nominees, newest, View(crop.upright))
        self.cohort = Cohort.of(list(self.strongest.values()))
        # The newest sample may be a poor one, so the ensemble's favourite is a finalist regardless.
        ranked = sorted(self.nominees, key=self.strongest.__getitem__, reverse=True)
        self.finalists = {*ranked[:FINALISTS], *by_lines[:1]}

    def nominate(self, ensemble: int, count: int) -> list[int]:
        nearest = self.shelf.sketches.nearest(ensemble, self._sketches[ensemble], count)
        return [nominee.palm for nominee in nearest]

    def examine(self, palms: Iterable[int]) -> None:
        """Compare every sample of the palms."""
        fresh = [
            palm for palm in palms if palm in self.shelf.imprints and palm not in self._examined
        ]
        self._examined.update(fresh)
        self._examine(fresh, View(self.crop.upright))

    def examine_nearest(self, count: int) -> None:
        self.examine(self.nominate(_LINES, count))

    def widen(self, only: Sequence[int] | None = None) -> None:
        """Nominate among all the far views, and compare each nominee in the view that found it."""
        views, lines = self.crop.far_views()
        table = self.shelf.sketches if only is None else self.shelf.sketches.subset(only)
        found: defaultdict[int, list[int]] = defaultdict(list)
        for palm, view in table.nearest(_LINES, self.shelf.model.lines.sketch(lines), FAR_NOMINEES):
            found[view].append(palm)
        for view, palms in found.items():
            self._examine(palms, views[view])

    def cosine(self, palm: int) -> float:
        """Return the mean over the ensembles of the palm's cosine with the nearest near view."""
        stored = self.shelf.sketches[palm].reshape(2, 1, -1)
        bits = np.bitwise_count(stored ^ self._sketches).sum(axis=2).min(axis=1)
        return sum(math.cos(math.pi * n / SKETCH_BITS) for n in bits.tolist()) / 2

    def _examine(self, palms: Sequence[int], view: View) -> None:
        imprints = [self.shelf.imprints[palm] for palm in palms]
        counts = (len(samples) // imprint.SIZE for samples in imprints)
        owners = [palm for palm, count in zip(palms, counts, strict=True) for _ in range(count)]
        self._compare(owners, imprints, view)

    def _compare(self, owners: Sequence[int], imprints: Sequence[bytes], view: View) -> None:
        stored = np.frombuffer(b"".join(imprints), np.uint8).reshape(-1, *imprint.SHAPE)
        found = compare(stored, view.pose.canvas, view.down, view.right, self.crop.resting)
        for palm, strength, trusted in zip(
            owners, found[0].tolist(), found[1].tolist(), strict=True
        ):
            if strength > self.strongest.get(palm, -math.inf):
                self.strongest[palm] = strength
            if trusted and strength > self.trusted.get(palm, -math.inf):
                self.trusted[palm] = strength
