"""Parses street addresses and compares them part by part. Compares coordinates by distance."""

import re
from collections.abc import Iterable
from dataclasses import replace
from operator import contains
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist, extractOne
from scipy.spatial import KDTree

from gleanery.core.word_lists import words_in
from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal
from gleanery.matching.compare.texts import WordComparer
from gleanery.matching.values.coordinates import DEGREE
from gleanery.matching.words import NUMERALS, PARTICLES, first_synonyms, plain, word_lists

_LISTS = word_lists("address_words.toml")
_STREETS, _DIRECTIONS, _SHORT_FORMS = (
    first_synonyms(";".join(_LISTS[key].values()))
    for key in ("streets", "directions", "short_forms")
)
_LONG_TYPES = [word for word in _STREETS if len(word) >= 5]
_SPELLINGS = _STREETS | _DIRECTIONS | _SHORT_FORMS
_IGNORED = PARTICLES | {"saint"}
_LANDMARKS = words_in(_LISTS["landmarks"])
_ENDINGS, _UNITS, _FLOORS, _BOXES, _FILLERS = (
    "|".join(sorted(words_in(_LISTS[key])))
    for key in ("endings", "units", "floors", "boxes", "fillers")
)
_ENDING = re.compile(rf"(?<=[a-z]{{3}})({_ENDINGS})\b")
_UNIT = re.compile(
    rf"(?:\b(?:{_UNITS})(?![^\W\d])[. #]*|(?<=.)# ?)([a-z]?-?\d+(?:-?[a-z])?|[a-z])\b"
)
_FLOOR = re.compile(
    rf"\b(\d\d?)(?:st|nd|rd|th|e|eme|\.) ?(?:{_FLOORS})\b|\b(?:{_FLOORS})\.? ?(\d\d?)\b"
)
_FILLER = re.compile(rf"\b(?:{_FILLERS})[.°]? ?(?=\d)")
_BOX = re.compile(rf"\b(?:{_BOXES})\.? ?#?(\d+)")
_LETTERED_POSTCODE = re.compile(r"\b(?:[a-z]\d[a-z] ?\d[a-z]\d|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2})\b")
_TOKEN = re.compile(
    r"\d+(?:st|nd|rd|th)\b|\d+(?: ?[-/] ?\d+)?(?:[a-z]\b| ?bis\b| [a-d](?=,|$))?|[^\W\d_]+"
)
_HOUSE = re.compile(r"(\d{1,6})(?: ?([-/]) ?(\d{1,6}))? ?([a-z]|bis)?")
_LONGEST_RANGE = 20

_NEARBY = 10

Metres = NDArray[np.float64]
_EARTH = 6_371_000.0
_NEIGHBOURS = 12
# Two fixes of one shop differ by tens of metres, and two of one town by a few kilometres.
_LEAST_SPACING, _MOST_SPACING = 100.0, 8000.0
_PRIOR_SPACING = 200.0  # a handful of points says little about their spacing


class Address(NamedTuple):
    street: str = ""
    """Its name alone, without spaces."""
    street_type: str = ""
    direction: str = ""
    first: int = -1
    """The house number, or the first of a range."""
    last: int = -1
    unit: str = ""
    floor: str = ""


def spell_out(text: str) -> str:
    """An address in plain letters, with one spelling for each of the usual abbreviations."""
    text = _ENDING.sub(r" \1", _FILLER.sub("", plain(text).replace("'", "")))
    return re.sub(r"\b[^\W\d_]+\b", lambda word: _SPELLINGS.get(word[0], word[0]), text)


def parse_address(text: str) -> Address:
    """Read an address that has been spelt out."""
    unit = floor = ""
    if found := _UNIT.search(text):
        unit, text = found[1].replace("-", "").lstrip("0"), text.replace(found[0], ",")
    if found := _FLOOR.search(text):
        floor, text = found[1] or found[2], text.replace(found[0], ",")
    if box := _BOX.search(text):
        text = f"{box[1]} box"
    parts = re.split(r"[,;(\n]| - (?!\d)", _LETTERED_POSTCODE.sub(",", text))
    lines = [tokens for part in parts if (tokens := _TOKEN.findall(part))]
    if not lines:
        return Address(unit=unit, floor=floor)
    lines = [_mend_type(tokens) for tokens in lines]
    at = max(range(len(lines)), key=lambda place: _street_likeness(lines[place]))
    address, number, leads = _read_street(lines[at])
    for place in (at + 1, at - 1):
        if not number and 0 <= place < len(lines) and len(lines[place]) == 1:
            number, leads = _HOUSE.fullmatch(lines[place][0]), place < at
    first, last, flat = _read_number(number, leads) if number else (-1, -1, "")
    return address._replace(first=first, last=last, unit=unit or flat, floor=floor)


def _mend_type(tokens: list[str]) -> list[str]:
    """Corrects a typo in the street type, as in "604 Highland Sreet"."""
    if len(tokens) < 3 or len(tokens[-1]) < 4 or not _STREETS.keys().isdisjoint(tokens):
        return tokens
    found = extractOne(tokens[-1], _LONG_TYPES, scorer=OSA.distance, score_cutoff=1)
    return [*tokens[:-1], _STREETS[found[0]]] if found else tokens


def _street_likeness(tokens: list[str]) -> int:
    typed = any(token in _STREETS for token in tokens)
    named = not all(token[0].isdecimal() for token in tokens)
    numbered = any(len(token) < 5 and token[0].isdecimal() for token in tokens)
    return 2 * typed + 2 * named + (named and numbered)


def _read_street(tokens: list[str]) -> tuple[Address, re.Match[str] | None, bool]:
    """The street of one line, its house number, and whether that comes first."""
    names: list[str] = []
    types: list[str] = []
    directions: list[str] = []
    number, leads, is_whole = None, False, False
    for token in tokens:
        if token in _LANDMARKS and (names or types):
            break
        house = _HOUSE.fullmatch(token)
        if house and number is None:
            number, leads, is_whole = house, not (names or types), bool(names)
        elif token in _DIRECTIONS:
            directions.append(token)
        elif is_whole or (house and names):
            break
        elif token in _STREETS:
            types.append(token)
            is_whole = bool(names)
        elif token not in _IGNORED:
            names.append(re.sub(r"(?<=\d)\D+$", "", NUMERALS.get(token, token)))
    if names and not is_whole and types[-1:] == ["street"]:  # St Clair
        types.pop()
    if not names:  # North Street, Avenue Road
        names, directions = directions or types[:1], []
    return Address("".join(names), "".join(types[-1:]), "".join(directions[:1])), number, leads


def _read_number(number: re.Match[str], leads: bool) -> tuple[int, int, str]:
    """The first and last house, and the flat: 529-531 are houses, and 3/12 is flat 3 of one."""
    one, letter = int(number[1]), number[4] or ""
    if not number[3]:
        return one, one, letter
    other = int(number[3])
    if number[2] == "-" and 0 < other - one <= min(_LONGEST_RANGE, 2 * one):
        return one, other, letter
    house, flat = (other, one) if leads else (one, other)
    return house, house, str(flat)


class AddressComparer(WordComparer):
    def __init__(self, table: Table, column: Column) -> None:
        super().__init__(table, column.rewritten(spell_out))
        # People move, whereas a firm at another address is more often another branch.
        self._is_of_people = table.is_of_people
        self._is_of_places = column.topic == "place" and not table.is_of_people
        found = [parse_address(", ".join(cell)) for cell in self._column.distinct[0]]
        self._texts = np.array(["".join(words) for words in self._aligner.words], object)
        self._streets = np.array([address.street for address in found], object)
        self._lengths = np.array([len(address.street) for address in found], np.int64)
        self._is_numbered = np.array([address.street.isdecimal() for address in found], bool)
        self._first = np.array([address.first for address in found], np.int64)
        self._last = np.array([address.last for address in found], np.int64)
        self._digits = np.array([str(address.first) for address in found], object)
        self._types = _number_parts(address.street_type for address in found)
        self._directions = _number_parts(address.direction for address in found)
        self._units = _number_parts(address.unit for address in found)
        self._floors = _number_parts(address.floor for address in found)

    def terms(self) -> list[list[str]]:
        houses = zip(self._streets, self._first.tolist(), strict=True)
        doors = [[f"{house}:{street}"] if street and house >= 0 else [] for street, house in houses]
        rows = zip(super().terms(), self._column.for_rows(doors), strict=True)
        return [words + door for words, door in rows]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        x, y = self._cell_of[a], self._cell_of[b]
        both, overlap, rarity, agreement = self._measure(a, b)

        def conflict(parts: Ints) -> Flags:
            return np.asarray((parts[x] > 0) & (parts[y] > 0) & (parts[x] != parts[y]))

        same_street, other_street = self._compare_streets(x, y)
        numbered = (self._first[x] >= 0) & (self._first[y] >= 0)
        gap = np.maximum(self._first[x] - self._last[y], self._first[y] - self._last[x])
        same_house = same_street & numbered & (gap <= 0)
        other_house = same_street & numbered & (gap > 0)
        mistyped = other_house & (np.minimum(self._first[x], self._first[y]) >= 10)
        digits = self._digits[x[mistyped]].tolist(), self._digits[y[mistyped]].tolist()
        mistyped[mistyped] = cpdist(*digits, scorer=OSA.distance) == 1
        other_unit = same_house & (conflict(self._units) | conflict(self._floors))
        other_side = same_street & conflict(self._directions)
        other_type = same_street & conflict(self._types)
        same_door = same_house & ~other_unit & ~other_side & ~other_type
        numerals = (overlap.numerals > 0) & ~same_door
        agreement = agreement * (1 - 0.6 * (numerals | other_house | other_unit))
        agreement = np.where(same_door, np.maximum(agreement, 0.85), agreement)
        agreement = np.where(other_street, np.minimum(agreement, 0.4), agreement)
        same = (same_door & (overlap.conflict == 0)) | (overlap.likeness > 0.999)
        same &= ~other_house & ~other_unit
        within = both & (overlap.conflict == 0) & (overlap.extra > 0)
        one_unit = same_house & ((self._units[x] > 0) != (self._units[y] > 0))
        streets = (self._lengths[x] > 0) & (self._lengths[y] > 0)
        other_number = numbered & (gap > 0)
        elsewhere = (other_street & numbered | other_house & ~mistyped) & self._is_of_places
        moved = other_street & other_number & self._is_of_people
        return [
            Signal("is another place", elsewhere, -4.5, "different {}"),
            # People move, but a name alone does not tell that from a namesake.
            Signal("is another home", moved, -0.05, "different {}", doubts=True),
            *self._agreement_signals(both, rarity, agreement, same, cost=3.0),
            Signal("other street", other_street, -1.0, "another street", seen=streets),
            Signal("other house", other_house, -1.5, "another house number", seen=numbered),
            Signal(
                "other flat", other_unit, -1.0, "another flat or unit", separates=self._is_of_places
            ),
            Signal("other direction", other_side, -2.0, "another street"),
            Signal("other street type", other_type, -0.5, "another street"),
            Signal("other town", same_door * overlap.conflict, -2.0, "partly different {}"),
            Signal("numerals", numerals, -0.05),
            Signal("flat in one", one_unit, -0.05),
            Signal("same house", same_door, 0.05),
            Signal("street only", same_street & ~numbered, 0.05),
            Signal("house nearby", other_house & (gap <= _NEARBY), 0.05),
            Signal("house mistyped", mistyped, 0.05),
            Signal("within", within, 0.05),
        ]

    def _compare_streets(self, a: Ints, b: Ints) -> tuple[Flags, Flags]:
        """Whether it is one street, and whether it is two. A cross street leaves that open."""
        x, y, places = arrays.distinct_pairs(a, b)
        shorter, longer = np.sort([self._lengths[x], self._lengths[y]], axis=0)
        worded = ~self._is_numbered[x] & ~self._is_numbered[y]
        streets = self._streets[x].tolist(), self._streets[y].tolist()
        slips = worded * ((longer >= 5).astype(int) + (longer >= 9))
        same = (shorter > 0) & (cpdist(*streets, scorer=OSA.distance, score_cutoff=2) <= slips)
        other = (shorter > 0) & ~same
        for own, others in ((x, y), (y, x)):
            at = np.flatnonzero(other & worded & (self._lengths[own] >= 4))
            found = map(contains, self._texts[others[at]], self._streets[own[at]])
            at = at[np.fromiter(found, bool, len(at))]
            other[at] = False
            same[at] = (self._first[x[at]] >= 0) & (self._first[x[at]] == self._first[y[at]])
        return same[places], other[places]


def _number_parts(parts: Iterable[str]) -> Ints:
    """A number for each different part, and 0 for none."""
    return arrays.factorize(["", *parts])[1][1:]


class AddressLabelComparer(AddressComparer):
    """Where the address is the name, as in a list of flats, it adds what comparing names misses."""

    def __init__(self, table: Table, label: Column) -> None:
        super().__init__(table, replace(label, topic="place"))

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        return [signal for signal in super().compare(a, b) if signal.separates]


class PointComparer:
    def __init__(self, table: Table, column: Column) -> None:
        cells, self._which = column.distinct
        self._filled = np.array([bool(cell) for cell in cells], bool)
        degrees = np.array([[*map(float, cell or "00")] for cell in cells]).reshape(-1, 2)
        north, east = np.radians(degrees).T
        directions = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        self._places = _EARTH * np.stack(directions, axis=1)
        decimals = [max((len(part.partition(".")[2]) for part in c), default=0) for c in cells]
        self._blur = 0.7 * DEGREE * 10.0 ** -np.array(decimals, float)
        """How far rounding may have moved each point."""
        self._count = int(self._filled.sum())
        self._neighbours = np.full((len(cells), _NEIGHBOURS), np.inf)
        """The distances from each point to the nearest others."""
        self._spacing = _PRIOR_SPACING
        if self._count > 1:
            points = self._places[self._filled]
            distances = KDTree(points).query(points, _NEIGHBOURS + 1)[0][:, 1:]
            self._neighbours[self._filled] = distances
            self._spacing = _spacing(distances)
        # A geocoder gives a town's centre to every address that it cannot find.
        self._sharers = np.maximum(arrays.count_distinct(self._which, table.names) - 1, 1)

    def terms(self) -> list[list[tuple[int, ...]]]:
        """Cells of a fine and a coarse grid, each laid twice so that an edge parts few pairs."""
        grids = [
            np.floor(self._places / (size * self._spacing) + shift).astype(np.int64).tolist()
            for size in (1, 6)
            for shift in (0, 0.5)
        ]
        found = [
            [(number, *grid[at]) for number, grid in enumerate(grids)] if filled else []
            for at, filled in enumerate(self._filled.tolist())
        ]
        return [found[cell] for cell in self._which.tolist()]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        x, y = self._which[a], self._which[b]
        both = self._filled[x] & self._filled[y]
        distance = np.linalg.norm(self._places[x] - self._places[y], axis=1)
        blur = np.maximum(self._blur[x], self._blur[y])
        least, most = both * (distance - blur).clip(0), np.maximum(distance, blur)
        differs = _ramp(least, 0.7 * self._spacing, 8 * self._spacing)
        nearer = sum((self._neighbours[end] < most[:, None]).sum(axis=1) for end in (x, y)) / 2
        rivals = nearer + np.maximum(self._sharers[x], self._sharers[y])
        rarity = np.log((self._count + 30) / rivals).clip(0) * (1 - nearer / (_NEIGHBOURS + 4))
        close = 1 - _ramp(most, 0.05 * self._spacing, self._spacing)
        return [
            Signal("agrees", both * rarity * (1 - differs), 0.6, "close by", alone=0.3),
            Signal("is near", both * (1 - _ramp(most, 10, 300)), 0.5, "close by"),
            Signal("is near for the table", both * close, 0.5, "close by"),
            Signal("differs", differs, -6.0, "far apart", seen=both),
            Signal("is streets away", _ramp(least, 100, 2000), -2.0, "far apart"),
            Signal("is towns away", _ramp(least, 5000, 100_000), -3.0, "far apart"),
        ]


def _spacing(neighbours: Metres) -> float:
    """The usual distance to the next thing. The very nearest point is often the same thing's."""
    count = len(neighbours)
    usual = np.median(neighbours[:, min(2, count - 2)]) / 2
    trust = count / (count + 10)
    spacing = max(usual, 1) ** trust * _PRIOR_SPACING ** (1 - trust)
    return float(np.clip(spacing, _LEAST_SPACING, _MOST_SPACING))


def _ramp(metres: Metres, start: float, end: float) -> Metres:
    """From 0 at `start` to 1 at `end`, by orders of magnitude."""
    return np.asarray(np.log(metres.clip(start, end) / start) / np.log(end / start))
