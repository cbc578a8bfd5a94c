"""Fits what a user asked for to the fields that a listing has."""

import difflib
from dataclasses import replace

from gleanery.core.errors import UsageError
from gleanery.extract.listing.plan import Field
from gleanery.scrape.details.state import link_field
from gleanery.scrape.gathering import default_for
from gleanery.scrape.recipe import Extraction, FieldRule


def fitted(extraction: Extraction, learned: list[Field]) -> tuple[Extraction, list[Field]]:
    """The extraction with its date field chosen, and the fields with the types that it declares."""
    span = extraction.date_range
    names = [field.name for field in learned]
    if extraction.details:
        extraction = _with_detail_columns(extraction, names)
        link_field(learned, extraction.columns)
    for name in extraction.named_fields:
        if name not in names:
            near = difflib.get_close_matches(name.lower(), names, n=1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise UsageError(
                f"The listing has no field {name!r}.{hint} It has: {', '.join(names)}."
            )
    rules = {rule.name: rule for rule in extraction.rules}
    fields = []
    for field in learned:
        if rule := rules.get(field.name):
            field = replace(field, type=rule.type or field.type)
            if rule.default is not None:
                default_for(field, rule.default)
        fields.append(field)
    if span:
        dates = [field.name for field in fields if field.type == "date" and not field.multiple]
        chosen = span.date_field or (
            "date" if "date" in dates else dates[0] if len(dates) == 1 else None
        )
        if chosen not in dates:
            choice = (
                f"Name one with --date-field: {', '.join(dates)}."
                if dates
                else "None reads as dates; --type FIELD=date reads the values that do."
            )
            raise UsageError(f"A date range needs one field of dates. {choice}")
        span = span.model_copy(update={"date_field": chosen})
    return extraction.model_copy(update={"date_range": span}), fields


def _with_detail_columns(extraction: Extraction, names: list[str]) -> Extraction:
    """Of the fields asked for, those that the listing lacks must come from the detail pages."""
    asked = extraction.columns or []
    elsewhere = [name for name in asked if name not in names]
    if not elsewhere:
        return extraction
    listed = [name for name in asked if name in names] or names[:1]
    return extraction.model_copy(update={"columns": listed, "detail_columns": elsewhere})


def with_types_held(extraction: Extraction, fields: list[Field]) -> Extraction:
    """The extraction with every type declared, so that a run's columns are like the last one's."""
    rules = {rule.name: rule for rule in extraction.rules}
    held = [
        rules.get(field.name, FieldRule(name=field.name)).model_copy(update={"type": field.type})
        for field in fields
    ]
    return extraction.model_copy(update={"rules": held})
