"""Finds the words of `words.toml` in labels, names and addresses."""

import re
from functools import cache

from gleanery.core.text import fold_words
from gleanery.core.word_lists import load_toml, phrase_pattern

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def says(text: str, meaning: str) -> bool:
    """Whether the text has a phrase of that list. A name such as `btnSearch` counts as words."""
    return _compile(meaning).search(_fold(_WORD_BREAK.sub(" ", text))) is not None


def means(text: str, meaning: str) -> bool:
    """Whether the whole text is a phrase of that list."""
    return _compile(meaning).fullmatch(_fold(text)) is not None


def find_action(text: str) -> str | None:
    """What the text says that a form does, if that is more than reading."""
    if says(text, "sign_in") or says(text, "sign_out"):
        return "login"
    actions = load_toml(__package__, "words.toml")["actions"]
    return next((name for name in actions if says(text, f"actions.{name}")), None)


def _fold(text: str) -> str:
    return " ".join(fold_words(text))


@cache
def _compile(meaning: str) -> re.Pattern[str]:
    table = load_toml(__package__, "words.toml")
    for key in meaning.split("."):
        table = table[key]
    phrases = (_fold(phrase) for listed in table.values() for phrase in listed.split("|"))
    return re.compile(phrase_pattern(phrases, whole_words=True))
