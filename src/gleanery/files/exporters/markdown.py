"""Writes rows in Markdown: as a reading list, or as the documents that they hold."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO
from urllib.parse import quote

from gleanery.core.entities.found import as_list
from gleanery.core.errors import UsageError
from gleanery.core.text import clean
from gleanery.core.urls import is_web
from gleanery.files.exporters.table import ExportTable

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_MAX_AUTHORS = 4
_UNSORTED = "Uncategorised"

Row = dict[str, Any]


def write_markdown(table: ExportTable, file: TextIO) -> None:
    text = next((column.name for column in table.columns if column.role == "document"), None)
    if text is None:
        _write_reading_list(table, file)
        return
    for number, row in enumerate(table.rows()):
        # Front matter is YAML, of which JSON's values are a part.
        facts = (f"{name}: {_as_json(value)}\n" for name, value in row.items() if name != text)
        file.write("\n" * bool(number) + f"---\n{''.join(facts)}---\n\n{row[text] or ''}\n")


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


def _write_reading_list(table: ExportTable, file: TextIO) -> None:
    """In the rows' order, under the first of each one's `categories`. Markup is escaped."""
    roles = {column.role: column.name for column in table.columns if column.role}

    def rows() -> Iterator[Row]:
        return (row | {role: row[name] for role, name in roles.items()} for row in table.rows())

    if not {"title", "link"} & {*roles, *(column.name for column in table.columns)}:
        raise UsageError("A reading list needs a title or a link column. Choose another format.")
    file.write("# Reading list\n\n")
    if table.about:
        file.write(f"{_escape(table.about)}\n\n")
    sections = dict.fromkeys(map(_category, rows()))
    if set(sections) <= {None}:
        file.writelines(_format_entries(rows()))
        return
    for number, section in enumerate(sorted(sections, key=lambda name: (name is None, name))):
        if number:
            file.write("\n")
        file.write(f"## {_escape(section or _UNSORTED)}\n\n")
        file.writelines(_format_entries(row for row in rows() if _category(row) == section))


def _category(row: Row) -> str | None:
    return next(iter(_as_strings(row.get("categories"))), None)


def _format_entries(rows: Iterator[Row]) -> Iterator[str]:
    for number, row in enumerate(rows, 1):
        link = str(row.get("link") or "")
        title = _escape(row.get("title") or link or "Untitled")
        head = f"[{title}]({quote(link, safe=':/?#@!$&*+,;=%~')})" if is_web(link) else title
        facts = _escape(" · ".join(_list_facts(row)))
        lead = f"{number}. "
        yield f"{lead}{head} — {facts}\n" if facts else f"{lead}{head}\n"
        note = row.get("summary") or row.get("description") or row.get("context")
        if note and note != row.get("title"):
            yield f"{' ' * len(lead)}> {_escape(note)}\n"


def _list_facts(row: Row) -> list[str]:
    names = _as_strings(row.get("authors") or row.get("author"))
    authors = ", ".join(names[:_MAX_AUTHORS])
    if len(names) > _MAX_AUTHORS:
        authors += " et al."
    score = row.get("relevance")
    facts = (
        authors,
        str(row.get("date") or "")[:10],
        str(row.get("kind") or "").replace("_", " "),
        f"relevance {score:.2f}" if isinstance(score, float) else "",
        f"not read: {row['error']}" if "relevance" in row and row.get("error") else "",
    )
    return list(filter(None, facts))


def _as_strings(value: Any) -> list[str]:
    return [str(one) for one in as_list(value) if one]


def _escape(value: object) -> str:
    return _MARKUP.sub(lambda mark: "\\" + mark[0], clean(str(value)))
