"""Writes a stored recipe as TOML that a person can read, edit and keep in git."""

from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
import tomlkit

from gleanery.core.options import PaceOptions, RobotsOptions
from gleanery.core.urls.secrets import without_secrets
from gleanery.extract.listing.plan import Field, Roles
from gleanery.fetch.execution import Execution
from gleanery.scrape.extraction import ExtractionConfig, FieldRule
from gleanery.scrape.options import RowOptions
from gleanery.scrape.recipe_files.schema import (
    FORMAT,
    DatasetsSection,
    FetchingSection,
    FieldSection,
    ItemsSection,
    LimitsSection,
    PagingSection,
    RecipeFile,
    RowsSection,
)
from gleanery.scrape.recipes import sources, store
from gleanery.scrape.request import options_of
from gleanery.scrape.structure import Overrides, Structure

_HEADING = """\
# A Gleanery recipe: `gleanery run THIS_FILE` runs it. See docs/reference/recipe-files.md.
# Headers, cookies and keys are never written here.
"""


def export_recipe(connection: sa.Connection, user_id: str, reference: str) -> str:
    row = store.get_row(connection, user_id, reference)
    source = sources.get_pinned_version(connection, row)
    structure, overrides = source.structure, source.overrides
    extraction, execution = ExtractionConfig(**row.extraction), Execution(**row.execution)
    navigation = structure.navigation
    limits, rows = options_of(extraction)
    file = RecipeFile(
        name=row.name,
        description=row.description,
        url=without_secrets(row.base_url),
        base_url=row.saved_from and without_secrets(row.saved_from),
        items=ItemsSection(
            selector=navigation.item_selector,
            span=navigation.item_span,
            hidden=navigation.hidden_selector,
            strict=overrides.item_selector is not None,
        ),
        paging=_paging_section(structure, overrides),
        limits=LimitsSection(**asdict(limits)),
        rows=_rows_section(rows, extraction, structure),
        datasets=DatasetsSection(**row.retention or {}),
        fetching=_fetching_section(execution, structure, overrides),
        fields=_field_sections(extraction, structure),
    )
    keys = file.model_dump(exclude_defaults=True)
    keys["fetching"] = {"engine": structure.engine, **keys["fetching"]}
    return _HEADING + tomlkit.dumps(_quote_patterns({"format": FORMAT, **keys}))


def _paging_section(structure: Structure, overrides: Overrides) -> PagingSection:
    navigation = structure.navigation
    return PagingSection(
        strategy=structure.strategy,
        next_selector=navigation.next_selector,
        strict=None not in (overrides.next_selector, navigation.next_selector),
        url_template=navigation.href_template and without_secrets(navigation.href_template),
        start_page=navigation.start_page,
        confirmed=structure.pagination.confidence != "low",
        scroll=bool(navigation.scroll_target) and structure.strategy != "infinite_scroll",
    )


def _rows_section(
    rows: RowOptions, extraction: ExtractionConfig, structure: Structure
) -> RowsSection:
    # The order of day and month that was learned is written too: another day's may not show it.
    orders = {field.date_order for field in structure.fields} - {None}
    if rows.date_order is None and len(orders) == 1:
        rows.date_order = orders.pop()
    return RowsSection(**asdict(rows), detail_fields=extraction.detail_columns)


def _fetching_section(
    execution: Execution, structure: Structure, overrides: Overrides
) -> FetchingSection:
    pace = PaceOptions(
        delay=execution.rate_limit.delay_ms,
        concurrency=execution.rate_limit.max_concurrent,
        attempts=execution.retry.max_attempts,
        backoff=execution.retry.backoff_ms,
        timeout=execution.timeout_ms,
    )
    options = asdict(pace) | asdict(RobotsOptions(ignore_robots=not execution.obey_robots))
    return FetchingSection(engine=structure.engine, strict=overrides.engine is not None, **options)


def _field_sections(extraction: ExtractionConfig, structure: Structure) -> list[FieldSection]:
    fields = {field.name: field for field in structure.fields}
    shown = extraction.columns or list(fields)
    roles = Roles.of(structure.fields)
    return [
        _field_section(
            fields[name], extraction.rule_for(name), roles.role_of(name), name not in shown
        )
        for name in dict.fromkeys([*shown, *fields])
    ]


def _field_section(field: Field, rule: FieldRule, role: Any, hidden: bool) -> FieldSection:
    kind = rule.type or field.type
    column = FieldSection(
        name=field.name, type=kind, required=rule.required, default=rule.default, hidden=hidden
    )
    if kind == "currency":
        return column
    if kind == field.type and (field.money or field.relative):
        column.type = "price" if field.money else "age"
    column.selector, column.attribute = field.selector, field.attribute
    column.pattern = field.pattern
    column.multiple, column.optional = field.multiple, not field.usual
    column.role, column.shared = role, role == "link" and not field.unique
    return column


def _quote_patterns(value: Any) -> Any:
    """The same, with patterns in single quotes, where a backslash needs no doubling."""
    if isinstance(value, dict):
        return {key: _quote_patterns(held) for key, held in value.items()}
    if isinstance(value, list):
        return [_quote_patterns(held) for held in value]
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True)
    return value
