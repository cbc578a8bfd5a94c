"""Tells apart people with like names, such as those of one household."""

from collections import defaultdict
from typing import Literal

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import FREQUENT, Aligner, Alignment, Side, are_in_use
from gleanery.matching.compare.signals import Signal
from gleanery.matching.values.person_names import (
    FORMS,
    GIVEN_NAMES,
    MAN,
    SEXES,
    WOMAN,
    PersonName,
    are_two_names,
    is_mistyped_form,
    parse_name,
    puts_family_first,
)
from gleanery.matching.words import GROUPS, PARTICLES, salience

_NOBODY = PersonName("", "", "", 0, 0)
_TWINS = 0.06
_GIVEN, _MIDDLE, _FAMILY = range(3)


class PeopleComparer:
    """In a column of other things, it compares only the names that are plainly people's."""

    def __init__(self, table: Table, column: Column, aligner: Aligner) -> None:
        self._aligner, self._personal = aligner, column.kind == "person"
        self._births = _birthdays(table) if self._personal else np.full(table.size, -1)
        names = self._read(column)
        parts = [[aligner.index_of.get(part, -1) for part in name[:3]] for name in names]
        self._parts = np.array(parts, np.int64).reshape(-1, 3)
        """For each name, the words that are its given, middle and family name, or -1."""
        self._titles = np.array([name.sex for name in names], np.int8)
        self._sexes = np.array([name.sex or SEXES.get(name.given, 0) for name in names], np.int8)
        self._generations = np.array([name.generation for name in names], np.int8)
        self._is_group = np.array([not GROUPS.isdisjoint(words) for words in aligner.words], bool)
        self._initials = np.array([_initials(word) for word in aligner.vocabulary], np.int64)
        self._is_short_form = aligner.which(lambda word: word in FORMS and word not in SEXES)
        full = self._parts[(self._parts[:, [_GIVEN, _FAMILY]] >= 0).all(axis=1)]
        # A family name's first letters stand for it, so that its misspellings count as one.
        stems = arrays.factorize(word[:2] for word in aligner.vocabulary)[1]
        self._uses = arrays.count_distinct(full[:, _GIVEN], stems[full[:, _FAMILY]], len(stems))
        self._force: Literal["clash"] | None = None if self._given_names_vary() else "clash"

    def _given_names_vary(self) -> bool:
        """Whether given names are unreliable here: they differ more than twins would explain.

        A list of children may be full of twins. Careless entry changes family names as well.
        """
        groups, varied = self._count_variations(_GIVEN, beside=_FAMILY)
        is_frequent = varied > _TWINS * groups + 5
        return is_frequent and self._count_variations(_FAMILY, beside=_GIVEN)[1] >= varied

    def _count_variations(self, part: int, *, beside: int) -> tuple[int, int]:
        """How many groups of rows share a birthday and `beside`, and how many differ in `part`."""
        words, known = self._aligner.vocabulary, self._aligner.spellings.known
        parts = self._parts[self._aligner.cell_of].T
        rows = np.flatnonzero((self._births >= 0) & (parts[part] >= 0) & (parts[beside] >= 0))
        rows = rows[known[parts[_GIVEN, rows]]]
        people: dict[int, list[str]] = defaultdict(list)
        keys = self._births[rows] << 32 | parts[beside, rows]
        for key, word in zip(keys.tolist(), parts[part, rows].tolist(), strict=True):
            people[key].append(words[word])
        varied = [
            any(are_two_names(first, other) for other in others)
            for first, *others in people.values()
            if others
        ]
        return len(varied), sum(varied)

    def _read(self, column: Column) -> list[PersonName]:
        aligner = self._aligner
        given: list[str | None] = [None] * len(aligner.texts)
        if column.given:
            for first, place in zip(column.given, aligner.cell_of.tolist(), strict=True):
                given[place] = first
        named = zip(aligner.texts, aligner.words, strict=True)
        order = self._personal and puts_family_first(w for text, w in named if "," not in text)
        return [
            parse_name(text, words, first, family_first=order)
            if self._personal or _is_person(words)
            else _NOBODY
            for text, words, first in zip(aligner.texts, aligner.words, given, strict=True)
        ]

    def compare(self, a: Ints, b: Ints, alignment: Alignment) -> list[Signal]:
        left, right = alignment.left.cells, alignment.right.cells
        x, y = self._parts[left].T, self._parts[right].T
        x_match, x_partner = _matches(alignment.left, x)
        y_match, y_partner = _matches(alignment.right, y)
        both = (x >= 0) & (y >= 0)
        lacking = both & (x_match == 0) & (y_match == 0)
        same_family = both[_FAMILY] & (x_match[_FAMILY] > 0) & (y_match[_FAMILY] > 0)
        named, given_x, given_y = both[_GIVEN], x[_GIVEN], y[_GIVEN]
        respelt = named & (x_partner[_GIVEN] == given_y)
        # One's given name is another part of the other's name.
        crossed = named & ((x_match[_GIVEN] == 0) != (y_match[_GIVEN] == 0))

        given = np.zeros(len(a), np.float32)  # how surely the given names are two people's
        at = np.flatnonzero(lacking[_GIVEN])
        given[at] = self._unlikeness(given_x[at], given_y[at])
        at = np.flatnonzero(same_family & (given > 0))
        given[at[self._are_mistyped_forms(given_x[at], given_y[at])]] = 0
        # The J of Mary J. Smith does not make her John Smith.
        opposed = self._sexes[left] * self._sexes[right] == MAN * WOMAN
        by_initial = np.maximum(x_partner[_GIVEN], y_partner[_GIVEN]) >= 0
        given[crossed & opposed & by_initial] = 1
        if not self._personal:
            # Here Daniel and Danielle have been matched, as any two words so alike would be.
            words, known = self._aligner.vocabulary, self._aligner.spellings.known
            at = np.flatnonzero(respelt & same_family)
            at = at[known[given_x[at]] & known[given_y[at]]]
            given[at] = [are_two_names(words[given_x[n]], words[given_y[n]]) for n in at]
            given *= same_family

        titled = (self._titles[left] > 0) | (self._titles[right] > 0)
        by_title = titled & opposed
        older, younger = np.sort([self._generations[left], self._generations[right]], axis=0)
        generations = (older > 0) & (older != younger)
        born_alike = (self._births[a] >= 0) & (self._births[a] == self._births[b])
        apart, sure = ~born_alike, (given > 0.8) & same_family
        reason, force = "different first name", self._force
        signals = [
            Signal("label given differs", given * apart * sure, -12.0, reason, named, force=force),
            Signal("label title differs", by_title, -16.0, "a man and a woman", force="clash"),
            Signal("label generations", generations, -13.0, "junior and senior", force="clash"),
            Signal("label generation", (older == 0) & (younger > 1), -1.5),
        ]
        if not self._personal:
            return signals

        lookalike = respelt.copy()
        lookalike[respelt] = self._are_both_in_use(given_x[respelt], given_y[respelt])
        middle, other_middle = lacking[_MIDDLE] & same_family, "different middle name"
        one_group = self._is_group[left] != self._is_group[right]
        return [
            *signals,
            Signal("label given unlike", given * apart * ~sure, -12.0, reason, named),
            # Of one household only twins share a birthday, so this is more often a wrong entry.
            Signal("label given differs at one birth", given * born_alike, -4.0, reason, named),
            Signal("label twins", sure & born_alike, -0.05, reason, separates=bool(force)),
            Signal("label given lookalike", lookalike, -3.0, reason),
            Signal("label given is middle", crossed & (given == 0), -0.05),
            Signal("label given agrees", named & (given_x == given_y), 0.05),
            Signal("label given respelt", respelt, -0.05),
            Signal("label given in one", same_family & ((given_x < 0) != (given_y < 0)), -0.05),
            Signal("label sex differs", opposed & ~titled & (given > 0), -2.0, reason),
            Signal("label middle differs", middle, -13.0, other_middle, both[_MIDDLE], force=force),
            Signal("label family differs", lacking[_FAMILY], -0.5, "different family name"),
            Signal("label family agrees", same_family, 0.05),
            Signal("label group", one_group, -6.0, "one is a group", force="clash"),
        ]

    def _unlikeness(self, x: Ints, y: Ints) -> Floats:
        """How surely two given names that match nothing are two people's."""
        spellings = self._aligner.spellings
        shortest = np.minimum(spellings.lengths[x], spellings.lengths[y])
        sure = [spellings.known[w] | (self._uses[w] >= FREQUENT) for w in (x, y)]
        grades = [
            ((shortest == 1) & (self._initials[x] & self._initials[y] > 0), 0.0),  # W. and Bill
            (shortest <= 2, 0.7),
            (sure[0] & sure[1], 1.0),
        ]
        cases, values = zip(*grades, strict=True)
        return np.asarray(np.select(cases, values, 0.85), np.float32)

    def _are_mistyped_forms(self, x: Ints, y: Ints) -> Flags:
        """Whether one is a slip for a form of the other, as Wiliam is of Bill."""
        words, known = self._aligner.vocabulary, self._aligner.spellings.known
        result = np.asarray(known[x] != known[y])
        names, slips = np.where(known[x], [x, y], [y, x])[:, result].tolist()
        result[result] = [
            is_mistyped_form(words[slip], words[name])
            for name, slip in zip(names, slips, strict=True)
        ]
        return result

    def _are_both_in_use(self, x: Ints, y: Ints) -> Flags:
        """Whether two names that are spelt nearly alike are each too frequent to be a slip."""
        spellings = self._aligner.spellings
        rarer, commoner = np.sort([self._uses[x], self._uses[y]], axis=0)
        short, long = np.sort([spellings.lengths[x], spellings.lengths[y]], axis=0)
        shortened = self._is_short_form[x] | self._is_short_form[y]
        in_use = are_in_use(rarer, commoner) & (short >= 3) & (short >= long - 2)
        return np.asarray(in_use & ~(spellings.known[x] & spellings.known[y]) & ~shortened)


def _birthdays(table: Table) -> Ints:
    """A number that is equal for rows with one date of birth, or -1."""
    for column in table.columns:
        if column.role == "life" and column.kind == "date":
            return np.where(column.has_value, column.distinct[1], -1)
    return np.full(table.size, -1)


def _matches(side: Side, parts: Ints) -> tuple[Floats, Ints]:
    """For each part of each name, how well it is matched and the word that it is a spelling of."""
    match, partner = np.zeros(parts.shape, np.float32), np.full(parts.shape, -1)
    for part, words in enumerate(parts):
        at = np.flatnonzero(side.word == words[side.pair])
        match[part, side.pair[at]], partner[part, side.pair[at]] = side.match[at], side.partner[at]
    return match, partner


def _initials(word: str) -> int:
    """A bit for each letter with which the name or one of its forms begins."""
    forms = FORMS.get(word, [word] if word.isascii() or len(word) > 1 else [])
    return sum({1 << ord(form[0]) % 61 for form in forms})


def _is_person(words: list[str]) -> bool:
    if not 2 <= len(words) <= 4 or GIVEN_NAMES.isdisjoint(words[:2]):
        return False
    return all(
        salience(word) != 0.25 and word not in PARTICLES and word.isalpha() for word in words
    )
