"""Compares cells that list several things, such as authors or tags, item by item."""

import re

import numpy as np

from gleanery.matching import bags
from gleanery.matching.bags import Floats, Ints
from gleanery.matching.table import Column
from gleanery.matching.words import words_of

_SEPARATOR = re.compile(r"[;|,\n]|\*\*| / | & | and ")
_MAX_ITEMS = 60


def holds_lists(column: Column) -> bool:
    several = sum(len(cell) > 1 for cell in column.cells) / max(len(column.cells), 1)
    return several + column.share(_SEPARATOR.search) >= 0.2


class ListComparer:
    def __init__(self, column: Column) -> None:
        cells, self._cell_of = column.distinct
        self._items = bags.bag_matrix(_items(cell) for cell in cells)[0]
        self._counts = np.diff(self._items.indptr)

    def shared(self, a: Ints, b: Ints) -> Floats:
        """The share of the shorter list that the other has, where either has several items."""
        x, y = self._cell_of[a], self._cell_of[b]
        fewer, more = np.sort([self._counts[x], self._counts[y]], axis=0)
        common = bags.products(self._items, self._items, x, y)
        return np.asarray((more > 1) * common / fewer.clip(1), np.float32)


def _items(cell: tuple[str, ...]) -> list[str]:
    """Each item without its initials, and with its words in one order."""
    items = (item for part in cell for item in _SEPARATOR.split(part, _MAX_ITEMS))
    keys = (" ".join(sorted(word for word in words_of(item) if len(word) > 1)) for item in items)
    return list(filter(None, keys))
