"""Finds the phrases by which pages in many languages say that something is wrong.

A phrase may have gaps, and there are too many for one pattern, so they are indexed by first word.
All functions take text that `normalise` has prepared.
"""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import count
from typing import Literal

from gleanery.core.text import WORD, fold
from gleanery.core.word_lists import UNSPACED_LETTER, load_toml

Status = Literal[
    "ok", "not_found", "redirected", "blocked", "login", "rate_limited", "maintenance", "error",
    "cut_off", "blank",
]  # fmt: skip
Table = Literal["phrases", "hints"]

_APOSTROPHES = str.maketrans("", "", "'’`´")
_LONGEST_GAP = 30
_STEM = 3
_ANY_TEXT = ""
_CODES: dict[str, Status] = {
    "401": "login",
    "403": "blocked",
    "404": "not_found",
    "410": "not_found",
    "429": "rate_limited",
    "500": "error",
    "502": "error",
    "503": "maintenance",
    "504": "error",
}


def normalise(text: str) -> str:
    """The text's words, without case or accents, each between spaces."""
    return f" {' '.join(WORD.findall(fold(text).translate(_APOSTROPHES)))} "


def find_phrase(text: str, table: Table) -> tuple[Status, str] | None:
    """The status that the text speaks of, and the words that do so."""
    for status in ("rate_limited", "maintenance", "blocked", "login", "not_found", "error"):
        if found := _search(text, f"{table}.{status}"):
            return status, found
    return None


def find_status_code(heading: str) -> tuple[Status, str] | None:
    """The status of a heading such as "404", "Fehler 503" or "403 Forbidden"."""
    words = heading.split()
    code = next((word for word in words[:3] + words[-1:] if word in _CODES), None)
    if code is None:
        return None
    rest = heading.replace(f" {code} ", " ").replace(" http ", " ")
    is_explained = find_phrase(rest, "hints") or find_phrase(rest, "phrases")
    return (_CODES[code], code) if is_explained or not rest.strip() else None


def says(text: str, meaning: Literal["no_results", "suggestions", "failure", "parked"]) -> bool:
    return bool(_search(text, meaning))


def _search(text: str, key: str) -> str | None:
    by_word = _index()[key]
    candidates = (
        phrase for word in _index_keys_in(text) & by_word.keys() for phrase in by_word[word]
    )
    for _, (first, *rest) in sorted(candidates):
        start = text.find(first)
        while start >= 0:
            end = start + len(first)
            for part in rest:
                at = text.find(part, end - 1, end + _LONGEST_GAP + len(part))
                if at < 0:
                    break
                end = at + len(part)
            else:
                return text[start:end].strip()
            start = text.find(first, start + 1)
    return None


@lru_cache(maxsize=16)
def _index_keys_in(text: str) -> set[str]:
    """The keys under which `_index` has all that could be in the text."""
    words = text.split()
    return {_ANY_TEXT, *words, *(word[:_STEM] for word in words), *("" if text.isascii() else text)}


def _index_key(first: str) -> str:
    """A phrase's first word, the start of a word that may go on, or an unspaced letter."""
    if not first.startswith(" "):
        return next((letter for letter in first if not letter.isascii()), _ANY_TEXT)
    word, space, _ = first[1:].partition(" ")
    if space:
        return word
    return word[:_STEM] if len(word) >= _STEM else _ANY_TEXT


@cache
def _index() -> dict[str, dict[str, list[tuple[int, list[str]]]]]:
    """By meaning and index key, each phrase's rank and its parts between gaps, in any language."""
    languages = load_toml(__package__, "words.toml")
    phrases: dict[str, dict[str, list[tuple[int, list[str]]]]] = defaultdict(dict)
    ranks = count()
    for language in languages.values():
        for name, entry in language.items():
            lists = {f"{name}.{k}": v for k, v in entry.items()} if isinstance(entry, dict) else {}
            for key, listed in (lists or {name: entry}).items():
                for parts in (_split_at_gaps(phrase.strip()) for phrase in listed.split("|")):
                    phrases[key].setdefault(_index_key(parts[0]), []).append((next(ranks), parts))
    return phrases


def _split_at_gaps(phrase: str) -> list[str]:
    parts = [normalise(part) for part in phrase.split("…")]
    if UNSPACED_LETTER.search(phrase):
        return [part.strip() for part in parts]
    return [*parts[:-1], parts[-1].rstrip()] if phrase.endswith("*") else parts
