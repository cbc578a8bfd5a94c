"""Writes the notes in `cluster_reasons`, and reads back the columns of an earlier run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from gleanery.core.errors import UsageError
from gleanery.core.text import fold_key
from gleanery.files.readers.sheet import Cell, Sheet, as_text, quote_cell, stored_value
from gleanery.matching.feedback.readings import TableAnswer
from gleanery.matching.values.cells import parts_of

UNITS = "a row of units, not a record"

_JOINED = re.compile(r"(?:^|; )joined by your answer(?: \((\d{1,9})\))?")
_APART = re.compile(r"(?:^|; )kept apart from cluster (\d{1,15}) by your answer")
_FORMERLY = re.compile(r"(?:^|; )formerly cluster (\d{1,15})")
_SETTLED = re.compile(
    r"(?:^|; )by your answer, a difference in (.{1,2000}?) (counts|does not count)(?=; |$)"
)

CLUSTER, SIZE, PROBABILITY = "cluster", "cluster_size", "cluster_probability"
REASONS, CONFLICTS = "cluster_reasons", "cluster_conflicts"
_ADDED = re.compile(r"cluster(?:_size|_probability|(_reasons|_conflicts))?(?:_\d+)?")
_WHOLE = re.compile(r"(\d{1,15}|\d{1,3}(?:[,. ]\d{3})+)(?:[.,]0{1,2})?")
_FRACTION = re.compile(r"0?[.,]\d+")


class Notes(NamedTuple):
    joined: int = 0
    """Which group of rows in its cluster it was answered to be the same as, from 1. 0 is none."""
    apart: frozenset[int] = frozenset()
    """The clusters with a row that was answered to be another thing."""
    formerly: frozenset[int] = frozenset()
    """The numbers that the row had in earlier runs."""
    settled: tuple[TableAnswer, ...] = ()
    """The answers for the whole table. They are noted on every row, since any may be deleted."""

    @classmethod
    def parse(cls, reasons: str) -> Self:
        joined = _JOINED.search(reasons)
        apart, formerly = (frozenset(map(int, p.findall(reasons))) for p in (_APART, _FORMERLY))
        settled = tuple(
            TableAnswer(tuple(columns.split(", ")), verb == "counts")
            for columns, verb in _SETTLED.findall(reasons)
        )
        return cls(int(joined[1] or 1) if joined else 0, apart, formerly, settled)

    def around(self, evidence: str) -> str:
        """The text of the cell: these notes, with the evidence among them."""
        times = f" ({self.joined})" if self.joined > 1 else ""
        parts = [
            f"joined by your answer{times}" if self.joined else "",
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


class Past(NamedTuple):
    """What an earlier run wrote on a row. The defaults are those of a new row."""

    number: int | None = None
    size: int = 1
    probability: float = 1.0
    reasons: str = ""
    conflicts: str = ""


def conflicts_part(name: str, part: int) -> str:
    """The header of a column of conflicts. Text too long for one cell goes on in parts 2, 3..."""
    return name if part == 1 else f"{name}_part_{part}"


def find_added_columns(sheet: Sheet) -> dict[str, str]:
    """The columns that an earlier run added: their actual headers, by their usual names.

    The two differ, as `cluster_2` does from `cluster`, where a user's column had the usual name.
    """
    columns = sheet.columns

    def places(name: str) -> list[int]:
        pattern = re.compile(rf"{fold_key(name)}\d*")
        return [n for n, column in enumerate(columns) if pattern.fullmatch(fold_key(column))]

    if not (places(REASONS) and places(CLUSTER)):
        is_merged = columns[-2:] == [CLUSTER, SIZE] and _is_merged_output(sheet)
        return {CLUSTER: CLUSTER, SIZE: SIZE} if is_merged else {}
    last = places(REASONS)[-1]
    names = [CLUSTER, PROBABILITY, REASONS]
    if places(CONFLICTS):
        names += [SIZE, CONFLICTS]
    nearest = {
        name: min(places(name), key=lambda n: (n > last and name != CONFLICTS, abs(n - last)))
        for name in names
        if places(name)
    }
    return {name: columns[place] for name, place in nearest.items()}


def split_off_past(sheet: Sheet, added: dict[str, str], name: str) -> tuple[Sheet, list[Past]]:
    """The table without the added columns, and what they held. `name` is the file's."""
    if not added:
        return sheet, [Past()] * len(sheet.rows)
    parts = [added[CONFLICTS]] if CONFLICTS in added else []
    while parts and (part := conflicts_part(parts[0], len(parts) + 1)) in sheet.columns:
        parts.append(part)
    places = {header: sheet.columns.index(header) for header in [*added.values(), *parts]}

    def read_past(row: list[Cell], row_number: int) -> Past:
        cells = {header: as_text(stored_value(row[place])) for header, place in places.items()}
        texts = defaultdict(str, {usual: cells[header].strip() for usual, header in added.items()})
        for usual in (CLUSTER, SIZE):
            if _whole_number(texts[usual]) is None and parts_of(texts[usual]):
                raise UsageError(
                    f"Row {row_number:,} of {name} has {quote_cell(texts[usual])} under "
                    f"{added[usual]}, where an earlier run wrote numbers. Clear the cell."
                )
        probability = texts[PROBABILITY].replace(",", ".")
        return Past(
            _whole_number(texts[CLUSTER]),
            _whole_number(texts[SIZE]) or 1,
            float(probability) if _FRACTION.fullmatch(probability) else 1.0,
            texts[REASONS],
            "".join(cells[part] for part in parts),
        )

    return without_columns(sheet, places), list(map(read_past, sheet.rows, sheet.numbers))


def without_columns(sheet: Sheet, names: Collection[str]) -> Sheet:
    kept = [place for place, name in enumerate(sheet.columns) if name not in names]
    objects = sheet.objects
    return replace(
        sheet,
        headers=[sheet.headers[place] for place in kept],
        rows=[[row[place] for place in kept] for row in sheet.rows],
        objects=objects and [{k: v for k, v in one.items() if k not in names} for one in objects],
    )


def is_left_over(sheet: Sheet, column: str) -> bool:
    """Whether it may be what remains of an earlier run, and so must not be compared."""
    found, place = _ADDED.fullmatch(column), sheet.columns.index(column)
    if not found or found[1]:
        return bool(found)
    return not any(char.isalpha() for row in sheet.rows for char in as_text(row[place]))


def bare_numbers(sheet: Sheet) -> list[int | None] | None:
    """The numbers in a last column `cluster`, if they count from 1 as this command's do."""
    if sheet.columns[-1:] != [CLUSTER] or len(sheet.columns) == 1:
        return None
    texts = [as_text(row[-1]).strip() for row in sheet.rows]
    seen = [_whole_number(text) for text in dict.fromkeys(texts) if text]
    is_counted = bool(seen) and set(seen) == set(range(1, len(seen) + 1))
    return list(map(_whole_number, texts)) if is_counted else None


def earlier_answers(pasts: Sequence[Past]) -> Iterator[tuple[int, int, bool]]:
    """The answers that the rows' reasons tell of."""
    joined: dict[tuple[int, int], int] = {}
    apart: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, past in enumerate(pasts):
        if past.number is None or "your answer" not in past.reasons:
            continue
        notes = Notes.parse(past.reasons)
        if notes.joined and (first := joined.setdefault((past.number, notes.joined), row)) != row:
            yield first, row, True
        for other in notes.apart:
            apart[past.number, other].append(row)
    for (number, other), rows in apart.items():
        if number < other and (partners := apart.get((other, number))):
            yield from ((row, partners[0], False) for row in rows)
            yield from ((rows[0], partner, False) for partner in partners[1:])


def earlier_readings(pasts: Sequence[Past]) -> list[TableAnswer]:
    """What the rows' reasons say was settled for the whole table."""
    noted = (Notes.parse(past.reasons) for past in pasts if "your answer" in past.reasons)
    return list(dict.fromkeys(settled for notes in noted for settled in notes.settled))


def _is_merged_output(sheet: Sheet) -> bool:
    """Whether the last two columns number the rows and give each a size."""
    filled = [texts for row in sheet.rows if any(texts := [as_text(cell) for cell in row[-2:]])]
    numbers = {_whole_number(number) for number, size in filled if _whole_number(size)}
    return bool(filled) and numbers == set(range(1, len(filled) + 1))


def _whole_number(text: str) -> int | None:
    """Reads a number also as a spreadsheet or a data frame saves it: `1,204` or `7.0`."""
    found = _WHOLE.fullmatch(text)
    return int(re.sub(r"\D", "", found[1])) if found else None
