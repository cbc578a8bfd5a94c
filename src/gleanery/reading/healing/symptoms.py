"""Signs that stored selectors may no longer read what they did."""

from collections.abc import Sequence

from gleanery.core.values.columns import Evidence
from gleanery.reading.healing.memory import texts_of
from gleanery.reading.healing.places import stems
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


def needs_a_look(sheet: Sheet, sought: Sequence[Sought], stored: Sequence[Reading]) -> bool:
    """Whether page one, as the stored selectors read it, may differ in more than its data."""
    if sheet.page_one < 0.8 * sheet.memory.page_one or sheet.has_new_markup:
        return True
    for one, own in zip(sought, stored, strict=True):
        trial = Trial(one, own, sought)
        if not own.count:
            on_page_one = sheet.memory.rows[: sheet.memory.page_one]
            is_dormant = bool(one.values) and not one.fill
            if one.is_usual or is_dormant or any(one.name in cells for cells in on_page_one):
                return True
        elif not still_holds(trial, sought, stored):
            return True
        if (one.fill >= 0.98 and own.count < len(sheet)) or trial.displaced(stored):
            return True
    return False


def still_holds(trial: Trial, sought: Sequence[Sought], stored: Sequence[Reading]) -> bool:
    """Whether nothing speaks against a stored selector. Data varies, and that alone does not."""
    one, own = trial.sought, trial.reading
    if not own.count or trial.is_renamed:
        return False
    is_well_known = one.fill >= 0.7 and len(one.values) >= 4 and own.count >= 3
    if not trial.keeps_kind and (is_well_known or own.sheet.has_new_markup):
        return False
    if len(trial.displaced(stored)) > max(1, len(trial.credits) / 3):
        return False
    if not one.values or (trial.is_proven and trial.agreement >= 0.85):
        return True
    rivals = (Trial(one, other, sought) for other in stored if other is not own)
    lead = max((rival.score for rival in rivals), default=0.0) - trial.score
    return lead <= (0.3 if trial.credits else 0.8) or not is_well_known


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
        fitting = sum(one.shape.accepts(text) for one, text in cells)
        headers = sum(stems(text) == one.place.caption != () for one, text in cells)
        has_link = any(one.name == "link" and one.shape.fit(text) >= 0.8 for one, text in cells)
        if cells and not has_link and (fitting <= fewest / 2 or headers > max(1, len(cells) / 2)):
            found.append(number)
    return found
