"""The workspace's operations on entity types, and those that send a table to review.

`review/`, `similarity/` and `golden/` each have a `service.py` for the later stages.
"""

from pathlib import Path

from gleanery.context import WorkspaceContext
from gleanery.core.entities.types import EntityType, read_type, type_text
from gleanery.core.paths import expand_path
from gleanery.curate import type_changes
from gleanery.curate.imports.formats import FormatHints, parse_decimal_mark
from gleanery.curate.imports.importer import ImportRequest, import_table
from gleanery.curate.imports.mapping import ColumnChoices
from gleanery.curate.imports.sources import load_dataset, load_file
from gleanery.curate.schemas import AddTypeResult, ImportResult, TypeInfo
from gleanery.curate.type_store import describe_types, find_type


def list_types(context: WorkspaceContext) -> list[TypeInfo]:
    """Every entity type's definition, with its `version` and its number of `entities`."""
    with context.database.read() as connection:
        return describe_types(connection)


def get_type(context: WorkspaceContext, name: str) -> EntityType:
    with context.database.read() as connection:
        return find_type(connection, name)


def export_type(context: WorkspaceContext, type: str) -> str:
    """The type as TOML, which can be edited and added again."""
    return type_text(get_type(context, type))


def add_type(context: WorkspaceContext, path: str | Path) -> AddTypeResult:
    """Store the type that a TOML file describes. Returns its `version` and the `changes`."""
    return define_type(context, read_type(expand_path(path)))


def define_type(context: WorkspaceContext, entity_type: EntityType) -> AddTypeResult:
    with context.database.write() as connection:
        return type_changes.add_type(connection, entity_type)


def import_file(
    context: WorkspaceContext,
    path: str | Path,
    type: str | Path,
    *,
    mapping: ColumnChoices | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    skip_unfit: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Send the rows of a CSV, XLSX or JSON file to review, all or none.

    The arguments are the flags of `gleanery import`. `type` is a name, or a `Path` to a type file,
    which is added too.
    """
    request = _import_request(context, type, mapping, date_order, decimal, skip_unfit, dry_run)
    source = load_file(
        expand_path(path),
        request.entity_type,
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        header_row=header_row,
    )
    return import_table(context.database, context.user, source, request)


def import_dataset(
    context: WorkspaceContext,
    dataset: str,
    type: str | Path,
    *,
    mapping: ColumnChoices | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    skip_unfit: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Send a dataset's new and changed rows to review. A recipe stands for its active one."""
    request = _import_request(context, type, mapping, date_order, decimal, skip_unfit, dry_run)
    with context.database.read() as connection:
        source = load_dataset(connection, context.user, dataset)
    return import_table(context.database, context.user, source, request)


def _import_request(
    context: WorkspaceContext,
    type: str | Path,
    mapping: ColumnChoices | None,
    date_order: str | None,
    decimal: str | None,
    skip_unfit: bool,
    dry_run: bool,
) -> ImportRequest:
    # Text never names a file, so that a server can pass on what it is sent.
    entity_type = (
        read_type(expand_path(type)) if isinstance(type, Path) else get_type(context, type)
    )
    order = context.settings.overridden(date_order=date_order).date_order
    hints = FormatHints(order, parse_decimal_mark(decimal))
    adds_type = isinstance(type, Path)
    return ImportRequest(entity_type, adds_type, mapping or {}, hints, skip_unfit, dry_run)
