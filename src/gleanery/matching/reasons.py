"""Puts a pair's evidence into words."""

from collections import defaultdict
from collections.abc import Sequence

from gleanery.matching.signals import Signal

_WORTH_SAYING = 0.25
_MAX_REASONS = 6


def reasons(
    signals: Sequence[Signal], worths: Sequence[float], name: str, surprise: float
) -> list[str]:
    """For and against, strongest first. `name` is how the names compare, and is always given."""
    strengths: dict[str, float] = defaultdict(float)
    named = -surprise
    for signal, worth in zip(signals, worths, strict=True):
        if signal.reason and worth * signal.weight > 0:
            strengths[signal.reason] += abs(worth) + 100 * (signal.force == "veto")
        elif not signal.reason and signal.key.startswith(("label ", "any ")):
            named += worth
    strong = [reason for reason, strength in strengths.items() if strength >= _WORTH_SAYING]
    said = sorted(strong, key=lambda reason: -strengths[reason])[: _MAX_REASONS - 1]
    if name:
        said.insert(sum(strengths[reason] > abs(named) for reason in said), name)
    return said
