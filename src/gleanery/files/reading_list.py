"""Rows as a reading list in Markdown. Whatever they hold stays text."""

import re
from collections.abc import Iterator
from typing import Any, TextIO
from urllib.parse import quote

from gleanery.core.errors import UsageError
from gleanery.core.text import clean
from gleanery.core.urls import is_web
from gleanery.files.table import Table

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_MOST_AUTHORS = 4
_UNSORTED = "Uncategorised"

Row = dict[str, Any]


def write_reading_list(table: Table, file: TextIO) -> None:
    """In the rows' order, under the first of each one's `categories` if there are any."""
    roles = {column.role: column.name for column in table.columns if column.role}

    def rows() -> Iterator[Row]:
        return (row | {role: row[name] for role, name in roles.items()} for row in table.rows())

    if not {"title", "link"} & {*roles, *(column.name for column in table.columns)}:
        raise UsageError("A reading list needs a title or a link column. Choose another format.")
    file.write("# Reading list\n\n")
    if table.about:
        file.write(f"{_text(table.about)}\n\n")
    sections = dict.fromkeys(map(_category, rows()))
    if set(sections) <= {None}:
        file.writelines(_entries(rows()))
        return
    for place, section in enumerate(sorted(sections, key=lambda name: (name is None, name))):
        file.write("\n" * bool(place) + f"## {_text(section or _UNSORTED)}\n\n")
        file.writelines(_entries(row for row in rows() if _category(row) == section))


def _category(row: Row) -> str | None:
    return next(iter(_several(row.get("categories"))), None)


def _entries(rows: Iterator[Row]) -> Iterator[str]:
    for number, row in enumerate(rows, 1):
        link = str(row.get("link") or "")
        title = _text(row.get("title") or link or "Untitled")
        head = f"[{title}]({quote(link, safe=':/?#@!$&*+,;=%~')})" if is_web(link) else title
        facts = _text(" · ".join(_facts(row)))
        lead = f"{number}. "
        yield f"{lead}{head}{' — ' * bool(facts)}{facts}\n"
        note = row.get("summary") or row.get("description") or row.get("context")
        if note and note != row.get("title"):
            yield f"{' ' * len(lead)}> {_text(note)}\n"


def _facts(row: Row) -> list[str]:
    names = _several(row.get("authors") or row.get("author"))
    authors = ", ".join(names[:_MOST_AUTHORS]) + " et al." * (len(names) > _MOST_AUTHORS)
    score = row.get("relevance")
    facts = (
        authors,
        str(row.get("date") or "")[:10],
        str(row.get("kind") or "").replace("_", " "),
        f"relevance {score:.2f}" if isinstance(score, float) else "",
        f"not read: {row['error']}" if "relevance" in row and row.get("error") else "",
    )
    return list(filter(None, facts))


def _several(value: Any) -> list[str]:
    return [str(one) for one in (value if isinstance(value, list) else [value]) if one]


def _text(value: object) -> str:
    return _MARKUP.sub(lambda mark: "\\" + mark[0], clean(str(value)))
