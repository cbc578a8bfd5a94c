"""What the choices of the list, the title and the link share: a best candidate and a runner-up."""

from dataclasses import dataclass
from math import log
from typing import Generic, TypeVar

T = TypeVar("T")

_CLOSE_ODDS = {"list": 20.0, "title": 3.0}
"""The best is a guess unless it is this many times as likely as the runner-up.

Each is about as wide as it can be while it is met on only one or two in a hundred right pages.
"""
_SMALLEST = 1e-4


@dataclass(frozen=True)
class Choice(Generic[T]):
    best: T
    runner_up: T | None = None
    """Another answer, if one is nearly as likely."""


def is_close(judgement: str, best: float, other: float) -> bool:
    """Whether two candidates' log-odds leave the choice between them in doubt."""
    return best - other < log(_CLOSE_ODDS[judgement])


def log_of(quantity: float) -> float:
    """A quantity as a feature. At zero it is very low, but can still be weighed."""
    return log(max(quantity, _SMALLEST))
