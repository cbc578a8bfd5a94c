"""The templates' filters: how values and messages are shown in the web app."""

import re
from collections.abc import Callable
from datetime import datetime
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from gleanery.core.notices import with_hint
from gleanery.core.records import utc_now
from gleanery.core.text import counted, storable
from gleanery.core.urls.secrets import without_secrets
from gleanery.curate.golden.places import describe_place

# The audit log and conflicts name entities, pairs and records by id, which no page shows.
_ENTITY_OR_PAIR_ID = re.compile(r" \(ent_\w+\)|(?<=\bpair) link_\w+")
_RECORD_ID = re.compile(r"(?<=\bof )gold_\w+")
_LABELS = {
    "start_ts": "Starts",
    "end_ts": "Ends",
    "doors_ts": "Doors",
    "venue_name": "Venue",
    "url": "URL",
    "urls": "URLs",
    "source_count": "Sources",
    "pending_review": "Pending",
    "in_progress": "Running",
    "json-ld": "The page's markup",
    "microdata": "The page's markup",
}
_TIME_UNITS = ((86_400, "day"), (3_600, "hour"), (60, "minute"))
_JSON_PAIR = re.compile(r'"([^"]+)": \[?("(?:[^"\\]|\\.)*"?|[\d.]+)')
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::00)?((?::\d\d)?(?:Z|[+-][\d:]+)?)")
_WORD = re.compile(r"(\w+)")


def format_message(message: str) -> str:
    """A warning or an error, with the web app's hint, and without ids or secrets."""
    text = _ENTITY_OR_PAIR_ID.sub("", storable(with_hint(message, "web")))
    return without_secrets(_RECORD_ID.sub("this record", text))


def format_label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def format_value(value: object) -> str:
    """A cell as text. Thousands are not marked, since a number may be a year or a code."""
    if value is None:
        return ""
    if isinstance(value, list):
        return ", ".join(map(format_value, value))
    if isinstance(value, float):
        has_cents = value == round(value, 2) and value % 1
        return f"{value:.2f}" if has_cents else f"{value:.15g}"
    time = _ISO_TIME.fullmatch(str(value))
    return time.expand(r"\1 \2\3") if time else str(value)


def format_source_text(source: str) -> str:
    """Show stored JSON markup as `key: value` lines. It may be truncated, so it is not parsed."""
    if not source.startswith('{"'):
        return source
    pairs = ((key, _unescape(text)) for key, text in _JSON_PAIR.findall(source))
    return "\n".join(f"{key}: {text}" for key, text in pairs if key[0] != "@") or source


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "nrt" else found[1], text.strip('"'))


def without_title(text: str, title: str) -> str:
    """What the text round a link says beyond the link's title."""
    return text.removeprefix(title).lstrip(" .:,–—-") if text.startswith(title) else text


def format_percent(share: float) -> str:
    """Never rounds up to 100%, which is kept for a certainty."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"


def shorten_url(url: str) -> str:
    bare = re.sub(r"^https?://(?:www\.)?", "", without_secrets(url)).removesuffix("/")
    return storable(unquote(bare.rpartition("/")[2] if bare.startswith("file:") else bare))


def format_relative_time(time: str) -> str:
    seconds = (utc_now() - datetime.fromisoformat(time)).total_seconds()
    for length, unit in _TIME_UNITS:
        if abs(seconds) >= length:
            span = counted(round(abs(seconds) / length), unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now" if seconds > -2 else "in a moment"


def mark_differences(text: str, other: str) -> list[tuple[str, bool]]:
    """Split the text into runs, each with whether `other` lacks its words, in any order or case."""
    known = set(_WORD.findall(other.casefold()))
    parts = _WORD.split(text)  # words at the odd indexes, and their separators at the even ones
    is_new = [index % 2 == 1 and part.casefold() not in known for index, part in enumerate(parts)]
    for index in range(2, len(parts) - 1, 2):  # a separator between new words joins their run
        is_new[index] = is_new[index - 1] and is_new[index + 1]
    runs = groupby(zip(parts, is_new, strict=True), key=lambda pair: pair[1])
    return [("".join(part for part, _ in run), differs) for differs, run in runs]


FILTERS: dict[str, Callable[..., Any]] = {
    "message": format_message,
    "label": format_label,
    "text": format_value,
    "source_text": format_source_text,
    "without_title": without_title,
    "place": describe_place,
    "short_url": shorten_url,
    "ago": format_relative_time,
    "number": "{:,}".format,
    "percent": format_percent,
    "counted": counted,
}
