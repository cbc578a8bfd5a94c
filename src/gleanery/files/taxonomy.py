"""A taxonomy file: the categories into which `classify` sorts."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_CATEGORIES, MAX_TAXONOMY_MEGABYTES
from gleanery.core.text import clean, fold_key
from gleanery.files.reading.formats import ENDINGS, read_sheet
from gleanery.files.reading.sheet import ReadOptions, UnreadableError, as_text
from gleanery.files.reading.whole import bytes_of, text_in
from gleanery.matching.relevance.categories import PATH_MARK, Category

_NAMES = ("name", "title", "label", "category", "id")
_DESCRIPTIONS = ("description", "definition", "summary", "keywords", "examples")
_HOLDERS = ("categories", "category", "taxonomy", "children", "subcategories")
_LINE = re.compile(r"(?P<indent>[ \t]*)(?:(?P<hashes>#+) |[-*+•] |\d+[.)] )?(?P<text>.*)")
_DIVIDER = re.compile(r":(?: |$)| [-–—] |\t")
_DEEPEST = 8

Names = tuple[str, ...]


def read_taxonomy(path: Path) -> tuple[list[Category], list[str]]:
    """The categories, and warnings. One within another is named by its path."""
    ending, raw = path.suffix.lower(), bytes_of(path, MAX_TAXONOMY_MEGABYTES)
    if ending in ENDINGS and ending not in (".txt", ".json"):
        return _checked(*_of_table(path), path)
    try:
        text, warnings = text_in(raw)
        if ending in (".json", ".toml", ".yaml", ".yml"):
            found = _of_values(_parsed(text, ending), ())
        else:
            found = _of_outline(text, has_headings=ending in (".md", ".markdown"))
        categories = list(islice(found, MAX_CATEGORIES + 1))
    except UnreadableError as error:
        raise UsageError(f"Cannot read the taxonomy {path}: {error}") from error
    return _checked(categories, warnings, path)


def taxonomy_in(outline: str) -> tuple[list[Category], list[str]]:
    """As `read_taxonomy`, for the text of a plain file."""
    if not isinstance(outline, str):
        raise UsageError("Open the taxonomy as text, or give its path.")
    found = _of_outline(re.sub(r"\r+\n?", "\n", outline), has_headings=False)
    try:
        return _checked(list(islice(found, MAX_CATEGORIES + 1)), [], "given")
    except UnreadableError as error:
        raise UsageError(f"Cannot read the taxonomy: {error}") from error


def _checked(
    categories: list[Category], warnings: list[str], path: Path | str
) -> tuple[list[Category], list[str]]:
    if not categories:
        raise UsageError(
            f"The taxonomy {path} has no category. Write one a line: Name: what it is."
        )
    if len(categories) > MAX_CATEGORIES:
        raise UsageError(
            f"The taxonomy {path} has more than the limit of {MAX_CATEGORIES} entries."
        )
    seen = set()
    for name, _ in categories:
        if name.casefold() in seen:
            raise UsageError(f"The taxonomy {path} has the category {name!r} twice.")
        seen.add(name.casefold())
    return categories, warnings


def _of_table(path: Path) -> tuple[list[Category], list[str]]:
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
    return list(_of_values(known, ())), sheet.warnings


def _parsed(text: str, ending: str) -> Any:
    import yaml

    try:
        if ending == ".json":
            return json.loads(text)
        # The base loader keeps `no` and `1.10` as they are written.
        return tomllib.loads(text) if ending == ".toml" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise UnreadableError(
            f"it is not valid {ending[1:].upper()}: {clean(str(error))}."
        ) from error


def _of_values(value: Any, above: Names, depth: int = 0) -> Iterator[Category]:
    """Takes lists of names, tables of names and descriptions, and records with a name."""
    if depth > 2 * _DEEPEST:
        raise UnreadableError("it is nested too deeply.")
    if isinstance(value, list):
        for inner in value:
            yield from _of_values(inner, above, depth + 1)
    elif not isinstance(value, dict):
        yield from _named(above, _words(value), "")
    elif name := next((_words(value[key]) for key in _NAMES if _is_text(value.get(key))), None):
        yield from _described(above, name, value, depth)
    elif holders := [key for key in _HOLDERS if isinstance(value.get(key), dict | list)]:
        yield from _of_values([value[key] for key in holders], above, depth + 1)
    else:
        for key, inner in value.items():
            if isinstance(inner, dict) and set(inner).intersection((*_NAMES, *_DESCRIPTIONS)):
                yield from _described(above, _words(inner.get("name") or key), inner, depth)
            elif isinstance(inner, dict | list):
                yield from _named(above, _words(key), "")
                yield from _of_values(inner, (*above, _words(key)), depth + 1)
            else:
                yield from _named(above, _words(key), _words(inner))


def _described(above: Names, name: str, record: dict[str, Any], depth: int) -> Iterator[Category]:
    yield from _named(above, name, " ".join(_words(record.get(key)) for key in _DESCRIPTIONS))
    inner = [record[key] for key in _HOLDERS if isinstance(record.get(key), dict | list)]
    yield from _of_values(inner, (*above, name), depth + 1)


def _of_outline(text: str, *, has_headings: bool) -> Iterator[Category]:
    """`Name: description` on each line. An indented one lies within the one above."""
    lines = [found for line in text.split("\n") if (found := _LINE.fullmatch(line.rstrip()))]
    titles = [line for line in lines if line["hashes"] == "#"]
    open_: list[tuple[int, str]] = []
    for line in lines:
        words = line["text"].replace("**", "").strip()
        is_title = titles == [line]
        is_remark = words.startswith(("#", "```")) or (line["hashes"] and not has_headings)
        if is_title or is_remark or not any(map(str.isalnum, words)):
            continue
        level = len(line["hashes"]) - 10 if line["hashes"] else len(line["indent"].expandtabs(4))
        open_ = [(depth, name) for depth, name in open_ if depth < level]
        name, *description = _DIVIDER.split(words, maxsplit=1)
        yield from _named(tuple(name for _, name in open_), clean(name), " ".join(description))
        open_.append((level, clean(name)))


def _named(above: Names, name: str, description: str) -> Iterator[Category]:
    if name:
        yield Category(PATH_MARK.join((*above, name)), clean(description))


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float) and bool(str(value).strip())


def _words(value: Any) -> str:
    values = value if isinstance(value, list) else [value]
    return clean(", ".join(str(one) for one in values if _is_text(one)))
