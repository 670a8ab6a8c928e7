"""The one error that reading an image raises."""

from palmary_models.terms import Band


class ImageError(ValueError):
    """An image that cannot be used. The message names the cause and says what to do.

    `reason` is a stable slug for programs, and `band` tells which file of a capture is meant.
    """

    def __init__(self, reason: str, message: str, band: Band | None = None) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.band = band

    def __str__(self) -> str:
        return self.message
