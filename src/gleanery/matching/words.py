"""Texts as words to compare, and the words that say little about which thing is meant."""

import html
import re
from typing import Any

from gleanery.core.text import fold
from gleanery.core.word_lists import load_toml, words_in

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0900-\u0dff\u0e00-\u0eff"  # Indic and Thai vowel signs are not \w
_WORD = re.compile(rf"[{UNSPACED}]|\d+(?:\.\d\d?(?!\d))?|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|'")
NUMERALS = {
    word: str(number)
    for row in (
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "one two three four five six seven eight nine ten",
        "- ii iii iv - vi vii viii ix",
    )
    for number, word in enumerate(row.split(), 1)
}
_SPELLINGS = NUMERALS | {"junior": "jr", "senior": "sr", "saint": "st", "street": "st"}


def word_lists(name: str) -> dict[str, Any]:
    """The contents of a file in `word_lists/`."""
    return load_toml(__package__, f"word_lists/{name}")


def first_synonyms(lists: str) -> dict[str, str]:
    """For "a b; c", where words between semicolons mean the same: {a: a, b: a, c: c}."""
    return {word: group.split()[0] for group in lists.split(";") for word in group.split()}


_LISTS = word_lists("words.toml")
PARTICLES = words_in(_LISTS["particles"])
LEGAL_FORMS = words_in(_LISTS["legal_forms"])
FORMALITIES = LEGAL_FORMS | words_in(_LISTS["honorifics"])
SORTS = words_in(_LISTS["sorts"])
PLACE_PARTS = words_in(_LISTS["place_parts"])
PURPOSES = words_in(_LISTS["purposes"])
OFFSHOOTS = words_in(_LISTS["offshoots"])
PARENTS = words_in(_LISTS["parents"])
SMALL_WORDS = words_in(_LISTS["small_words"])
SHORT_FORMS = words_in(_LISTS["short_forms"])
GROUPS = words_in(_LISTS["groups"])


def plain(text: str) -> str:
    """The text without case, accents or HTML character references."""
    if "&" in text:
        text = html.unescape(text)
    return fold(text).replace("’", "'")


def words_of(text: str) -> list[str]:
    """Runs of letters and runs of digits, with one spelling for each small number."""
    return [_SPELLINGS.get(word, word) for word in _WORD.findall(_ORDINAL.sub("", plain(text)))]


def salience(word: str) -> float:
    """How much a word counts in a name, whatever its frequency: little for "the" or "Ltd"."""
    if word in PARTICLES or word in FORMALITIES:
        return 0.06
    return 0.25 if word in SORTS else 1.0


def acronyms(words: list[str]) -> set[str]:
    """What a name of several words may be shortened to."""
    if len(words) < 3:
        return set()
    kept = [word for word in words if word not in FORMALITIES]
    if kept and kept[0] in PARTICLES:
        kept = kept[1:]
    forms = (
        words,
        kept,
        [word for word in kept if word not in PARTICLES],
        [word for word in kept if word not in PARTICLES or word == "of"],
    )
    return {"".join(word[0] for word in form) for form in forms if 3 <= len(form) <= 8}


VALUE_WORDS = {name: words_in(lists) for name, lists in word_lists("value_words.toml").items()}
