"""Boosted decision trees, read from a data file and run on many pairs at once."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gleanery.matching.arrays import Floats

Node: TypeAlias = float | Sequence[Any]
"""A leaf's log-odds, or [feature, threshold, the node up to it, the node above it]."""


@dataclass(frozen=True)
class Trees:
    features: Sequence[str]
    bias: float
    trees: Sequence[Node]

    @classmethod
    @cache
    def load(cls) -> Self:
        """The pair model that `benchmarks/pair_model` fitted."""
        file = resources.files(__package__) / "pair_model.json"
        return cls(**json.loads(file.read_bytes()))

    def log_odds(self, features: Mapping[str, Floats], count: int) -> NDArray[np.float64]:
        """A feature that the table does not have is 0."""
        absent = np.zeros(count, np.float32)
        columns = [features.get(name, absent) for name in self.features]
        total = np.full(count, self.bias)
        for tree in self.trees:
            leaves: list[float] = []
            reached = _descend(tree, columns, leaves)
            total += np.take(leaves, reached)
        return total


def _descend(node: Node, columns: Sequence[Floats], leaves: list[float]) -> Any:
    """The place in `leaves` that each pair reaches. Sums of bytes are far quicker than `where`."""
    if not isinstance(node, Sequence):
        leaves.append(node)
        return np.uint8(len(leaves) - 1)
    feature, threshold, lower, upper = node
    low, high = _descend(lower, columns, leaves), _descend(upper, columns, leaves)
    return low + (columns[feature] > threshold).view(np.uint8) * (high - low)
