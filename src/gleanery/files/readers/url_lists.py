"""Reads a list of URLs as people have one.

That is plain text, Markdown, a table, JSON, BibTeX, bookmarks, OPML or a sitemap. The content
decides the format, not the ending.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_LIST_MEGABYTES, MAX_URL_LENGTH
from gleanery.core.text import clean, fold_key
from gleanery.core.urls import origin, split_login, web_url
from gleanery.core.urls.in_text import find_urls, identifier_url, without_punctuation
from gleanery.files.readers.delimited import DECLARED_SEPARATOR, NO_SEPARATOR, DelimitedRows
from gleanery.files.readers.json_rows import decode_json_values
from gleanery.files.readers.sheet import Cell, FormattedCell, ReadOptions, UnreadableError, as_text
from gleanery.files.readers.tables import WORKBOOK_SIGNATURES, decode_plain_text, read_bytes
from gleanery.files.readers.workbook_formatting import URL_HEADERS
from gleanery.files.readers.workbooks import read_workbook

NOT_A_URL = "it is not a URL"

_BARE_URL = re.compile(
    r"(?://)?(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]|[\w-]+(?=:\d)"
    r"|(?:[^\W_][\w-]*\.)+(?P<ending>[^\W\d_]{2,}|xn--[\w-]+)\.?)(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_FILE_ENDINGS = frozenset(
    "txt csv tsv md html htm opml xml json jsonl xls xlsx ods pdf doc docx list urls".split()
)
_HOST = re.compile(r"[\w.:-]+")
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|opml|head|body|meta|dl|ul|urlset|a\s)", re.I)
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{])')
_SEPARATORS = "\t;,"
_SEPARATED_SHARE = 0.6
_REMARK = re.compile(r"#|//\s|//https?:|;|```|~~~|[-=*_|:\s]+$")
_BULLET = re.compile(r"(?:(?:[-*+•>]|\d+[.)]|\[[ xX]\])\s+)+")
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_LINK = re.compile(r"\]\(\s*(?:<([^<>]*)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+[\"'][^)]*)?\s*\)")
_LINK_TEXT = re.compile(r"\[[^\[\]]*(?=\]\()")
_NEXT_URL = re.compile(r"[,;|](?=https?://)", re.IGNORECASE)
_LABEL_HEADERS = ("source", "label")
_HEADER_ROWS = 10
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(
    r"""<(a|outline)\s((?:[^<>"']|"[^"]*"|'[^']*')*+)>"""
    r"|<loc>\s*(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))",
    re.I,
)
_ATTRIBUTE = re.compile(r"""([\w:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, `&copy=1` is a parameter
_BIBTEX_ENTRY = re.compile(r"^[ \t]*@(?!string|comment|preamble)\w+ ?\{([^\s,]*),", re.I | re.M)
_BIBTEX_URL_FIELDS = ("url", "doi", "eprint", "howpublished", "journal", "note")
_BIBTEX_FIELD = re.compile(rf'\b({"|".join(_BIBTEX_URL_FIELDS)})\s*=\s*[{{"]([^\n"]*)', re.I)


class UrlEntry(NamedTuple):
    text: str
    place: str = ""
    """Where it stands, as `line 4 of urls.txt`."""
    label: str | None = None


class UrlList(NamedTuple):
    entries: list[UrlEntry]
    warnings: list[str]


class NotAUrlError(UsageError):
    """The message is the reason."""


def read_url_file(path: Path, *, wants_feeds: bool) -> UrlList:
    return read_url_list(read_bytes(path, MAX_LIST_MEGABYTES), path.name, wants_feeds=wants_feeds)


def read_url_list(raw: bytes, name: str, *, wants_feeds: bool) -> UrlList:
    """With `wants_feeds`, an OPML entry stands for its feed, and else for its site."""
    try:
        if len(raw) > MAX_LIST_MEGABYTES << 20:
            raise UnreadableError(f"it is larger than the limit of {MAX_LIST_MEGABYTES} MB.")
        if raw.startswith(WORKBOOK_SIGNATURES):
            sheet = read_workbook(raw, ReadOptions(header_row=0))
            rows = zip(sheet.numbers, sheet.rows, strict=True)
            return UrlList(list(_parse_rows(rows, name)), sheet.warnings)
        text, encoding_warnings = decode_plain_text(raw)
        warnings: list[str] = []
        entries = list(_parse_text(text, name, wants_feeds, warnings))
    except UnreadableError as error:
        raise UsageError(f"Cannot read {name}: {error}") from error
    if all((entry.text + (entry.label or "")).isascii() for entry in entries):
        return UrlList(entries, warnings)  # a guessed encoding cannot have changed them
    return UrlList(entries, encoding_warnings + warnings)


def parse_url(text: str) -> str:
    """The URL, with a missing scheme supplied. A word, or a file's name, is not taken for one."""
    typed = identifier_url(clean(text)) or clean(text)
    scheme, found, rest = typed.partition("://")
    if found and scheme.lower() == "feed":
        typed = rest
    elif found and scheme.isalpha() and scheme.lower() not in ("http", "https"):
        raise NotAUrlError("it is not http or https")
    if not (re.match(r"(?i)https?://[^\s/]", typed) or is_bare_url(typed)):
        raise NotAUrlError(NOT_A_URL)
    try:
        url = web_url(typed.removeprefix("//"))
    except UsageError as error:
        raise NotAUrlError(NOT_A_URL) from error
    if not _HOST.fullmatch(origin(url).host):
        raise NotAUrlError(NOT_A_URL)
    if split_login(url)[1]:
        raise NotAUrlError("it holds a login, which would not be sent")
    if len(url) > MAX_URL_LENGTH:
        raise NotAUrlError(f"it is longer than the limit of {MAX_URL_LENGTH:,} characters")
    return url


def is_bare_url(text: str) -> bool:
    found = _BARE_URL.fullmatch(text[: 2 * MAX_URL_LENGTH])
    if found is None:
        return False
    has_path = "/" in text.strip("/")
    return has_path or (found["ending"] or "").lower() not in _FILE_ENDINGS


def _looks_like_url(text: str) -> bool:
    is_named = re.match(r"(?i)(?:https?|feed)://\S", text) or identifier_url(text)
    return bool(is_named) or is_bare_url(text)


def _parse_text(text: str, name: str, wants_feeds: bool, warnings: list[str]) -> Iterator[UrlEntry]:
    ending = Path(name).suffix.lower()
    if _MARKUP.match(re.sub(r"(?s)^\s*<!--.*?-->", "", text[:5000])) and ending != ".md":
        if re.search(r"<(?:rss|feed)\b", text[:2000]):
            raise UnreadableError("it is a feed. Add the feed's own URL as a source.")
        return _parse_markup(text, name, wants_feeds=wants_feeds)
    if ending != ".md" and _BIBTEX_ENTRY.search(text[:20_000]):
        return _parse_bibtex(text, name)
    if _JSON.match(text):
        return (UrlEntry(url, name) for url in _find_json_urls(text))
    if (declared := DECLARED_SEPARATOR.match(text)) and declared[1] != '"':
        rows = DelimitedRows(text[declared.end() :], declared[1])
    elif separator := _detect_separator(text, is_table=ending in (".csv", ".tsv")):
        rows = DelimitedRows(text, separator)
    else:
        return _parse_lines(text, name, is_markdown=ending in (".md", ".markdown"))
    numbered = list(enumerate(rows, 1))
    warnings += rows.warnings.values()
    return _parse_rows(numbered, name)


def _detect_separator(text: str, *, is_table: bool) -> str | None:
    """None for a plain list, in which a comma may be part of a URL."""
    lines = [line for line in text[:100_000].splitlines() if line.strip() and line[0] != "#"][:200]
    for line in lines[:5]:
        for mark in (*_SEPARATORS, NO_SEPARATOR):  # unsplit, `source,url` is the header `sourceurl`
            is_header = URL_HEADERS.intersection(map(fold_key, line.split(mark)))
            if is_header and (mark in line or mark == NO_SEPARATOR):
                return mark
    counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    mark = max(counts, key=counts.__getitem__)
    is_even = len({line.count(mark) for line in lines}) == 1 and len(lines) > 1
    has_one_url = not any(re.search(rf"://.*{mark}\s*https?://", line) for line in lines)
    is_split = counts[mark] > len(lines) * _SEPARATED_SHARE and "](" not in text
    return mark if is_split and (is_table or (is_even and has_one_url)) else None


def _find_json_urls(text: str) -> Iterator[str]:
    try:
        pending: list[tuple[str, Any]] = [("url", list(decode_json_values(text)))]
    except (json.JSONDecodeError, RecursionError) as error:
        raise UnreadableError(f"it is not valid JSON ({error}).") from error
    while pending:
        key, value = pending.pop()
        if isinstance(value, list):
            pending += [(key, inner) for inner in reversed(value)]
        elif isinstance(value, dict):
            is_named = URL_HEADERS.intersection(map(fold_key, value))
            inner = [(fold_key(k), v) for k, v in value.items()]
            pending += [(k, v) for k, v in inner if k in URL_HEADERS or not is_named][::-1]
        elif isinstance(value, str):
            if key in URL_HEADERS or ("://" in value[:10] and _looks_like_url(value)):
                yield value


def _strip_comments(text: str) -> str:
    """The text without its HTML comments, but with their line ends, so that line numbers hold."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def _parse_lines(text: str, name: str, *, is_markdown: bool) -> Iterator[UrlEntry]:
    """Each line's URLs, or else the line itself. In Markdown, prose is not a faulty entry."""
    is_markdown = is_markdown or bool(_LINK.search(text))
    uncommented = _strip_comments(text)
    for number, written in enumerate(re.split(r"\r*\n|\r", uncommented), 1):
        line = written.strip(" \t\xa0\ufeff\u200b")
        is_heading = is_markdown and line.startswith("#") and _LINK.search(line)
        if not line or (_REMARK.match(line) and not is_heading):
            continue
        bullet = _BULLET.match(line)
        rest = _IMAGE.sub("", line[bullet.end() if bullet else 0 :])
        urls = _find_line_urls(re.split(r"\s#\s", rest)[0] if not is_markdown else rest)
        is_entry = not is_markdown or (bullet and rest and "](#" not in rest)
        if is_entry and not urls:
            urls = [rest]
        for url in urls:
            yield UrlEntry(url, f"line {number:,} of {name}")


def _find_line_urls(line: str) -> list[str]:
    if not re.search(r"[\s<>\"\[]", line) and _looks_like_url(line):
        return [url.rstrip(",;") for url in _NEXT_URL.split(line)]
    found = [(link.start(), link[1] or link[2] or "") for link in _LINK.finditer(line)]
    blanked = line
    for pattern in (_LINK_TEXT, _LINK):
        blanked = pattern.sub(lambda part: " " * len(part[0]), blanked)
    for url, start, _ in find_urls(_NEXT_URL.sub(" ", blanked)):
        if "://" in blanked or "](" not in line:  # a DOI beside a link names the same work
            found.append((start, url))
    urls = [url for _, url in sorted(found) if not url.startswith("#")]
    words = [without_punctuation(word.strip("<>\"“”'`(")) for word in line.split()]
    # With no scheme, a word in a sentence must be plainly an address, unlike `Node.js`.
    is_list = all(map(is_bare_url, words))
    return urls or [
        word
        for place, word in enumerate(words)
        if is_bare_url(word) and (is_list or _is_plain_address(word, is_first=place == 0))
    ]


def _is_plain_address(word: str, *, is_first: bool) -> bool:
    is_usual = re.search(r"\.(?:com|org|net|edu|gov|io|ai)(?:/|$)", word)
    return word.startswith("www.") or bool(is_usual) or (is_first and "/" in word)


def _parse_rows(given: Iterable[tuple[int, Sequence[Cell]]], name: str) -> Iterator[UrlEntry]:
    """The URLs of the column with a header such as `URL`, or else of the one that has the most."""
    rows = [(number, [_cell_text(cell) for cell in cells]) for number, cells in given]
    rows = [(number, cells) for number, cells in rows if any(cells) and cells[0][:2] != "# "]
    headers, start = _find_headers([cells for _, cells in rows])
    body = [row for row in rows[start:] if list(map(fold_key, row[1])) != headers]
    column = _find_url_column(headers, [cells for _, cells in body])
    label = next((i for i, h in enumerate(headers) if h in _LABEL_HEADERS and i != column), None)
    for number, cells in body:
        if not (cells[0].startswith("#") and column == 0):
            for text in _find_row_urls(cells, column):
                yield UrlEntry(text, f"row {number:,} of {name}", _cell_at(cells, label) or None)


def _find_headers(rows: list[list[str]]) -> tuple[list[str], int]:
    """The folded headers, if any stand above the first URL, and the index of the next row."""
    first = next((i for i, cells in enumerate(rows) if any(map(_find_line_urls, cells))), len(rows))
    above = [list(map(fold_key, cells)) for cells in rows[: min(first, _HEADER_ROWS)]]
    at = next((i for i, cells in enumerate(above) if URL_HEADERS.intersection(cells)), 0)
    return (above[at], at + 1) if above else ([], 0)


def _find_row_urls(cells: list[str], column: int) -> list[str]:
    """If there are none, the row's text, so that it is reported."""
    cell = _cell_at(cells, column)
    urls = [cell] if _looks_like_url(cell) and " " not in cell else _find_line_urls(cell)
    return urls or [cell or ", ".join(filter(None, cells))]


def _cell_text(cell: Cell) -> str:
    """The link behind a workbook's cell, or else its text."""
    link = cell.link if isinstance(cell, FormattedCell) else None
    is_web = link and not link.lower().startswith("mailto:")
    return link.replace(" ", "%20") if link and is_web else clean(as_text(cell))


def _find_url_column(headers: list[str], rows: list[list[str]]) -> int:
    def merit(column: int) -> tuple[bool, int, int]:
        count = sum(bool(_find_line_urls(_cell_at(cells, column))) for cells in rows[:1000])
        return bool(count) and _cell_at(headers, column) in URL_HEADERS, count, -column

    return max(range(max(map(len, rows), default=1)), key=merit)


def _cell_at(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _parse_markup(text: str, name: str, *, wants_feeds: bool) -> Iterator[UrlEntry]:
    """Bookmarks, a saved page, OPML or a sitemap.

    Read by pattern, since a parser would nest a bookmark export's unclosed tags beyond any limit.
    """
    outline = ("xmlurl", "url", "htmlurl") if wants_feeds else ("htmlurl", "url", "xmlurl")
    text = _strip_comments(text)
    line, counted_to = 1, 0
    for tag in _TAG.finditer(text):
        stated = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[2] or "")}
        names = outline if (tag[1] or "").lower() == "outline" else ("href",)
        url = tag[3] or tag[4] or next((stated[n] for n in names if stated.get(n, "").strip()), "")
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        if url and not url.startswith("#"):
            url = _ENTITY.sub(lambda entity: html.unescape(entity[0]), url.strip())
            yield UrlEntry(url, f"line {line:,} of {name}")


def _parse_bibtex(text: str, name: str) -> Iterator[UrlEntry]:
    """Each work's URL, DOI or arXiv number. One with none gives its key, so that it is reported."""
    parts = _BIBTEX_ENTRY.split(text)
    for key, body in zip(parts[1::2], parts[2::2], strict=True):
        unescaped = re.sub(r"\\(?=[_%&#~])|\\url\{", "", body).replace("}", "\n")
        fields = {field.lower(): value for field, value in _BIBTEX_FIELD.findall(unescaped)}
        fields["eprint"] = f"arXiv:{fields.get('eprint')}"
        texts = (fields.get(field, "") for field in _BIBTEX_URL_FIELDS)
        found = (one.url for value in texts for one in find_urls(value))
        yield UrlEntry(next(found, f"@{key}"), f"entry {key} of {name}")
