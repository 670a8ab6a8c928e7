"""Read a listed capture as the service reads an upload."""

from palmary_models.arrays import Grey
from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.protocol import Capture
from palmary_models.evaluation.trial import Refusal
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import PalmImage, read_capture
from palmary_models.terms import Input


def read(capture: Capture, input: Input, purpose: Purpose | None) -> list[PalmImage] | Refusal:
    try:
        return read_capture({entry.band: entry.read() for entry in capture}, input, purpose)
    except ImageError as error:
        culprit = next((entry for entry in capture if entry.band == error.band), capture[0])
        return Refusal(error.reason, str(error), culprit)


def read_roi(entry: Entry, input: Input) -> Grey | Refusal:
    """Return the likeliest crop of one image, whatever its quality."""
    images = read((entry,), input, None)
    return images if isinstance(images, Refusal) else images[0].crops[0].core
