"""`gleanery pairs`."""

from functools import partial
from typing import Annotated

import typer

from gleanery.cli import asking, curating, screen
from gleanery.cli.curating import InJob, Json, Limit, Note, Offset, Types
from gleanery.cli.options import AsJson, Db, open_workspace
from gleanery.core.errors import UsageError

commands = typer.Typer()
pairs = curating.group("List, merge or dismiss the pairs that may be duplicates.", "list")
commands.add_typer(pairs, name="pairs")

Links = Annotated[list[str], typer.Argument(help="Pairs' ids.")]
Lowest = Annotated[
    float | None, typer.Option("--min", metavar="SCORE", help="From this score (0.85).")
]
Highest = Annotated[float | None, typer.Option("--max", metavar="SCORE", help="Up to this score.")]

_COMMIT_NEXT = "To publish: gleanery golden commit"


@pairs.command("list")
def list_pairs(
    context: typer.Context,
    type: Types = None,
    job: InJob = None,
    lowest: Lowest = None,
    highest: Highest = None,
    decision: Annotated[
        str, typer.Option("--decision", metavar="DECISION", help="pending, merged or dismissed.")
    ] = "pending",
    informative: Annotated[
        bool, typer.Option("--informative", help="The least certain first, of any score.")
    ] = False,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List pairs, the likeliest first, with the reasons. This is the default."""
    find = partial(
        open_workspace(context, db).pairs,
        type,
        job=job,
        decision=decision,
        min_similarity=lowest,
        max_similarity=highest,
        informative=informative,
    )
    empty = "There are no such pairs. `gleanery similarity` finds them, and --min 0 shows all."
    curating.print_list(find, _print, limit=limit, offset=offset, as_json=as_json, if_empty=empty)


@pairs.command()
def ask(
    context: typer.Context,
    type: Types = None,
    job: InJob = None,
    lowest: Annotated[
        float | None, typer.Option("--min", metavar="SCORE", help="From this score.")
    ] = None,
    highest: Highest = None,
    max_questions: Annotated[int, typer.Option(metavar="N", min=0, help="The most to put.")] = 100,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Go through the pairs at the terminal, the least certain first, learning from the answers."""
    workspace = open_workspace(context, db)
    find = partial(
        workspace.pairs,
        type,
        job=job,
        min_similarity=lowest,
        max_similarity=highest,
        informative=True,
    )
    replies = asking.go_through(workspace, find, max_questions)
    counts = {"merged": replies["yes"], "dismissed": replies["no"], "skipped": replies["skip"]}
    if as_json:
        screen.print_json(counts)
    summary = ", ".join(f"{name} {count:,}" for name, count in counts.items()).capitalize()
    screen.say(f"{summary}. {_COMMIT_NEXT * bool(replies['yes'])}".strip())


@pairs.command()
def merge(
    context: typer.Context,
    links: Annotated[list[str] | None, typer.Argument(help="Pairs' ids.")] = None,
    above: Annotated[
        float | None, typer.Option("--above", metavar="SCORE", help="All from this score on.")
    ] = None,
    type: Types = None,
    job: InJob = None,
    commit: Annotated[bool, typer.Option("--commit", help="Also publish them.")] = False,
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Mark pairs as one thing."""
    if bool(links) == (above is not None) or (links and (type or job)):
        raise UsageError("Give either pairs' ids, or --above SCORE with any --type and --job.")
    workspace = open_workspace(context, db)
    if above is None:
        done = workspace.merge(links, note=note, commit=commit)
    else:
        done = workspace.merge_above(above, type=type, job=job, note=note, commit=commit)
    curating.report_action(done, as_json, _COMMIT_NEXT * (not commit))
    if done.get("left"):
        screen.say(f"Left for you: {done['left']:,}, which other pairs or decisions speak against.")


@pairs.command()
def dismiss(
    context: typer.Context, links: Links, note: Note = None, as_json: AsJson = False, db: Db = None
) -> None:
    """Mark pairs as different things, which no merge may then join."""
    curating.report_action(open_workspace(context, db).dismiss(links, note=note), as_json)


@pairs.command()
def reopen(context: typer.Context, links: Links, as_json: AsJson = False, db: Db = None) -> None:
    """Put merged or dismissed pairs back to pending."""
    curating.report_action(open_workspace(context, db).reopen_pairs(links), as_json)


@pairs.command()
def votes(
    context: typer.Context,
    count: Annotated[
        int | None, typer.Argument(min=1, max=100, help="The new number. Without it, show it.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show or set how many curators must agree on a merge in this workspace."""
    workspace = open_workspace(context, db)
    if count is not None:
        workspace.set_votes_needed(count)
    needed = workspace.votes_needed()
    if as_json:
        screen.print_json({"merge_votes": needed})
    else:
        print(needed)


def _print(found: list[Json]) -> None:
    rows: list[list[object]] = []
    for pair in found:
        a, b, score = pair["source_a"], pair["source_b"], pair["similarity_score"]
        state = {"merged": "published" if pair["committed"] else "marked"}.get(
            pair["curator_decision"]
        )
        remarks = "; ".join(filter(None, [state, pair["curator_notes"]]))
        shown = None if score is None else f"{score:.2f}"
        reasons = "; ".join(pair["reasons"])
        rows.append([pair["link_id"], shown, curating.name_of(a), curating.glance(a), reasons])
        rows.append([None, None, curating.name_of(b), curating.glance(b), remarks])
    screen.print_table(["id", "score", "names", "details", "reasons"], rows)
