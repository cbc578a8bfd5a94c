"""Reads a table from a file of any format. The content decides the format, not the ending."""

import re
from pathlib import Path

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_MEGABYTES
from gleanery.core.notices import Notice, restate
from gleanery.files.readers.delimited import read_delimited
from gleanery.files.readers.json_rows import read_json
from gleanery.files.readers.sheet import ReadOptions, Sheet, UnreadableError
from gleanery.files.readers.text import decode, name_binary_format, read_bytes, strip_code_fence
from gleanery.files.readers.workbook_formatting import expose_links
from gleanery.files.readers.workbooks import read_workbook

_TEXT, _JSON, _WORKBOOK = "separated text", "JSON", "a workbook"
_JSON_LINES_ENDINGS = (".jsonl", ".ndjson")
ENDINGS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"), _TEXT),
    **dict.fromkeys((".json", *_JSON_LINES_ENDINGS), _JSON),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _WORKBOOK),
}
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|table|head|body|meta)\b", re.I)
_JSON_START = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*[\[{])')
_ADVICE = "Save the table as CSV, XLSX or JSON."


def read_sheet(path: Path, options: ReadOptions) -> Sheet:
    raw, ending = read_bytes(path, MAX_SHEET_MEGABYTES), path.suffix.lower()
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
    if raw.startswith(WORKBOOK_SIGNATURES):
        return _WORKBOOK, expose_links(read_workbook(raw, options))
    if what := name_binary_format(raw):
        raise UnreadableError(f"it is {what}. {_ADVICE}")
    text, encoding, warnings = decode(raw, options.encoding)
    text = strip_code_fence(text)
    if _MARKUP.match(text):
        raise UnreadableError(Notice(f"it is HTML or XML. {_ADVICE}", "web_page_is_no_table"))
    if _JSON_START.match(text) or ENDINGS.get(ending) == _JSON:
        found, sheet = _JSON, read_json(text, options, by_line=ending in _JSON_LINES_ENDINGS)
    elif ending in ENDINGS or not ending or options.separator:
        found, sheet = _TEXT, read_delimited(text, options)
    else:
        raise UnreadableError(
            Notice(f"{ending} is not the ending of a table. {_ADVICE}", "unknown_ending")
        )
    sheet.encoding = encoding
    sheet.warnings[:0] = warnings
    return found, sheet
