"""`gleanery review`."""

from functools import partial
from typing import Annotated

import typer

from gleanery.cli import curating, screen
from gleanery.cli.curating import InJob, Json, Limit, Note, Offset, Types
from gleanery.cli.options import AsJson, Db, assignments, open_workspace
from gleanery.cli.similarity import compare_and_report
from gleanery.core.errors import UsageError

commands = typer.Typer()
review = curating.group("Look over extracted entities: edit, approve or reject them.", "pages")
commands.add_typer(review, name="review")

Entity = Annotated[str, typer.Argument(help="An entity's id.")]
Entities = Annotated[list[str] | None, typer.Argument(help="Entities' ids.", show_default=False)]
Pages = Annotated[list[str] | None, typer.Option("--page", metavar="URL", help="Of this page.")]
Status = Annotated[
    str | None,
    typer.Option(
        "--status", metavar="STATUS", help="pending, approved, rejected, changed or vanished."
    ),
]
Everything = Annotated[bool, typer.Option("--all", help="Every pending entity.")]

_NOTHING = "There are no such entities. `gleanery crawl URL` or `gleanery import FILE` brings some."


@review.command()
def pages(
    context: typer.Context,
    job: InJob = None,
    type: Types = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the pages with their numbers of entities. This is the default."""
    found = open_workspace(context, db).review_pages(type, job=job)
    if as_json:
        screen.print_items(found)
    elif not found:
        screen.say(_NOTHING)
    else:
        screen.print_table(
            ["page", "pending", "approved", "changed", "rejected", "types"], map(_page_row, found)
        )
        screen.say("To see a page's entities: gleanery review list --page URL")


@review.command("list")
def list_entities(
    context: typer.Context,
    job: InJob = None,
    type: Types = None,
    page: Pages = None,
    status: Status = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List entities, page by page."""
    find = partial(open_workspace(context, db).entities, type, job=job, page=page, status=status)
    empty = "None fits. `gleanery review` lists the pages." if page or status else _NOTHING
    curating.print_list(
        find, _print_entities, limit=limit, offset=offset, as_json=as_json, if_empty=empty
    )


@review.command()
def show(context: typer.Context, entity: Entity, as_json: AsJson = False, db: Db = None) -> None:
    """Show an entity, with the text that it came from."""
    found = open_workspace(context, db).entity(entity)
    if as_json:
        screen.print_json(found)
        return
    facts: dict[str, object] = {}
    for name, value in curating.fields_of(found).items():
        facts[name] = tuple(value) if isinstance(value, list) else value
        if name in found["edits"]:
            facts[f"{name}, at its source"] = found["extracted"].get(name, "(nothing)")
    by = f" by {found['reviewed_by']} at {found['reviewed_at']}" * bool(found["reviewed_at"])
    screen.print_facts(
        facts
        | {
            "Status": _state(found) + by,
            "Doubts": tuple(found["flags"]),
            "Page": found["page_url"],
            "Read by": f"{found['method']}, with confidence {found['confidence']:.2f}",
            "Source text": found["source_text"],
            "Jobs": tuple(found["job_ids"]),
            "Golden record": found["golden_id"],
        }
    )


@review.command()
def edit(
    context: typer.Context,
    entity: Entity,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIELD=VALUE...", help="Repeat a field for a list; FIELD= clears."),
    ] = None,
    reset: Annotated[
        list[str] | None,
        typer.Option("--reset", metavar="FIELD", help="Drop the edit, and follow the source."),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Correct an entity's fields. Its status stays, and no later crawl overwrites the edit."""
    given = assignments(values, "FIELD=VALUE")
    if not given and not reset:
        raise UsageError("Say what to change, as in: name='Ana Roig'")
    curating.report_action(open_workspace(context, db).edit(entity, given, reset=reset), as_json)


@review.command()
def approve(
    context: typer.Context,
    entities: Entities = None,
    job: InJob = None,
    type: Types = None,
    page: Pages = None,
    status: Status = None,
    everything: Everything = False,
    similarity: Annotated[
        bool, typer.Option("--similarity", help="Then look for duplicates.")
    ] = False,
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Approve entities by id, or the pending ones of a job, a type or a page."""
    workspace = open_workspace(context, db)
    status = _status(status, everything)
    done = workspace.approve(entities, type=type, job=job, page=page, status=status, note=note)
    if similarity:
        curating.report_action(done, as_json=False)
        compare_and_report(workspace, partial(workspace.find_duplicates, type), as_json, done)
    curating.report_action(done, as_json, "Next: gleanery similarity")


@review.command()
def reject(
    context: typer.Context,
    entities: Entities = None,
    job: InJob = None,
    type: Types = None,
    page: Pages = None,
    status: Status = None,
    everything: Everything = False,
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Reject entities, chosen as for approve. They stay rejected when they are read again."""
    done = open_workspace(context, db).reject(
        entities, type=type, job=job, page=page, status=_status(status, everything), note=note
    )
    curating.report_action(done, as_json)


@review.command()
def reopen(
    context: typer.Context,
    entities: Annotated[list[str], typer.Argument(help="Entities' ids.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Put entities back to pending."""
    curating.report_action(open_workspace(context, db).reopen(entities), as_json)


def _status(status: str | None, everything: bool) -> str | None:
    return status or ("pending" if everything else None)


def _page_row(page: Json) -> list[object]:
    types = ", ".join(f"{name} {count:,}" for name, count in sorted(page["types"].items()))
    counts = [page[name] for name in ("pending_review", "approved", "changed", "rejected")]
    return [page["page_url"], *counts, types]


def _print_entities(found: list[Json]) -> None:
    screen.print_table(
        ["id", "type", "name", "details", "status", "confidence"],
        (
            [
                *(entity["id"], entity["entity_type"]),
                *(curating.name_of(entity), curating.glance(entity), _state(entity)),
                f"{entity['confidence']:.2f}" + ", in doubt" * bool(entity["flags"]),
            ]
            for entity in found
        ),
    )


def _state(entity: Json) -> str:
    marks = {
        "automatically": entity["auto_reviewed"],
        "edited": entity["edits"],
        "changed at its source": entity["changed_since_review"],
        "gone from its source": entity["vanished_at"],
    }
    status = entity["review_status"].removesuffix("_review")
    return ", ".join([status, *(mark for mark, holds in marks.items() if holds)])
