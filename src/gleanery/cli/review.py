"""The commands that review entities: `review`, `rules`, `audit` and `undo`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.curation import (
    Types,
    format_details,
    format_name,
    own_fields,
    report_decision,
    say_decision,
)
from gleanery.cli.reports import format_counts, outcome_json, report_and_exit, run_with_progress
from gleanery.cli.screen import Json
from gleanery.cli.session import PagedSession, PlainSession, Session, parse_assignments
from gleanery.core.errors import UsageError
from gleanery.core.options import Option, option_fields
from gleanery.core.verb_options import EntityFilterOptions, Note, OriginOptions, RuleOptions

commands = Commands()
review = commands.add_group(
    "review", "Check extracted entities: edit, approve or reject them.", default="pages"
)
rules = commands.add_group(
    "rules", "List, add or delete rules that approve entities for you.", default="list"
)

EntityId = Annotated[str, typer.Argument(help="An entity's id.")]
EntityIds = Annotated[list[str] | None, typer.Argument(help="Entities' ids.", show_default=False)]
Filters = Annotated[Flags, option_fields(EntityFilterOptions)]
AllPending = Annotated[bool, Option("Every pending entity.", flag="--all")]

_NO_ENTITIES = (
    "There are no such entities. `gleanery crawl URL` or `gleanery import FILE` brings some."
)


@review.command()
def pages(
    session: Session, origin: Annotated[Flags, option_fields(OriginOptions)], type: Types = None
) -> None:
    """List the pages, and how many entities each has. This is the default."""
    found = session.workspace.review_pages(type, **origin)
    headers = ("page", "pending", "approved", "changed", "rejected", "types")
    session.print_list(found, headers, _NO_ENTITIES, _page_row)
    if found and not session.as_json:
        screen.say("To see a page's entities: gleanery review list --page URL")


def _page_row(page: Json) -> list[object]:
    counts = [page[name] for name in ("pending_review", "approved", "changed", "rejected")]
    return [page["page_url"], *counts, format_counts(dict(sorted(page["types"].items())))]


@review.command("list")
def list_entities(session: PagedSession, filters: Filters, type: Types = None) -> None:
    """List entities, grouped by the page that they came from."""
    find = partial(session.workspace.entities, type, **filters)
    is_narrowed = filters["page"] or filters["status"]
    empty = "None fits. `gleanery review` lists the pages." if is_narrowed else _NO_ENTITIES
    session.print_page(find, _print_entities, empty)


def _print_entities(entities: Sequence[Json]) -> None:
    rows = []
    for entity in entities:
        confidence = f"{entity['confidence']:.2f}" + (", in doubt" if entity["flags"] else "")
        name, details, status = format_name(entity), format_details(entity), _format_status(entity)
        rows.append([entity["id"], entity["entity_type"], name, details, status, confidence])
    screen.print_table(("id", "type", "name", "details", "status", "confidence"), rows)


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
def show(session: Session, entity: EntityId) -> None:
    """Show an entity, with the text that it came from."""
    found = session.workspace.entity(entity)
    if session.as_json:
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


@review.command(no_args_is_help=True)
def add(
    session: Session,
    type: Annotated[str, typer.Argument(help="Its type, such as events.")],
    values: Annotated[
        list[str], typer.Argument(metavar="FIELD=VALUE...", help="Repeat a field for a list.")
    ],
    note: Note = None,
) -> None:
    """Add an entity by hand. It is approved at once."""
    added = session.workspace.add_entity(type, parse_assignments(values, "FIELD=VALUE"), note=note)
    report_decision(session, added, f"It is {added['entity_id']}. Next: gleanery similarity")


@review.command()
def edit(
    session: Session,
    entity: EntityId,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIELD=VALUE...", help="Repeat a field for a list; FIELD= clears."),
    ] = None,
    reset: Annotated[
        list[str] | None, Option("Drop the edit, and use the page's value.", "FIELD")
    ] = None,
) -> None:
    """Correct an entity's fields. Its status stays, and no later crawl overwrites the edit."""
    edits = parse_assignments(values, "FIELD=VALUE")
    if not edits and not reset:
        raise UsageError("Say what to change, as in: name='Ana Roig'")
    report_decision(session, session.workspace.edit(entity, edits, reset=reset))


@review.command()
def approve(
    session: Session,
    filters: Filters,
    entities: EntityIds = None,
    type: Types = None,
    all_pending: AllPending = False,
    similarity: Annotated[bool, Option("Then look for duplicates.")] = False,
    note: Note = None,
) -> None:
    """Approve entities by id, or the pending ones of a job, a type or a page."""
    workspace = session.workspace
    if all_pending and not filters["status"]:
        filters["status"] = "pending"
    approval = workspace.approve(entities, type=type, **filters, note=note)
    if not similarity:
        report_decision(session, approval, "Next: gleanery similarity")
        return
    say_decision(approval)
    work = partial(workspace.find_duplicates, type)
    comparison = run_with_progress(session, work, "Looking for duplicates")
    session.print_if_json({**approval, "similarity": outcome_json(comparison)})
    report_and_exit(workspace, [comparison])


@review.command()
def reject(
    session: Session,
    filters: Filters,
    entities: EntityIds = None,
    type: Types = None,
    all_pending: AllPending = False,
    note: Note = None,
) -> None:
    """Reject entities, chosen as for approve. They stay rejected after later crawls."""
    if all_pending and not filters["status"]:
        filters["status"] = "pending"
    report_decision(session, session.workspace.reject(entities, type=type, **filters, note=note))


@review.command()
def reopen(
    session: Session, entities: Annotated[list[str], typer.Argument(help="Entities' ids.")]
) -> None:
    """Put entities back to pending."""
    report_decision(session, session.workspace.reopen(entities))


@rules.command("list")
def list_rules(session: Session) -> None:
    """List the rules. This is the default."""
    columns = ["id", "entity_type", "min_confidence", "methods", "having"]
    empty = "There are no rules, so every entity waits for you. See: gleanery rules add -h"
    session.print_list(session.workspace.review_rules(), columns, empty)


@rules.command("add")
def add_rule(
    session: Session,
    options: Annotated[Flags, option_fields(RuleOptions)],
    type: Annotated[str | None, Option("Only entities of this type.", "TYPE")] = None,
) -> None:
    """Approve the entities that meet these conditions, now and in future, unless in doubt."""
    rule = session.workspace.add_review_rule(type, **options)
    session.print_if_json(rule)
    screen.say(f"Added {rule['id']}. It approved {rule['approved']:,} of those waiting.")


@rules.command("delete")
def delete_rule(
    session: PlainSession, rule: Annotated[str, typer.Argument(help="A rule's id.")]
) -> None:
    """Delete a rule. What it approved stays approved."""
    session.workspace.delete_review_rule(rule)
    screen.say(f"Deleted {rule}.")


@commands.command()
def audit(
    session: PagedSession,
    subject: Annotated[
        str | None, typer.Argument(help="Only decisions on this entity or golden record.")
    ] = None,
) -> None:
    """List who decided what, and when."""
    find = partial(session.workspace.audit, subject)
    session.print_page(find, _print_actions, "Nothing has been decided yet.")


def _print_actions(actions: Sequence[Json]) -> None:
    rows = []
    for action in actions:
        user = action["user_id"] + (" (automatic)" if action["automatic"] else "")
        undone = f" Undone by {action['undone_by']}." if action["undone_by"] else ""
        rows.append([action["id"], action["at"], user, action["summary"] + undone, action["note"]])
    screen.print_table(["id", "at", "by", "what", "note"], rows)


@commands.command()
def undo(
    session: Session,
    action: Annotated[
        int | None,
        typer.Argument(help="A decision's number in `gleanery audit`. By default, your last."),
    ] = None,
) -> None:
    """Take back an edit, an approval, a merge or any other decision."""
    report_decision(session, session.workspace.undo(action))
