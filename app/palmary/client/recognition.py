"""The client, and its calls that take images."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypedDict, Unpack

from palmary import schemas
from palmary.client.connection import M, given
from palmary.client.images import Images, uploads
from palmary.client.management import Management, json_text
from palmary_models.terms import Band, Input


class Capture(TypedDict, total=False):
    """What every call with images takes besides `white`."""

    blue: Images
    green: Images
    red: Images
    nir: Images
    input: Input | str | None
    device: str | None
    gallery: str | None


class Client(Management):
    """A Palmary service. Every failure is a `PalmaryError`.

    >>> client = Client("http://localhost:8000", key=key)
    >>> client.enrol("ana", red=["r1.bmp", "r2.bmp"])
    >>> client.identify(red="probe.bmp").match.subject
    'ana'

    Each band takes one image or a list. An image is a path, the bytes of a file, an open file, a
    numpy array (grey or RGB) or a Pillow image. `white` is the band of an ordinary camera.
    """

    def enrol(
        self,
        subject: str,
        white: Images = None,
        *,
        hand: schemas.Hand | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires_at: datetime | str | None = None,
        allow_duplicate: bool = False,
        replace: bool = False,
        idempotency_key: str | None = None,
        **capture: Unpack[Capture],
    ) -> schemas.Enrolment:
        """Store images of one palm, all or none, and once however often the call is retried."""
        fields = given(
            subject=subject,
            hand=hand,
            metadata=None if metadata is None else json_text(dict(metadata)),
            expires_at=expires_at,
            allow_duplicate=allow_duplicate or None,
            replace=replace or None,
        )
        headers = {"idempotency-key": (idempotency_key or secrets.token_hex(16)).encode()}
        return self._post(schemas.Enrolment, "/v1/enrol", white, capture, fields, headers)

    def identify(
        self,
        white: Images = None,
        *,
        top: int | None = None,
        fpir: float | None = None,
        **capture: Unpack[Capture],
    ) -> schemas.Decision:
        """Tell whose palm the images show. The reply is true only for a match.

        The images get one answer, not one each: it is a match if any one of them matches.
        """
        fields = given(top=top, fpir=fpir)
        return self._post(schemas.Decision, "/v1/identify", white, capture, fields)

    def verify(
        self,
        subject: str,
        white: Images = None,
        *,
        hand: schemas.Hand | str | None = None,
        top: int | None = None,
        fpir: float | None = None,
        **capture: Unpack[Capture],
    ) -> schemas.Decision:
        """Tell whether any of the images shows this subject's palm. If not, the reply is false."""
        fields = given(subject=subject, hand=hand, top=top, fpir=fpir)
        return self._post(schemas.Decision, "/v1/verify", white, capture, fields)

    def inspect(self, white: Images = None, **capture: Unpack[Capture]) -> schemas.Inspection:
        """Return each image's crop, its quality and any reasons for refusal. Nothing is stored."""
        return self._post(schemas.Inspection, "/v1/inspect", white, capture, {})

    def _post(
        self,
        reply: type[M],
        path: str,
        white: Images,
        capture: Mapping[str, Any],
        fields: dict[str, Any],
        headers: dict[str, bytes] | None = None,
    ) -> M:
        if unknown := capture.keys() - Capture.__optional_keys__:
            raise TypeError(f"Unexpected argument {min(unknown)!r}. Bands: {', '.join(Band)}.")
        images = {Band.WHITE: white, **capture}
        # A part without a file name would count as blank when its file is empty.
        files = [
            (band.value, (upload.name or "image", upload.data, "application/octet-stream"))
            for band in Band
            for upload in uploads(images.get(band))
        ]
        fields |= given(input=capture.get("input"), device=capture.get("device"))
        gallery = capture.get("gallery")
        # Without a file, httpx would not make a multipart body, and the error would be about that.
        parts = [(name, (None, _text(value))) for name, value in fields.items()]
        options = {"files": parts + files, "headers": headers}
        return self._call(reply, "POST", path, gallery=gallery, repeatable=True, **options)


def _text(value: object) -> bytes:
    # The service names the field if the text is not valid Unicode.
    return value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")
