"""Reads a taxonomy file: the categories into which `classify` sorts."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from gleanery.core.entities.found import as_list
from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_CATEGORIES, MAX_TAXONOMY_MEGABYTES
from gleanery.core.text import clean, fold_key
from gleanery.files.readers.sheet import ReadOptions, UnreadableError, as_text
from gleanery.files.readers.tables import ENDINGS, decode_plain_text, read_bytes, read_sheet
from gleanery.matching.relevance import PATH_MARK, Category

_NAMES = ("name", "title", "label", "category", "id")
_DESCRIPTIONS = ("description", "definition", "summary", "keywords", "examples")
_CHILD_KEYS = ("categories", "category", "taxonomy", "children", "subcategories")
_LINE = re.compile(r"(?P<indent>[ \t]*)(?:(?P<hashes>#+) |[-*+•] |\d+[.)] )?(?P<text>.*)")
_DIVIDER = re.compile(r":(?: |$)| [-–—] |\t")
_MAX_DEPTH = 8

Names = tuple[str, ...]


def read_taxonomy(path: Path) -> tuple[list[Category], list[str]]:
    """The categories, and warnings. One within another is named by its path."""
    ending, raw = path.suffix.lower(), read_bytes(path, MAX_TAXONOMY_MEGABYTES)
    if ending in ENDINGS and ending not in (".txt", ".json"):
        return _read_table(path)
    try:
        text, warnings = decode_plain_text(raw)
        if ending in (".json", ".toml", ".yaml", ".yml"):
            found = _walk_values(_parse_structured(text, ending), ())
        else:
            found = _parse_outline(text, has_headings=ending in (".md", ".markdown"))
        return _validate(found, path), warnings
    except UnreadableError as error:
        raise UsageError(f"Cannot read the taxonomy {path}: {error}") from error


def parse_taxonomy(outline: str) -> tuple[list[Category], list[str]]:
    """As `read_taxonomy`, for the text of a plain file."""
    if not isinstance(outline, str):
        raise UsageError("Open the taxonomy as text, or give its path.")
    found = _parse_outline(re.sub(r"\r+\n?", "\n", outline), has_headings=False)
    return _validate(found, "given"), []


def _validate(found: Iterator[Category], path: Path | str) -> list[Category]:
    categories, subject = list(islice(found, MAX_CATEGORIES + 1)), f"The taxonomy {path}"
    if not categories:
        raise UsageError(f"{subject} has no category. Write one a line: Name: what it is.")
    if len(categories) > MAX_CATEGORIES:
        raise UsageError(f"{subject} has more than the limit of {MAX_CATEGORIES} entries.")
    seen = set()
    for name, _ in categories:
        if name.casefold() in seen:
            raise UsageError(f"{subject} has the category {name!r} twice.")
        seen.add(name.casefold())
    return categories


def _read_table(path: Path) -> tuple[list[Category], list[str]]:
    sheet = read_sheet(path, ReadOptions(expected=frozenset((*_NAMES, *_DESCRIPTIONS))))
    headers = list(map(fold_key, sheet.headers))
    if not set(headers).intersection(_NAMES):
        raise UsageError(
            f"The taxonomy {path} needs a column headed name, and may have description."
        )
    rows = [dict(zip(headers, map(as_text, row), strict=True)) for row in sheet.rows]
    known = [{name: row[name] for name in row if name in (*_NAMES, *_DESCRIPTIONS)} for row in rows]
    for number, row in zip(sheet.numbers, known, strict=True):
        if number in sheet.overlong or not any(row.get(name, "").strip() for name in _NAMES):
            fault = "more cells than the header" if number in sheet.overlong else "no name"
            raise UsageError(f"Row {number} of the taxonomy {path} has {fault}.")
    return _validate(_walk_values(known, ()), path), sheet.warnings


def _parse_structured(text: str, ending: str) -> Any:
    import yaml

    try:
        if ending == ".json":
            return json.loads(text)
        # The base loader keeps `no` and `1.10` as they are written.
        return tomllib.loads(text) if ending == ".toml" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        problem = f"it is not valid {ending[1:].upper()}: {clean(str(error))}."
        raise UnreadableError(problem) from error


def _walk_values(value: Any, parent: Names, depth: int = 0) -> Iterator[Category]:
    """Takes lists of names, tables of names and descriptions, and records with a name."""
    if depth > 2 * _MAX_DEPTH:
        raise UnreadableError("it is nested too deeply.")
    if isinstance(value, list):
        for inner in value:
            yield from _walk_values(inner, parent, depth + 1)
    elif not isinstance(value, dict):
        yield from _make_category(parent, _join_texts(value), "")
    elif names := [value[key] for key in _NAMES if _is_text(value.get(key))]:
        yield from _walk_record(parent, _join_texts(names[0]), value, depth)
    elif children := _find_children(value):
        yield from _walk_values(children, parent, depth + 1)
    else:
        for key, inner in value.items():
            if isinstance(inner, dict) and set(inner).intersection((*_NAMES, *_DESCRIPTIONS)):
                yield from _walk_record(parent, _join_texts(inner.get("name") or key), inner, depth)
            elif isinstance(inner, dict | list):
                yield from _make_category(parent, _join_texts(key), "")
                yield from _walk_values(inner, (*parent, _join_texts(key)), depth + 1)
            else:
                yield from _make_category(parent, _join_texts(key), _join_texts(inner))


def _walk_record(
    parent: Names, name: str, record: dict[str, Any], depth: int
) -> Iterator[Category]:
    description = " ".join(_join_texts(record.get(key)) for key in _DESCRIPTIONS)
    yield from _make_category(parent, name, description)
    yield from _walk_values(_find_children(record), (*parent, name), depth + 1)


def _find_children(record: dict[str, Any]) -> list[Any]:
    return [record[key] for key in _CHILD_KEYS if isinstance(record.get(key), dict | list)]


def _parse_outline(text: str, *, has_headings: bool) -> Iterator[Category]:
    """`Name: description` on each line. An indented one lies within the one above."""
    lines = [found for line in text.split("\n") if (found := _LINE.fullmatch(line.rstrip()))]
    titles = [line for line in lines if line["hashes"] == "#"]
    parents: list[tuple[int, str]] = []
    for line in lines:
        words = line["text"].replace("**", "").strip()
        is_title = titles == [line]
        is_remark = words.startswith(("#", "```")) or (line["hashes"] and not has_headings)
        if is_title or is_remark or not any(map(str.isalnum, words)):
            continue
        # Every heading is above every list item, whose level is its indentation.
        level = len(line["hashes"]) - 10 if line["hashes"] else len(line["indent"].expandtabs(4))
        parents = [(depth, name) for depth, name in parents if depth < level]
        name, *description = _DIVIDER.split(words, maxsplit=1)
        above = tuple(parent for _, parent in parents)
        yield from _make_category(above, clean(name), " ".join(description))
        parents.append((level, clean(name)))


def _make_category(parent: Names, name: str, description: str) -> Iterator[Category]:
    if name:
        yield Category(PATH_MARK.join((*parent, name)), clean(description))


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float) and bool(str(value).strip())


def _join_texts(value: Any) -> str:
    return clean(", ".join(str(one) for one in as_list(value) if _is_text(one)))
