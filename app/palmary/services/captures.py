"""From a request's files, or from stored samples, to the images that recognition takes."""

import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.storage.records import FullSample
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose, assess
from palmary_models.imaging.reading import PalmImage, read_capture
from palmary_models.imaging.roi import Roi
from palmary_models.matching.probe import Probe
from palmary_models.terms import Band, Input

_PATH = re.compile(rb"[^\x00-\x1f]{1,1000}")


class Shot(NamedTuple):
    """An image, and where in the request it came from."""

    image: PalmImage
    capture: int
    file: str | None


def read(request: schemas.ImageRequest, purpose: Purpose | None) -> list[Shot]:
    """Read every image of a request, or refuse the request for the first that will not do."""
    uploads = request.uploads()
    shots = []
    for index in range(max(map(len, uploads.values()))):
        capture = {band: files[index] for band, files in uploads.items() if index < len(files)}
        try:
            images = read_capture({b: u.data for b, u in capture.items()}, request.input, purpose)
        except ImageError as error:
            band = error.band or next(iter(capture))
            upload, cause = capture[band], str(error)
            if upload.name is None and _PATH.fullmatch(upload.data):
                cause = f"It is text, not a file. With curl, put @ before the path: {band}=@FILE."
            fault = blame(band, index, upload.name, error.reason, cause)
            detail = f"{describe(fault)}: {cause}"
            raise ServiceError(Fault.IMAGE_REFUSED, detail, errors=[fault]) from None
        shots += [Shot(image, index, capture[image.band].name) for image in images]
    return shots


def blame(band: Band, index: int, file: str | None, reason: str, text: str) -> schemas.FieldError:
    """Say what is wrong with one image."""
    return schemas.FieldError(field=band, index=index, file=file, reason=reason, message=text)


def describe(fault: schemas.FieldError) -> str:
    """Name an image as its sender knows it."""
    file = f" ('{fault.file}')" if fault.file else ""
    return f"Image {(fault.index or 0) + 1} of the field '{fault.field}'{file}"


def stored_probe(samples: Iterable[FullSample]) -> Probe:
    """Make a probe of images that were enrolled."""
    crops = [(sample.band, Roi.from_png(sample.image)) for sample in samples]
    return Probe([PalmImage(band, (roi,), Input.ROI, assess(roi.core)) for band, roi in crops])


def inspect(request: schemas.ImageRequest) -> schemas.Inspection:
    """Show each image's crop, its quality and what would be held against it."""
    return schemas.Inspection(images=[_inspected(shot) for shot in read(request, None)])


def _inspected(shot: Shot) -> schemas.InspectedImage:
    quality = shot.image.quality
    refusals = {
        purpose: [schemas.Refusal(**refusal._asdict()) for refusal in quality.refusals(purpose)]
        for purpose in Purpose
    }
    return schemas.InspectedImage(
        band=shot.image.band,
        index=shot.capture,
        file=shot.file,
        input=shot.image.source,
        crop=b64encode(Roi(shot.image.crops[0].core).to_png()).decode(),
        quality=asdict(quality),
        refusals=schemas.Refusals(
            enrol=refusals[Purpose.ENROL], identify=refusals[Purpose.IDENTIFY]
        ),
    )
