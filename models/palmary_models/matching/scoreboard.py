"""Fuses what the inquiries of one search have found into one score a palm."""

from collections.abc import Collection, Sequence

from palmary_models.matching import calibration
from palmary_models.matching.decision import BandScore
from palmary_models.matching.inquiry import Inquiry
from palmary_models.terms import Band

# What the guard doubts scores no more than this, and always less than the threshold.
DOUBTED_SCORE = 39.0


class Scoreboard:
    """`nominated` is False where the caller names the palms, as in verification."""

    def __init__(self, inquiries: Sequence[Inquiry], threshold: float, nominated: bool) -> None:
        self._inquiries = inquiries
        self._nominated = nominated
        self._ceiling = min(DOUBTED_SCORE, 0.9 * threshold)

    def examine(self, palms: Collection[int]) -> dict[int, float]:
        """Compare the palms in full, and score those that share a band with the probe."""
        for inquiry in self._inquiries:
            inquiry.examine(palms)
        scores = {}
        for palm in palms:
            if bands := self._bands(palm):
                every, trusted = zip(*bands.values(), strict=True)
                scores[palm] = self._guarded(calibration.fuse(every), calibration.fuse(trusted))
        return scores

    def look_further(self, only: Sequence[int] | None) -> None:
        self._inquiries = [inquiry.without_marks() for inquiry in self._inquiries]
        for inquiry in self._inquiries:
            inquiry.widen(only)

    def finalists(self, leaders: int) -> set[int]:
        """Return the palms that stand out in any inquiry, and the strongest few of each."""
        palms: set[int] = set()
        for inquiry in self._inquiries:
            palms.update(inquiry.finalists, inquiry.standing_out(), inquiry.leaders(leaders))
        return palms

    def peak(self, palm: int) -> float:
        return max(inquiry.strongest.get(palm, 0) for inquiry in self._inquiries)

    def band_scores(self, palm: int) -> dict[Band, BandScore]:
        return {
            band: BandScore(
                self._guarded(*scores),
                max(i.cosine(palm) for i in self._inquiries if i.crop.band == band),
            )
            for band, scores in self._bands(palm).items()
        }

    def _guarded(self, every: float, trusted: float) -> float:
        return max(calibration.bounded(trusted), min(calibration.bounded(every), self._ceiling))

    def _bands(self, palm: int) -> dict[Band, tuple[float, float]]:
        """Return each band's score from all comparisons, and from the trusted ones."""
        found: dict[Band, list[Inquiry]] = {}
        for inquiry in self._inquiries:
            if palm in inquiry.strongest:
                found.setdefault(inquiry.crop.band, []).append(inquiry)
        scores = {}
        for band, inquiries in found.items():
            among = len(inquiries[0].shelf.sketches) if self._nominated else 1
            chances = inquiries[0].shelf.samples(palm), len(inquiries), among
            every, trusted = map(max, zip(*(inquiry.z(palm) for inquiry in inquiries), strict=True))
            scores[band] = calibration.score(every, *chances), calibration.score(trusted, *chances)
        return scores
