"""One method's evaluation, and its form as JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from palmary_models.evaluation.metrics import Metrics, Operation, measure
from palmary_models.evaluation.selection import bands_of
from palmary_models.evaluation.suspects import Suspect, find_suspects
from palmary_models.evaluation.trial import Refusal, Trial
from palmary_models.terms import Band, Input


@dataclass(frozen=True, eq=False)
class Result:
    source: Path
    method: str
    parameters: Mapping[str, object]
    input: Input
    fpir: float  # the rate asked for
    trial: Trial

    @cached_property
    def metrics(self) -> Metrics:
        return measure(self.trial, self.fpir)

    @cached_property
    def suspects(self) -> list[Suspect]:
        return find_suspects(self.trial)

    @cached_property
    def bands(self) -> list[Band]:
        return bands_of(self.trial.split.entries)

    @property
    def headline(self) -> tuple[float, float | None]:
        """FNIR and FPIR: at the method's own threshold, or else at the best for the rate asked.

        With neither a threshold nor strangers, the first candidate is simply taken.
        """
        searches = self.metrics.identification
        best = searches.best[0] if searches.best and self.metrics.open_set else None
        if (point := searches.default or best) is None:
            return self.metrics.rank1_errors.rate, None
        return point.false_rejects.rate, point.false_accepts.rate if point.false_accepts else None

    def as_json(self) -> dict[str, object]:
        trial, split, metrics = self.trial, self.trial.split, self.metrics
        fnir, fpir = self.headline
        return {
            "rank1": metrics.cmc[0],
            "fnir": fnir,
            "fpir": fpir,
            "eer": metrics.identification.eer,
            "fte": metrics.failures_to_enrol.rate,
            "fta": metrics.failures_to_acquire.rate,
            "method": self.method,
            "parameters": dict(self.parameters),
            "bands": self.bands,
            "protocol": {**asdict(split.protocol), "across_visits": split.across_visits},
            "counts": {
                "palms": len(split.palms),
                "gallery": split.enrolled,
                "genuine_probes": int(trial.mated.sum()),
                "stranger_probes": int((~trial.mated).sum()),
            },
            "cmc": metrics.cmc,
            "rank1_errors": asdict(metrics.rank1_errors),
            "failures_to_enrol": asdict(metrics.failures_to_enrol),
            "failures_to_acquire": asdict(metrics.failures_to_acquire),
            "misses": metrics.misses,
            "identification": _operation(metrics.identification),
            "verification": _operation(metrics.verification) if metrics.verification else None,
            "refusals": [
                *(_refusal("enrol", refusal) for refusal in trial.unenrolled.values()),
                *(_refusal("probe", refusal) for refusal in trial.refused.values()),
            ],
            "suspected_label_errors": [
                {**suspect._asdict(), "images": [image.name for image in suspect.images]}
                for suspect in self.suspects
            ],
        }


def _operation(operation: Operation) -> dict[str, object]:
    return {
        "default": asdict(operation.default) if operation.default else None,
        "best": [asdict(point) for point in operation.best],
        "eer": operation.eer,
        "det": operation.scores.tradeoff.corners() if operation.best else [],
    }


def _refusal(stage: str, refusal: Refusal) -> dict[str, str]:
    return {
        "stage": stage,
        "palm": refusal.image.palm,
        "image": refusal.image.name,
        "reason": refusal.reason,
        "message": refusal.message,
    }
