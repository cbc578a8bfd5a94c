"""Scores clusters by the pairs that they hold."""

from collections import Counter
from collections.abc import Iterable, Sequence


def pairwise_f1(found: Sequence[int], real: Sequence[int]) -> float:
    return 2 * count_pairs(zip(found, real, strict=True)) / (count_pairs(found) + count_pairs(real))


def count_pairs(labels: Iterable[object]) -> int:
    return sum(n * (n - 1) // 2 for n in Counter(labels).values())
