"""What the verifier has found between one crop and a band's palms, and how much is trusted."""

import math
from collections.abc import Sequence
from functools import partial
from operator import itemgetter

from palmary_models.features import look
from palmary_models.matching.gallery import Shelf
from palmary_models.matching.guard import GUARDED_STRENGTH, margin, needed_margin
from palmary_models.matching.oddness import oddness
from palmary_models.matching.probe import Crop, View


class Findings:
    """The guard costs more than a comparison, so it sees only what a score depends on."""

    def __init__(self, crop: Crop, shelf: Shelf, fpir: float) -> None:
        self._crop = crop
        self._shelf = shelf
        self._fpir = fpir
        self.strongest: dict[int, float] = {}  # of each palm that was compared
        self._trusted: dict[int, float] = {}
        self._unguarded: dict[int, list[tuple[float, bytes, View]]] = {}

    def compare(self, owners: Sequence[int], imprints: Sequence[bytes], view: View) -> list[float]:
        """Return the strength of each imprint, and count it for the palm that owns it."""
        strengths: list[float] = self._crop.compare(imprints, view).tolist()
        for palm, imprint, strength in zip(owners, imprints, strengths, strict=True):
            if strength > self.strongest.get(palm, -math.inf):
                self.strongest[palm] = strength
            if strength >= GUARDED_STRENGTH:
                self._unguarded.setdefault(palm, []).append((strength, imprint, view))
            elif strength > self._trusted.get(palm, 0):
                self._trusted[palm] = strength
        return strengths

    def trusted(self, palm: int) -> float:
        """Return the palm's best strength that the guard does not doubt."""
        best = self._trusted.get(palm, 0)
        if waiting := self._unguarded.pop(palm, None):
            needed = needed_margin(self._shelf.samples(palm), self._fpir)
            odd = partial(self._oddness, palm)
            for strength, imprint, view in sorted(waiting, key=itemgetter(0), reverse=True):
                if strength > best and margin(self._crop.pair(imprint, view), odd) >= needed:
                    best = self._trusted[palm] = strength
        return best

    def _oddness(self, palm: int) -> float:
        """Judge by the palms that were compared and found unlike the crop: they share no mark."""
        looks = self._shelf.looks
        others = [p for p, strength in self.strongest.items() if strength < GUARDED_STRENGTH]
        newest = [looks[other][-look.SIZE :] for other in others]
        return oddness(look.look(self._crop.quality), looks[palm], newest)
