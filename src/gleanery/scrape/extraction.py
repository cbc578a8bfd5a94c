"""Which rows and fields a user wants of a listing, and how that fits the fields that it has."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.records import utc_now
from gleanery.core.text import clean, storable
from gleanery.core.values.columns import FieldType, Value
from gleanery.core.values.context import Context, DateOrder
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field, Roles
from gleanery.extract.listing.typed_rows import cell_name, currency_name
from gleanery.html.document import Document
from gleanery.scrape.addresses import name_columns
from gleanery.scrape.structure import StoredModel, Structure

CORRECTIONS = ("renames", "rename_history", "example_fields")
"""The parts of an `ExtractionConfig` that record a user's corrections, and are no options."""


class FieldRule(StoredModel):
    name: str
    type: FieldType | None = None
    """None leaves the type to the column's values."""
    required: bool = False
    default: Value = None


class DateRange(StoredModel):
    start: str | None = None
    end: str | None = None
    date_field: str | None = None

    def place_of(self, day: str) -> Literal["before", "within", "after"]:
        if self.start and is_earlier(day, self.start):
            return "before"
        return "after" if self.end and is_earlier(self.end, day) else "within"


class ExtractionConfig(StoredModel):
    urls: list[str] = []
    """All the recipe's URLs, if it has several or one with a `{NAME}`."""
    each: dict[str, list[str]] = {}
    """The values of each `{NAME}`."""
    fill: dict[str, str] = {}
    """What to enter in the page's form, by field."""
    page_count: int | None = None
    item_count: int | None = None
    date_range: DateRange | None = None
    columns: list[str] | None = None
    """The fields to keep, in order. None keeps all."""
    renames: dict[str, str] = {}
    """From analysis's name of a field to the user's. All else here uses the user's names."""
    rename_history: list[dict[str, str]] = []
    """Each renaming in turn, by which the columns of two datasets are matched."""
    example_fields: list[str] = []
    """The fields that the user pointed at with an example."""
    rules: list[FieldRule] = []
    date_order: DateOrder | None = None
    include_raw_content: bool = False
    check_total: bool = True
    deduplicate: bool = True
    deduplicate_field: str | None = None
    """One name, or several with commas."""
    details: bool = False
    detail_columns: list[str] | None = None
    """The fields to keep of the detail pages. None keeps all."""

    @property
    def key(self) -> list[str]:
        return self.deduplicate_field.split(",") if self.deduplicate_field else []

    @property
    def is_corrected(self) -> bool:
        return bool(self.rename_history or self.example_fields)

    @property
    def address_columns(self) -> list[str]:
        """The columns that say which of several addresses a row came from."""
        return name_columns(self.each, self.fill) if self.urls else []

    @property
    def declared_types(self) -> dict[str, FieldType]:
        return {rule.name: rule.type for rule in self.rules if rule.type}

    @property
    def fields_in_rules(self) -> list[str]:
        """The names that the rules, the key and the date range refer to."""
        names = [*(rule.name for rule in self.rules), *self.key]
        if self.date_range and self.date_range.date_field:
            names.append(self.date_range.date_field)
        return names

    @property
    def limit_strategy(self) -> Literal["page_count", "item_count", "date_range"] | None:
        if self.page_count:
            return "page_count"
        if self.item_count:
            return "item_count"
        return "date_range" if self.date_range else None

    def rule_for(self, name: str) -> FieldRule:
        return next((rule for rule in self.rules if rule.name == name), FieldRule(name=name))

    def needed_cells(self, fields: Sequence[Field]) -> set[str]:
        """The cells without which the rows would not be what was asked for."""
        named = {*(self.columns or ()), *self.fields_in_rules}
        if self.details:
            named.add(Roles.of(fields).link)
        return {cell_name(f) for f in fields if self.columns is None or f.name in named}

    def without_fields(self, names: Collection[str], fields: Sequence[Field]) -> "ExtractionConfig":
        """Options that need none of the named ones among the listing's fields."""
        unneeded = {*names, *map(currency_name, names)}
        columns = self.columns or [field.name for field in fields]
        changes = {
            "columns": [name for name in columns if name not in unneeded],
            "rules": [rule for rule in self.rules if rule.name not in names],
            "deduplicate_field": ",".join(name for name in self.key if name not in names) or None,
        }
        return self.model_copy(update=changes)

    def select_columns(self, fields: Sequence[Field]) -> list[Field]:
        by_name = {field.name: field for field in fields}
        return [by_name[name] for name in self.columns or by_name]

    def context_for(self, document: Document) -> Context:
        """How to read the numbers and dates of that page."""
        return Context(document.culture, utc_now(), self.date_order)


def is_earlier(a: str, b: str) -> bool:
    """Compare two ISO 8601 values at the coarser precision. A missing zone is the other's."""
    if "T" not in a or "T" not in b:
        length = min(len(a), len(b))
        return a[:length] < b[:length]
    first, second = datetime.fromisoformat(a), datetime.fromisoformat(b)
    if first.tzinfo and second.tzinfo:
        first, second = first.astimezone(UTC), second.astimezone(UTC)
    return first.replace(microsecond=0, tzinfo=None) < second.replace(microsecond=0, tzinfo=None)


def fit_to_fields(extraction: ExtractionConfig, learned: list[Field]) -> ExtractionConfig:
    """Choose the date field and the detail columns. Raises `UsageError` for what cannot be met."""
    names, added = [field.name for field in learned], extraction.address_columns
    if extraction.columns and added:  # every row gets those, asked for or not
        kept = [name for name in extraction.columns if name not in added]
        extraction = extraction.model_copy(update={"columns": kept or None})
    if extraction.details:
        extraction = _split_off_detail_columns(extraction, names)
        choose_link_field(learned, extraction.columns)
    for name in [*(extraction.columns or ()), *extraction.fields_in_rules]:
        if name not in names and not (name in added and name in extraction.key):
            near = difflib.get_close_matches(name.lower(), names, n=1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise UsageError(
                f"The listing has no field {name!r}.{hint} It has: {', '.join(names)}."
            )
    fields = apply_declared_types(extraction, learned)
    for field in fields:
        if (default := extraction.rule_for(field.name).default) is not None:
            parse_default(field, default)
    span = extraction.date_range and _choose_date_field(extraction.date_range, fields)
    return extraction.model_copy(update={"date_range": span})


def apply_declared_types(extraction: ExtractionConfig, fields: Sequence[Field]) -> list[Field]:
    declared = extraction.declared_types
    return [replace(field, type=declared.get(field.name, field.type)) for field in fields]


def pin_types(extraction: ExtractionConfig, fields: list[Field]) -> ExtractionConfig:
    """Declare these fields' types, so that a run's columns are like the last one's."""
    rules = [extraction.rule_for(f.name).model_copy(update={"type": f.type}) for f in fields]
    names = {field.name for field in fields}
    others = [rule for rule in extraction.rules if rule.name not in names]
    return extraction.model_copy(update={"rules": rules + others})


def parse_default(field: Field, default: Value) -> Value:
    """The user's default as a value of the field's type."""
    text = str(default).strip()
    try:
        if field.type == "number":
            number = float(text)
            return int(number) if number == int(number) else number
        if field.type == "date":
            moment = datetime.fromisoformat(text)
            has_time = len(text) > len("2000-01-01")
            return moment.isoformat() if has_time else moment.date().isoformat()
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"The default for {field.name} must be a {field.type}, not {text!r}."
        ) from error
    return storable(str(default))


def choose_link_field(fields: Sequence[Field], columns: Sequence[str] | None = None) -> str:
    """The listing's field that leads to each item's page. `columns` are those that are kept."""
    if Roles.of(fields).link:
        return "link"
    pictures = ("src", f"{JSON_LD_PREFIX}image")
    links = [
        f.name for f in fields if f.type == "url" and f.attribute not in pictures and not f.multiple
    ]
    if not links:
        raise UsageError(
            "Detail pages are found by each item's link, and this listing's items have none."
        )
    kept = [name for name in links if columns is None or name in columns]
    if len(kept) != 1:
        message = "Detail pages are found by each item's link, and no field is called link."
        raise UsageError(Notice(message, "details_link_unclear", links=", ".join(links)))
    return kept[0]


def _split_off_detail_columns(extraction: ExtractionConfig, names: list[str]) -> ExtractionConfig:
    """Of the fields asked for, those that the listing lacks must come from the detail pages."""
    asked = extraction.columns or []
    elsewhere = [name for name in asked if name not in names]
    if not elsewhere:
        return extraction
    listed = [name for name in asked if name in names] or names[:1]
    return extraction.model_copy(update={"columns": listed, "detail_columns": elsewhere})


def _choose_date_field(span: DateRange, fields: list[Field]) -> DateRange:
    dates = [field.name for field in fields if field.type == "date" and not field.multiple]
    chosen = span.date_field or (dates[0] if len(dates) == 1 else "date")
    if chosen in dates:
        return span.model_copy(update={"date_field": chosen})
    message = "A date range needs one field of dates."
    if dates:
        raise UsageError(Notice(message, "date_field_unclear", fields=", ".join(dates)))
    raise UsageError(Notice(f"{message} None reads as dates.", "no_date_field"))


def rename_in_structure(structure: Structure, renames: Mapping[str, str]) -> Structure:
    """Give the fields the user's names. A renamed field keeps its role, such as the title's."""
    names, roles = resolve_renames(structure.fields, renames), Roles.of(structure.fields)
    fields = [
        f if names[f.name] == f.name else replace(f, name=names[f.name], role=roles.role_of(f.name))
        for f in structure.fields
    ]
    renamed = structure.with_fields(fields)
    if fields != structure.fields:  # other scrapes must not be given these names
        renamed.pagination.ai_analysis.analyzed_at = None
    return renamed


def rename_in_extraction(
    extraction: ExtractionConfig, fields: list[Field], renames: Mapping[str, str]
) -> ExtractionConfig:
    names, renamed = resolve_renames(fields, renames), extraction.model_copy(deep=True)
    renamed.renames = {old: new for old, new in names.items() if old != new}
    renamed.columns = renamed.columns and [names[name] for name in renamed.columns]
    for rule in renamed.rules:
        rule.name = names[rule.name]
    return renamed


def resolve_renames(fields: list[Field], renames: Mapping[str, str]) -> dict[str, str]:
    """Every field's new name, by its old one. A currency is named after its price."""
    names = {field.name: clean(renames.get(field.name, field.name)) for field in fields}
    for field in fields:
        if field.type == "currency":
            names[field.name] = currency_name(names[cell_name(field)])
    check_names(list(names.values()))
    return names


def check_names(names: Sequence[str]) -> None:
    for name in names:
        if not 0 < len(name) <= 100 or "," in name:
            raise UsageError(f"A field's name is 1 to 100 characters with no comma, not {name!r}.")
        if names.count(name) > 1:
            raise UsageError(f"Two fields would be named {name!r}.")


def find_pending_renames(
    extraction: ExtractionConfig, fields: Sequence[Field], renames: Mapping[str, str]
) -> dict[str, str]:
    """The renames that the recipe has not had yet, so that a command can be given twice."""
    names = {field.name for field in fields}
    done = {pair for step in extraction.rename_history for pair in step.items()}
    return {
        old: new
        for old, new in renames.items()
        if not ((old, new) in done and new in names and new not in renames)
    }


def record_renames(extraction: ExtractionConfig, names: Mapping[str, str]) -> ExtractionConfig:
    """Note one more renaming. `names` has the new name of each field that it changed."""
    if not names:
        return extraction
    earlier = extraction.renames
    first = {old: new for old, new in names.items() if old not in earlier.values()}
    renames = first | {learned: names.get(own, own) for learned, own in earlier.items()}
    changes = {
        "renames": {learned: own for learned, own in renames.items() if learned != own},
        "rename_history": [*extraction.rename_history, dict(names)],
        "example_fields": [names.get(name, name) for name in extraction.example_fields],
    }
    return extraction.model_copy(update=changes)


def rename_in_options(
    extraction: ExtractionConfig, saved: ExtractionConfig, names: Mapping[str, str]
) -> ExtractionConfig:
    """Rename the fields in the options that are the recipe's. Others have the new names already."""

    def rename(old: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(names.get(name, name) for name in old))

    renamed = extraction.model_copy(deep=True)
    if renamed.columns and renamed.columns == saved.columns:
        renamed.columns = rename(renamed.columns)
    if renamed.key and renamed.key == saved.key:
        renamed.deduplicate_field = ",".join(rename(renamed.key))
    span, saved_span = renamed.date_range, saved.date_range or DateRange()
    if span and span.date_field and span.date_field == saved_span.date_field:
        [span.date_field] = rename([span.date_field])
    for rule in renamed.rules:
        if rule in saved.rules:
            [rule.name] = rename([rule.name])
    renamed.rules = list({rule.name: rule for rule in renamed.rules}.values())
    return renamed


def forget_fields(extraction: ExtractionConfig, saved: ExtractionConfig) -> ExtractionConfig:
    """Drop the recipe's options that name its fields, for a scrape that gets another list."""
    naming = ("columns", "detail_columns", "deduplicate_field")
    changes: dict[str, object] = {
        name: None for name in naming if getattr(extraction, name) == getattr(saved, name)
    }
    changes["rules"] = [rule for rule in extraction.rules if rule not in saved.rules]
    return extraction.model_copy(update=changes | {"renames": {}, "example_fields": []})
