"""Puts a pair's evidence into words."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gleanery.matching.compare.signals import Signal
from gleanery.matching.scoring.scores import Scores

_WORTH_SAYING = 0.25
_MAX_REASONS = 6


def explain(scores: Scores, a: int, b: int) -> list[str]:
    """Short words for and against two records being one thing, strongest first."""
    table, evidence, comparison = scores.table, scores.evidence, scores.comparison
    x, y = np.sort(table.row_of[[a, b]])[:, None]
    if table.contents[x] == table.contents[y]:
        return ["identical"]
    at, is_rivalled = int(scores.places(x, y)[0]), False
    if at < 0:
        evidence, at = comparison.compare(x, y), 0
    else:
        is_rivalled = bool(scores.rivalled[at])
    stored = slice(*evidence.values.indptr[at : at + 2])
    shown = evidence.values.indices[stored]
    worths = (evidence.values.data[stored] * scores.model.weights[shown]).tolist()
    signals = [comparison.signals[place] for place in shown.tolist()]
    said = _strongest(signals, worths, evidence.wording[at], table.surprise)
    return ["another record fits too", *said] if is_rivalled else said


def _strongest(
    signals: Sequence[Signal], worths: Sequence[float], name: str, surprise: float
) -> list[str]:
    """`name` is how the names compare, and is always given."""
    strengths: dict[str, float] = defaultdict(float)
    named = -surprise
    for signal, worth in zip(signals, worths, strict=True):
        if signal.reason and worth * signal.weight > 0:
            strengths[signal.reason] += abs(worth) + 100 * (signal.force == "veto")
        elif not signal.reason and signal.key.startswith(("label ", "any ")):
            named += worth
    strong = [reason for reason, strength in strengths.items() if strength >= _WORTH_SAYING]
    # A value that half agrees has signals on both sides, of which only the stronger is said.
    for similar in [reason for reason in strong if reason.startswith("similar ")]:
        if (different := similar.replace("similar", "different", 1)) in strong:
            strong.remove(min(similar, different, key=strengths.__getitem__))
    said = sorted(strong, key=lambda reason: -strengths[reason])[: _MAX_REASONS - 1]
    if name:
        said.insert(sum(strengths[reason] > abs(named) for reason in said), name)
    return said
