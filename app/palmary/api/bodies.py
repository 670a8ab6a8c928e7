"""Turn a body, JSON or multipart, into a request. Nothing is written to disk."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from palmary import limits
from palmary.problems import Fault, ServiceError
from palmary.schemas import FieldError, ImageRequest, Upload
from palmary_models.terms import Band

M = TypeVar("M", bound=BaseModel)

_BANDS = frozenset(Band)
_MOST_ERRORS = 10


def parse(model: type[M], content_type: bytes, body: bytes) -> M:
    """Read a body. All but multipart counts as JSON, because `curl -d` calls that a form."""
    kind, options = parse_options_header(content_type)
    if kind == b"multipart/form-data":
        return validate(model, _Form(model, options.get(b"boundary", b""), body).fields)
    return validate(model, _json_fields(body))


def validate(model: type[M], fields: Mapping[str, Any], noun: str = "field") -> M:
    """Check fields against a model. The error names them, and never repeats their values."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        found = error.errors(include_input=False, include_url=False)[:_MOST_ERRORS]
        raise invalid([_explain(each, model, fields, noun) for each in found], noun) from None


def invalid(errors: list[FieldError], noun: str = "field") -> ServiceError:
    """Make the error for faulty fields or parameters."""
    detail = " ".join(
        f"The {noun} '{error.field}': {error.message}." if error.field else f"{error.message}."
        for error in errors
    )
    return ServiceError(Fault.INVALID_REQUEST, detail, errors=errors)


def once_each(pairs: Iterable[tuple[str, Any]], noun: str = "field") -> dict[str, Any]:
    """Make a mapping, refusing a name that comes twice, since either value may be the one meant."""
    fields = {}
    for name, value in pairs:
        if name in fields:
            raise invalid([FieldError(field=name, message="It is given twice")], noun)
        fields[name] = value
    return fields


def _explain(
    error: ErrorDetails, model: type[BaseModel], fields: Mapping[str, Any], noun: str
) -> FieldError:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return _unknown(name, model, noun, maybe_image=_BANDS.isdisjoint(fields))
    return FieldError(field=name[:200], message=error["msg"].removeprefix("Value error, "))


def _unknown(name: str, model: type[BaseModel], noun: str, maybe_image: bool) -> FieldError:
    known = [*model.model_fields, *(["gallery"] if noun == "parameter" else [])]
    advice = f"This call takes: {', '.join(known)}"
    if issubclass(model, ImageRequest):
        if name == "gallery":
            advice = "Name the gallery in the URL, with ?gallery="
        elif maybe_image:
            advice = f"For an ordinary camera, use 'white'. {advice}"
    return FieldError(field=name[:200], message=f"It is unknown. {advice}")


def _json_fields(body: bytes) -> dict[str, Any]:
    # Parsed, each tiny value takes many times its size, so count them first.
    if sum(map(body.count, b",[{")) > limits.JSON_VALUES:
        raise ServiceError(
            Fault.INVALID_REQUEST, f"A JSON body may hold {limits.JSON_VALUES} values."
        )
    try:
        fields = from_json(
            body.removeprefix(b"\xef\xbb\xbf") or b"{}", allow_inf_nan=False, cache_strings=False
        )
    except ValueError as error:
        raise ServiceError(
            Fault.MALFORMED_BODY,
            f"The body is not JSON ({error}). Send a JSON object or multipart/form-data.",
        ) from None
    if not isinstance(fields, dict):
        raise ServiceError(Fault.INVALID_REQUEST, "The body must be a JSON object.")
    return fields


class _Form:
    """The fields of a multipart body: a list of uploads for each band, and text for the rest."""

    def __init__(self, model: type[BaseModel], boundary: bytes, body: bytes) -> None:
        self._model = model
        self._images: dict[str, list[Upload]] = {}
        self._texts: list[tuple[str, str]] = []
        self._parts = 0
        self._header = self._disposition = b""
        self._chunks: list[bytes] = []
        self._complete = False
        try:
            MultipartParser(
                boundary,
                {
                    "on_header_field": self._on_header,
                    "on_header_value": self._on_header_value,
                    "on_part_data": self._on_data,
                    "on_part_end": self._on_part_end,
                    "on_end": self._on_end,
                },
            ).write(body)
        except FormParserError:
            self._complete = False
        if not self._complete:
            raise ServiceError(
                Fault.MALFORMED_BODY,
                "The multipart body is cut short, or lacks the boundary that Content-Type names. "
                "Let your HTTP library set that header.",
            )
        self.fields = once_each(self._texts) | self._images

    def _on_header(self, data: bytes, start: int, end: int) -> None:
        self._header = data[start:end].lower()

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        if self._header == b"content-disposition":
            self._disposition = data[start:end]

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        self._chunks.append(data[start:end])

    def _on_part_end(self) -> None:
        self._parts += 1
        if self._parts > limits.FORM_FIELDS:
            detail = f"A form may hold {limits.FORM_FIELDS} fields, {limits.IMAGES} of them images."
            raise ServiceError(Fault.INVALID_REQUEST, detail)
        _, options = parse_options_header(self._disposition)
        name = options.get(b"name", b"").decode(errors="replace")
        file = options.get(b"filename", b"").decode(errors="replace")
        data = b"".join(self._chunks)
        self._disposition, self._chunks = b"", []
        if not data and not file:
            return  # a control of a browser's form that was left blank
        if name in _BANDS:
            self._images.setdefault(name, []).append(Upload(data, file or None))
        else:
            self._texts.append((name, _text(self._model, name, data)))

    def _on_end(self) -> None:
        self._complete = True


def _text(model: type[BaseModel], name: str, data: bytes) -> str:
    if len(data) <= limits.BODY_BYTES:
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
    if name not in model.model_fields:
        raise invalid([_unknown(name, model, "field", maybe_image=True)])
    message = f"It is not short UTF-8 text. An image's field is one of: {', '.join(Band)}"
    raise invalid([FieldError(field=name, message=message)])
