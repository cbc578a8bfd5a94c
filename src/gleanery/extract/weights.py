"""Turns named features into a score, by a table that names each one's weight."""

from collections.abc import Callable, Collection
from math import prod
from typing import TypeVar

T = TypeVar("T")


def sum_weights(weights: dict[str, float], **features: float) -> float:
    """The sum of each feature times its weight. A feature that is True counts as 1."""
    return sum(weights[name] * value for name, value in features.items())


def multiply_factors(factors: dict[str, float], traits: dict[str, object]) -> float:
    """The product of the factors of those traits that hold."""
    return prod(factors[name] for name, holds in traits.items() if holds)


def keep_best(items: Collection[T], limit: int, score: Callable[[T], float]) -> list[T]:
    """At most `limit` of the items, those that score highest, in their own order."""
    kept = set(sorted(items, key=score, reverse=True)[:limit])
    return [item for item in items if item in kept]
