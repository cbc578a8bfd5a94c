"""Entities of any type, from a listing's columns or a page's labels that bear its fields' names."""

from collections.abc import Mapping
from datetime import datetime, time

from gleanery.core.entities.types import EntityType
from gleanery.core.values.columns import read_number
from gleanery.core.values.context import Context
from gleanery.extract.entities.cues import name_key, plain
from gleanery.extract.entities.draft import Draft, several
from gleanery.extract.entities.mapping import field_words
from gleanery.extract.entities.page import Page
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.typed_rows import convert_row

_LONGEST_LABEL = 40


def labelled_things(page: Page, entity_type: EntityType) -> list[Draft]:
    """The page must show that it is about the type: by its name, or by enough of its fields."""
    fields = {
        word: name
        for name, field in reversed(entity_type.fields.items())
        for word in field_words(name, field)
    }
    names = {plain(entity_type.name), plain(entity_type.noun)}
    is_named = any(f" {name} " in f" {page.topic} " for name in names)
    return _subject(page, entity_type, fields, is_named) or listed_things(
        page, entity_type, fields, is_named
    )


def listed_things(
    page: Page, entity_type: EntityType, fields: Mapping[str, str], is_named: bool
) -> list[Draft]:
    context = _context(page)
    plan = learn_list(page.document, context)
    if plan is None:
        return []
    usual = {"title": entity_type.label, "link": fields.get("url")}
    targets = {f.name: fields.get(name_key(f.name)) or usual.get(f.name) for f in plan.fields}
    telling = {t for column, t in targets.items() if t and column not in (*usual, "description")}
    if len(telling) < 2 - 2 * is_named:
        return []
    drafts = []
    for row in extract(page.document, plan):
        given: dict[str, list[str]] = {}
        flags: list[str] = []
        for column, value in convert_row(row.cells, plan.fields, context).items():
            if (target := targets.get(column)) and value is not None:
                kind = entity_type.fields[target].kind
                shown = value if kind in ("date", "number", "url") else row.cells.get(column, value)
                texts = [str(one) for one in several(shown)]
                if kind == "number" and isinstance(several(shown)[0], str):
                    texts = _numbers(texts, target, context, flags)
                given.setdefault(target, texts)
        source = "\n".join(map(page.lines.text_of, page.tree.elements_of(list(row.parts))))
        confidence = 0.5 + 0.1 * min(len(telling), 3)
        drafts.append(Draft((), {}, "list", confidence, source, flags=flags, fields=given))
    return drafts


def _subject(
    page: Page, entity_type: EntityType, fields: Mapping[str, str], is_named: bool
) -> list[Draft]:
    """The page's heading, with the values that stand after a field's name."""
    if page.heading is None or plain(page.heading.text) == plain(entity_type.name):
        return []
    lines = [line for line in page.lines.all if not page.is_furniture(line.block)]
    texts = [page.text[line.start : line.end] for line in lines]
    given: dict[str, list[str]] = {}
    source = [page.heading.text]
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        label, _, value = text[: _LONGEST_LABEL * 10].partition(":")
        if len(label) < _LONGEST_LABEL and (name := fields.get(name_key(label))):
            value = value.strip() or following
            if name in given or name_key(value) in fields:
                return []  # the labels of a list, or the head of a table
            given[name] = value.split(", ") if entity_type.fields[name].multiple else [value]
            source.append(f"{label}: {value}")
    if len(given) < 2 - is_named:
        return []
    props = {"name": page.heading.text, "url": page.document.url}
    flags: list[str] = []
    for name in (name for name in given if entity_type.fields[name].kind == "number"):
        given[name] = _numbers(given[name], name, _context(page), flags)
    return [Draft((), props, "page", 0.7, "\n".join(source), flags=flags, fields=given)]


def _context(page: Page) -> Context:
    return Context(page.document.culture, datetime.combine(page.today, time(12)).astimezone())


def _numbers(texts: list[str], name: str, context: Context, flags: list[str]) -> list[str]:
    """The numbers as the page's language means them. A text that is not understood is flagged."""
    numbers = [(text, read_number(text, context)) for text in texts]
    flags += [f"Left out {name}: {text!r} is not understood." for text, n in numbers if n is None]
    return [str(number) for _, number in numbers if number is not None]
