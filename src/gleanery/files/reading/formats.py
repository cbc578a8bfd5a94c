"""Reads a table from a file of any format. What the file holds counts before its ending."""

import re
from pathlib import Path

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_MEGABYTES
from gleanery.core.notices import Notice, restate
from gleanery.files.reading.appearance import with_addresses
from gleanery.files.reading.decoding import decode
from gleanery.files.reading.delimited import read_delimited
from gleanery.files.reading.json_rows import read_json
from gleanery.files.reading.sheet import ReadOptions, Sheet, UnreadableError
from gleanery.files.reading.whole import bytes_of, other_format, without_fence
from gleanery.files.reading.workbooks import read_workbook

_TEXT, _JSON, _WORKBOOK = "separated text", "JSON", "a workbook"
_LINES = (".jsonl", ".ndjson")
ENDINGS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"), _TEXT),
    **dict.fromkeys((".json", *_LINES), _JSON),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _WORKBOOK),
}
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|table|head|body|meta)\b", re.I)
_JSON_START = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*[\[{])')
_ADVICE = "Save the table as CSV, XLSX or JSON."


def read_sheet(path: Path, options: ReadOptions) -> Sheet:
    raw, ending = bytes_of(path, MAX_SHEET_MEGABYTES), path.suffix.lower()
    try:
        found, sheet = _read(raw, ending, options)
    except UnreadableError as error:
        raise UsageError(restate(f"Cannot read {path}: {error}", error)) from error
    if options.sheet is not None and sheet.name is None:
        raise UsageError(Notice(f"{path} has no sheets to choose from.", "no_sheets"))
    if ENDINGS.get(ending, found) != found and ending != ".txt":
        sheet.warnings.insert(0, f"Despite its ending, {path.name} is {found}, and was read so.")
    return sheet


def _read(raw: bytes, ending: str, options: ReadOptions) -> tuple[str, Sheet]:
    if raw.startswith(WORKBOOK_STARTS):
        return _WORKBOOK, with_addresses(read_workbook(raw, options))
    if what := other_format(raw):
        raise UnreadableError(f"it is {what}. {_ADVICE}")
    text, encoding, warnings = decode(raw, options.encoding)
    text = without_fence(text)
    if _MARKUP.match(text):
        raise UnreadableError(Notice(f"it is HTML or XML. {_ADVICE}", "web_page_is_no_table"))
    if _JSON_START.match(text) or ENDINGS.get(ending) == _JSON:
        found, sheet = _JSON, read_json(text, options, by_line=ending in _LINES)
    elif ending in ENDINGS or not ending or options.separator:
        found, sheet = _TEXT, read_delimited(text, options)
    else:
        raise UnreadableError(
            Notice(f"{ending} is not the ending of a table. {_ADVICE}", "unknown_ending")
        )
    sheet.encoding = encoding
    sheet.warnings[:0] = warnings
    return found, sheet
