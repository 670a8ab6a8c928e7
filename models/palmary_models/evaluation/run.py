"""Evaluate one method: the service's own, or one that follows `Method`."""

from collections.abc import Mapping
from pathlib import Path

from palmary_models.evaluation.errors import EvaluationError
from palmary_models.evaluation.protocol import Split
from palmary_models.evaluation.result import Result
from palmary_models.evaluation.workers import Workers
from palmary_models.terms import Input

SERVICE = "palmary"


def evaluate(
    source: Path,
    split: Split,
    method: str,
    settings: Mapping[str, str],
    input: Input,
    fpir: float,
    workers: Workers,
) -> Result:
    # Each branch imports only its own libraries, which take a good share of a short run.
    if method.lower() == SERVICE:
        from palmary_models.evaluation.service import run_service

        if settings:
            raise EvaluationError("The method palmary runs as the service does: it has no --set.")
        return Result(source, SERVICE, {}, input, fpir, run_service(split, input, fpir, workers))

    from palmary_models.evaluation.methods.registry import make_method, parameters_of
    from palmary_models.evaluation.published import run_published

    made = make_method(method, settings)
    trial = run_published(made, split, input, workers)
    return Result(source, method, parameters_of(made), input, fpir, trial)
