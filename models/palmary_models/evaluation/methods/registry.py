"""Find a method by its name, and set its parameters from text."""

import dataclasses
import pkgutil
from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.methods.block_lbp import BlockLbp
from palmary_models.evaluation.methods.haar import Haar
from palmary_models.evaluation.methods.interface import Method
from palmary_models.evaluation.methods.pca import Pca
from palmary_models.evaluation.methods.pclbp_phog import PclbpPhog
from palmary_models.evaluation.methods.pcmlbp import Pcmlbp
from palmary_models.evaluation.methods.vote import Vote

METHODS: dict[str, type[Method]] = {
    "pclbp-phog": PclbpPhog,
    "pcmlbp": Pcmlbp,
    "pca": Pca,
    "haar": Haar,
    "block-lbp": BlockLbp,
    "vote": Vote,
}


def make_method(name: str, settings: Mapping[str, str]) -> Method:
    """`name` is a key of METHODS, or `module:Class` for a method of your own."""
    kind = _import(name) if ":" in name else METHODS.get(name.lower())
    if kind is None:
        raise EvaluationError(
            f"There is no method {name!r}. Choose palmary, {', '.join(METHODS)} or module:Class."
        )
    if not settings:
        return kind()
    fields = list(parameters_of(kind()))
    if unknown := [key for key in settings if key not in fields]:
        raise EvaluationError(
            f"{name} has no parameter {unknown[0]!r}. It has: {', '.join(fields) or 'none'}."
        )
    try:
        return TypeAdapter(kind).validate_python(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f" {part}" for part in problem["loc"])
        raise EvaluationError(
            f"Cannot set {name}'s{place or ' parameters'}: {problem['msg']}."
        ) from None


def parameters_of(method: Method) -> dict[str, object]:
    return dataclasses.asdict(method) if dataclasses.is_dataclass(method) else {}


def _import(name: str) -> type[Method]:
    try:
        kind = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise EvaluationError(f"Cannot load {name}: {error}. Is it on PYTHONPATH?") from None
    if not (isinstance(kind, type) and issubclass(kind, Method)):
        raise EvaluationError(f"{name} is not a class with the methods describe and enrol.")
    return kind
