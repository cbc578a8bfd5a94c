"""The words of status_words.toml, as patterns."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from gleanery.core.text import fold

STATUS_KEYS = ("cancelled", "postponed", "moved", "cancellation", "postponement")
_UNSPACED = re.compile("[\u3040-\u9fff]")


class Language:
    def __init__(self, code: str) -> None:
        self.code = code

    def any_of(self, *keys: str) -> re.Pattern[str]:
        return _pattern(self.code, keys)

    @cached_property
    def only_fillers(self) -> re.Pattern[str]:
        """Matches as many fillers as there are, with the marks between them."""
        return re.compile(rf"(?:[\W_]*+{self.any_of('fillers', 'this').pattern})*+", re.I)


@cache
def languages() -> list[Language]:
    return [Language(code) for code in _data()["languages"]]


def in_any_language(*keys: str) -> re.Pattern[str]:
    return _pattern(None, keys)


def may_state_a_status(text: str) -> bool:
    """A quick test, which spares most texts the patterns."""
    if not text.isascii() and _UNSPACED.search(text):
        return True
    return not _telling_words().isdisjoint(re.findall(r"\w+", fold(text)))


@cache
def _telling_words() -> frozenset[str]:
    """The longest word of each phrase, as the least likely to be there by chance."""
    phrases = _phrases(None, STATUS_KEYS)
    return frozenset(max(re.findall(r"\w+", fold(phrase)), key=len) for phrase in phrases)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _phrases(code: str | None, keys: Iterable[str]) -> set[str]:
    tables = [table for name, table in _data()["languages"].items() if code in (None, name)]
    phrases = {p for table in tables for key in keys for p in table.get(key, "").split(", ") if p}
    return phrases | {fold(phrase) for phrase in phrases - {*_data()["need_accents"]}}


@cache
def _pattern(code: str | None, keys: tuple[str, ...]) -> re.Pattern[str]:
    phrases = sorted(_phrases(code, keys), key=lambda phrase: (-len(phrase), phrase))
    unspaced = [re.escape(phrase) for phrase in phrases if _UNSPACED.match(phrase)]
    spaced = [
        re.escape(phrase) + r"(?!\w)" * phrase[-1].isalnum()
        for phrase in phrases
        if not _UNSPACED.match(phrase)
    ]
    options = [rf"(?<!\w)(?:{'|'.join(spaced)})"] * bool(spaced) + unspaced
    return re.compile(f"(?:{'|'.join(options) or '(?!)'})", re.I)
