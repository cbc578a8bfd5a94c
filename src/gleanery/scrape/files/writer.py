"""Writes a stored recipe as TOML that a person can read, edit and keep in git."""

from typing import Any

import sqlalchemy as sa
import tomlkit

from gleanery.core.url_secrets import without_secrets
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Field
from gleanery.fetch.execution import Execution
from gleanery.scrape import sources
from gleanery.scrape.files.form import (
    FORMAT,
    Column,
    Datasets,
    Fetching,
    Items,
    Limits,
    Paging,
    RecipeFile,
    Rows,
)
from gleanery.scrape.recipe import Extraction, FieldRule
from gleanery.scrape.recipe_book import recipe_row
from gleanery.scrape.structure import Overrides, Structure

_HEADING = """\
# A Gleanery recipe: `gleanery run THIS_FILE` runs it. Its keys are in docs/recipe-files.md.
# Headers, cookies and keys are never written here.
"""


def recipe_text(connection: sa.Connection, user_id: str, reference: str) -> str:
    row = recipe_row(connection, user_id, reference)
    structure = sources.get_structure(connection, row.source_id, row.source_version)
    overrides = sources.get_overrides(connection, row.source_id, row.source_version)
    extraction, execution = Extraction(**row.extraction), Execution(**row.execution)
    navigation, span = structure.navigation, extraction.date_range
    written = RecipeFile(
        name=row.name,
        description=row.description,
        url=without_secrets(row.base_url),
        base_url=row.saved_from and without_secrets(row.saved_from),
        items=Items(
            selector=navigation.item_selector,
            span=navigation.item_span,
            hidden=navigation.hidden_selector,
            strict=overrides.item_selector is not None,
        ),
        paging=_paging(structure, overrides),
        limits=Limits(
            pages=extraction.page_count,
            items=extraction.item_count,
            since=span.start if span else None,
            until=span.end if span else None,
            date_field=span.date_field if span else None,
            ignore_total=not extraction.check_total,
        ),
        rows=_rows(extraction, structure),
        datasets=Datasets(**row.retention or {}),
        fetching=Fetching(
            engine=structure.engine,
            strict=overrides.engine is not None,
            delay=execution.rate_limit.delay_ms,
            concurrency=execution.rate_limit.max_concurrent,
            attempts=execution.retry.max_attempts,
            backoff=execution.retry.backoff_ms,
            timeout=execution.timeout_ms,
            ignore_robots=not execution.obey_robots,
        ),
        fields=_columns(extraction, structure),
    )
    keys = written.model_dump(exclude_defaults=True)
    keys["fetching"] = {"engine": structure.engine, **keys["fetching"]}
    return _HEADING + tomlkit.dumps(_readable({"format": FORMAT, **keys}))


def _paging(structure: Structure, overrides: Overrides) -> Paging:
    navigation = structure.navigation
    return Paging(
        strategy=structure.pagination.strategy,
        next_selector=navigation.next_selector,
        strict=None not in (overrides.next_selector, navigation.next_selector),
        url_template=navigation.href_template and without_secrets(navigation.href_template),
        start_page=navigation.start_page,
        confirmed=structure.pagination.confidence != "low",
        scroll=bool(navigation.scroll_target)
        and structure.pagination.strategy != "infinite_scroll",
    )


def _rows(extraction: Extraction, structure: Structure) -> Rows:
    # What the dates once settled must travel too: another day's page may not settle it.
    orders = {field.date_order for field in structure.plan.fields} - {None}
    return Rows(
        key=extraction.key if len(extraction.key) > 1 else extraction.deduplicate_field,
        keep_duplicates=not extraction.deduplicate,
        date_order=extraction.date_order or (orders.pop() if len(orders) == 1 else None),
        raw=extraction.include_raw_content,
        details=extraction.details,
        detail_fields=extraction.detail_columns,
    )


def _columns(extraction: Extraction, structure: Structure) -> list[Column]:
    fields = {field.name: field for field in structure.plan.fields}
    rules = {rule.name: rule for rule in extraction.rules}
    shown = extraction.columns or list(fields)
    roles = Roles.of(structure.plan.fields)
    return [
        _column(
            fields[name],
            rules.get(name, FieldRule(name=name)),
            roles.role_of(name),
            hidden=name not in shown,
        )
        for name in dict.fromkeys([*shown, *fields])
    ]


def _column(field: Field, rule: FieldRule, role: Any, *, hidden: bool) -> Column:
    kind = rule.type or field.type
    column = Column(
        name=field.name, type=kind, required=rule.required, default=rule.default, hidden=hidden
    )
    if kind == "currency":
        return column
    if kind == field.type and (field.money or field.relative):
        column.type = "price" if field.money else "age"
    column.selector, column.attribute, column.pattern = (
        field.selector,
        field.attribute,
        field.pattern,
    )
    column.multiple, column.optional = field.multiple, not field.usual
    column.role, column.shared = role, role == "link" and not field.unique
    return column


def _readable(value: Any) -> Any:
    """The same, with patterns in single quotes, where a backslash needs no doubling."""
    if isinstance(value, dict):
        return {key: _readable(held) for key, held in value.items()}
    if isinstance(value, list):
        return [_readable(held) for held in value]
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True)
    return value
