"""Reads a place from a short text, such as "Studio 2, Weir Hall, 4 Mill Lane, Leeds"."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from gleanery.extract.entities.drafts import Props
from gleanery.extract.entities.page import TextLine, TextPage
from gleanery.extract.entities.venues.names import (
    JOINERS,
    WORDS,
    Terms,
    has_place_word,
    has_venue_word,
    is_bare_room,
    is_festival,
    is_locality,
    is_part_of_house,
    is_region,
    is_street,
    phrase,
)
from gleanery.extract.entities.vocabulary import NOWHERE, is_address, is_genre, normalize
from gleanery.html.tree import Element

Cue = Literal[
    "markup", "label", "class", "at", "address", "town", "venue_word", "title", "prose", "slot",
    "cv", "headline", "below",
]  # fmt: skip
"""What shows that a text names a place."""

READING = "readPlace"
"""The property of an event's `location` that holds the `NamedPlace` that it was made from."""

LABEL = re.compile(rf"(?:^|(?<=[|·•] ))(?:{phrase('label')} ?(?:[:?：] *|$)|📍 *)")
TAKES_PLACE = re.compile(rf"\b{phrase('takes_place')}\b")
_BREAK = re.compile(r" *(?:[,;|·•()\[\]\n]|(?<!\S)[–—/@-]+(?!\S)|[–—]) *")
_BUTTON = re.compile(r"(?i)(?: (?:(?:buy|get) )?tickets| rsvp| sold out| more info)+$")
_WORD = r"(?:St\.|[A-Z]\.|[A-ZÀ-ÞČŁŠŽ][\w'’&-]*+|[ld]['’][A-ZÀ-Þ]\w+)"
_JOINER = "|".join(sorted(JOINERS.whole - {"and", "und", "et", "y", "en"} | {"für", "&"}))
_AT = re.compile(
    r"(?:(?<!\S)@ ?|\b(?:(?P<english>at|At|AT)|[Ii]m|in der|au|à la|en el|en la|presso|al|på|in de"
    r"|in het|hosted by|(?:returns?|comes|moves) to) )"
    r"(?:the (?:[a-z-]+ ){0,2})?(?:[\w-]+ (?i:venue) )?"
    rf"(?P<name>(?:\d+ (?=[A-Z]))?{_WORD}(?: (?:(?:{_JOINER}) ){{0,2}}{_WORD}){{0,7}}"
    r"(?: \d{1,3}(?=,|$))?)"
)
_AFTER_NAME = re.compile(r" (?:ON|IN|FROM|WITH|On|From|With) .*")
_IN_TOWN = re.compile(r" (?:in|à|en|i) (?=[A-ZÀ-Þ])")
_STREET_START = re.compile(
    r" (?=\d{1,5}[a-z]?,? [A-Za-z]|(?:Calle|Carrer|Via|Viale|Piazza|Corso|Rua|Avenida) "
    r"|\S+(?:stra(?:ß|ss)e|str\.|straat|gatan) ?\d)"
)
_BILLING = WORDS["lists"]["billing"].split()
_NO_NAME = re.compile(r"\d[:.]\d\d|[:?]$|https?:|www\.|\w@\w|[€$£©]|^[\W\d]*$|: |^\+")
_GENRES = Terms(WORDS["lists"]["genres"]).whole
_DEPARTMENT = re.compile(r"\d\d")
_ORIGIN = re.compile(r"[(\[]\D*?[)\]]")
_MAX_NAME = 80
_MAX_ADDRESS = 160
_MAX_STEPS = 6


@dataclass(frozen=True)
class NamedPlace:
    """One mention of a place, which may yet be a room, a town or no place at all."""

    name: str
    cue: Cue
    address: str = ""
    has_town: bool = False
    at: int | None = None
    """Where in the page's text it stands."""
    is_town: bool = False

    def as_props(self) -> Props:
        return {"@type": ["Place"], "name": self.name, "address": self.address, READING: self}


def is_nowhere(name: str) -> bool:
    return bool(NOWHERE.search(normalize(name)))


def split_parts(text: str) -> list[str]:
    """The parts between commas, dashes and the like. "Lido in Berlin" has two."""
    parts = []
    for part in _BREAK.split(_BUTTON.sub("", text)):
        name, *town = _IN_TOWN.split(part.strip(" :"), maxsplit=1)
        parts += [name, *town] if town and is_locality(town[0].rstrip(".")) else [part.strip(" :")]
    return [part if part.count(".") > 1 else part.rstrip(".") for part in parts if part]


@lru_cache(maxsize=4096)
def is_name(part: str) -> bool:
    """Whether a part could name a venue or a room."""
    if not 1 < len(part) < _MAX_NAME or _NO_NAME.search(part) or part.count(" ") > 10:
        return False
    if part.split()[0].rstrip(".") in _BILLING:
        return False
    own = " ".join(word for word in normalize(part).split() if word not in _GENRES)
    return not (is_genre(own) or is_locality(part) or is_street(part))


def without_towns(parts: list[str]) -> list[str]:
    """Leave out the towns that are known, and those that stand before a state or a country."""
    kept = []
    for number, part in enumerate(parts):
        following = "".join(parts[number + 1 : number + 2])
        is_before_region = following and (is_region(following) or _DEPARTMENT.fullmatch(following))
        is_town = is_before_region and part.count(" ") < 2 and not has_place_word(part)
        if not (is_town or is_locality(part)):
            kept.append(part)
    return kept


@lru_cache(maxsize=4096)
def names_a_town(text: str) -> bool:
    """Whether a part is a town. A country alone, or one in brackets, is where an act is from."""
    parts = split_parts(_ORIGIN.sub("", text))
    kept = without_towns(parts)
    return any(part not in kept and not is_region(part) and part[0].isupper() for part in parts)


def parse_place(text: str, cue: Cue, at: int) -> NamedPlace | None:
    """The house that the text names, or else its room or its town."""
    first, _, below = text.strip()[:300].partition("\n")
    parts = split_parts(LABEL.sub("", first).removeprefix("@").removeprefix("at "))
    if not parts:
        return None
    address = _address_in(first, parts[0], below)
    if is_address(parts[0]) or (is_address(first) and not has_place_word(parts[0][-8:])):
        before = _STREET_START.split(parts[0])[0]
        if before != parts[0] and has_place_word(before):
            parts[0], address = before, first.partition(before)[2].strip()
    named = without_towns(parts)
    has_town = len(named) < len(parts)
    if not (names := [part for part in named if is_name(part)]):
        is_town = parts[0] not in named
        if address or not (is_town or is_bare_room(parts[0]) or is_nowhere(parts[0])):
            return None
        return NamedPlace(parts[0], cue, "", has_town, at, is_town)
    if is_street(parts[0]) and not has_place_word(names[0]):
        return None  # what follows a street is its town
    houses = (n for n in names if not (is_bare_room(n) or is_part_of_house(n) or is_festival(n)))
    name = next(houses, names[0])
    if " at " in name and not has_venue_word(name.partition(" at ")[0]):
        name = name.partition(" at ")[2]  # "Summer Show at Weir Hall"
    return NamedPlace(name, cue, address, has_town, at)


def _address_in(first: str, name: str, below: str) -> str:
    lines = [first.partition(name)[2].strip(" ,|·•–—-"), *below.split("\n")]
    return ", ".join(filter(is_address, lines)).strip("()")


def is_vague(place: NamedPlace) -> bool:
    """Whether it is only a town, or the like of "Online"."""
    return place.is_town or is_nowhere(place.name)


def place_after_at(text: str, cue: Cue, at: int) -> NamedPlace | None:
    """The name after "at" or "@". Other languages' words for it also lead dates and seasons."""
    for found in _AT.finditer(text):
        name = _AFTER_NAME.sub("", found["name"])
        is_sure = found["english"] or found[0][0] == "@" or has_place_word(name)
        if is_sure and is_name(name) and not is_nowhere(name):
            rest = split_parts(name + text[found.end() : found.end() + 80])[1:3]
            address = ", ".join(rest) if rest and is_address(rest[0]) else ""
            return NamedPlace(name, cue, address, any(map(is_locality, rest)), at)
    return None


def undated(page: TextPage, line: TextLine) -> str:
    """The line with a bar in place of each date and time."""
    spans = [(date.start, date.end) for date in page.mentions_in(line.start, line.end)]
    spans += [(clock.start, clock.end) for clock in page.clocks_in(line.start, line.end)]
    kept, start = [], line.start
    for begin, end in sorted(spans):
        kept.append(page.text[start:begin])
        start = max(start, end)
    return " | ".join([*kept, page.text[start : line.end]])


def address_lines(lines: list[TextLine]) -> list[TextLine]:
    return [line for line in lines if 8 < len(line.text) < _MAX_ADDRESS and _has_address(line.text)]


@lru_cache(maxsize=4096)
def _has_address(text: str) -> bool:
    """Cached, since a site's pages share their footer."""
    return is_address(text)


def place_before_address(page: TextPage, line: TextLine) -> NamedPlace | None:
    """The name that heads the address in the line, or stands above it."""
    lines, number = page.lines.all, page.lines.number_at(line.start + 1)
    text = undated(page, line).strip(" |")
    if (place := parse_place(text, "address", line.start)) and place.address:
        return place
    above = lines[number - 1]
    if number and len(above.text) < _MAX_NAME and not page.mentions_in(above.start, above.end):
        if above.block is line.block or _are_neighbours(above.block, line.block):
            return parse_place(f"{above.text}\n{line.text}", "address", above.start)
    return None


def _are_neighbours(a: Element, b: Element) -> bool:
    """Whether they are in one part of the page, unlike the last card and the footer after it."""
    shared = a.common_ancestor(b)
    is_across = any(e.tag == "footer" and not e.contains(a) for e in b.with_ancestors(3))
    return a.depth + b.depth - 2 * shared.depth <= _MAX_STEPS and not is_across
