"""The words and digits that values are written in. Word lists are TOML files beside this one."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_OTHER_MARK = re.compile(r"(?<=\d)[．，٫٬](?=\d)")
_MARKS = {"．": ".", "，": ",", "٫": ".", "٬": ","}


def ascii_digits(text: str) -> str:
    """The text with the digits and decimal marks of other scripts as ours. Its length stays."""
    if text.isascii():
        return text
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    return _OTHER_MARK.sub(lambda mark: _MARKS[mark[0]], text)


def load_words(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def any_of(words: Iterable[str]) -> str:
    """A pattern that matches the longest of the words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
