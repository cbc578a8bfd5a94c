"""Entities of any type, from a listing's columns or a page's labels that bear its fields' names."""

from collections.abc import Mapping
from datetime import datetime, time
from itertools import pairwise

from gleanery.core.entities.found import as_list
from gleanery.core.entities.types import EntityType
from gleanery.core.values.columns import read_number
from gleanery.core.values.context import Context
from gleanery.extract.entities.drafts import Draft, field_words
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import name_key, normalize
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.typed_rows import convert_row

_LONGEST_LABEL = 40


def find_labelled_entities(page: TextPage, entity_type: EntityType) -> list[Draft]:
    """The page must show that it is about the type: by its name, or by enough of its fields."""
    fields = {
        word: name
        for name, field in reversed(entity_type.fields.items())
        for word in field_words(name, field)
    }
    names = {normalize(entity_type.name), normalize(entity_type.noun)}
    is_named = any(f" {name} " in f" {page.topic} " for name in names)
    subject = _read_labels(page, entity_type, fields, is_named)
    return subject or _read_listing(page, entity_type, fields, is_named)


def _read_listing(
    page: TextPage, entity_type: EntityType, fields: Mapping[str, str], is_named: bool
) -> list[Draft]:
    context = _context(page)
    plan = learn_list(page.document, context)
    if plan is None:
        return []
    usual = {"title": entity_type.label, "link": fields.get("url")}
    targets = {f.name: fields.get(name_key(f.name)) or usual.get(f.name) for f in plan.fields}
    matched = {t for column, t in targets.items() if t and column not in (*usual, "description")}
    if not is_named and len(matched) < 2:
        return []
    drafts = []
    for row in extract(page.document, plan):
        given: dict[str, list[str]] = {}
        flags: list[str] = []
        for column, value in convert_row(row.cells, plan.fields, context).items():
            if (target := targets.get(column)) and value is not None:
                kind = entity_type.fields[target].kind
                shown = value if kind in ("date", "number", "url") else row.cells.get(column, value)
                texts = [str(one) for one in as_list(shown)]
                if kind == "number" and isinstance(as_list(shown)[0], str):
                    texts = _parse_numbers(texts, target, context, flags)
                given.setdefault(target, texts)
        source = "\n".join(map(page.lines.text_of, page.tree.elements_of(list(row.parts))))
        confidence = 0.5 + 0.1 * min(len(matched), 3)
        drafts.append(Draft((), {}, "list", confidence, source, flags=flags, fields=given))
    return drafts


def _read_labels(
    page: TextPage, entity_type: EntityType, fields: Mapping[str, str], is_named: bool
) -> list[Draft]:
    """The page's heading, with the values that stand after a field's name."""
    if page.heading is None or normalize(page.heading.text) == normalize(entity_type.name):
        return []
    texts = [line.text for line in page.content_lines]
    given: dict[str, list[str]] = {}
    source = [page.heading.text]
    for text, following in pairwise([*texts, ""]):
        label, _, value = text[: _LONGEST_LABEL * 10].partition(":")
        if len(label) < _LONGEST_LABEL and (name := fields.get(name_key(label))):
            value = value.strip() or following
            if name in given or name_key(value) in fields:
                return []  # the labels of a list, or the head of a table
            given[name] = value.split(", ") if entity_type.fields[name].multiple else [value]
            source.append(f"{label}: {value}")
    if len(given) < (1 if is_named else 2):
        return []
    props = {"name": page.heading.text, "url": page.document.url}
    flags: list[str] = []
    for name in (name for name in given if entity_type.fields[name].kind == "number"):
        given[name] = _parse_numbers(given[name], name, _context(page), flags)
    return [Draft((), props, "page", 0.7, "\n".join(source), flags=flags, fields=given)]


def _context(page: TextPage) -> Context:
    return Context(page.document.culture, datetime.combine(page.today, time(12)).astimezone())


def _parse_numbers(texts: list[str], name: str, context: Context, flags: list[str]) -> list[str]:
    """The numbers as the page's language means them. A text that is not understood is flagged."""
    numbers = [(text, read_number(text, context)) for text in texts]
    flags += [f"Left out {name}: {text!r} is not understood." for text, n in numbers if n is None]
    return [str(number) for _, number in numbers if number is not None]
