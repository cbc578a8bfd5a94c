"""The columns that lists share, and how alike two are on rows that are probably one thing."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import log, sqrt
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np
from sparse_dot_topn import sp_matmul_topn

from gleanery.matching import arrays
from gleanery.matching.columns.kinds import are_people
from gleanery.matching.linking.fields import (
    NAME_PARTS,
    NAMES,
    PLACES,
    Form,
    ListField,
    Tokens,
    read_number,
    topic_of,
)
from gleanery.matching.words import salience

Row = tuple[int, int]
"""A list's number, and the place of a row in that list."""
Basis = Literal["values", "headers", "kind", "user"]

_PROFILED = 1500
_VARIED = 0.15
_FEW_WORDS = 12

_MAX_QUERIES = 2000
_MAX_PAIRS = 40_000_000  # of sampled rows: enough to find some matches among 100,000
_MAX_LIKELY = 200
_CANDIDATES = 3

ENOUGH_PAIRS = 5
"""The fewest likely pairs by which to judge a column."""
_NUMERIC = ("number", "year")


@dataclass(frozen=True, eq=False)
class SharedColumn:
    fields: tuple[ListField, ...]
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
    def by_list(self) -> dict[int, list[ListField]]:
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
        firsts = [found[:300] for found in texts.values()]
        return min((len(set(found)) / len(found) for found in firsts), default=0)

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
        is_place = self.topics and self.topics <= PLACES
        if is_place or self.form in ("date", "year", "clock", "number"):
            return False
        if self.form == "code":
            return self.variety >= 0.5
        # The same few dozen titles fill a long list of recurring events.
        is_phrased = self.length >= 1.5 or bool(self.topics & (NAMES | NAME_PARTS))
        return self.variety >= _VARIED or (is_phrased and len(self.vocabulary) > _FEW_WORDS)


Columns = Sequence[SharedColumn]


class LikelyPair(NamedTuple):
    left: Row
    right: Row
    is_sure: bool
    """The rows share more than any two would by chance."""


def find_likely_pairs(left: Columns, right: Columns) -> list[LikelyPair]:
    """Rows that are each other's nearest by their rare tokens, in whichever columns."""
    sides = [[column for column in side if column.form != "id"] for side in (left, right)]
    rows = [_rows(side) for side in sides]
    if not all(rows):
        return []
    few = min(_MAX_QUERIES, *map(len, rows))
    small = int(len(rows[1]) < len(rows[0]))
    rows[small], rows[1 - small] = rows[small][:few], rows[1 - small][: _MAX_PAIRS // few]
    matrix = arrays.bag_matrix(
        sorted({token for column in side for token in column.tokens(row)})
        for side, chosen in zip(sides, rows, strict=True)
        for row in chosen
    )[0]
    count, split = matrix.shape[0], len(rows[0])
    weighted = arrays.weighted(matrix, arrays.term_rarity(matrix, 1))
    vectors = arrays.unit_rows(weighted)

    places = np.split(np.arange(count), [split])
    queries, index = vectors[places[small]], vectors[places[1 - small]].T.tocsr()
    near = sp_matmul_topn(queries, index, _CANDIDATES).tocoo()
    a, b = near.row.astype(np.int64), near.col.astype(np.int64)
    a, b = (b, a + split) if small else (a, b + split)
    cosines = arrays.products(vectors, vectors, a, b)
    evidence = arrays.products(weighted, matrix, a, b)
    tokens = arrays.products(matrix, matrix, a, b)
    scores = cosines * evidence
    is_best = (arrays.ranks(a, scores) == 0) & (arrays.ranks(b, scores) == 0)
    is_sure = (evidence >= log(len(rows[0]) * len(rows[1])) - 1) & (tokens >= 2) & (cosines >= 0.2)
    is_sure |= cosines >= 0.8
    chosen = np.flatnonzero(is_best & (is_sure | (cosines >= 0.25)))
    chosen = chosen[np.argsort(-scores[chosen], kind="stable")][:_MAX_LIKELY]
    # Where few rows match, the chance likenesses of the rest would drown them.
    chosen = chosen[scores[chosen] >= 0.4 * np.median(scores[chosen[:5]] if len(chosen) else 0)]
    return [LikelyPair(rows[0][a[n]], rows[1][b[n] - split], bool(is_sure[n])) for n in chosen]


def _rows(side: Columns) -> list[Row]:
    """The rows of these columns' lists, taking turns so that any first few are a fair sample."""
    owners = {owner: column.samples[owner] for column in side for owner in column.by_list}
    turns = [(n, owner, row) for owner, rows in owners.items() for n, row in enumerate(rows)]
    return [(owner, row) for _, owner, row in sorted(turns)]


class PairAgreement(NamedTuple):
    """What the likely pairs that fill both columns show."""

    lift: float = 0
    """How much more they agree than other rows do, from 0 to 1."""
    agreeing: int = 0
    sure: int = 0
    """The number of sure pairs."""
    sure_share: float = 0
    """How far the sure pairs agree, by chance or not."""

    @classmethod
    def of(cls, lift: float, shares: list[float], sure: list[float]) -> "PairAgreement":
        """From how far each pair agrees, and how far each of the sure ones does."""
        return cls(lift, sum(share > 0 for share in shares), len(sure), fmean(sure or [0]))


class PairedValues:
    """The columns' tokens in the likely pairs."""

    def __init__(self, pairs: Sequence[LikelyPair], left: Columns) -> None:
        self.pairs = pairs
        self._left = {owner for column in left for owner in column.by_list}
        self._tokens: dict[SharedColumn, list[Tokens]] = {}

    def tokens(self, column: SharedColumn) -> list[Tokens]:
        if column not in self._tokens:
            side = 0 if column.fields[0].owner in self._left else 1
            rows = [(pair.left, pair.right)[side] for pair in self.pairs]
            self._tokens[column] = [column.tokens(row) for row in rows]
        return self._tokens[column]

    def agreement(self, left: SharedColumn, right: SharedColumn) -> PairAgreement:
        x, y = self.tokens(left), self.tokens(right)
        are_words = left.form == right.form == "words"
        if are_words and left.are_initials != right.are_initials and len(x) >= ENOUGH_PAIRS:
            x, y = _initials(x), _initials(y)
        both = [n for n in range(len(x)) if x[n] and y[n]]
        if not both:
            return PairAgreement()
        shares = [_dice(x[n], y[n]) for n in both]
        sure = [share for n, share in zip(both, shares, strict=True) if self.pairs[n].is_sure]
        lift = _lift(sum(shares) / len(both), [x[n] for n in both], [y[n] for n in both])
        if left.form in _NUMERIC and right.form in _NUMERIC:
            nearness = _nearness(left, right, [self.pairs[n] for n in both])
            if nearness > max(lift, 0.6):
                return PairAgreement(0.9 * nearness, len(both), len(sure), nearness)
        return PairAgreement.of(lift, shares, sure)

    def explained(
        self, part: SharedColumn, other: SharedColumn, *known: SharedColumn
    ) -> PairAgreement:
        """How much of `part` the other list's column holds, beyond what the `known` have."""
        rows = zip(self.pairs, *map(self.tokens, (part, other, *known)), strict=True)
        found = [
            (pair.is_sure, _share_within(x, y.difference(*rest)))
            for pair, x, y, *rest in rows
            if x and y
        ]
        shares, sure = [share for _, share in found], [share for is_sure, share in found if is_sure]
        return PairAgreement.of(fmean(shares or [0]), shares, sure)


def overlap(first: Counter[str], second: Counter[str]) -> float:
    """How alike two tallies are in their proportions, from 0 to 1."""
    a, b = first.total(), second.total()
    return sum(min(first[key] / a, second[key] / b) for key in first.keys() & second.keys())


def span_overlap(a: SharedColumn, b: SharedColumn) -> float:
    """1 if two columns' years or numbers cover the same range, and 0 if they do not meet."""
    if a.span is None or b.span is None:
        return 0
    low, inner_low = sorted((a.span[0], b.span[0]))
    inner_high, high = sorted((a.span[1], b.span[1]))
    return max(inner_high - inner_low, 0) / (high - low) if high > low else 1


def familiarity(a: SharedColumn, b: SharedColumn) -> float:
    """The share of each column's telling words that the other has too, on geometric average."""
    x, y = (
        Counter({word: n for word, n in column.vocabulary.items() if salience(word) == 1})
        for column in (a, b)
    )
    return sqrt(containment(x, y) * containment(y, x))


def containment(part: Counter[str], whole: Counter[str]) -> float:
    return sum(part[key] for key in part.keys() & whole.keys()) / max(part.total(), 1)


def _share_within(part: Tokens, whole: Tokens) -> float:
    """The share of the part's words that the whole has, in full or as an initial."""
    found = (word in whole or (word.isalpha() and word[0] in whole) for word in part)
    return sum(found) / len(part)


def _initials(rows: list[Tokens]) -> list[Tokens]:
    return [frozenset(word[0] for word in words) for words in rows]


def _lift(seen: float, x: Sequence[Tokens], y: Sequence[Tokens]) -> float:
    """How far the agreement `seen` in the pairs exceeds that of each row with the next pair's."""
    if not seen:
        return 0.0
    chance = sum(map(_dice, x, [*y[1:], y[0]])) / len(x) if len(x) > 1 else 0
    return max(seen - chance, 0) / max(1 - chance, 0.2)


def _dice(a: Tokens, b: Tokens) -> float:
    return 2 * len(a & b) / (len(a) + len(b))


def _nearness(left: SharedColumn, right: SharedColumn, pairs: Sequence[LikelyPair]) -> float:
    """From 0 to 1, how much nearer the numbers are in the pairs than in other rows."""
    read = ((read_number(left.text(p.left)), read_number(right.text(p.right))) for p in pairs)
    numbers = [(x, y) for x, y in read if x is not None and y is not None]
    if len(numbers) < 3:
        return 0
    others = zip(numbers, numbers[1:] + numbers[:1], strict=True)
    usual = median(abs(x - y) for (x, _), (_, y) in others)
    return 1 - median(abs(x - y) for x, y in numbers) / usual if usual else 0


@dataclass
class ColumnLink:
    sides: list[SharedColumn]
    basis: Basis
    score: float
    agreement: PairAgreement
    header: float = 0
    """How alike the headers are."""
