"""`gleanery golden`."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.curation import format_details, format_name, report_decision, shorten
from gleanery.cli.screen import Json
from gleanery.cli.session import (
    FileOrDatabase,
    OutputFormat,
    PagedSession,
    PlainSession,
    Session,
    TableName,
    describe_output,
    file_or_stdout,
    parse_assignments,
)
from gleanery.core.errors import UsageError
from gleanery.core.options import Option, option_fields
from gleanery.core.verb_options import Note, RowQueryOptions
from gleanery.curate.golden.places import describe_place

commands = Commands()
golden = commands.add_group(
    "golden",
    "List, publish, change or export the golden records: one for each real thing.",
    default="list",
)

RecordId = Annotated[
    str, typer.Argument(help="A golden record's id, or that of one of its sources.")
]
MergedPairs = Annotated[
    list[str] | None,
    typer.Argument(help="Pairs' ids. By default, all that are merged.", show_default=False),
]
Primary = Annotated[str | None, Option("Prefer this source's values.", "ENTITY")]
Choices = Annotated[list[str] | None, Option("Take this field from this source.", "FIELD=ENTITY")]

_NOTHING_TO_PUBLISH = "No merge is waiting to be published. `gleanery pairs merge` marks them."
_CHOICE_REASONS = {
    "choice": "your choice",
    "union": "all values",
    "primary": "the primary source",
    "gravest": "the gravest status that a source gives",
    "most_complete": "the most complete source",
}
_VALUE_WIDTH = 200
_MAX_IDS_SHOWN = 5


@golden.command("list")
def list_records(
    session: PagedSession,
    type: Annotated[str | None, typer.Argument(help="Only records of this type.")] = None,
) -> None:
    """List the records by name. This is the default."""
    find = partial(session.workspace.golden_records, type)
    empty = "There are no such records. Each approved entity is in one: see `gleanery review`."
    session.print_page(find, _print_records, empty)


def _print_records(records: Sequence[Json]) -> None:
    for type_name, group in groupby(records, key=lambda record: record["entity_type"]):
        screen.print_table(["id", type_name, "details", "sources"], map(_record_row, group))


def _record_row(one: Json) -> list[object]:
    return [one["entity_id"], format_name(one), format_details(one), one["source_count"]]


@golden.command()
def show(session: Session, record: RecordId) -> None:
    """Show a record, with the entity, page or row, and job that each value came from."""
    found = session.workspace.golden_record(record)
    if session.as_json:
        screen.print_json(found)
    elif found["source_count"]:
        _print_lineage(found)
    else:
        screen.say(f"{found['entity_id']} is withdrawn: none of its sources is approved.")


def _print_lineage(record: Json) -> None:
    """Print the record's values, each with the numbers of its sources, and then the sources."""
    sources = record["lineage"]["sources"]
    numbers = {source["id"]: str(number) for number, source in enumerate(sources, 1)}
    rows = _value_rows(record["lineage"]["fields"], numbers)
    screen.print_table([record["entity_id"], "value", "source", "why"], rows)
    print()
    places = {id: describe_place(place) for id, place in record["lineage"]["places"].items()}
    rows = (
        [numbers[s["id"]], s["id"], s["page_url"], places[s["id"]], s["job_ids"]] for s in sources
    )
    screen.print_table(["source", "id", "page or file", "place", "jobs"], rows)
    print()


def _value_rows(fields: Json, numbers: dict[str, str]) -> Iterator[list[object]]:
    for name, field in fields.items():
        rule, candidates = field["chosen_by"], field["candidates"]
        origins = [
            numbers[origin["entity_id"]] + (" (edited)" if origin["edited"] else "")
            for origin in field["origins"]
        ]
        why = _CHOICE_REASONS.get(rule, f"the {rule.replace('_', ' ')}")
        yield [name, shorten(field["value"], _VALUE_WIDTH), origins, why if candidates[1:] else ""]
        for other in candidates:
            if rule != "union" and other["value"] != field["value"]:
                holders = [numbers[entity_id] for entity_id in other["entity_ids"]]
                yield ["", shorten(other["value"], _VALUE_WIDTH), holders, "passed over"]


@golden.command()
def preview(
    session: Session, links: MergedPairs = None, primary: Primary = None, choose: Choices = None
) -> None:
    """Show the records that commit would make, with each field's candidates."""
    found = session.workspace.preview(links, primary=primary, choices=_parse_choices(choose))
    if session.as_json:
        screen.print_items(found)
        return
    for record in found:
        _print_lineage(record)
    unchanged = "Nothing is changed until `gleanery golden commit`."
    screen.say(unchanged if found else _NOTHING_TO_PUBLISH)


@golden.command()
def commit(
    session: Session, links: MergedPairs = None, primary: Primary = None, choose: Choices = None
) -> None:
    """Publish merges as golden records."""
    outcome = session.workspace.commit(links, primary=primary, choices=_parse_choices(choose))
    _report_records(session, outcome)
    if not links and outcome["action_id"] is None:
        screen.say(_NOTHING_TO_PUBLISH)


@golden.command("choose")
def choose_sources(
    session: Session,
    record: RecordId,
    choices: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIELD=ENTITY...", help="Take this field from this source."),
    ] = None,
    primary: Primary = None,
) -> None:
    """Choose which source a record's values come from."""
    outcome = session.workspace.choose(record, primary=primary, choices=_parse_choices(choices))
    report_decision(session, outcome)


@golden.command()
def add(
    session: Session,
    record: RecordId,
    others: Annotated[list[str], typer.Argument(help="Ids of entities or golden records.")],
    note: Note = None,
) -> None:
    """Merge entities or other records into a record."""
    _report_records(session, session.workspace.add_to_golden(record, others, note=note))


@golden.command()
def split(
    session: Session,
    record: RecordId,
    entities: Annotated[
        list[str] | None,
        typer.Argument(
            help="The sources to move to one new record. By default, each gets its own."
        ),
    ] = None,
    note: Note = None,
) -> None:
    """Take sources out of a record."""
    _report_records(session, session.workspace.split(record, entities, note=note))


@golden.command()
def export(
    session: PlainSession,
    type: Annotated[str, typer.Argument(help="The type of the records.")],
    query: Annotated[Flags, option_fields(RowQueryOptions)],
    output: FileOrDatabase = None,
    format: OutputFormat = None,
    table: TableName = None,
) -> None:
    """Write a type's records to a file such as a calendar, to a database, or to standard output."""
    path, workspace = file_or_stdout(output), session.workspace
    to = path or sys.stdout
    screen.warn(*workspace.export_golden(type, to, format=format, table=table, **query))
    if not workspace.golden_records(type, limit=1):
        screen.warn("There are no such records yet. Each approved entity is in one.")
    if path:
        screen.say(f"Written to {describe_output(path)}.")


def _parse_choices(texts: list[str] | None) -> dict[str, str]:
    choices = parse_assignments(texts, "FIELD=ENTITY")
    if repeated := [name for name, entities in choices.items() if len(set(entities)) > 1]:
        raise UsageError(f"Choose one entity for {repeated[0]}.")
    return {name: entities[0] for name, entities in choices.items()}


def _report_records(session: Session, outcome: Json) -> None:
    ids = outcome["golden_ids"]
    are_few = 0 < len(ids) <= _MAX_IDS_SHOWN
    report_decision(session, outcome, f"Now: {', '.join(ids)}" if are_few else "")
