"""Tells a text that has only grown older, as "3 hours ago" does, from one that has changed."""

import re
from difflib import SequenceMatcher
from itertools import product

from gleanery.core.values.date_words import UNIT_SECONDS
from gleanery.core.values.dates import scan_date

_ANY_LANGUAGE = ""
_REACH = 3
_MAX_WORDS = 3000
_SHORT_AGE = re.compile(r"(\d{1,3}) ?(s|sec|m|min|h|hr|d|day|w|wk|mo|y|yr|hour|week|month|year)s?")
_SHORT_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "mo": 2_592_000, "y": 3.1e7}
_ENDS = "()[].,;:·|*_"


def is_age(text: str) -> bool:
    day = scan_date(text, _ANY_LANGUAGE)
    return bool(day and day.ago)


def has_only_aged(before: str, after: str) -> bool:
    """Whether the texts differ in nothing but ages that have grown."""
    if _is_older(before, after):
        return True
    old, new = before.split(), after.split()
    if max(len(old), len(new)) > _MAX_WORDS:
        return False
    edits = (edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal")
    return all(
        any(
            _is_older(" ".join(old[a - left : b + right]), " ".join(new[c - left : d + right]))
            for left, right in product(range(min(_REACH, a, c) + 1), range(_REACH))
        )
        for _, a, b, c, d in edits
    )


def is_older_in_short(before: str, after: str) -> bool:
    """The same for `3h` and `2d`, which could as well be durations: the caller must know."""
    old, new = (_SHORT_AGE.fullmatch(text.lower()) for text in (before, after))
    return bool(old and new and _short_seconds(old) <= _short_seconds(new))


def _short_seconds(age: re.Match[str]) -> float:
    return int(age[1]) * _SHORT_UNITS["mo" if age[2].startswith("mo") else age[2][0]]


def _is_older(before: str, after: str) -> bool:
    old, new = (scan_date(text.strip(_ENDS), _ANY_LANGUAGE) for text in (before, after))
    if not (old and old.ago and new) or old.label != new.label:
        return False
    if new.ago is None:  # sites give the date once an item is a few days old
        return True
    (was, coarse), (now, fine) = old.ago, new.ago
    return was * UNIT_SECONDS[coarse] <= now * UNIT_SECONDS[fine]
