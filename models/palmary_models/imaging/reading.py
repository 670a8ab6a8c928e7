"""From the files of one capture to checked ROIs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from palmary_models.imaging.decoding import decode
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.framing import MAX_ROI_ASPECT, Frame
from palmary_models.imaging.hand.crop import crop
from palmary_models.imaging.hand.locator import Sighting, is_settled, with_lent
from palmary_models.imaging.quality import DOUBTFUL_OUTLINE, HOW_TO_POSE, Purpose, Quality, assess
from palmary_models.imaging.roi import Roi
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
    """Read the files of one capture, in their order, or raise `ImageError`.

    Without a purpose, an image of any quality passes.
    """
    frames = {}
    for band, data in files.items():
        with _blaming(band):
            frames[band] = Frame(decode(data))
    seen = {band: frame.sightings(input) for band, frame in frames.items()}
    images = []
    for band, frame in frames.items():
        # Bands of one size come from one camera, so a clear one lends its pose to a murky one.
        alike = [seen[b] for b in frames if frames[b].grey.shape == frame.grey.shape]
        with _blaming(band):
            if sightings := with_lent(seen[band], alike):
                images.append(_read_hand(band, frame, sightings, purpose))
            else:
                images.append(_read_roi(band, frame, input, purpose))
    return images


@contextmanager
def _blaming(band: Band) -> Iterator[None]:
    try:
        yield
    except ImageError as error:
        error.band = band
        raise


def _read_roi(band: Band, frame: Frame, input: Input, purpose: Purpose | None) -> PalmImage:
    if input is Input.ROI and frame.aspect > MAX_ROI_ASPECT:
        raise ImageError(
            "not_square", "A ready ROI is square or nearly so. For a whole hand, set input=hand."
        )
    if input is Input.HAND or (input is Input.AUTO and not frame.may_be_roi):
        raise _no_hand(frame)
    _check(frame.quality, purpose)
    return PalmImage(band, (frame.whole,), Input.ROI, frame.quality)


def _read_hand(
    band: Band, frame: Frame, sightings: Sequence[Sighting], purpose: Purpose | None
) -> PalmImage:
    ceiling = 1.0 if is_settled(sightings) else DOUBTFUL_OUTLINE
    crops = [(crop(frame.grey, s), min(s.sureness, ceiling)) for s in sightings]
    judged = [(roi, assess(roi.core, outline)) for roi, outline in crops]
    usable = [(roi, quality) for roi, quality in judged if not quality.refusals(Purpose.IDENTIFY)]
    # A search can only gain from a less likely crop; an enrolment must not be left with one.
    if not usable or (purpose is not Purpose.IDENTIFY and usable[0] != judged[0]):
        usable = judged[:1]
    _check(usable[0][1], purpose)
    return PalmImage(band, tuple(roi for roi, _ in usable), Input.HAND, usable[0][1])


def _check(quality: Quality, purpose: Purpose | None) -> None:
    if purpose and (refusals := quality.refusals(purpose)):
        raise ImageError(*refusals[0])


def _no_hand(frame: Frame) -> ImageError:
    for refusal in frame.quality.refusals(Purpose.IDENTIFY):
        if refusal.reason == "blank":
            return ImageError(*refusal)
    message = f"No hand was found. {HOW_TO_POSE}"
    if frame.aspect <= MAX_ROI_ASPECT:
        message += " If the image is a ready crop of the palm, set input=roi."
    return ImageError("no_hand", message)
