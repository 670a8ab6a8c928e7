"""A result in words and tables, for the terminal and the report."""

import shlex
from collections import Counter
from collections.abc import Sequence

import numpy as np

from palmary_models.evaluation.metrics import Metrics, Operation, Point
from palmary_models.evaluation.rates import Rate
from palmary_models.evaluation.result import Result
from palmary_models.evaluation.suspects import Suspect
from palmary_models.evaluation.tables import Table
from palmary_models.evaluation.trial import Trial

MOST_LISTED = 20


def percent(share: float) -> str:
    """Keep two significant digits of the distance from 0% and from 100%."""
    nearest = 100 * min(share, 1 - share)
    decimals = max(1, 1 - int(np.floor(np.log10(nearest)))) if nearest > 0 else 0
    return f"{np.format_float_positional(100 * share, decimals, trim='-')}%"


def bounds(rate: Rate) -> str:
    upper = percent(rate.upper)
    return f"{percent(rate.lower)} to {upper}" if rate.errors else f"under {upper}"


def title(result: Result) -> str:
    return f"{result.method} on {result.source}, {' + '.join(result.bands)}"


def summary(result: Result) -> str:
    split, mated = result.trial.split, result.trial.mated
    shots = sorted({len(palm.enrolment) for palm in split.palms[: split.enrolled]})
    enrolled = f"{shots[0]} to {shots[-1]}" if shots[1:] else f"{shots[0]}"
    sentences = [
        f"{'Open' if result.metrics.open_set else 'Closed'} set: {split.enrolled:,} palms with "
        f"{enrolled} shot{'' if shots == [1] else 's'} to enrol, and {mated.sum():,} probes",
        "Probes come from a later visit"
        if split.across_visits
        else "Probes come from the same visit as the enrolment, which flatters every method",
    ]
    if strangers := len(split.palms) - split.enrolled:
        sentences.insert(1, f"{strangers:,} other palms make {(~mated).sum():,} strangers' probes")
    if unprobed := len(split.palms) - len(np.unique(split.truth)):
        sentences.append(f"Enrolled palms with no image left to probe with: {unprobed:,}")
    if suspects := len(result.suspects):
        sentences.append(
            f"Suspected label errors, listed last, may distort the figures: {suspects}"
        )
    if result.parameters:
        sentences.append(
            f"Parameters: {', '.join(f'{key}={value}' for key, value in result.parameters.items())}"
        )
    return ". ".join(sentences) + "."


def tables(result: Result) -> list[Table]:
    metrics = result.metrics
    stand_in = (
        "With no strangers, each probe's best wrong palm stands in for one; see --strangers. "
    )
    found = [
        _errors(metrics),
        _thresholds(
            "Identification, one against all",
            ("FNIR", "FPIR"),
            metrics.identification,
            "" if metrics.open_set else stand_in,
        ),
    ]
    if metrics.verification:
        names = ("FRR", "FAR")
        found.append(_thresholds("Verification, one to one", names, metrics.verification))
    return [table for table in (*found, _refusals(result.trial)) if table.rows]


def suspects_table(suspects: Sequence[Suspect]) -> Table:
    rows = [[suspect.evidence, remedy(suspect)] for suspect in suspects[:MOST_LISTED]]
    more = f"--json lists all {len(suspects):,}. " if suspects[MOST_LISTED:] else ""
    note = f"{more}These may be real errors of the method, so compare the images first."
    return Table("Suspected label errors", ["Evidence", "If so"], rows, note)


def remedy(suspect: Suspect) -> str:
    if suspect.kind == "same_palm":
        return f"--merge {shlex.quote('='.join(suspect.palms))}"
    return "Relabel or remove the image"


def _errors(metrics: Metrics) -> Table:
    rates = {
        "Rank-1 errors": metrics.rank1_errors,
        "Failures to enrol (palms)": metrics.failures_to_enrol,
        "Failures to acquire (probes)": metrics.failures_to_acquire,
    }
    rows = [[name, percent(rate.rate), _count(rate), bounds(rate)] for name, rate in rates.items()]
    ranks = sorted({1, min(5, len(metrics.cmc)), len(metrics.cmc)})
    note = ", ".join(f"rank {rank}: {percent(metrics.cmc[rank - 1])}" for rank in ranks)
    note = f"CMC at {note}."
    if metrics.misses:
        causes = ", ".join(f"{cause} {count:,}" for cause, count in metrics.misses.items())
        note += f" Misses by cause: {causes}."
    return Table("Errors", ["Measure", "Rate", "Count", "95% bounds"], rows, note)


def _thresholds(title: str, names: tuple[str, str], operation: Operation, note: str = "") -> Table:
    points = [("Default", operation.default)] if operation.default else []
    points += [("Best", point) for point in operation.best]
    rows = [
        [f"{kind} for {names[1]} {percent(point.target)}", f"{point.threshold:.4g}", *_both(point)]
        for kind, point in points
    ]
    if operation.eer is None:
        return Table(title, ["Threshold", "Score", *names], rows)
    note = f"EER {percent(operation.eer)}. {note}The best thresholds are chosen with hindsight."
    return Table(title, ["Threshold", "Score", *names], rows, note)


def _both(point: Point) -> list[str]:
    return [
        f"{percent(rate.rate)} ({_count(rate)})\n{bounds(rate)}" if rate else "no strangers"
        for rate in (point.false_rejects, point.false_accepts)
    ]


def _count(rate: Rate) -> str:
    return f"{rate.errors:,} of {rate.trials:,}"


def _refusals(trial: Trial) -> Table:
    rows = []
    for stage, refusals in (("Enrolment", trial.unenrolled), ("Probe", trial.refused)):
        for reason, count in Counter(each.reason for each in refusals.values()).most_common():
            first = next(each for each in refusals.values() if each.reason == reason)
            rows.append([stage, reason, f"{count:,}", f"{first.image.name}: {first.message}"])
    return Table("Refusals", ["Stage", "Reason", "Count", "For example"], rows)
