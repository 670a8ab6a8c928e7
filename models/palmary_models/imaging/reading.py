"""From the files of one capture to checked ROIs."""

from collections.abc import Mapping
from dataclasses import dataclass

from palmary_models.imaging.decoding import decode
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose, Quality, assess
from palmary_models.imaging.roi import ROI_SIZE, Roi, resize, to_grey
from palmary_models.terms import Band, Input


@dataclass(frozen=True)
class PalmImage:
    """One file, read. `quality` describes `crops[0]`, the one to enrol; a search tries each."""

    band: Band
    crops: tuple[Roi, ...]
    source: Input
    quality: Quality


def read_capture(
    files: Mapping[Band, bytes], input: Input, purpose: Purpose | None
) -> list[PalmImage]:
    """Read the files of one capture, in their order; without a purpose, poor quality passes."""
    images = []
    for band, data in files.items():
        try:
            roi = Roi(resize(to_grey(decode(data)), ROI_SIZE, ROI_SIZE))
            quality = assess(roi.core)
            if purpose and (refusals := quality.refusals(purpose)):
                raise ImageError(*refusals[0])
        except ImageError as error:
            error.band = band
            raise
        images.append(PalmImage(band, (roi,), Input.ROI, quality))
    return images
