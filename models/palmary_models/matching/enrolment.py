"""The two questions before an enrolment: is this one palm, and is it enrolled already?"""

from collections.abc import Mapping, Sequence

from palmary_models.features.template import Template
from palmary_models.matching import calibration
from palmary_models.matching.decision import Candidate
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.guard import margin
from palmary_models.matching.probe import Crop, Probe
from palmary_models.matching.search import search
from palmary_models.terms import DEFAULT_FPIR, Band

# A false alarm turns a newcomer away every time they try, so it has to be rarer than a false match.
DUPLICATE_FPIR = 1e-6
# Images that are sent as one palm usually are, and in one sitting the hand may not have moved.
LINKING_MARGIN = -1.5


def owners(gallery: Gallery, probe: Probe, thorough: bool = False) -> Sequence[Candidate]:
    """Return the enrolled palms that the images show, best first.

    `strays` ties a band's images to each other, so two of them stand for the rest. `thorough`
    tries them all and also looks for loose crops, at many times the cost.
    """
    crops = probe.crops
    if not thorough:
        bands = ([image for image in probe.images if image[0].band == band] for band in Band)
        crops = [
            crop for images in bands for image in images[:1] + images[1:][-1:] for crop in image
        ]
    return search(gallery, crops, DUPLICATE_FPIR, wider=thorough).candidates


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
    for fits in (_fits_upright, _fits_somehow):
        size = 0
        while size < len(palm):
            size = len(palm)
            for n, crop in list(waiting.items()):
                if fits(crop, palm):
                    palm.append(waiting.pop(n).template)
    return list(waiting)


def _fits_upright(crop: Crop, palm: Sequence[Template]) -> bool:
    """Settle the usual case without the cost of a search."""
    imprints = [template.imprint for template in palm]
    threshold = calibration.threshold(DEFAULT_FPIR, 1)
    return any(
        calibration.score(calibration.USUAL.z(strength), len(palm)) >= threshold
        and margin(crop.pair(imprint)) >= LINKING_MARGIN
        for imprint, strength in zip(imprints, crop.compare(imprints).tolist(), strict=True)
    )


def _fits_somehow(crop: Crop, palm: Sequence[Template]) -> bool:
    gallery = Gallery()
    gallery.put([Palm(0, 0, {crop.band: palm})])
    return search(gallery, [crop], DEFAULT_FPIR).match is not None
