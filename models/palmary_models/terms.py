"""The words that recognition shares with its callers. Importing them loads nothing heavy."""

from enum import StrEnum

DEFAULT_FPIR = 1e-4


class Band(StrEnum):
    """The light in which an image was taken; `white` is an ordinary camera."""

    BLUE = "blue"
    GREEN = "green"
    RED = "red"
    NIR = "nir"
    WHITE = "white"


class Hand(StrEnum):
    """Which of a subject's palms."""

    LEFT = "left"
    RIGHT = "right"
    UNSPECIFIED = "unspecified"


class Input(StrEnum):
    """What an image shows: a ready crop of the palm, a whole hand, or either."""

    AUTO = "auto"
    ROI = "roi"
    HAND = "hand"


class Outcome(StrEnum):
    """What a search decided."""

    MATCH = "match"
    NO_MATCH = "no_match"
    AMBIGUOUS = "ambiguous"
