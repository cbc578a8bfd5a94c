"""Reads a file within a size limit, as text or as a table.

The content decides the format, not the ending. A guessed encoding is reported.
"""

import codecs
import re
from pathlib import Path

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_MEGABYTES
from gleanery.core.notices import Notice, restate
from gleanery.extract.event_feeds.formats import is_calendar, unfold
from gleanery.files.readers.calendars import read_calendar_sheet
from gleanery.files.readers.delimited import read_delimited
from gleanery.files.readers.json_rows import read_json
from gleanery.files.readers.sheet import ReadOptions, Sheet, UnreadableError, quote_cell
from gleanery.files.readers.workbook_formatting import expose_links
from gleanery.files.readers.workbooks import read_workbook

_TEXT, _JSON, _WORKBOOK = "separated text", "JSON", "a workbook"
_CALENDAR, _CALENDAR_ENDINGS = "iCalendar", (".ics", ".ical", ".icalendar")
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
_BINARY_SIGNATURES = {
    b"%PDF": "a PDF file",
    b"PAR1": "a Parquet file",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
    b"{\\rtf": "rich text",
}
# What spreadsheets and editors save. Among all that chardet knows, a lone `€` reads as Hebrew.
_USUAL_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254
    cp1255 cp1256 cp1257 cp874 koi8-r cp932 euc-jp cp949 gb18030 big5 mac-roman
""".split()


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


def read_table_bytes(raw: bytes, encoding: str | None) -> Sheet:
    """A downloaded table, which has no ending to go by. Raises `UnreadableError`."""
    return _read(raw, ".csv", ReadOptions(encoding=encoding))[1]


def _read(raw: bytes, ending: str, options: ReadOptions) -> tuple[str, Sheet]:
    if raw.startswith(WORKBOOK_SIGNATURES):
        return _WORKBOOK, expose_links(read_workbook(raw, options))
    _refuse_binary(raw, _ADVICE)
    text, encoding, warnings = _decode(unfold(raw), options.encoding)
    if _MARKUP.match(text):
        raise UnreadableError(Notice(f"it is HTML or XML. {_ADVICE}", "web_page_is_no_table"))
    if is_calendar(text[:512].encode(errors="replace")):
        found, sheet = _CALENDAR, read_calendar_sheet(text, options)
    elif ending in _CALENDAR_ENDINGS:
        why = "does not begin with BEGIN:VCALENDAR, as iCalendar does" if text else "is empty"
        raise UnreadableError(f"it {why}.")
    elif _JSON_START.match(text) or ENDINGS.get(ending) == _JSON:
        found, sheet = _JSON, read_json(text, options, by_line=ending in _JSON_LINES_ENDINGS)
    elif ending in ENDINGS or not ending or options.separator:
        found, sheet = _TEXT, read_delimited(text, options)
    else:
        problem = f"{ending} is not the ending of a table. {_ADVICE}"
        raise UnreadableError(Notice(problem, "unknown_ending"))
    sheet.encoding = encoding
    sheet.warnings[:0] = warnings
    return found, sheet


def read_bytes(path: Path, megabytes: int) -> bytes:
    limit = megabytes << 20
    try:
        with path.open("rb") as file:
            if path.stat().st_size <= limit and len(raw := file.read(limit + 1)) <= limit:
                return raw
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    raise UsageError(f"Cannot read {path}: it is larger than the limit of {megabytes} MB.")


def decode_plain_text(raw: bytes) -> tuple[str, list[str]]:
    """The text with `\\n` line ends, and warnings. For files whose encoding cannot be named."""
    advice = "Save it as plain text in UTF-8."
    _refuse_binary(raw, advice)
    try:
        text, encoding, warnings = _decode(raw, None)
    except UnreadableError as error:
        raise UnreadableError(f"{str(error).partition('. ')[0].rstrip('.')}. {advice}") from error
    text = re.sub(r"\r\r?\n|\r", "\n", text)  # a file saved twice over on Windows has two returns
    if warnings:
        warnings = [f"The file was read as {encoding}. If that is wrong: {advice}"]
    return text, warnings


def _refuse_binary(raw: bytes, advice: str) -> None:
    for signature, what in _BINARY_SIGNATURES.items():
        if raw.startswith(signature):
            raise UnreadableError(f"it is {what}. {advice}")


def _decode(raw: bytes, encoding: str | None) -> tuple[str, str, list[str]]:
    """The text, its encoding, and warnings. `encoding` is the one that the user named, if any."""
    name = _codec_name(encoding or _detect(raw.rstrip(b"\x1a")))
    try:
        text = raw.decode(name).lstrip("\ufeff").rstrip("\x00\x1a")
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = f"line {line} is not {name.removesuffix('-sig')}. The file may be damaged."
        raise UnreadableError(Notice(problem, "wrong_encoding")) from error
    if text.startswith("```") and text.rstrip().endswith("```"):  # as it is pasted from a chat
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if encoding or name.startswith("utf"):
        return text, name, []
    if text.isascii():
        return text, "utf-8", []
    _refuse_damaged_utf_8(raw)
    word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    sample = quote_cell(word[0] if word else "")
    message = f"The file is not UTF-8, and was read as {name}."
    return text, name, [Notice(message, "encoding_guessed", sample=sample)]


def _detect(raw: bytes) -> str:
    from chardet import detect  # slow to load

    found = detect(
        raw, prefer_superset=True, include_encodings=_USUAL_ENCODINGS, max_bytes=len(raw) + 1
    )
    if found["encoding"] is None:
        raise UnreadableError(Notice("it is neither text nor a workbook.", "wrong_encoding"))
    return found["encoding"]


def _refuse_damaged_utf_8(raw: bytes) -> None:
    """Refuse UTF-8 with a stray byte: read in a code page, all its accents would be garbled."""
    text = raw.decode("utf-8", "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    is_mostly_utf_8 = text.startswith("\ufeff") or text.count("\ufffd") * 2 < beyond_ascii
    if is_mostly_utf_8 and (at := text.find("\ufffd")) >= 0:
        line = text.count("\n", 0, at) + 1
        problem = f"it mixes encodings: line {line} is not UTF-8, though other text is."
        raise UnreadableError(Notice(f"{problem} Mend that line.", "wrong_encoding"))


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        advice = "Try utf-8, windows-1252 or mac-roman."
        raise UsageError(f"There is no encoding {encoding!r}. {advice}") from error
    return codecs.lookup(encoding).name
