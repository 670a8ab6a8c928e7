"""Whether a ROI holds enough palm to judge, and what to do if not."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from palmary_models.arrays import Grey


class Purpose(StrEnum):
    """What an image is for. A poor enrolment spoils every later search, so it is held to more."""

    ENROL = "enrol"
    IDENTIFY = "identify"


class Refusal(NamedTuple):
    """A stable slug, and a sentence for the person at the camera."""

    reason: str
    advice: str


@dataclass(frozen=True)
class Quality:
    """Measures of one ROI. Every field is a float."""

    contrast: float

    def refusals(self, purpose: Purpose) -> list[Refusal]:
        """List what is wrong, the likeliest cause first; nothing if the ROI will do."""
        return [Refusal("blank", "The image is blank.")] if self.contrast < 1 else []


def assess(roi: Grey) -> Quality:
    """Measure a (128, 128) ROI."""
    return Quality(float(roi.std()))
