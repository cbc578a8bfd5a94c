"""Finds a row again after its table has been sorted, added to or edited."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel

from gleanery.core.text import WORD, caseless, clean
from gleanery.files.reading.sheet import Cell, Sheet, as_text

_KEY = re.compile(r"r([0-9a-f]{12})(?:n(\d{1,9}))?((?:x[0-9a-f]{4})*)")
_LONGEST = 200
_MOST_HOLDERS = 200  # a word in more rows than this does not help to find one
_CANDIDATES = 8
_ALIKE = 0.65
_SAME_ID = 0.3
_LONG_VALUE = 20


class Found(NamedTuple):
    row: int
    is_edited: bool


class RowKeys:
    """A key holds a digest of the row's values, which no spreadsheet will reformat.

    An edited row has another digest, and is found by the values that are written beside the key.
    The key also names the rows that looked like it, so that none is taken for it if it is deleted.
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
        lookalikes = {self._digests[other] for other in self._lookalikes(self._values(row))}
        marks = sorted(f"x{other[:4]}" for other in lookalikes - {digest})
        return f"r{digest}" + f"n{ordinal}" * bool(ordinal) + "".join(marks)

    def find(self, key: str, values: Mapping[str, Cell]) -> Found | None:
        """The row that had this key and these values, if it is there beyond doubt."""
        parts = _KEY.fullmatch(key)
        if parts and (copies := self._copies.get(parts[1])):
            return Found(copies[min(int(parts[2] or 0), len(copies) - 1)], False)
        others = parts[3].split("x") if parts else []
        texts = {column: _comparable(cell) for column, cell in values.items()}
        scores = self._lookalikes(texts)
        rows = [row for row in scores if self._digests[row][:4] not in others]
        best = max((scores[row] for row in rows), default=0)
        rows = [row for row in rows if scores[row] == best]
        if len({self._digests[row] for row in rows}) != 1:
            return None
        return Found(
            rows[min(int((parts and parts[2]) or 0), len(rows) - 1)], texts != self._values(rows[0])
        )

    def _values(self, row: int) -> dict[str, str]:
        return dict(zip(self._shown.columns, self._texts[row], strict=True))

    @cached_property
    def _texts(self) -> list[list[str]]:
        return [list(map(_comparable, row)) for row in self._shown.rows]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for row, texts in enumerate(self._texts):
            for word in set(" ".join(texts).split()):
                holders[word].append(row)
        return {word: rows for word, rows in holders.items() if len(rows) <= _MOST_HOLDERS}

    def _lookalikes(self, values: Mapping[str, str]) -> dict[int, float]:
        """The rows that could be an edit of one with these values, and how alike each is."""
        shared: Counter[int] = Counter()
        for word in sorted(set(" ".join(values.values()).split())):
            shared.update(self._holders.get(word, ()))
        scores = {row: self._likeness(values, row) for row, _ in shared.most_common(_CANDIDATES)}
        return {row: score for row, score in scores.items() if score >= _ALIKE}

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
    return " ".join(
        word.lstrip("0") or "0" for word in WORD.findall(caseless(as_text(cell)[:_LONGEST]))
    )
