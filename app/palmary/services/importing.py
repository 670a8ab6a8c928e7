"""Enrol a list of files, palm by palm, under the same checks as the API's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ValidationError

from palmary import limits, schemas
from palmary.problems import ServiceError
from palmary.services.caller import Caller
from palmary.services.captures import Shot
from palmary.services.enrolment import enrol_shots
from palmary.storage import samples, subjects
from palmary_models.evaluation.entries import Entry, ManifestError
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import PalmImage, read_capture
from palmary_models.imaging.roi import Roi
from palmary_models.terms import Band, Input


class Refused(NamedTuple):
    """A file that was not enrolled."""

    file: str
    row: int | None
    reason: str
    message: str


@dataclass
class Importer:
    """Imports palms, and counts what becomes of their files."""

    caller: Caller
    input: Input = Input.AUTO
    device: str | None = None
    allow_duplicate: bool = False
    enrolled: int = 0
    known: int = 0
    refused: list[Refused] = field(default_factory=list)

    def add(self, entries: Sequence[Entry]) -> None:
        """Enrol those of one palm's files that will do, and are not enrolled already."""
        try:
            options = schemas.EnrolOptions(
                subject=entries[0].subject,
                hand=entries[0].hand,
                device=self.device,
                allow_duplicate=self.allow_duplicate,
            )
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            self._refuse(entries, "invalid_request", f"The {fault['loc'][0]}: {cause}.")
            return
        stored = self._stored_pixels(options)
        pending: dict[Entry, Shot] = {}
        for number, capture in enumerate(_captures(entries)):
            if len(pending) + len(capture) > limits.IMAGES:
                self._enrol(options, pending)
                pending = {}
            for entry, image in self._read(capture):
                if (pixels := (image.band, image.crops[0].pixels.tobytes())) in stored:
                    self.known += 1
                else:
                    stored.add(pixels)
                    pending[entry] = Shot(image, number, entry.name)
        self._enrol(options, pending)

    def _stored_pixels(self, options: schemas.EnrolOptions) -> set[tuple[Band, bytes]]:
        with self.caller.read() as tx:
            subject = subjects.find(tx, self.caller.gallery(tx).key, options.subject)
            held = samples.load_full(tx, [subject.key]) if subject and not subject.expired else []
        palm = (sample for sample in held if sample.hand == options.hand)
        return {(sample.band, Roi.from_png(sample.image).pixels.tobytes()) for sample in palm}

    def _read(self, capture: dict[Band, Entry]) -> Iterator[tuple[Entry, PalmImage]]:
        files = {}
        for band, entry in capture.items():
            try:
                if entry.exists() and entry.path.stat().st_size > limits.UPLOAD_BYTES:
                    raise ManifestError(f"A file may take {limits.UPLOAD_BYTES >> 20} MB.")
                files[band] = entry.read()
            except ManifestError as error:
                self._refuse([entry], "unreadable", str(error))
        while files:
            try:
                images = read_capture(files, self.input, Purpose.ENROL)
            except ImageError as error:
                band = error.band or next(iter(files))
                self._refuse([capture[band]], error.reason, str(error))
                del files[band]
            else:
                yield from ((capture[image.band], image) for image in images)
                return

    def _enrol(self, options: schemas.EnrolOptions, shots: dict[Entry, Shot]) -> None:
        """Enrol the shots, leaving out any that a refusal names and trying the rest again."""
        while shots:
            try:
                enrol_shots(self.caller, options, list(shots.values()))
            except ServiceError as error:
                if error.fault.status not in {409, 422}:
                    raise
                faults = error.problem.errors or []
                blamed = [e for e in shots if any(f.file == e.name for f in faults)] or list(shots)
                message = faults[0].message if faults else str(error)
                self._refuse(blamed, error.fault.name.lower(), message)
                shots = {entry: shot for entry, shot in shots.items() if entry not in blamed}
            else:
                self.enrolled += len(shots)
                return

    def _refuse(self, entries: Iterable[Entry], reason: str, message: str) -> None:
        self.refused += [Refused(entry.name, entry.row, reason, message) for entry in entries]


def by_palm(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Group files by the palm that they show."""
    palms = defaultdict(list)
    for entry in entries:
        palms[entry.palm].append(entry)
    return list(palms.values())


def _captures(entries: Iterable[Entry]) -> list[dict[Band, Entry]]:
    captures: defaultdict[tuple[int, int], dict[Band, Entry]] = defaultdict(dict)
    for entry in entries:
        captures[entry.session, entry.shot][entry.band] = entry
    return [captures[moment] for moment in sorted(captures)]
