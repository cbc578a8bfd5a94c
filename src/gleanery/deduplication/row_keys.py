"""Finds a row again after its table has been sorted, added to or edited."""

import hashlib
import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel

from gleanery.core.text import WORD, clean, fold
from gleanery.files.readers.sheet import Cell, Sheet, as_text

_KEY = re.compile(r"r([0-9a-f]{12})(?:n(\d{1,9}))?((?:x[0-9a-f]{4})*)(?:s(\d{1,3}))?")
_LONGEST = 200
_MOST_HOLDERS = 200  # a word in more rows than this does not help to find one
# Writing a key tries more rows than reading it does, since deletions move others up the list.
_CANDIDATES_READ, _CANDIDATES_WRITTEN = 5, 20
_NAMED = 4
_ALIKE = 0.65
_SAME_ID = 0.3
_LONG_VALUE = 20


class Found(NamedTuple):
    row: int
    is_edited: bool


class RowKeys:
    """A key holds a digest of the row's values, which no spreadsheet will reformat.

    An edited row has another digest, and is found by the values that are written beside the key.
    A deleted row must not be mistaken for an edit of another. So the key also names the few rows
    that looked most like it, which are ruled out, and a likeness that any other has to beat.
    """

    def __init__(self, contents: Sequence[Sequence[Cell]], shown: Sheet, id_column: str | None):
        """`contents` are the rows as they were read, and `shown` as the user is shown them."""
        self._shown, self._id_column = shown, id_column
        self._digests = list(map(_digest, contents))
        self._copies: dict[str, list[int]] = defaultdict(list)
        self._ordinals = []
        for row, digest in enumerate(self._digests):
            self._ordinals.append(len(self._copies[digest]))
            self._copies[digest].append(row)

    def key_of(self, row: int) -> str:
        digest, ordinal = self._digests[row], self._ordinals[row]
        scores = self._find_lookalikes(self._values(row), _CANDIDATES_WRITTEN)
        others = sorted(scores.keys() - {digest}, key=lambda other: (-scores[other], other))
        marks = "".join(f"x{other[:4]}" for other in others[:_NAMED])
        bar = f"s{scores[others[_NAMED]]}" if len(others) > _NAMED else ""
        copy = f"n{ordinal}" if ordinal else ""
        return f"r{digest}{copy}{marks}{bar}"

    def find(self, key: str, values: Mapping[str, Cell]) -> Found | None:
        """The row that had this key and these values, if it is there beyond doubt."""
        parts = _KEY.fullmatch(key)
        digest, ordinal, marks, bar = parts.groups("") if parts else ("",) * 4
        texts = {column: _comparable(cell) for column, cell in values.items()}
        is_edited = False
        if digest not in self._copies:
            scores = self._find_lookalikes(texts, _CANDIDATES_READ)
            scores = {d: score for d, score in scores.items() if d[:4] not in marks.split("x")}
            best = max(scores.values(), default=0)
            if best <= min(int(bar or 0), 99) or [*scores.values()].count(best) > 1:
                return None
            digest, is_edited = max(scores, key=scores.__getitem__), True
        copies = self._copies[digest]
        row = copies[min(int(ordinal or 0), len(copies) - 1)]
        return Found(row, is_edited and not texts.items() <= self._values(row).items())

    def _values(self, row: int) -> dict[str, str]:
        return dict(zip(self._shown.columns, self._texts[row], strict=True))

    @cached_property
    def _texts(self) -> list[list[str]]:
        return [list(map(_comparable, row)) for row in self._shown.rows]

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """The digests of the rows that have each word."""
        holders = defaultdict(list)
        for digest, copies in self._copies.items():
            for word in set(" ".join(self._texts[copies[0]]).split()):
                holders[word].append(digest)
        return {word: found for word, found in holders.items() if len(found) <= _MOST_HOLDERS}

    def _find_lookalikes(self, values: Mapping[str, str], tried: int) -> dict[str, int]:
        """The rows that could be an edit of these values, and how alike each is, in percent."""
        shared: Counter[str] = Counter()
        for word in set(" ".join(values.values()).split()):
            shared.update(self._holders.get(word, ()))
        nearest = heapq.nlargest(tried, shared, key=lambda digest: (shared[digest], digest))
        scores = {d: int(100 * self._likeness(values, self._copies[d][0])) for d in nearest}
        return {digest: score for digest, score in scores.items() if score >= 100 * _ALIKE}

    def _likeness(self, values: Mapping[str, str], row: int) -> float:
        agreeing = total = bonus = 0.0
        for column, now in zip(self._shown.columns, self._texts[row], strict=True):
            before = values.get(column)
            if before is None or not (before or now):
                continue
            if column == self._id_column:
                bonus = _SAME_ID * (before == now)
                continue
            # Filling a gap is the commonest edit, and says little against it being the same row.
            weight = min(len(before), _LONG_VALUE) or 1
            total += weight
            agreeing += weight * Indel.normalized_similarity(before, now, score_cutoff=0.6)
        return agreeing / max(total, 1) + bonus


def _digest(row: Sequence[Cell]) -> str:
    # Writing a CSV file puts an apostrophe before what looks like a formula.
    texts = filter(None, (clean(as_text(cell)).lstrip("'") for cell in row))
    return hashlib.blake2b("\n".join(texts).encode(), digest_size=6).hexdigest()


def _comparable(cell: Cell) -> str:
    words = WORD.findall(fold(as_text(cell)[:_LONGEST]))
    return " ".join(word.lstrip("0") or "0" for word in words)
