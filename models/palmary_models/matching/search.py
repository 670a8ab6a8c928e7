"""Identification and verification: a quick search, then a wider one if it finds nobody."""

from collections.abc import Collection, Sequence

from palmary_models.matching import calibration
from palmary_models.matching.decision import Candidate, Decision, decide
from palmary_models.matching.gallery import Gallery
from palmary_models.matching.inquiry import Inquiry
from palmary_models.matching.probe import Crop, Probe
from palmary_models.matching.scoreboard import Scoreboard
from palmary_models.terms import DEFAULT_FPIR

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
    """Search all palms, or `only` some. Without `wider`, a loose crop finds nobody."""
    with gallery.reading():
        threshold = calibration.threshold(fpir, len(gallery if only is None else only))
        shelves = gallery.shelves
        inquiries = [
            Inquiry(crop, shelves[crop.band], fpir) for crop in crops if crop.band in gallery.bands
        ]
        board = Scoreboard(inquiries, threshold, nominated=only is None)

        scores = board.examine(board.finalists(0) if only is None else only)
        if wider and max(scores.values(), default=0) < threshold:
            board.look_further(only)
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
