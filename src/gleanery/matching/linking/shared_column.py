"""A column that lists share: for each of them, the fields that go into it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Literal

from gleanery.matching.columns.kinds import are_people
from gleanery.matching.linking.fields import Form, ListColumn, Tokens, read_number
from gleanery.matching.linking.topics import NAME_PARTS, NAMES, PLACES, topic_of

Row = tuple[int, int]
"""A list's number, and the place of a row in that list."""
Basis = Literal["values", "headers", "kind", "user"]

_PROFILED = 1500
_VARIED = 0.15
_FEW_WORDS = 12


@dataclass(frozen=True, eq=False)
class SharedColumn:
    fields: tuple[ListColumn, ...]
    samples: Mapping[int, Sequence[int]]
    """For each list, the places of its rows in a random order."""
    bases: frozenset[Basis] = frozenset()
    rule: int | None = None
    """The number of the user's rule that made it."""

    def join(self, other: "SharedColumn", basis: Basis) -> "SharedColumn":
        rule = other.rule if self.rule is None else self.rule
        bases = self.bases | other.bases | {basis}
        return SharedColumn(self.fields + other.fields, self.samples, bases, rule)

    @cached_property
    def by_list(self) -> dict[int, list[ListColumn]]:
        owners = sorted({field.owner for field in self.fields})
        return {owner: [f for f in self.fields if f.owner == owner] for owner in owners}

    @cached_property
    def form(self) -> Form:
        forms = [field.form for field in self.fields]
        return "words" if "words" in forms else "date" if "date" in forms else forms[0]

    @cached_property
    def topics(self) -> set[str]:
        return {topic for field in self.fields if (topic := topic_of(field.header))}

    def tokens(self, row: Row) -> Tokens:
        return frozenset().union(*(f.tokens(row[1]) for f in self.by_list.get(row[0], ())))

    def text(self, row: Row) -> str:
        return " ".join(filter(None, (f.texts[row[1]] for f in self.by_list.get(row[0], ()))))

    @cached_property
    def rows(self) -> list[Row]:
        """A sample of the rows that fill it."""
        each = _PROFILED // len(self.by_list) + 1
        rows = [(owner, row) for owner in self.by_list for row in self.samples[owner][: 3 * each]]
        filled = [row for row in rows if self.text(row)]
        return filled[:: len(filled) // _PROFILED + 1]

    @cached_property
    def vocabulary(self) -> Counter[str]:
        return Counter(token for row in self.rows for token in self.tokens(row))

    @cached_property
    def shapes(self) -> Counter[str]:
        """How its values are written: `A9 9A` for a British postcode."""
        marks = (re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "A", self.text(row))) for row in self.rows)
        return Counter(re.sub(r"\W", "", mark) for mark in marks)

    @cached_property
    def variety(self) -> float:
        """The share of its values that are different, in the list where that is lowest."""
        texts: dict[int, list[str]] = {}
        for row in self.rows:
            texts.setdefault(row[0], []).append(self.text(row))
        return min(
            (len(set(found[:300])) / len(found[:300]) for found in texts.values()), default=0
        )

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """Between which years or numbers most of its values lie."""
        texts = (self.text(row) for row in self.rows[:300])
        read = (read_number(text[:4] if self.form == "date" else text) for text in texts)
        numbers = sorted(number for number in read if number is not None)
        return (numbers[len(numbers) // 10], numbers[-1 - len(numbers) // 10]) if numbers else None

    @cached_property
    def are_people(self) -> bool:
        names = [self.text(row) for row in self.rows]
        return "person" in self.topics or (bool(names) and are_people(names))

    @cached_property
    def are_initials(self) -> bool:
        letters = sum(n for word, n in self.vocabulary.items() if len(word) == 1 and word.islower())
        return letters > 0.9 * self.vocabulary.total()

    def is_beside(self, other: "SharedColumn") -> bool:
        """Whether some list has the two next to each other."""
        pairs = product(self.fields, other.fields)
        return any(a.owner == b.owner and abs(a.place - b.place) == 1 for a, b in pairs)

    @cached_property
    def length(self) -> float:
        return fmean([len(self.tokens(row)) for row in self.rows] or [0])

    @property
    def can_name(self) -> bool:
        """Whether its values could say which thing a row is, as a town or a date cannot."""
        if self.form in ("date", "year", "clock", "number") or self._is_place:
            return False
        if self.form == "code":
            return self.variety >= 0.5
        # The same few dozen titles fill a long list of recurring events.
        is_phrased = self.length >= 1.5 or bool(self.topics & (NAMES | NAME_PARTS))
        return self.variety >= _VARIED or (is_phrased and len(self.vocabulary) > _FEW_WORDS)

    @property
    def _is_place(self) -> bool:
        return bool(self.topics) and self.topics <= PLACES
