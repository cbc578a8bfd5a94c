"""Turns named features into a score, by a table that names each one's weight."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import tanh
from typing import TypeVar

from gleanery.core.word_lists import load_toml

T = TypeVar("T")

Features = Mapping[str, float]
"""By name. True counts as 1, and a feature that is left out as 0."""


@dataclass(frozen=True)
class LinearModel:
    """A judgement's weights, in a TOML file that a script in `benchmarks` fits."""

    weights: dict[str, float]

    @classmethod
    def load(cls, package: str | None, name: str) -> "LinearModel":
        return cls(load_toml(package, name))

    def log_odds(self, features: Features) -> float:
        weights = self.weights
        return weights["bias"] + sum(weights[name] * x for name, x in features.items() if x)

    def probability(self, features: Features) -> float:
        return (1 + tanh(self.log_odds(features) / 2)) / 2  # the logistic, which cannot overflow


def sum_weights(weights: dict[str, float], **features: float) -> float:
    """The sum of each feature times its weight. A feature that is True counts as 1."""
    return sum(weights[name] * value for name, value in features.items())


def keep_best(items: Collection[T], limit: int, score: Callable[[T], float]) -> list[T]:
    """At most `limit` of the items, those that score highest, in their own order."""
    kept = set(sorted(items, key=score, reverse=True)[:limit])
    return [item for item in items if item in kept]
