"""The word lists in `words.toml`, and the patterns of a byline."""

import re

from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.html.tree import Element, split_words

WORDS = load_toml(__package__, "words.toml")


def compile_phrases(name: str, after: str = "") -> re.Pattern[str]:
    """Matches any phrase of that list, in any case, and then the pattern `after`."""
    return re.compile(f"(?i:{phrase_pattern(words_in(WORDS[name]), whole_words=True)}){after}")


BY = compile_phrases("by", r"\s*[:：]?\s*")
BY_IF_PUBLISHED = compile_phrases("by_if_published", r"\s*")
PUBLISHED, REVISED = compile_phrases("published"), compile_phrases("revised")
SEPARATOR = re.compile(r"\s+[–—/-]\s+|\s*[|·•｜»]\s*")
DATE = re.compile(
    r"(?<![\d./-])(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}"
    r"|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    r"|\d\d?(?:st|nd|rd|th|er|\.)? (?:de |of )?[^\W\d]{3,12}\.?,? (?:de )?\d{4}"
    r"|[^\W\d]{3,12}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})(?!\d)"
)
_DATE_NAMES = words_in(WORDS["markup"]["dates"])


def is_named_date(element: Element) -> bool:
    return not _DATE_NAMES.isdisjoint(split_words(element.names[:200]))
