"""The commands that find and decide on duplicate entities: `similarity` and `pairs`."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.curation import (
    Types,
    format_details,
    format_name,
    own_fields,
    read_reply,
    report_decision,
    show_pair,
)
from gleanery.cli.reports import format_counts, run_and_report
from gleanery.cli.screen import Json
from gleanery.cli.session import PagedSession, Session
from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.options import Background, Option, option_fields
from gleanery.core.verb_options import MergeOptions, Note, PairOptions

if TYPE_CHECKING:
    from gleanery.workspace import Workspace

commands = Commands()
pairs = commands.add_group(
    "pairs", "List, merge or dismiss the pairs that may be duplicates.", default="list"
)

PairIds = Annotated[list[str], typer.Argument(help="Pairs' ids.")]

_COMMIT_NEXT = "To publish: gleanery golden commit"
# Learning rescores every waiting pair of the type, which is too long a wait for each answer.
_ANSWERS_BETWEEN_RESCORING = 5


@commands.command()
def similarity(
    session: Session,
    type: Types = None,
    again: Annotated[bool, Option("Compare all entities, not only the new ones.")] = False,
    background: Background = False,
) -> None:
    """Find the duplicates among approved entities, learning from your decisions so far."""
    workspace = session.workspace
    work = partial(workspace.find_duplicates, type, again=again, background=background)
    run_and_report(session, work, "Looking for duplicates")


@pairs.command("list")
def list_pairs(
    session: PagedSession, options: Annotated[Flags, option_fields(PairOptions)], type: Types = None
) -> None:
    """List pairs, the likeliest first, with the reasons. This is the default.

    Of the likeliest pending pairs, only those from 0.85 are listed unless a score is named.
    """
    find = partial(session.workspace.pairs, type, **options)
    empty = "There are no such pairs. `gleanery similarity` finds them, and --min 0 shows all."
    session.print_page(find, _print_pairs, empty)


def _print_pairs(found: Sequence[Json]) -> None:
    """Each pair takes two rows, one for each entity."""
    rows: list[list[object]] = []
    for pair in found:
        a, b, score = pair["source_a"], pair["source_b"], pair["similarity_score"]
        state = None
        if pair["curator_decision"] == "merged":
            state = "published" if pair["committed"] else "marked"
        remarks = "; ".join(filter(None, [state, pair["curator_notes"]]))
        score_text = None if score is None else f"{score:.2f}"
        reasons = "; ".join(pair["reasons"])
        rows.append([pair["link_id"], score_text, format_name(a), format_details(a), reasons])
        rows.append([None, None, format_name(b), format_details(b), remarks])
    screen.print_table(["id", "score", "names", "details", "reasons"], rows)


@pairs.command()
def ask(
    session: Session,
    options: Annotated[Flags, option_fields(PairOptions, without=("decision", "informative"))],
    type: Types = None,
    max_questions: Annotated[
        int, typer.Option(metavar="N", min=0, help="Ask at most N questions.")
    ] = 100,
) -> None:
    """Go through the pairs at the terminal, the least certain first, learning from the answers."""
    find = partial(session.workspace.pairs, type, **options, informative=True)
    replies = _ask_about_pairs(session.workspace, find, max_questions)
    counts = {"merged": replies["yes"], "dismissed": replies["no"], "skipped": replies["skip"]}
    session.print_if_json(counts)
    summary = f"{format_counts(counts).capitalize()}."
    screen.say(f"{summary} {_COMMIT_NEXT}" if replies["yes"] else summary)


def _ask_about_pairs(
    workspace: "Workspace", find: Callable[..., Sequence[Json]], max_questions: int
) -> Counter[str]:
    """Ask about the pairs that `find(limit=)` gives. Returns how often each reply was given."""
    replies: Counter[str] = Counter()
    skipped: set[str] = set()
    answered_types: list[str] = []  # one for each answer since the last rescoring
    for number in range(1, max_questions + 1):
        waiting = (pair for pair in find(limit=len(skipped) + 1) if pair["link_id"] not in skipped)
        if (pair := next(waiting, None)) is None:
            screen.say("No such pair is left.")
            break
        _show_pair(pair)
        if (reply := read_reply(number, max_questions)) == "finish":
            break
        if reply == "skip" or not _record_answer(workspace, pair["link_id"], same=reply == "yes"):
            skipped.add(pair["link_id"])
            replies["skip"] += 1
            continue
        replies[reply] += 1
        answered_types.append(pair["entity_type"])
        if len(answered_types) == _ANSWERS_BETWEEN_RESCORING:
            _rescore(workspace, answered_types)
            answered_types = []
    if answered_types:
        _rescore(workspace, answered_types)
    return replies


def _show_pair(pair: Json) -> None:
    a, b = pair["source_a"], pair["source_b"]
    fields = [(name, screen.as_text(a[name]), screen.as_text(b[name])) for name in own_fields(a)]
    fields.append(("page", a["page_url"], b["page_url"]))
    score = pair["similarity_score"]  # a pair that a person proposed has none
    evidence = pair["reasons"] if score is None else [f"score {score:.2f}", *pair["reasons"]]
    show_pair((a["id"], b["id"]), fields, evidence)


def _record_answer(workspace: "Workspace", pair_id: str, *, same: bool) -> bool:
    """False if someone else decided while the question was open."""
    decide = workspace.merge if same else workspace.dismiss
    try:
        decide(pair_id)
    except ConflictError as error:
        screen.warn(error.notice)
        return False
    return True


def _rescore(workspace: "Workspace", types: Sequence[str]) -> None:
    with screen.messages().status("Learning from your answers"):
        comparison = workspace.find_duplicates(sorted(set(types)))
    screen.warn(*comparison.warnings)


@pairs.command()
def merge(
    session: Session,
    options: Annotated[Flags, option_fields(MergeOptions)],
    links: Annotated[list[str] | None, typer.Argument(help="Pairs' ids.")] = None,
    above: Annotated[float | None, Option("Every pair with this score or more.", "SCORE")] = None,
    type: Types = None,
) -> None:
    """Mark pairs as duplicates. `gleanery golden commit` then joins their records."""
    job = options.pop("job")
    if bool(links) == (above is not None) or (links and (type or job)):
        raise UsageError("Give either pairs' ids, or --above SCORE with any --type and --job.")
    workspace = session.workspace
    outcome: Json
    if above is None:
        outcome = workspace.merge(links, **options)
    else:
        outcome = workspace.merge_above(above, type=type, job=job, **options)
    report_decision(session, outcome, "" if options["commit"] else _COMMIT_NEXT)
    if left := outcome.get("left"):
        screen.say(f"Left for you: {left:,}, which other pairs or decisions speak against.")


@pairs.command()
def dismiss(session: Session, links: PairIds, note: Note = None) -> None:
    """Mark pairs as different things, so that no later merge joins them."""
    report_decision(session, session.workspace.dismiss(links, note=note))


@pairs.command()
def reopen(session: Session, links: PairIds) -> None:
    """Put merged or dismissed pairs back to pending."""
    report_decision(session, session.workspace.reopen_pairs(links))


@pairs.command()
def votes(
    session: Session,
    count: Annotated[
        int | None, typer.Argument(min=1, max=100, help="The new number. Leave it out to see it.")
    ] = None,
) -> None:
    """Show or set how many curators must agree on a merge in this workspace."""
    workspace = session.workspace
    if count is not None:
        workspace.set_votes_needed(count)
    needed = workspace.votes_needed()
    if session.as_json:
        screen.print_json({"merge_votes": needed})
    else:
        print(needed)
