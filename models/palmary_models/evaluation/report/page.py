"""Put a result's or a study's words, charts and images on one page that loads nothing else."""

import base64
from functools import partial

import jinja2

from palmary_models.evaluation import wording
from palmary_models.evaluation.captures import read_roi
from palmary_models.evaluation.entries import Entry
from palmary_models.evaluation.report import charts, pairs
from palmary_models.evaluation.result import Result
from palmary_models.evaluation.studies.study import Study
from palmary_models.evaluation.trial import Refusal
from palmary_models.imaging.roi import encode_png
from palmary_models.terms import Input


def result_page(result: Result) -> str:
    return _render(
        title=wording.title(result),
        summary=wording.summary(result),
        headlines=_headlines(result),
        tables=wording.tables(result),
        charts=_charts(result),
        galleries=[
            ("Worst genuine pairs", "The probe is on the left.", pairs.worst_genuine(result.trial)),
            (
                "Closest strangers" if result.metrics.open_set else "Closest wrong palms",
                "The probe is on the left, and on the right the palm that it came closest to.",
                pairs.worst_impostors(result.trial),
            ),
            (
                "Suspected label errors",
                wording.suspects_table(result.suspects).note if result.suspects else "None.",
                pairs.suspected(result),
            ),
        ],
        crop=partial(_crop, input=result.input),
    )


def study_page(study: Study) -> str:
    drawn = {table.title: charts.sweep(table) for table in study.tables if table.sweep}
    drawn |= {f"ROC of {name}": charts.roc(lines) for name, lines in study.rocs.items()}
    return _render(title=study.title, summary=study.summary, tables=study.tables, charts=drawn)


def _headlines(result: Result) -> list[tuple[str, str, str]]:
    metrics, (fnir, fpir) = result.metrics, result.headline
    figures = [
        ("Rank-1", metrics.cmc[0], "the own palm came first"),
        ("FNIR", fnir, "enrolled, but not given their name"),
        ("FPIR", fpir, "strangers who were given a name"),
        ("Failures to enrol", metrics.failures_to_enrol.rate, "palms that were turned away"),
    ]
    return [(name, wording.percent(x), meaning) for name, x, meaning in figures if x is not None]


def _charts(result: Result) -> dict[str, str]:
    metrics, drawn = result.metrics, {}
    if (searches := metrics.identification).best:
        impostors = "strangers" if metrics.open_set else "best wrong palm"
        drawn["Scores of searches"] = charts.distributions(searches, impostors)
        fpir = "FPIR" if metrics.open_set else "FPIR, estimated from the best wrong palms"
        drawn["DET of searches"] = charts.det(searches, "FNIR", fpir)
    if (claims := metrics.verification) and claims.best:
        drawn["Scores of claims"] = charts.distributions(claims, "impostors")
        drawn["DET of claims"] = charts.det(claims, "FRR", "FAR")
    return {**drawn, "CMC": charts.cmc(metrics.cmc)}


def _crop(entry: Entry, input: Input) -> str:
    roi = read_roi(entry, input)
    return "" if isinstance(roi, Refusal) else _data_url("image/png", encode_png(roi))


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _render(**content: object) -> str:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    pages.filters["svg"] = lambda chart: _data_url("image/svg+xml", chart.encode())
    return pages.get_template("page.html").render(content)
