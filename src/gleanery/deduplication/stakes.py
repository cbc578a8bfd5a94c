"""Says what an answer settles for the whole table, and reads that back from a file of answers."""

import re
from collections import defaultdict
from collections.abc import Iterable

from gleanery.deduplication.pairs_file import AnsweredLine
from gleanery.matching.readings import Reading, Settled

_COLUMNS = re.compile(r"Yes: rows that differ only in (.+) are one thing\. No:", re.S)


def describe_stakes(reading: Reading, *, is_check: bool) -> str:
    """What an answer does, on a pair that settles this reading."""
    lead = "This checks the first such answer, which" if is_check else "This answer"
    return (
        f"{lead} holds for the whole table. Yes: rows that differ only in "
        f"{', '.join(reading.columns)} are one thing. No: they are different things."
    )


def answered_readings(lines: Iterable[AnsweredLine]) -> list[Settled]:
    """What the lines settle. Where they disagree, the matcher weighs them as answers on pairs."""
    verdicts = defaultdict(set)
    for line in lines:
        if line.same is not None and (found := _COLUMNS.search(line.settles)):
            verdicts[tuple(found[1].split(", "))].add(not line.same)
    return [Settled(columns, *said) for columns, said in verdicts.items() if len(said) == 1]
