"""Columns that need two selectors, as a price does whose markup differs when it is reduced."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gleanery.extract.repair.sheet import Reading, shared_rows
from gleanery.extract.repair.trials import Trial

_MAX_PIECES = 8


def pieced_together(trials: Sequence[Trial]) -> Iterator[Trial]:
    """The union of readings that are each right where they read, if none reads every row."""
    pieces = sorted((t for t in trials if t.is_precise), key=lambda t: (-t.matches, -t.score))
    if len(pieces) < 2 or any(trial.agreement >= 0.9 for trial in trials):
        return
    whole = pieces[0]
    fillers = (piece for piece in pieces if _new_rows(pieces[0], piece))
    for piece in [*fillers][:_MAX_PIECES]:
        if _new_rows(whole, piece) and (both := _joined(whole, piece)) and both.is_precise:
            whole = both if both.matches > whole.matches else whole
    if whole is not pieces[0]:
        yield whole


def with_gaps_filled(
    trial: Trial, trials: Sequence[Trial], taken: Sequence[Reading], *, is_stored: bool
) -> Trial:
    """The trial, joined by any reading that has such values in just the rows where it has none."""
    sought = trial.sought
    is_plain = sought.field.type in ("string", "url") and is_stored
    is_expected = sought.fill >= 0.98 and len(sought.values) >= 8 and not is_plain
    for other in trials:
        fits = other.likeness >= 0.8 and (other.is_precise or is_expected)
        if fits and _new_rows(trial, other) == other.reading.count:
            if not any(shared_rows(other.reading, reading) for reading in taken):
                trial = _joined(trial, other) or trial
    return trial


def _new_rows(trial: Trial, other: Trial) -> int:
    pairs = zip(trial.reading.cells, other.reading.cells, strict=True)
    return sum(own is None and theirs is not None for own, theirs in pairs)


def _joined(trial: Trial, other: Trial) -> Trial | None:
    """None unless one field with both selectors reads what the two did."""
    first, second = trial.reading, other.reading
    selector = f"{first.field.selector}, {second.field.selector}"
    (both,) = first.sheet.read([replace(first.field, selector=selector)])
    expected = [a or b for a, b in zip(first.cells, second.cells, strict=True)]
    return trial.of(both) if both.cells == expected else None
