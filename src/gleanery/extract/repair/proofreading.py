"""Looks for a single row that a new selector gets wrong, which is one too many."""

import re
from collections import Counter
from collections.abc import Sequence

from gleanery.extract.listing.plan import Cell
from gleanery.extract.repair.memory import CLIP, texts_of
from gleanery.extract.repair.sheet import nested_rows, shared_rows
from gleanery.extract.repair.trials import Trial


def has_wrong_row(trial: Trial, others: Sequence[Trial]) -> bool:
    """`others` are the choices for the other columns."""
    return (
        bool(trial.displaced([other.reading for other in others]))
        or _has_unreadable_values(trial)
        or any(_takes_from(trial, other) for other in others)
        or _leaves_a_value(trial, others)
    )


def _has_unreadable_values(trial: Trial) -> bool:
    shape, texts = trial.sought.shape, trial.reading.texts
    odd = [t for t in texts if not shape.accepts(t) and re.search(r"\d", t)]
    return len(odd) > 2 * (1 - shape.kind_share) * len(texts)


def _takes_from(trial: Trial, other: Trial) -> bool:
    """Whether it holds the other column's value in some row, as when a missing value shifts all."""
    if trial.sought.was_one_with(other.sought.name) or other.sought.was_one_with(trial.sought.name):
        return False
    if shared_rows(trial.reading, other.reading, whole=True) and trial.agreement <= other.agreement:
        return True
    if _swallows(trial, other):
        return True
    own, theirs = trial.sought.shape, other.sought.shape
    if own.shares_words_with(theirs):
        return False
    for cell, their_cell in zip(trial.reading.cells, other.reading.cells, strict=True):
        has_theirs = any(theirs.fit(text) >= 0.6 for text in texts_of(their_cell))
        for text in () if has_theirs else texts_of(cell):
            if own.fit(text) < 0.5 and theirs.fit(text) >= own.fit(text) + 0.4:
                return True
    return False


def _swallows(trial: Trial, other: Trial) -> bool:
    """Whether in some row it reads the element around the other's value, which it never did."""
    name, their_name = trial.sought.name, other.sought.name
    old = [(cells.get(name), cells.get(their_name)) for cells in trial.reading.sheet.memory.rows]
    if trial.sought.field.type != "string" or any(_is_within(theirs, own) for own, theirs in old):
        return False
    own_cells, their_cells = trial.reading.cells, other.reading.cells
    nested = nested_rows(trial.reading, other.reading)
    return any(_is_within(their_cells[number], own_cells[number]) for number in nested)


def _is_within(part: Cell | None, whole: Cell | None) -> bool:
    return any(len(a) > 3 and a != b and a in b for a in texts_of(part) for b in texts_of(whole))


def _leaves_a_value(trial: Trial, others: Sequence[Trial]) -> bool:
    """Whether a row is blank though it shows such a value, which no column reads."""
    sheet, shape = trial.reading.sheet, trial.sought.shape
    everywhere = Counter(text for contents in sheet.contents for text in contents.runs)
    for number, cell in enumerate(trial.reading.cells):
        if cell is None and (number not in sheet.known or trial.sought.is_current_price):
            read = [text for other in others for text in texts_of(other.reading.cells[number])]
            for text in sheet.contents[number].standing.intersection(sheet.contents[number].runs):
                is_free = not any(text[:CLIP] in one or one in text for one in read)
                is_data = everywhere[text] < 0.8 * len(sheet)
                if is_free and is_data and trial.sought.meant(text) and shape.fit(text) >= 0.85:
                    return True
    return False
