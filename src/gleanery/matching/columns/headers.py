"""What a column's header suggests about its values."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from gleanery.core.word_lists import words_in
from gleanery.matching.words import plain, word_lists

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LONGEST_PHRASE = 4
_FILLERS = frozenset(("unnamed", "name_filler"))
_IMPLIED = {
    **dict.fromkeys(("city", "region", "country"), "area"),
    **dict.fromkeys(("postcode", "article"), "code"),
    **dict.fromkeys(("date", "day"), "when"),
    "title": "label",
    "fixed": "loose",
    "official": "code",
}


@lru_cache(maxsize=4096)
def hints(header: str) -> frozenset[str]:
    """The names of the lists in header_words.toml that the header has a word of."""
    return frozenset(hint for _, hinted in header_terms(header) for hint in hinted) - _FILLERS


def header_terms(header: str) -> list[tuple[str, frozenset[str]]]:
    """Each phrase or word of a header, with its hints."""
    words = re.findall(r"[^\W\d_]+", plain(_CAMEL_HUMP.sub(" ", header).replace("#", " no ")))
    words = [part for word in words for part in _split_compound(word)]
    terms = []
    while words:
        for length in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            term = "".join(words[:length])
            hinted = _vocabulary().get(term, frozenset())
            if length == len(words):
                hinted |= _vocabulary().get(f"{term}$", frozenset())
            if hinted:
                break
        else:
            hinted = _abbreviations().get(term, frozenset())
        terms.append((term, hinted - {"ending"}))
        words = words[length:]
    return terms


def other_words(header: str, *but: str) -> tuple[str, ...]:
    """The header without the words that have one of these hints: "billing" of "Billing lat"."""
    return tuple(term for term, hinted in header_terms(header) if hinted.isdisjoint(but))


def is_unnamed(header: str) -> bool:
    """Whether it says nothing, as "col2", "B" and "3" do."""
    return all(len(word) == 1 for word in other_words(header, "unnamed"))


@cache
def _vocabulary() -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for hint, lists in word_lists("header_words.toml").items():
        for word in words_in(lists):
            found[word] |= {hint, _IMPLIED.get(hint, hint)}
    return {word: frozenset(hinted) for word, hinted in found.items()}


@cache
def _abbreviations() -> dict[str, frozenset[str]]:
    """English words without their vowels, as in CTY and PHN, where that leaves no doubt."""
    found = defaultdict(set)
    for lists in word_lists("header_words.toml").values():
        for word in lists.get("en", "").split():
            short = word[0] + re.sub("[aeiou]", "", word[1:])
            if len(short) >= 3:
                found[short].add(_vocabulary()[word])
    return {short: hinted.pop() for short, hinted in found.items() if len(hinted) == 1}


def _split_compound(word: str) -> list[str]:
    """Such as "custfirstname", "Geburtsdatum" or "Kundennummer"."""
    known = _vocabulary()
    if word in known or f"{word}$" in known:
        return [word]
    cuts = [(word[:at], word[at:]) for at in range(3, min(len(word) - 1, 30))]
    for head, tail in cuts:
        if head in known and tail in known and (len(tail) > 2 or tail in ("id", "nr", "no")):
            return [head, tail]
    return next(([head, tail] for head, tail in cuts if "ending" in known.get(tail, ())), [word])
