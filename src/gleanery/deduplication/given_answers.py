"""Ties the answers in a file to today's rows, and checks that they can all hold."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.text import counted
from gleanery.deduplication.pairs_file import AnsweredLine
from gleanery.deduplication.row_keys import RowKeys
from gleanery.matching.clustering import cluster

_MOST_NAMED = 5


class Answer(NamedTuple):
    a: int
    b: int
    same: bool | None
    where: str


def locate_answers(
    lines: Sequence[AnsweredLine], keys: RowKeys, columns: Collection[str]
) -> tuple[list[Answer], list[str]]:
    """The answers whose two rows are still there, and warnings about the rest."""
    answers, edited, lost, is_any_found = [], [], [], False
    for line in lines:
        a, b = (keys.find(side.key, side.values) for side in (line.a, line.b))
        is_any_found |= bool(a or b)
        if a and b and a.row != b.row:
            answers.append(Answer(a.row, b.row, line.same, line.where))
            if a.is_edited or b.is_edited:
                edited.append(line.where)
        elif line.same is not None:
            lost.append(line)
    # An answer for the whole table needs no rows, only a table with the same columns.
    is_any_found |= any(line.settles and set(line.a.values) <= set(columns) for line in lines)
    if lost and not is_any_found:
        raise UsageError(
            "None of the rows that the answers are about is in this table "
            f"({_name([line.where for line in lost])}). Are they the answers for another table?"
        )
    left_out = [line.where for line in lost if not line.settles]
    warnings = [
        f"{verb} {counted(len(places), 'answer')} on rows that {what}: {_name(places)}."
        for verb, places, what in (
            ("Used", edited, "have been edited since"),
            ("Left out", left_out, "are no longer both in the table, or have changed too much"),
        )
        if places
    ]
    return answers, warnings


def refuse_contradictions(answers: Sequence[Answer], count: int) -> None:
    merges = [answer for answer in answers if answer.same]
    groups = cluster(count, (), together=[(merge.a, merge.b) for merge in merges])
    for answer in answers:
        if answer.same is False and groups[answer.a] == groups[answer.b]:
            chain = _find_chain(merges, answer.a, answer.b)
            raise UsageError(
                f"The answers contradict each other: {answer.where} says that two rows differ, but "
                f"they are the same by {' and '.join(chain)}. Change or clear one of these."
            )


def compatible_answers(
    earlier: Iterable[tuple[int, int, bool]], answers: Sequence[Answer], count: int
) -> list[tuple[int, int, bool]]:
    """Those of an earlier run's answers that today's do not overrule."""
    old = list(earlier)
    if not old or not answers:
        return old
    together = [(a, b) for a, b, same in [*(one[:3] for one in answers), *old] if same]
    apart = [(a, b) for a, b, same, _ in answers if same is False]
    groups = cluster(count, (), together=together, apart=apart)
    return [(a, b, same) for a, b, same in old if (groups[a] == groups[b]) == same]


def _find_chain(merges: Sequence[Answer], start: int, end: int) -> list[str]:
    """Where the fewest merges are written that lead from one row to the other."""
    neighbours = defaultdict(list)
    for a, b, _, where in merges:
        neighbours[a].append((b, where))
        neighbours[b].append((a, where))
    chains: dict[int, list[str]] = {start: []}
    queue = deque([start])
    while end not in chains:
        row = queue.popleft()
        for other, where in neighbours[row]:
            if other not in chains:
                chains[other] = [*chains[row], where]
                queue.append(other)
    return chains[end]


def _name(places: Sequence[str]) -> str:
    more = len(places) - _MOST_NAMED
    return ", ".join(places[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
