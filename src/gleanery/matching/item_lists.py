"""A short list of items for each cell, laid end to end so that many pairs compare at once."""

from collections.abc import Sequence, Sized

import numpy as np

from gleanery.matching import bags
from gleanery.matching.bags import Flags, Ints


class ItemLists:
    """An item is known by its place among the items of all the cells."""

    def __init__(self, lists: Sequence[Sized]) -> None:
        self.counts = np.array([len(items) for items in lists], np.int64)
        self._starts = np.cumsum(self.counts) - self.counts

    def items(self, cells: Ints) -> tuple[Ints, Ints]:
        """The items of these cells: each one's place in `cells`, and the item."""
        owner, place = bags.spread(self.counts[cells])
        return owner, self._starts[cells][owner] + place

    def crossed(self, x: Ints, y: Ints) -> tuple[Ints, Ints]:
        """Each item of x[n] with each of y[n], as places in `items(x)` and `items(y)`."""
        owner, counts = bags.spread(self.counts[x])[0], self.counts[y]
        i, place = bags.spread(counts[owner])
        return i, (np.cumsum(counts) - counts)[owner[i]] + place


def flags_at(places: Ints, size: int) -> Flags:
    result = np.zeros(size, bool)
    result[places] = True
    return result
