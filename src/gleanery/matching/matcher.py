"""Scores the pairs of records that may be one thing, and learns from answers."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, utils

from gleanery.core.entities.types import EntityType
from gleanery.matching.clustering import Pair, cluster
from gleanery.matching.texts import parts_of

__all__ = ["Matcher", "Pair"]


class Matcher:
    def __init__(
        self,
        records: Sequence[Mapping[str, Any]],
        *,
        entity_type: EntityType | None = None,
        sources: Sequence[Hashable] | None = None,
        vectors: NDArray[np.float32] | None = None,
        answers: Iterable[tuple[int, int, bool]] = (),
        fresh: Collection[int] | None = None,
        also: Iterable[tuple[int, int]] = (),
        state: Mapping[str, Any] | None = None,
        check: Callable[[], None] | None = None,
    ) -> None:
        self._records = records
        self._answers = {(min(a, b), max(a, b)): same for a, b, same in answers}
        label = entity_type.label if entity_type else next((k for r in records for k in r), "")
        self._label = label
        names = [utils.default_process(" ".join(parts_of(r.get(label)))) for r in records]
        blocks: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            for word in set(name.split()):
                blocks.setdefault(word, []).append(index)
        found = {p for block in blocks.values() for p in combinations(block[:50], 2)}
        found = {(a, b) for a, b in found if fresh is None or a in fresh or b in fresh}
        self._scores = {}
        for a, b in sorted(found | {(min(p), max(p)) for p in also}):
            if check:
                check()
            score = 0.98 * (fuzz.token_set_ratio(names[a], names[b]) / 100) ** 4
            self._scores[a, b] = score * (0.2 if self._differing(a, b) else 1)

    def _differing(self, a: int, b: int) -> list[str]:
        x, y = self._records[a], self._records[b]
        dated = [k for k in x if k.endswith(("_year", "_ts")) and x[k] and y.get(k)]
        return [k for k in dated if str(x[k])[:10] != str(y[k])[:10]]

    def pairs(self, minimum: float) -> list[Pair]:
        return [Pair(a, b, p) for (a, b), p in self._scores.items() if p >= minimum]

    def reasons(self, a: int, b: int) -> list[str]:
        return [f"similar {self._label}", *(f"different {k}" for k in self._differing(a, b))]

    def answer(self, a: int, b: int, same: bool) -> None:
        self._answers[min(a, b), max(a, b)] = same

    def question(self) -> tuple[int, int] | None:
        known = cluster(len(self._records), [], together=self._said(True))
        apart = {frozenset((known[a], known[b])) for a, b in self._said(False)}
        unknown = [
            (a, b)
            for a, b in self._scores
            if known[a] != known[b] and frozenset((known[a], known[b])) not in apart
        ]
        return min(unknown, key=lambda pair: abs(self._scores[pair] - 0.5), default=None)

    def _said(self, same: bool) -> list[tuple[int, int]]:
        return [pair for pair, said in self._answers.items() if said == same]

    def clusters(self) -> list[int]:
        count = len(self._records)
        return cluster(count, self.pairs(0), together=self._said(True), apart=self._said(False))

    def state(self) -> dict[str, Any]:
        return {"version": 0}
