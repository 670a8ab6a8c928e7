"""The two questions before an enrolment: is this one palm, and is it somebody else's?"""

from collections.abc import Mapping, Sequence

from palmary_models.features.template import Template
from palmary_models.matching.decision import Candidate
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.probe import Crop, Probe
from palmary_models.matching.search import search
from palmary_models.terms import DEFAULT_FPIR, Band

# A false alarm turns a newcomer away every time they try, so it has to be rarer than a false match.
DUPLICATE_FPIR = 1e-6


def owners(
    gallery: Gallery, probe: Probe, subject: int | None, thorough: bool = False
) -> list[Candidate]:
    """Return the palms of other subjects that the images show, best first.

    `thorough` also looks for loose crops, at many times the cost.
    """
    found = search(gallery, probe.crops, DUPLICATE_FPIR, wider=thorough)
    return [candidate for candidate in found.candidates if candidate.subject != subject]


def strays(probe: Probe, enrolled: Mapping[Band, Sequence[Template]]) -> list[int]:
    """Return the indices of the images that are not one palm with the others and with `enrolled`.

    An image belongs if a chain of matches in its band links it to what is enrolled or, where
    nothing is, to most of the other images. Bands cannot be checked against each other.
    """
    found: list[int] = []
    for band in Band:
        crops = {n: crops[0] for n, crops in enumerate(probe.images) if crops[0].band == band}
        if enrolled.get(band):
            found += _unlinked(crops, list(enrolled[band]))
        elif crops:
            first, *rest = crops
            apart = _unlinked({n: crops[n] for n in rest}, [crops[first].template])
            found += apart if 2 * len(apart) <= len(crops) else crops.keys() - apart
    return sorted(found)


def _unlinked(crops: Mapping[int, Crop], palm: list[Template]) -> list[int]:
    waiting = dict(crops)
    for wider in (False, True):
        size = 0
        while size < len(palm):
            size = len(palm)
            for n, crop in list(waiting.items()):
                gallery = Gallery()
                gallery.put([Palm(0, 0, {crop.band: palm})])
                if search(gallery, [crop], DEFAULT_FPIR, wider=wider).match:
                    palm.append(waiting.pop(n).template)
    return list(waiting)
