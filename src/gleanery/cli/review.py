"""The commands that review entities: `review`, `rules`, `audit` and `undo`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.curation import (
    InJob,
    Note,
    Types,
    format_details,
    format_name,
    own_fields,
    report_decision,
)
from gleanery.cli.groups import add_group
from gleanery.cli.options import AsJson, Db, Limit, Offset, open_workspace, parse_assignments
from gleanery.cli.reports import format_counts, outcome_json, report_and_exit, run_with_progress
from gleanery.cli.screen import Json
from gleanery.core.errors import UsageError

commands = typer.Typer()
review = add_group(
    commands, "review", "Check extracted entities: edit, approve or reject them.", default="pages"
)
rules = add_group(
    commands, "rules", "List, add or delete rules that approve entities for you.", default="list"
)

EntityId = Annotated[str, typer.Argument(help="An entity's id.")]
EntityIds = Annotated[list[str] | None, typer.Argument(help="Entities' ids.", show_default=False)]
OnPages = Annotated[
    list[str] | None, typer.Option("--page", metavar="URL", help="Only from this page.")
]
ReviewStatus = Annotated[
    str | None,
    typer.Option(
        "--status", metavar="STATUS", help="pending, approved, rejected, changed or vanished."
    ),
]
AllPending = Annotated[bool, typer.Option("--all", help="Every pending entity.")]

_NO_ENTITIES = (
    "There are no such entities. `gleanery crawl URL` or `gleanery import FILE` brings some."
)


@review.command()
def pages(
    context: typer.Context,
    job: InJob = None,
    type: Types = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the pages, and how many entities each has. This is the default."""
    found = open_workspace(context, db).review_pages(type, job=job)
    if as_json:
        screen.print_items(found)
    elif found:
        headers = ("page", "pending", "approved", "changed", "rejected", "types")
        screen.print_table(headers, map(_page_row, found))
        screen.say("To see a page's entities: gleanery review list --page URL")
    else:
        screen.say(_NO_ENTITIES)


def _page_row(page: Json) -> list[object]:
    counts = [page[name] for name in ("pending_review", "approved", "changed", "rejected")]
    return [page["page_url"], *counts, format_counts(dict(sorted(page["types"].items())))]


@review.command("list")
def list_entities(
    context: typer.Context,
    job: InJob = None,
    type: Types = None,
    page: OnPages = None,
    status: ReviewStatus = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List entities, grouped by the page that they came from."""
    find = partial(open_workspace(context, db).entities, type, job=job, page=page, status=status)
    empty = "None fits. `gleanery review` lists the pages." if page or status else _NO_ENTITIES
    screen.print_paged(find, _print_entities, limit, offset, as_json=as_json, if_empty=empty)


def _print_entities(entities: Sequence[Json]) -> None:
    headers = ("id", "type", "name", "details", "status", "confidence")
    screen.print_table(headers, map(_entity_row, entities))


def _entity_row(entity: Json) -> list[object]:
    confidence = f"{entity['confidence']:.2f}" + (", in doubt" if entity["flags"] else "")
    name, details = format_name(entity), format_details(entity)
    return [entity["id"], entity["entity_type"], name, details, _format_status(entity), confidence]


def _format_status(entity: Json) -> str:
    remarks = {
        "automatically": entity["auto_reviewed"],
        "edited": entity["edits"],
        "changed at its source": entity["changed_since_review"],
        "gone from its source": entity["vanished_at"],
    }
    status = entity["review_status"].removesuffix("_review")
    return ", ".join([status, *(remark for remark, applies in remarks.items() if applies)])


@review.command()
def show(context: typer.Context, entity: EntityId, as_json: AsJson = False, db: Db = None) -> None:
    """Show an entity, with the text that it came from."""
    found = open_workspace(context, db).entity(entity)
    if as_json:
        screen.print_json(found)
        return
    facts: dict[str, object] = {}
    for name, value in own_fields(found).items():
        facts[name] = tuple(value) if isinstance(value, list) else value
        if name in found["edits"]:
            facts[f"{name}, at its source"] = found["extracted"].get(name, "(nothing)")
    status = _format_status(found)
    if found["reviewed_at"]:
        status += f" by {found['reviewed_by']} at {found['reviewed_at']}"
    facts |= {
        "Status": status,
        "Doubts": tuple(found["flags"]),
        "Page": found["page_url"],
        "Read by": f"{found['method']}, with confidence {found['confidence']:.2f}",
        "Source text": found["source_text"],
        "Jobs": tuple(found["job_ids"]),
        "Golden record": found["golden_id"],
    }
    screen.print_facts(facts)


@review.command()
def edit(
    context: typer.Context,
    entity: EntityId,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIELD=VALUE...", help="Repeat a field for a list; FIELD= clears."),
    ] = None,
    reset: Annotated[
        list[str] | None,
        typer.Option("--reset", metavar="FIELD", help="Drop the edit, and use the page's value."),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Correct an entity's fields. Its status stays, and no later crawl overwrites the edit."""
    edits = parse_assignments(values, "FIELD=VALUE")
    if not edits and not reset:
        raise UsageError("Say what to change, as in: name='Ana Roig'")
    report_decision(open_workspace(context, db).edit(entity, edits, reset=reset), as_json)


@review.command()
def approve(
    context: typer.Context,
    entities: EntityIds = None,
    job: InJob = None,
    type: Types = None,
    page: OnPages = None,
    status: ReviewStatus = None,
    all_pending: AllPending = False,
    similarity: Annotated[
        bool, typer.Option("--similarity", help="Then look for duplicates.")
    ] = False,
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Approve entities by id, or the pending ones of a job, a type or a page."""
    workspace = open_workspace(context, db)
    status = status or ("pending" if all_pending else None)
    approval = workspace.approve(entities, type=type, job=job, page=page, status=status, note=note)
    if not similarity:
        report_decision(approval, as_json, "Next: gleanery similarity")
        return
    report_decision(approval, as_json=False)
    work = partial(workspace.find_duplicates, type)
    comparison = run_with_progress(workspace, work, as_json, "Looking for duplicates")
    if as_json:
        screen.print_json({**approval, "similarity": outcome_json(comparison)})
    report_and_exit(workspace, [comparison])


@review.command()
def reject(
    context: typer.Context,
    entities: EntityIds = None,
    job: InJob = None,
    type: Types = None,
    page: OnPages = None,
    status: ReviewStatus = None,
    all_pending: AllPending = False,
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Reject entities, chosen as for approve. They stay rejected after later crawls."""
    workspace = open_workspace(context, db)
    status = status or ("pending" if all_pending else None)
    rejection = workspace.reject(entities, type=type, job=job, page=page, status=status, note=note)
    report_decision(rejection, as_json)


@review.command()
def reopen(
    context: typer.Context,
    entities: Annotated[list[str], typer.Argument(help="Entities' ids.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Put entities back to pending."""
    report_decision(open_workspace(context, db).reopen(entities), as_json)


@rules.command("list")
def list_rules(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the rules. This is the default."""
    found: Sequence[Json] = open_workspace(context, db).review_rules()
    columns = ["id", "entity_type", "min_confidence", "methods", "having"]
    if as_json:
        screen.print_items(found)
    elif found:
        screen.print_table(columns, ([rule[name] for name in columns] for rule in found))
    else:
        screen.say("There are no rules, so every entity waits for you. See: gleanery rules add -h")


@rules.command("add")
def add_rule(
    context: typer.Context,
    type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Only entities of this type.")
    ] = None,
    min_confidence: Annotated[
        float,
        typer.Option("--min-confidence", metavar="SCORE", help="The lowest confidence, 0 to 1."),
    ] = 0.9,
    method: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="METHOD", help="Only those read so, such as json-ld."),
    ] = None,
    having: Annotated[
        list[str] | None,
        typer.Option("--having", metavar="FIELD", help="Only those that have this field."),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Approve the entities that meet these conditions, now and in future, unless in doubt."""
    rule = open_workspace(context, db).add_review_rule(
        type, min_confidence=min_confidence, methods=method, having=having
    )
    if as_json:
        screen.print_json(rule)
    screen.say(f"Added {rule['id']}. It approved {rule['approved']:,} of those waiting.")


@rules.command("delete")
def delete_rule(
    context: typer.Context, rule: Annotated[str, typer.Argument(help="A rule's id.")], db: Db = None
) -> None:
    """Delete a rule. What it approved stays approved."""
    open_workspace(context, db).delete_review_rule(rule)
    screen.say(f"Deleted {rule}.")


@commands.command()
def audit(
    context: typer.Context,
    subject: Annotated[
        str | None, typer.Argument(help="Only decisions on this entity or golden record.")
    ] = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List who decided what, and when."""
    find = partial(open_workspace(context, db).audit, subject)
    empty = "Nothing has been decided yet."
    screen.print_paged(find, _print_actions, limit, offset, as_json=as_json, if_empty=empty)


def _print_actions(actions: Sequence[Json]) -> None:
    rows = []
    for action in actions:
        user = action["user_id"] + (" (automatic)" if action["automatic"] else "")
        undone = f" Undone by {action['undone_by']}." if action["undone_by"] else ""
        rows.append([action["id"], action["at"], user, action["summary"] + undone, action["note"]])
    screen.print_table(["id", "at", "by", "what", "note"], rows)


@commands.command()
def undo(
    context: typer.Context,
    action: Annotated[
        int | None,
        typer.Argument(help="A decision's number in `gleanery audit`. By default, your last."),
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Take back an edit, an approval, a merge or any other decision."""
    report_decision(open_workspace(context, db).undo(action), as_json)
