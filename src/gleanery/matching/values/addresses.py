"""Reads the street, house number and flat from an address, in whatever order it gives them."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from gleanery.core.word_lists import words_in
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
    """Put right a slip in the last word of "604 Highland Sreet"."""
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
