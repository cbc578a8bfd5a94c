"""The file of doubtful pairs: written for a spreadsheet, read back, and tied to today's rows."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.notices import as_notice, restate
from gleanery.core.text import clean, counted, fold, truncate
from gleanery.core.word_lists import load_toml
from gleanery.deduplication.row_keys import RowKeys
from gleanery.files.exporters.formats import resolve_format
from gleanery.files.exporters.rewriter import Rewriter
from gleanery.files.readers.sheet import Cell, ReadOptions, Sheet, as_text, is_blank, quote_cell
from gleanery.files.readers.tables import read_sheet
from gleanery.matching.clustering import cluster
from gleanery.matching.feedback.readings import Reading, TableAnswer

_ANSWER, _SETTLES, _KEY = "answer", "settles", "pair_key"
_SIDE = re.compile(r"(.*) \(([AB])\)", re.S)
_FORMATS = ("csv", "tsv", "xlsx")
_LONGEST_SHOWN = 2000
_MOST_NAMED = 5
_CROSS = "x"

_COLUMNS = re.compile(r"Yes: rows that differ only in (.+) are one thing\. No:", re.S)


class PairSide(NamedTuple):
    """One of a pair's two rows."""

    key: str
    values: dict[str, Cell]
    place: str = ""


class PairLine(NamedTuple):
    a: PairSide
    b: PairSide
    probability: float
    is_together: bool
    reasons: str
    settles: str
    """What an answer decides for the whole table, if anything."""
    same: bool | None


class AnsweredLine(NamedTuple):
    a: PairSide
    b: PairSide
    same: bool | None
    """None where the answer is that the user cannot tell."""
    where: str
    settles: str = ""


def check_pairs_path(path: Path) -> None:
    """Refuse a file that cannot be written, or whose replacement would lose someone's work."""
    if path.suffix[1:].lower() not in _FORMATS:
        raise UsageError(f"Cannot write doubtful pairs to {path}. End it in .xlsx, .csv or .tsv.")
    resolve_format(path, "csv")
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        sheet = _read_pairs(path)
    except UsageError as error:
        raise UsageError(f"Will not write over {path}. {error} Name a new file.") from error
    place = sheet.column(_ANSWER)
    if count := sum(not is_blank(row[place]) for row in sheet.rows):
        raise UsageError(
            f"Will not write over {path}, which holds {counted(count, 'answer')}. Read it with "
            "--answers, and give --doubtful a new file."
        )


def write_pairs(path: Path, lines: Sequence[PairLine], source: Sheet) -> None:
    """`source` is the table that the pairs are of."""
    check_pairs_path(path)  # it may have been answered during a long run
    sides = [side for line in lines for side in (line.a, line.b)]
    columns = [c for c in source.columns if not all(is_blank(side.values[c]) for side in sides)]
    settles = [_SETTLES] if any(line.settles for line in lines) else []
    headers = [_ANSWER, *settles, "probability", "now"]
    headers += [f"{column} ({side})" for column in columns for side in "AB"]
    headers += ["reasons", "row_a", "row_b", _KEY]
    rows: list[list[Cell]] = []
    for a, b, probability, is_together, reasons, stakes, same in lines:
        row: list[Cell] = [None if same is None else "yes" if same else "no"]
        row += [stakes] if settles else []
        row += [round(probability, 3), "together" if is_together else "apart"]
        row += [truncate(as_text(s.values[c]), _LONGEST_SHOWN) for c in columns for s in (a, b)]
        rows.append([*row, reasons, a.place, b.place, f"{a.key}-{b.key}"])
    # Excel reads a CSV file as UTF-8 only if it starts with the mark.
    sheet = Sheet(headers, rows, range(len(rows)), separator=source.separator, encoding="utf-8-sig")
    Rewriter(sheet, path.suffix[1:].lower()).to_file(path)


def read_answers(path: Path) -> tuple[list[AnsweredLine], list[str]]:
    """The lines that have an answer, and the warnings from reading the file."""
    sheet = _read_pairs(path)
    place = sheet.column(_ANSWER)
    words = {
        n: fold(clean(as_text(row[place]))).rstrip(".!\ufe0f") or as_text(row[place])
        for n, row in enumerate(sheet.rows)
        if not is_blank(row[place])
    }
    meanings = _meanings()
    if unknown := [n for n, word in words.items() if word not in meanings]:
        named = [
            f"{quote_cell(as_text(sheet.rows[n][place]))} in row {sheet.numbers[n]:,}"
            for n in unknown
        ]
        raise UsageError(
            f"Cannot understand the answer {_name(named)} of {path}. Write yes or no, or leave "
            "the cell empty."
        )
    used = set(words.values())
    if _CROSS in used and {meanings[word] for word in used - {_CROSS}} - {None} == {True}:
        raise UsageError(
            f"In {path}, x stands beside other ways to say yes and none to say no, so it could "
            "mean either. Write yes or no in its place."
        )
    stakes = next((n for n, c in enumerate(sheet.columns) if c.lower() == _SETTLES), None)
    lines = [
        AnsweredLine(
            *_read_sides(sheet, n),
            meanings[word],
            f"row {sheet.numbers[n]:,} of {path}",
            "" if stakes is None else as_text(sheet.rows[n][stakes]),
        )
        for n, word in words.items()
    ]
    # Rows are found by their keys, so a guessed encoding is nothing to worry about.
    warnings: list[str] = [
        restate(f"{path}: {warning}", warning)
        for warning in sheet.warnings
        if as_notice(warning).code != "encoding_guessed"
    ]
    if not lines:
        warnings.append(f"{path} has no answers under `{_ANSWER}`. Has it been saved?")
    return lines, warnings


def _read_pairs(path: Path) -> Sheet:
    sheet = read_sheet(path, ReadOptions(expected=frozenset([_ANSWER, "probability", "pairkey"])))
    names = {name.lower() for name in sheet.columns}
    if _KEY not in names and not any(map(_SIDE.fullmatch, sheet.columns)):
        raise UsageError(f"{path} is not a file of pairs, as --doubtful writes.")
    if _ANSWER not in names:
        raise UsageError(f"{path} has lost its column `{_ANSWER}`, which is to hold yes or no.")
    return sheet


def _read_sides(sheet: Sheet, place: int) -> tuple[PairSide, PairSide]:
    cells = dict(zip(sheet.columns, sheet.rows[place], strict=True))
    values: dict[str, dict[str, Cell]] = {"A": {}, "B": {}}
    for header, cell in cells.items():
        if found := _SIDE.fullmatch(header):
            values[found[2]][found[1]] = cell
    key = next((cell for header, cell in cells.items() if header.lower() == _KEY), None)
    key_a, _, key_b = as_text(key).strip().lower().partition("-")
    return PairSide(key_a, values["A"]), PairSide(key_b, values["B"])


@cache
def _meanings() -> dict[str, bool | None]:
    lists = load_toml(__package__, "answer_words.toml")
    return {_CROSS: True} | {
        fold(word): meaning
        for name, meaning in (("same", True), ("different", False), ("unsure", None))
        for words in lists[name].values()
        for word in words
    }


def describe_stakes(reading: Reading, *, is_check: bool) -> str:
    """What an answer does, on a pair that settles this reading."""
    lead = "This checks the first such answer, which" if is_check else "This answer"
    return (
        f"{lead} holds for the whole table. Yes: rows that differ only in "
        f"{', '.join(reading.columns)} are one thing. No: they are different things."
    )


def answered_readings(lines: Iterable[AnsweredLine]) -> list[TableAnswer]:
    """What the lines settle. Where they disagree, the matcher weighs them as answers on pairs."""
    decisions = defaultdict(set)
    for line in lines:
        if line.same is not None and (found := _COLUMNS.search(line.settles)):
            decisions[tuple(found[1].split(", "))].add(not line.same)
    return [TableAnswer(columns, *said) for columns, said in decisions.items() if len(said) == 1]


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
    warnings = []
    if edited:
        count = counted(len(edited), "answer")
        warnings.append(f"Used {count} on rows that have been edited since: {_name(edited)}.")
    if left_out:
        warnings.append(
            f"Left out {counted(len(left_out), 'answer')} on rows that are no longer both in the "
            f"table, or have changed too much: {_name(left_out)}."
        )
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
    """The shortest chain of merges from one row to the other, as where each is written."""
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
