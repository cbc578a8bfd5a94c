"""How values and messages are put to someone who has no terminal."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from gleanery.core.notices import with_hint
from gleanery.core.records import utc_now
from gleanery.core.text import counted, storable, without_commands
from gleanery.core.urls.secrets import without_secrets

_OF_FLAGS = re.compile(r"(?<=[.?]) (?:[^.?]|\.(?! ))*? --[a-z](?:[^.?]|\.(?! |$))*\.?")
_IN_PASSING = re.compile(r" \(`gleanery [^`]*`\)| \(ent_\w+\)|(?<=\bpair) link_\w+")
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
_UNITS = ((86_400, "day"), (3_600, "hour"), (60, "minute"))
_JSON_PAIR = re.compile(r'"([^"]+)": \[?("(?:[^"\\]|\\.)*"?|[\d.]+)')
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::00)?((?::\d\d)?(?:Z|[+-][\d:]+)?)")


def plain(message: str) -> str:
    """Less commands, flags and ids, which mean nothing in the app."""
    text = _OF_FLAGS.sub(
        "", without_commands(_IN_PASSING.sub("", storable(with_hint(message, "web"))))
    )
    return without_secrets(_RECORD_ID.sub("this record", text))


def label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def shown(value: object) -> str:
    """A cell as text. Thousands are not marked, since a number may be a year or a code."""
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    if isinstance(value, float):
        return f"{value:.2f}" if value == round(value, 2) and value % 1 else f"{value:.15g}"
    moment = _MOMENT.fullmatch(str(value))
    return moment.expand(r"\1 \2\3") if moment else "" if value is None else str(value)


def readable(source: str) -> str:
    """Markup is stored as JSON, and is put as lines here. It may have been cut short."""
    if not source.startswith('{"'):
        return source
    pairs = ((key, _unescaped(text)) for key, text in _JSON_PAIR.findall(source))
    return "\n".join(f"{key}: {text}" for key, text in pairs if key[0] != "@") or source


def _unescaped(text: str) -> str:
    return re.sub(
        r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], text.strip('"')
    )


def after(text: str, title: str) -> str:
    """What a link's context says beyond its title."""
    return text.removeprefix(title).lstrip(" .:,–—-") if text.startswith(title) else text


def score(share: float) -> str:
    """Only a certainty is 100%."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"


def short_url(url: str) -> str:
    bare = re.sub(r"^https?://(?:www\.)?", "", without_secrets(url)).removesuffix("/")
    return storable(unquote(bare.rpartition("/")[2] if bare.startswith("file:") else bare))


def ago(moment: str) -> str:
    seconds = (utc_now() - datetime.fromisoformat(moment)).total_seconds()
    for length, unit in _UNITS:
        if abs(seconds) >= length:
            span = counted(round(abs(seconds) / length), unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now" if seconds > -2 else "in a moment"


FILTERS: dict[str, Callable[..., Any]] = {
    "plain": plain,
    "label": label,
    "shown": shown,
    "short_url": short_url,
    "ago": ago,
    "number": "{:,}".format,
    "percent": score,
    "readable": readable,
    "after": after,
}
