"""`palmary evaluate`: measure a method on labelled images, or reproduce a study."""

import atexit
import gc
import json
import os
import shlex
import sys
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from palmary_models.terms import DEFAULT_FPIR, Band, Hand, Input

if TYPE_CHECKING:
    from palmary_models.evaluation.result import Result
    from palmary_models.evaluation.studies.study import Study

PROTOCOL, STUDIES, OUTPUT = "Protocol", "Published studies", "Output"
# A study fixes its own methods and protocol.
_NOT_IN_A_STUDY = (
    *("method", "settings", "input", "fpir", "hand"),
    *("enrol", "probes", "strangers", "impostors", "merge"),
)


class StudyName(StrEnum):
    EL_TARHOUNI = "el-tarhouni"
    AHMED = "ahmed"


def _option(help: str, *names: str, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


def evaluate(
    context: typer.Context,
    manifest: Annotated[
        Path,
        typer.Argument(help="A CSV file with path and palm, or a folder with a subfolder a palm."),
    ],
    method: Annotated[
        str,
        _option("palmary, pclbp-phog, pcmlbp, pca, haar, block-lbp, vote, or module:Class."),
    ] = "palmary",
    settings: Annotated[
        list[str] | None, _option("Change a method's parameter.", "--set", metavar="NAME=VALUE")
    ] = None,
    band: Annotated[
        list[str] | None,
        _option(
            "A band, several to fuse (red,nir), or all.",
            metavar="BANDS",
            show_default="the only one",
        ),
    ] = None,
    input: Annotated[Input, _option("What the images show.", case_sensitive=False)] = Input.AUTO,
    fpir: Annotated[
        float, _option("The accepted chance that a stranger gets a name.")
    ] = DEFAULT_FPIR,
    enrol: Annotated[
        int | None,
        _option(
            "Shots enrolled of each palm.",
            panel=PROTOCOL,
            min=1,
            show_default="the first visit, or half",
        ),
    ] = None,
    probes: Annotated[
        int | None,
        _option("The most probes of an enrolled palm.", panel=PROTOCOL, min=1, show_default="all"),
    ] = None,
    strangers: Annotated[
        float,
        _option("The share of palms never enrolled, such as 0.4.", panel=PROTOCOL, metavar="SHARE"),
    ] = 0.0,
    impostors: Annotated[
        int,
        _option(
            "Also verify: each probe claims its own palm and this many others.",
            panel=PROTOCOL,
            min=0,
        ),
    ] = 0,
    merge: Annotated[
        list[str] | None, _option("Labels that are one palm.", panel=PROTOCOL, metavar="A=B")
    ] = None,
    hand: Annotated[
        Literal["left", "right"] | None, _option("Use one hand only.", panel=PROTOCOL)
    ] = None,
    study: Annotated[
        StudyName | None, _option("Run all of a study's experiments.", panel=STUDIES)
    ] = None,
    repeats: Annotated[
        int, _option("Draws of the sampled features, for el-tarhouni.", panel=STUDIES, min=1)
    ] = 10,
    report: Annotated[
        Path | None,
        _option("Write an HTML page. It shows real palms.", panel=OUTPUT, dir_okay=False),
    ] = None,
    as_json: Annotated[bool, _option("Print one JSON object.", "--json", panel=OUTPUT)] = False,
    jobs: Annotated[int | None, _option("Cores to use.", min=1, show_default="all")] = None,
) -> None:
    """Measure accuracy on labelled images, or reproduce a published study."""
    _check_options(context)
    _collect_garbage_rarely(context)
    from palmary.cli import evaluation_output as output
    from palmary_models.evaluation.errors import EvaluationError
    from palmary_models.evaluation.protocol import Protocol, split
    from palmary_models.evaluation.run import evaluate as run
    from palmary_models.evaluation.selection import select
    from palmary_models.evaluation.studies.run import reproduce
    from palmary_models.evaluation.workers import Workers, cores

    bands = _bands(band or (["all"] if study == StudyName.EL_TARHOUNI else []))
    groups = tuple(tuple(_sides(text, "--merge")) for text in merge or ())
    changes = {
        name: "=".join(value) for name, *value in (_sides(text, "--set") for text in settings or ())
    }
    try:
        entries = select(manifest, bands, Hand(hand) if hand else None)
        with output.progress_bar() as progress:
            workers = Workers(jobs or cores(), progress)
            outcome: Result | Study
            if study:
                outcome = reproduce(study, entries, repeats, workers)
            else:
                protocol = Protocol(enrol, probes, strangers, impostors, groups)
                outcome = run(
                    manifest, split(entries, protocol), method, changes, input, fpir, workers
                )
        try:
            if as_json:
                typer.echo(json.dumps(outcome.as_json(), indent=2, default=str))
            else:
                output.show(outcome)
        finally:  # A pipe that was closed early must not cost the report.
            if report:
                output.write_report(outcome, report)
    except EvaluationError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


def _check_options(context: typer.Context) -> None:
    """Refuse now what would otherwise fail, or be ignored, after a long run."""
    given = context.params
    if not 0 < given["fpir"] < 1:
        raise typer.BadParameter(
            "Give a share between 0 and 1: 0.001 is 0.1%.", param_hint="--fpir"
        )
    if not 0 <= given["strangers"] < 1:
        raise typer.BadParameter("Give a share under 1: 0.4 is 40%.", param_hint="--strangers")
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if source is None or source.name == "DEFAULT":
            continue
        if given["study"] and option.name in _NOT_IN_A_STUDY:
            raise typer.BadParameter("A study fixes this itself.", param_hint=option.opts[0])
        if option.name == "repeats" and given["study"] != StudyName.EL_TARHOUNI:
            raise typer.BadParameter("It needs --study el-tarhouni.", param_hint=option.opts[0])
    if given["report"]:
        _check_report(Path(given["report"]), Path(given["manifest"]))


def _collect_garbage_rarely(context: typer.Context) -> None:
    """Scanning the lasting objects of the libraries and the manifest is a tenth of a short run."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000, 100)
    context.call_on_close(lambda: gc.set_threshold(*usual))
    atexit.register(gc.freeze)


def _check_report(report: Path, manifest: Path) -> None:
    if not (find_spec("matplotlib") and find_spec("jinja2")):
        # Not a BadParameter, whose frame would break the command across lines.
        install = f"{shlex.quote(sys.executable)} -m pip install jinja2 matplotlib"
        typer.echo(f"Error: --report needs two more libraries. Run: {install}", err=True)
        raise typer.Exit(2)
    if report.resolve() == manifest.resolve():
        problem = "That would overwrite the manifest."
    elif not (report.parent.is_dir() and os.access(report.parent, os.W_OK)):
        problem = f"{report.parent} is not a folder that you can write to."
    else:
        return
    raise typer.BadParameter(problem, param_hint="--report")


def _bands(texts: list[str]) -> list[Band] | None:
    names = ",".join(texts).replace(",", " ").replace("+", " ").lower().split()
    if unknown := [name for name in names if name not in (*Band, "all")]:
        choices = ", ".join(Band)
        raise typer.BadParameter(f"{unknown[0]!r} is not {choices} or all.", param_hint="--band")
    return None if "all" in names else [Band(name) for name in dict.fromkeys(names)]


def _sides(text: str, option: str) -> list[str]:
    sides = [side.strip() for side in text.split("=")]
    if len(sides) < 2 or not all(sides):
        raise typer.BadParameter(f"{text!r} needs an = with text on each side.", param_hint=option)
    return sides
