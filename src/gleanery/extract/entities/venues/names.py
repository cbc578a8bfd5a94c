"""Tells by its words whether a name is a venue's, a room's, a town's or a festival's."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

from babel import Locale
from babel.core import get_global

from gleanery.core.word_lists import UNSPACED_LETTER, load_toml, words_in
from gleanery.extract.entities.vocabulary import ROOMS, VENUES, is_address, name_key, normalize

WORDS = load_toml(__package__, "words.toml")
_COUNTRY_LANGUAGES = ("en", "de", "fr", "es")


class Terms:
    """A list of words, phrases and endings of compounds, to look up in normalized words."""

    def __init__(self, entry: str | dict[str, str]) -> None:
        terms = [term.replace("_", " ") for term in words_in(entry)]
        self.whole = frozenset(term.removeprefix("-") for term in terms)
        self._endings = tuple(term[1:] for term in terms if term[0] == "-")

    def __contains__(self, term: str) -> bool:
        return term in self.whole or term.endswith(self._endings)

    def occur_in(self, text: str) -> bool:
        words = normalize(text).split()
        has_ending = self._endings and any(word.endswith(self._endings) for word in words)
        return bool(has_ending) or not self.whole.isdisjoint(terms_of(words))


def terms_of(words: list[str]) -> set[str]:
    """The words, and each two and three that follow one another."""
    triples = zip(words, words[1:], words[2:], strict=False)
    return {*words, *map(" ".join, pairwise(words)), *map(" ".join, triples)}


def phrase(name: str) -> str:
    """A regular expression for any entry of a list in `phrases`."""
    return f"(?i:{'|'.join(WORDS['phrases'][name].split()).replace('_', ' ')})"


_VENUE, _PLACE = Terms(WORDS["venue"]), Terms(WORDS["place"])
_ROOM, _ROOM_ENDING, _STREET_ENDING, _REGIONS = (
    Terms(WORDS["lists"][name]) for name in ("room", "room_ending", "street_ending", "regions")
)
FESTIVAL, NOT_A_VENUE, JOINERS, _LEGAL_FORMS = (
    Terms(WORDS["lists"][name]) for name in ("festival", "not_a_venue", "joiners", "legal_forms")
)
_UNSPACED_VENUE = WORDS["lists"]["unspaced_venue"].split()
# The names of time zones are a fair start for a list of the world's cities.
_CITIES = Terms(WORDS["cities"]).whole | {
    normalize(zone.rpartition("/")[2].replace("_", " ")) for zone in get_global("zone_territories")
}
_REGION_CODE = re.compile(r"[A-Z]{2}|[A-Z]\.[A-Z]\.?")
_POSTCODE = re.compile(r"\b(?:[A-Z]{1,2}-)?\d{4,5}(?: ?[A-Z]{2})?\b|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")
_MAX_INITIALS = 7
_YEAR = re.compile(r"(?:19|20)\d\d")
_HOUSE_NUMBER = re.compile(r"\d{1,5}[a-z]? [A-Z]")


@lru_cache(maxsize=4096)
def has_venue_word(name: str) -> bool:
    """Whether it has a word such as "Gallery" or "Theatre"."""
    if not name.isascii() and any(part in name for part in _UNSPACED_VENUE):
        return True
    return _VENUE.occur_in(name)


@lru_cache(maxsize=4096)
def has_place_word(name: str) -> bool:
    """Whether it has a venue's word, or a vaguer one such as "House" or "Studio"."""
    return any(map(_is_place_word, normalize(name).split())) or has_venue_word(name)


@lru_cache(maxsize=16384)
def _is_place_word(word: str) -> bool:
    return word in _PLACE or word in _VENUE or bool(VENUES.fullmatch(word))


@lru_cache(maxsize=4096)
def is_bare_room(name: str) -> bool:
    """Whether it is a room that any house might have, such as "Main Hall" or "Studio 2"."""
    words = normalize(name).split()
    named = [word for word in words if len(word) > 1 and not (word.isdigit() and word != words[0])]
    return bool(named) and all(word in _ROOM for word in named)


@lru_cache(maxsize=4096)
def is_room(name: str) -> bool:
    """Whether it may be a room. So may some venues, such as the Salle Pleyel."""
    return is_bare_room(name) or is_part_of_house(name) or bool(ROOMS.fullmatch(normalize(name)))


def is_part_of_house(name: str) -> bool:
    return normalize(name).rpartition(" ")[2] in _ROOM_ENDING


@cache
def _countries() -> frozenset[str]:
    names = (n for language in _COUNTRY_LANGUAGES for n in Locale(language).territories.values())
    return frozenset(map(normalize, names)) | _REGIONS.whole


def is_region(text: str) -> bool:
    """Whether it is a country or a state, in full or as a code."""
    return bool(_REGION_CODE.fullmatch(text)) or normalize(text) in _countries()


@lru_cache(maxsize=4096)
def is_locality(text: str) -> bool:
    """Whether it is a town or a country, perhaps with a postcode or its state's code."""
    bare = _POSTCODE.sub("", text).strip()
    if normalize(bare) in _CITIES or is_region(bare):
        return True
    town, _, last = bare.rpartition(" ")
    if town and is_region(last) and normalize(town) in _CITIES:
        return True
    has_code = bare != text and not _YEAR.search(text)
    is_coded = has_code or (bool(_REGION_CODE.fullmatch(last)) and not town.isupper())
    return is_coded and bare.count(" ") < 3 and not has_place_word(bare)


@lru_cache(maxsize=4096)
def is_street(text: str) -> bool:
    if is_address(text):
        return True
    is_like = normalize(text).rpartition(" ")[2] in _STREET_ENDING or _HOUSE_NUMBER.match(text)
    return bool(is_like) and not has_place_word(text)


@lru_cache(maxsize=4096)
def is_festival(name: str) -> bool:
    """Whether it names something that happens. The Royal Festival Hall does not."""
    words = normalize(name).split()
    if not words or _is_place_word(words[-1]) or has_venue_word(name):
        return bool(words) and words[-1] in FESTIVAL
    return FESTIVAL.occur_in(name) or bool(_YEAR.fullmatch(words[-1]))


@lru_cache(maxsize=4096)
def is_proper_name(name: str) -> bool:
    """Whether most of its words have capitals, in a script that has them."""
    words = [word for word in name.split() if word[0].isalpha() and word not in JOINERS.whole]
    if UNSPACED_LETTER.match(name):
        return len(name) < 20
    return sum(not word.islower() for word in words) > len(words) / 2


def without_legal_form(name: str) -> str:
    words = name.split()
    while len(words) > 1 and (normalize(words[-1]) in _LEGAL_FORMS or words[-1] == "&"):
        words.pop()
    return " ".join(words).rstrip(",")


@lru_cache(maxsize=4096)
def spelling_key(name: str) -> str:
    """Equal also where an umlaut or "&" is written out, and for "Centre" and "Center"."""
    key = name_key(without_legal_form(name).replace(" and ", " & "))
    for long, short in (("ae", "a"), ("oe", "o"), ("ue", "u"), ("tre", "ter")):
        key = key.replace(long, short)
    return key


def initials(name: str) -> set[str]:
    """The abbreviations of a name of several words, with and without its joining words."""
    words = normalize(name).removeprefix("the ").split()
    forms = (words, [word for word in words if word not in JOINERS.whole])
    return {"".join(word[0] for word in form) for form in forms if len(form) > 2}


@lru_cache(maxsize=4096)
def core_of(name: str) -> str:
    """The key of a name without the words that people leave out: "Lido" of "Lido Club Berlin"."""
    text = f" {normalize(without_legal_form(name))} "
    for city in sorted(_CITIES.intersection(terms_of(text.split())), key=len, reverse=True):
        text = text.replace(f" {city} ", " ")
    own = " ".join(w for w in text.split() if not (_is_place_word(w) or w in JOINERS.whole))
    return spelling_key(own) if own else ""


@lru_cache(maxsize=4096)
def is_same_venue(a: str, b: str) -> bool:
    """Whether one name is the other, its initials, or it with a town or a word such as "Club"."""
    short, long = sorted((a, b), key=lambda name: len(spelling_key(name)))
    key, long_key = spelling_key(short), spelling_key(long)
    if key == long_key or (len(key) < _MAX_INITIALS and name_key(short) in initials(long)):
        return True
    if core := core_of(short):
        is_within = key in long_key or {*normalize(short).split()} <= {*normalize(long).split()}
        return is_within and core == core_of(long)
    is_start = long_key.startswith(key) and not (is_bare_room(short) or is_locality(short))
    return (
        is_start and not core_of(long) and is_locality(" ".join(long.split()[len(short.split()) :]))
    )


def is_any_of(name: str, others: Iterable[str]) -> bool:
    return any(is_same_venue(name, other) for other in others)
