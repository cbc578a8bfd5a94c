"""Tells a person's name from other capitalised words, by its form alone."""

import re
from collections.abc import Set

from gleanery.extract.entities.cues import EVENTS, VENUES, has_stock_word, plain, words

_PARTICLES = words("van von de der den del della di da dos du la le el al bin ter ten y af")
_ARTICLES = words("a an das der die le la les el los las il un une ein eine het in on im")
_WORD = re.compile(r"(?:[^\W\d_]\.){1,3}|[^\W\d_]+(?:[-'’][^\W\d_]+)*,?|Jr\.|Sr\.")
_NO_NAME = re.compile(
    r"(?:\w{3,}(?:tions?|ments?|ness|isms?|ities|ity|ures?|ings|ified|ized|ated|ungen|ung|heit|keit|scapes?)"
    r"|works?|paintings?|prints?|art|artists?|american|modern|contemporary|group|solo|studio"
    r"|city|street|york|angeles|francisco|london|paris|berlin|kong|united|summer|winter|spring)"
)


def is_personal(name: str, common: Set[str] = frozenset()) -> bool:
    """`common` are the words that the page also writes in lower case, as it would no name."""
    parts = name.split()
    own = [part for part in parts if part.lower() not in _PARTICLES or part is parts[0]]
    if not 2 <= len(own) <= 4 or not all(_WORD.fullmatch(p) and p[0].isupper() for p in own):
        return False
    key = plain(" ".join(part for part in own if len(part.strip(".")) > 1))
    if (
        parts[0].lower() in _ARTICLES
        or not key
        or has_stock_word(key)
        or VENUES.search(key)
        or EVENTS.search(key)
    ):
        return False
    if re.fullmatch(r"\w{4,}ing", key.split()[0]):
        return False
    is_common = [word in common for word in key.split()]
    return not (is_common[0] or all(is_common) or any(map(_NO_NAME.fullmatch, key.split())))
