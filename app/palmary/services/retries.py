"""Idempotency keys: an enrolment that is sent again gets its first reply."""

import hashlib

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.services.caller import Caller
from palmary.storage import replies
from palmary.storage.transactions import Reading, Writing
from palmary_models.terms import Band


class Retry:
    """One request's Idempotency-Key, which holds for one API key and one gallery."""

    def __init__(self, caller: Caller, request: schemas.EnrolRequest, key: str) -> None:
        self._token = f"{caller.key.id}/{caller.gallery_name}/{key}"
        # Taken from the fields, because each attempt's multipart boundary differs.
        fingerprint = hashlib.sha256(request.model_dump_json(exclude=set(map(str, Band))).encode())
        for band, uploads in request.uploads().items():
            for upload in uploads:
                fingerprint.update(band.encode() + hashlib.sha256(upload.data).digest())
        self._fingerprint = fingerprint.digest()

    def earlier_reply(self, tx: Reading) -> schemas.Enrolment | None:
        """Return the reply that this request has had before."""
        kept = replies.find(tx, self._token)
        if kept is None:
            return None
        if not kept.startswith(self._fingerprint):
            raise ServiceError(
                Fault.IDEMPOTENCY_KEY_REUSED,
                "This Idempotency-Key came with other fields or images before. Use a new one.",
            )
        return schemas.Enrolment.model_validate_json(kept.removeprefix(self._fingerprint))

    def keep(self, tx: Writing, subject: int, reply: schemas.Enrolment) -> None:
        """Keep the reply, in the transaction that it reports."""
        replies.add(tx, self._token, subject, self._fingerprint + reply.model_dump_json().encode())
