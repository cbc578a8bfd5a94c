"""Signs that stored selectors may no longer read what they did."""

from collections.abc import Iterator, Sequence

from gleanery.core.values.columns import Evidence
from gleanery.reading.healing.memory import texts_of
from gleanery.reading.healing.places import common_markup, stems
from gleanery.reading.healing.sheet import Reading, Sheet
from gleanery.reading.healing.trials import Sought, Trial

_KINDS = {"string": "text", "number": "numbers", "date": "dates", "url": "addresses"}


def complaint(trial: Trial) -> str:
    """What is wrong with a column's stored selector, in words that follow the column's name."""
    sought, reading = trial.sought, trial.reading
    if not reading.count:
        return "went missing"
    if not trial.keeps_kind:
        now = Evidence.of(reading.texts, sought.context).decide(sought.context)
        before = "prices" if sought.field.money else _KINDS[sought.field.type]
        return f"changed from {before} to {_KINDS[now.type]}, such as {reading.texts[0][:40]!r}"
    if reading.count < 0.9 * sought.fill * len(reading.cells) and trial.likeness >= 0.8:
        return "went missing in some rows"
    return "held other values than before"


def has_new_markup(sheet: Sheet) -> bool:
    document, numbers = sheet.pages[0]
    return common_markup(document, sheet.rows[: len(numbers)]) != sheet.memory.markup


def needs_a_look(sheet: Sheet, sought: Sequence[Sought], stored: Sequence[Reading]) -> bool:
    """Whether page one, as the stored selectors read it, differs in more than its data."""
    memory = sheet.memory
    if (
        sheet.page_one < 0.8 * memory.page_one
        or has_new_markup(sheet)
        or strays(sheet, sought, stored)
    ):
        return True
    return any(
        any(_doubts(one, own, sought, stored)) for one, own in zip(sought, stored, strict=True)
    )


def strays(sheet: Sheet, sought: Sequence[Sought], readings: Sequence[Reading]) -> list[int]:
    """The items that are like no remembered row: a header, a menu entry or an advert."""
    rows = sheet.memory.rows
    fewest = min((sum(one.name in cells for one in sought) for cells in rows), default=0)
    found = []
    for number in (n for n in range(len(sheet)) if n not in sheet.known):
        cells = [
            (one, texts[0])
            for one, reading in zip(sought, readings, strict=True)
            if (texts := texts_of(reading.cells[number]))
        ]
        fitting = sum(one.shape.is_of_kind(text) or one.shape.has(text) for one, text in cells)
        headers = sum(stems(text) == one.place.caption != () for one, text in cells)
        if cells and (fitting <= fewest / 2 or headers > max(1, len(cells) / 2)):
            found.append(number)
    return found


def _doubts(
    one: Sought, own: Reading, sought: Sequence[Sought], stored: Sequence[Reading]
) -> Iterator[bool]:
    trial = Trial(one, own, sought)
    others = [reading for reading in stored if reading is not own]
    on_page_one = own.sheet.memory.rows[: own.sheet.memory.page_one]
    if not own.count:
        yield one.is_usual or any(texts_of(cells.get(one.name)) for cells in on_page_one)
        yield bool(trial.displaced(others)) or (bool(one.values) and not one.fill)
        return
    yield not trial.keeps_kind or trial.is_renamed or trial.is_refuted
    yield bool(one.values) and trial.likeness < 0.8
    yield own.count < len(own.cells) * (1 if one.fill >= 0.98 else one.fill / 2)
    yield bool(trial.displaced(others))
    if one.values and trial.agreement < 0.85:
        yield any(Trial(one, other, sought).score > trial.score for other in others)
