"""Identification and verification: a quick search, then a wider one if it finds nobody."""

from collections.abc import Collection, Sequence

from palmary_models.matching import calibration
from palmary_models.matching.decision import BandScore, Candidate, Decision, decide
from palmary_models.matching.gallery import Gallery
from palmary_models.matching.inquiry import Inquiry
from palmary_models.matching.probe import Crop, Probe
from palmary_models.terms import DEFAULT_FPIR, Band

# What the guards doubt scores no more than this, and always less than the threshold.
DOUBTED_SCORE = 39.0
# When the first search finds nobody, so many more of its nominees are compared in full.
SECOND_FINALISTS = 4


def identify(gallery: Gallery, probe: Probe, fpir: float = DEFAULT_FPIR, top: int = 0) -> Decision:
    """Search all palms. The candidates are the `top` best and any more that pass."""
    return search(gallery, probe.crops, fpir, top=top)


def verify(
    gallery: Gallery, probe: Probe, palms: Collection[int], fpir: float = DEFAULT_FPIR
) -> Decision:
    """Search the palms of one subject. The others serve only to show what strangers score."""
    return search(gallery, probe.crops, fpir, top=len(palms), only=list(palms))


def search(
    gallery: Gallery,
    crops: Sequence[Crop],
    fpir: float,
    *,
    top: int = 0,
    only: Sequence[int] | None = None,
    wider: bool = True,
) -> Decision:
    with gallery.reading():
        threshold = calibration.threshold(fpir, len(gallery if only is None else only))
        shelves = gallery.shelves
        inquiries = [
            Inquiry(crop, shelves[crop.band]) for crop in crops if crop.band in gallery.bands
        ]
        board = _Scoreboard(inquiries, threshold)

        scores = board.examine(board.finalists(0) if only is None else only)
        if wider and max(scores.values(), default=0) < threshold:
            for inquiry in inquiries:
                inquiry.widen(only)
            scores = board.examine(board.finalists(SECOND_FINALISTS) if only is None else only)
        if only is None and top:
            scores |= board.examine(board.finalists(top) - scores.keys())

        ranked = sorted(scores, key=lambda palm: (-scores[palm], -board.peak(palm), palm))
        listed = [
            palm for rank, palm in enumerate(ranked) if rank < top or scores[palm] >= threshold
        ]
        candidates = [
            Candidate(palm, gallery.subjects[palm], scores[palm], board.band_scores(palm))
            for palm in listed
        ]
    return decide(candidates, threshold)


class _Scoreboard:
    """Fuses what the inquiries of one search have found."""

    def __init__(self, inquiries: Sequence[Inquiry], threshold: float) -> None:
        self._inquiries = inquiries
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
            samples = inquiries[0].samples(palm)
            every, trusted = map(max, zip(*(inquiry.z(palm) for inquiry in inquiries), strict=True))
            scores[band] = (
                calibration.score(every, samples, len(inquiries)),
                calibration.score(trusted, samples, len(inquiries)),
            )
        return scores
