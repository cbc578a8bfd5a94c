"""What `cluster_reasons` says besides the evidence, worded so that a later run can read it back."""

import re
from typing import NamedTuple, Self

from gleanery.matching.readings import Settled

UNITS = "a row of units, not a record"

_JOINED = re.compile(r"(?:^|; )joined by your answer(?: \((\d{1,9})\))?")
_APART = re.compile(r"(?:^|; )kept apart from cluster (\d{1,15}) by your answer")
_FORMERLY = re.compile(r"(?:^|; )formerly cluster (\d{1,15})")
_SETTLED = re.compile(
    r"(?:^|; )by your answer, a difference in (.{1,2000}?) (counts|does not count)(?=; |$)"
)


class Notes(NamedTuple):
    joined: int = 0
    """Which group of rows in its cluster it was answered to be the same as, from 1. 0 is none."""
    apart: frozenset[int] = frozenset()
    """The clusters with a row that was answered to be another thing."""
    formerly: frozenset[int] = frozenset()
    """The numbers that the row had in earlier runs."""
    settled: tuple[Settled, ...] = ()
    """What answers settled for the whole table. Every row says it, since any may be deleted."""

    @classmethod
    def parse(cls, reasons: str) -> Self:
        joined = _JOINED.search(reasons)
        apart, formerly = (frozenset(map(int, p.findall(reasons))) for p in (_APART, _FORMERLY))
        settled = tuple(
            Settled(tuple(columns.split(", ")), verb == "counts")
            for columns, verb in _SETTLED.findall(reasons)
        )
        return cls(int(joined[1] or 1) if joined else 0, apart, formerly, settled)

    def around(self, evidence: str) -> str:
        """The whole text of the cell."""
        parts = [
            ("joined by your answer" + f" ({self.joined})" * (self.joined > 1)) * bool(self.joined),
            evidence,
            *(f"kept apart from cluster {number} by your answer" for number in sorted(self.apart)),
            *(f"formerly cluster {number}" for number in sorted(self.formerly)),
            *(
                f"by your answer, a difference in {', '.join(columns)} "
                + ("counts" if separates else "does not count")
                for columns, separates in self.settled
            ),
        ]
        return "; ".join(filter(None, parts))


def evidence_in(reasons: str) -> str:
    """The text of the cell without its notes."""
    for pattern in (_JOINED, _APART, _FORMERLY, _SETTLED):
        reasons = pattern.sub("", reasons)
    return reasons.removeprefix("; ")
