"""`gleanery golden`."""

import sys
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from gleanery.cli import curating, screen
from gleanery.cli.curating import Json, Limit, Note, Offset
from gleanery.cli.options import (
    AsJson,
    Db,
    OutputFormat,
    Sort,
    Where,
    assignments,
    file_or_stdout,
    open_workspace,
)
from gleanery.core.errors import UsageError

commands = typer.Typer()
golden = curating.group("List, publish, change or export the golden records.", "list")
commands.add_typer(golden, name="golden")

Record = Annotated[str, typer.Argument(help="A golden record's id, or that of one of its sources.")]
Links = Annotated[
    list[str] | None,
    typer.Argument(help="Pairs' ids. Without any, all that are marked.", show_default=False),
]
Primary = Annotated[
    str | None, typer.Option("--primary", metavar="ENTITY", help="Prefer this source's values.")
]
Choices = Annotated[
    list[str] | None,
    typer.Option("--choose", metavar="FIELD=ENTITY", help="Take this field from this source."),
]

_UNMARKED = "No merge is waiting to be published. `gleanery pairs merge` marks them."
_REASONS = {
    "choice": "your choice",
    "union": "all values",
    "primary": "the primary source",
    "gravest": "the gravest status that a source gives",
    "most_complete": "the most complete source",
}


@golden.command("list")
def list_records(
    context: typer.Context,
    type: Annotated[str | None, typer.Argument(help="A type. Without it, all.")] = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the records by name. This is the default."""
    find = partial(open_workspace(context, db).golden_records, type)
    empty = "There are no such records. Each approved entity is in one: see `gleanery review`."
    curating.print_list(find, _print, limit=limit, offset=offset, as_json=as_json, if_empty=empty)


@golden.command()
def show(context: typer.Context, record: Record, as_json: AsJson = False, db: Db = None) -> None:
    """Show a record, with the entity, page and job that each value came from."""
    found = open_workspace(context, db).golden_record(record)
    if as_json:
        screen.print_json(found)
    elif found["source_count"]:
        _print_lineage(found)
    else:
        screen.say(f"{found['entity_id']} is withdrawn: none of its sources is approved.")


@golden.command()
def preview(
    context: typer.Context,
    links: Links = None,
    primary: Primary = None,
    choose: Choices = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show the records that commit would make, with each field's candidates."""
    found = open_workspace(context, db).preview(links, primary=primary, choices=_chosen(choose))
    if as_json:
        screen.print_items(found)
        return
    for record in found:
        _print_lineage(record)
    screen.say("Nothing is changed until `gleanery golden commit`." if found else _UNMARKED)


@golden.command()
def commit(
    context: typer.Context,
    links: Links = None,
    primary: Primary = None,
    choose: Choices = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Publish merges as golden records."""
    done = open_workspace(context, db).commit(links, primary=primary, choices=_chosen(choose))
    _report(done, as_json)
    if not links and done["action_id"] is None:
        screen.say(_UNMARKED)


@golden.command("choose")
def choose_sources(
    context: typer.Context,
    record: Record,
    choices: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIELD=ENTITY...", help="Take this field from this source."),
    ] = None,
    primary: Primary = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Say which source a record's values come from."""
    done = open_workspace(context, db).choose(record, primary=primary, choices=_chosen(choices))
    curating.report_action(done, as_json)


@golden.command()
def add(
    context: typer.Context,
    record: Record,
    others: Annotated[list[str], typer.Argument(help="Entities or golden records.")],
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Merge entities or other records into a record."""
    _report(open_workspace(context, db).add_to_golden(record, others, note=note), as_json)


@golden.command()
def split(
    context: typer.Context,
    record: Record,
    entities: Annotated[
        list[str] | None,
        typer.Argument(help="The sources that leave together. Without any, all are parted."),
    ] = None,
    note: Note = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Take sources out of a record."""
    _report(open_workspace(context, db).split(record, entities, note=note), as_json)


@golden.command()
def export(
    context: typer.Context,
    type: Annotated[str, typer.Argument(help="The type of the records.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .csv, .json, .jsonl, .xlsx, .parquet or .ics."
        ),
    ] = None,
    format: OutputFormat = None,
    where: Where = None,
    sort: Sort = None,
    db: Db = None,
) -> None:
    """Write a type's records to a file, or to standard output. Events also go to a calendar."""
    path, workspace = file_or_stdout(output), open_workspace(context, db)
    for warning in workspace.export_golden(
        type, path or sys.stdout, format=format, where=where, sort=sort
    ):
        screen.warn(warning)
    if not workspace.golden_records(type, limit=1):
        screen.warn("There are no such records yet. Each approved entity is in one.")
    if path:
        screen.say(f"Written to {path}.")


def _chosen(given: list[str] | None) -> dict[str, str]:
    choices = assignments(given, "FIELD=ENTITY")
    if twice := [name for name, entities in choices.items() if len(set(entities)) > 1]:
        raise UsageError(f"Choose one entity for {twice[0]}.")
    return {name: entities[0] for name, entities in choices.items()}


def _report(done: Json, as_json: bool) -> None:
    ids = done["golden_ids"]
    curating.report_action(done, as_json, f"Now: {', '.join(ids)}" * (0 < len(ids) <= 5))


def _print(records: list[Json]) -> None:
    for type_name, alike in groupby(records, key=lambda record: record["entity_type"]):
        screen.print_table(
            ["id", type_name, "details", "sources"],
            (
                [r["entity_id"], curating.name_of(r), curating.glance(r), r["source_count"]]
                for r in alike
            ),
        )


def _print_lineage(record: Json) -> None:
    sources = record["lineage"]["sources"]
    number = {source["id"]: str(n) for n, source in enumerate(sources, 1)}
    rows: list[list[object]] = []
    for name, field in record["lineage"]["fields"].items():
        origins = [number[o["entity_id"]] + " (edited)" * o["edited"] for o in field["origins"]]
        why = _REASONS.get(field["chosen_by"], f"the {field['chosen_by'].replace('_', ' ')}")
        is_open = len(field["candidates"]) > 1
        rows.append([name, curating.shortened(field["value"], 200), origins, why * is_open])
        for other in field["candidates"] if field["chosen_by"] != "union" else ():
            if other["value"] != field["value"]:
                holders = [number[entity_id] for entity_id in other["entity_ids"]]
                rows.append(["", curating.shortened(other["value"], 200), holders, "passed over"])
    screen.print_table([record["entity_id"], "value", "source", "why"], rows)
    print()
    screen.print_table(
        ["source", "id", "page", "jobs"],
        ([number[s["id"]], s["id"], s["page_url"], s["job_ids"]] for s in sources),
    )
    print()
