"""A user's own names for the fields that analysis finds."""

from collections.abc import Mapping
from dataclasses import replace

from gleanery.core.errors import UsageError
from gleanery.core.text import clean
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Field
from gleanery.extract.listing.typed import cell_name, currency_name
from gleanery.scrape.recipe import Extraction
from gleanery.scrape.structure import Structure


def renamed_structure(structure: Structure, renames: Mapping[str, str]) -> Structure:
    fields, renamed = structure.content_structure.typical_fields, structure.model_copy(deep=True)
    names = _new_names(fields, renames)
    if any(old != new for old, new in names.items()):  # others must not be given these names
        renamed.pagination.ai_analysis.analyzed_at = None
    roles = Roles.of(fields)
    renamed.content_structure.typical_fields = [
        f if names[f.name] == f.name else replace(f, name=names[f.name], role=roles.role_of(f.name))
        for f in fields
    ]
    return renamed


def renamed_extraction(
    extraction: Extraction, fields: list[Field], renames: Mapping[str, str]
) -> Extraction:
    names, renamed = _new_names(fields, renames), extraction.model_copy(deep=True)
    renamed.renames = {old: new for old, new in names.items() if old != new}
    renamed.columns = renamed.columns and [names[name] for name in renamed.columns]
    for rule in renamed.rules:
        rule.name = names[rule.name]
    return renamed


def _new_names(fields: list[Field], renames: Mapping[str, str]) -> dict[str, str]:
    """A currency is named after its price."""
    names = {field.name: clean(renames.get(field.name, field.name)) for field in fields}
    for field in fields:
        if field.type == "currency":
            price = names[cell_name(field)]
            names[field.name] = currency_name(price)
    for name in names.values():
        if not 0 < len(name) <= 100 or "," in name:
            raise UsageError(f"A field's name is 1 to 100 characters with no comma, not {name!r}.")
        if list(names.values()).count(name) > 1:
            raise UsageError(f"Two fields would be named {name!r}.")
    return names
