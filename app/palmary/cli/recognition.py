"""The commands that enrol, identify and verify through a running service."""

import json
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from palmary.cli.calling import Options, command
from palmary_models.terms import Outcome

if TYPE_CHECKING:
    from palmary.client import Client
    from palmary.schemas import Decision, Match

_EXIT_CODES = {Outcome.MATCH: 0, Outcome.NO_MATCH: 1, Outcome.AMBIGUOUS: 3}

Subject = Annotated[str, typer.Argument(help="Your own id for the person.", show_default=False)]
Hand = Annotated[str | None, typer.Option(help="left, right or unspecified.")]
Top = Annotated[int | None, typer.Option(help="List so many of the best palms, passing or not.")]
Fpir = Annotated[float | None, typer.Option(help="The accepted chance of naming a stranger.")]


@command
def enrol(
    client: "Client",
    options: Options,
    subject: Subject,
    hand: Hand = None,
    metadata: Annotated[str | None, typer.Option(help="A JSON object.")] = None,
    expires_at: Annotated[
        str | None, typer.Option(help="When to erase the subject, as in 2031-01-31T12:00:00Z.")
    ] = None,
    allow_duplicate: Annotated[
        bool,
        typer.Option("--allow-duplicate", help="Enrol even if another subject or hand has it."),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Erase this palm's earlier samples.")
    ] = False,
) -> None:
    """Store images of one palm, all or none. Exits with 0, or with 2 after an error."""
    reply = client.enrol(
        subject,
        hand=hand,
        metadata=None if metadata is None else _json_object(metadata),
        expires_at=expires_at,
        allow_duplicate=allow_duplicate,
        replace=replace,
        **options.capture(),
    )
    images = "1 image" if len(reply.samples) == 1 else f"{len(reply.samples)} images"
    summary = f"Enrolled {_palm(reply.subject, reply.hand)}: {images}"
    typer.echo(reply.model_dump_json() if options.as_json else summary)


@command
def identify(client: "Client", options: Options, top: Top = None, fpir: Fpir = None) -> None:
    """Tell whose palm it is. Exits with 0 for a match, 1 for none, 2 on error, 3 if ambiguous.

    Several images get one answer, not one each: it is a match if any one of them matches.
    """
    _report(client.identify(top=top, fpir=fpir, **options.capture()), options.as_json)


@command
def verify(
    client: "Client", options: Options, subject: Subject, hand: Hand = None, fpir: Fpir = None
) -> None:
    """Tell whether it is this subject's palm. Exits with 0 if so, 1 if not, 2 on error.

    Several images get one answer, not one each: it is a match if any one of them matches.
    """
    _report(client.verify(subject, hand=hand, fpir=fpir, **options.capture()), options.as_json)


def _report(reply: "Decision", as_json: bool) -> NoReturn:
    if as_json:
        typer.echo(reply.model_dump_json())
    else:
        found = "No match"
        if reply.match:
            found = f"Match: {_scored(reply.match)}"
        elif reply.decision is Outcome.AMBIGUOUS:
            found = "Ambiguous: more than one subject passes"
        typer.echo(f"{found}, threshold {reply.threshold:.1f}")
        for place, candidate in enumerate(reply.candidates, 1):
            typer.echo(f"{place:3}. {_scored(candidate)}")
    raise typer.Exit(_EXIT_CODES[reply.decision])


def _scored(match: "Match") -> str:
    return f"{_palm(match.subject, match.hand)}, score {match.score:.1f}"


def _palm(subject: str, hand: str) -> str:
    return subject if hand == "unspecified" else f"{subject} ({hand} hand)"


def _json_object(text: str) -> dict[str, Any]:
    from palmary.client.errors import not_sent

    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise not_sent("""--metadata takes a JSON object, such as '{"team": "night"}'.""")
    return value
