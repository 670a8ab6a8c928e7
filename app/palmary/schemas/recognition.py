"""Requests that carry images, and their replies."""

from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel, Field, field_validator, model_validator

from palmary import limits
from palmary.schemas.fields import (
    Fpir,
    Images,
    Metadata,
    Moment,
    Strict,
    SubjectId,
    Text,
    Upload,
)
from palmary.schemas.subjects import Sample
from palmary_models.terms import Band, Hand, Input, Outcome

_BANDS = tuple(Band)  # every search walks this, and an enum is slow to walk


class _FromDevice(Strict):
    device: Text | None = Field(default=None, description="The camera, for the record.")


class ImageRequest(_FromDevice):
    """Images by band. The n-th images of the bands are one capture."""

    white: Images = Field(description="Images from an ordinary camera.")
    blue: Images = Field(description="Images under blue light.")
    green: Images = Field(description="Images under green light.")
    red: Images = Field(description="Images under red light.")
    nir: Images = Field(description="Images under near-infrared light.")
    input: Input = Field(default=Input.AUTO, description="A ready crop, a whole hand, or either.")

    def uploads(self) -> dict[Band, list[Upload]]:
        """Return the bands that have images."""
        return {band: images for band in _BANDS if (images := getattr(self, band))}

    @model_validator(mode="after")
    def _count_images(self) -> Self:
        count = sum(map(len, self.uploads().values()))
        if not count:
            raise ValueError(f"Send an image, in a field named for its band: {', '.join(Band)}")
        if count > limits.IMAGES:
            raise ValueError(f"A request may hold {limits.IMAGES} images, and this has {count}")
        return self


class EnrolOptions(_FromDevice):
    """Whose palm is being enrolled, and how."""

    subject: SubjectId = Field(description="Your own id for the person.", examples=["ana"])
    hand: Hand = Hand.UNSPECIFIED
    metadata: Metadata | None = Field(default=None, description="Replaces the subject's metadata.")
    expires_at: Moment | None = Field(default=None, description="When to erase the subject.")
    allow_duplicate: bool = Field(
        default=False,
        description="Enrol even if another subject or hand has this palm. Needs `manage`.",
    )
    replace: bool = Field(
        default=False, description="Erase this palm's earlier samples. Needs `manage`."
    )

    @field_validator("expires_at")
    @classmethod
    def _in_future(cls, moment: datetime | None) -> datetime | None:
        if moment and moment <= datetime.now(UTC):
            raise ValueError("This time has passed, so the subject would be erased at once")
        return moment


class EnrolRequest(ImageRequest, EnrolOptions):
    """Images of one palm, and whose it is."""


class Enrolment(BaseModel):
    """The samples that an enrolment stored."""

    subject: str
    hand: Hand
    samples: list[Sample]


class IdentifyRequest(ImageRequest):
    """Images of one palm, to search for. They get one answer, and any one of them can match."""

    top: int = Field(
        default=0, ge=0, le=limits.TOP, description="How many candidates to list. Needs `manage`."
    )
    fpir: Fpir | None = Field(
        default=None,
        description="The accepted chance that a stranger gets a name. "
        "A value above the gallery's needs `admin`.",
    )


class VerifyRequest(IdentifyRequest):
    """Images of one palm, and whose it is claimed to be."""

    subject: SubjectId = Field(description="Who the person claims to be.", examples=["ana"])
    hand: Hand | None = Field(default=None, description="Compare with this hand only.")


class Match(BaseModel):
    """A palm. Its score is -10 log10 of the estimated chance that a stranger's scores as high."""

    subject: str
    hand: Hand
    score: float


class BandScore(BaseModel):
    """The evidence of one band: the verifier's score, and the ensemble's similarity."""

    score: float
    ensemble: float


class Candidate(Match):
    """One of the best palms, whether it passes or not."""

    bands: dict[Band, BandScore]


class Decision(BaseModel):
    """Act on `decision`. `match` is null unless that is `match`; `id` finds the log line."""

    id: str
    decision: Outcome
    match: Match | None
    threshold: float
    candidates: list[Candidate]

    def __bool__(self) -> bool:
        """Only a match is true, so that `if client.verify(...)` admits nobody else."""
        return self.decision is Outcome.MATCH


class Refusal(BaseModel):
    """Why an image would be refused, and what the person at the camera can do."""

    reason: str
    advice: str


class Refusals(BaseModel):
    """What enrolment and a search would each object to; nothing if the image will do."""

    enrol: list[Refusal]
    identify: list[Refusal]


class InspectedImage(BaseModel):
    """One image as recognition sees it."""

    band: Band
    index: int = Field(description="Its place among the images of its band, from 0.")
    file: str | None
    input: Input
    crop: str = Field(description="The palm, as a base64 PNG.")
    quality: dict[str, float]
    refusals: Refusals


class Inspection(BaseModel):
    """The request's images, capture by capture."""

    images: list[InspectedImage]
