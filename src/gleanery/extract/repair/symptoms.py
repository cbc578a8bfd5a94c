"""Signs that stored selectors may no longer read what they did."""

from collections.abc import Sequence
from itertools import combinations

from gleanery.core.values.columns import Evidence
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.repair.memory import texts_of
from gleanery.extract.repair.places import stems
from gleanery.extract.repair.sheet import Reading, Sheet
from gleanery.extract.repair.trials import Sought, Trial

_MARGINS = ("aside", "nav", "footer")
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
    if trial.reads_other_prices:
        return "held former prices or instalments"
    if reading.count < 0.9 * sought.fill * len(reading.cells) and trial.likeness >= 0.8:
        return "went missing in some rows"
    return "held other values than before"


def needs_a_look(sheet: Sheet, sought: Sequence[Sought], stored: Sequence[Reading]) -> bool:
    """Whether page one, as the stored selectors read it, may differ in more than its data."""
    if sheet.is_short or sheet.has_new_markup:
        return True
    if sheet.newcomers or has_shifted(sought, stored) or strays(sheet, sought, stored):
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
    if not own.count or trial.is_renamed or trial.reads_other_prices:
        return False
    is_well_known = one.fill >= 0.7 and len(one.values) >= 4 and own.count >= 3
    if not trial.keeps_kind and (is_well_known or own.sheet.has_new_markup):
        return False
    if trial.is_in_its_place and not own.sheet.has_new_markup:
        return True  # even if values have moved, as today's rank does to "previous"
    if len(trial.displaced(stored)) > max(1, len(trial.credits) / 3):
        return False
    if not one.values or (trial.is_proven and trial.agreement >= 0.85):
        return True
    rivals = (Trial(one, other, sought) for other in stored if other is not own)
    lead = max((rival.score for rival in rivals), default=0.0) - trial.score
    return lead <= (0.3 if trial.credits else 0.8) or not is_well_known


def has_shifted(sought: Sequence[Sought], stored: Sequence[Reading]) -> bool:
    """Whether a column that goes by position alone holds, in some row, what cannot be its own."""
    typed = [one for one in sought if one.is_steady and one.field.type != "string"]
    for one, own in zip(sought, stored, strict=True):
        if one in typed and not (one.place.marks or one.place.caption):
            for number, cell in enumerate(own.cells):
                if isinstance(cell, str) and not one.shape.accepts(cell):
                    shown = own.sheet.contents[number].standing
                    if any(text and one.shape.fit(text) >= 0.8 for text in shown):
                        return True
    return _have_swapped(sought, stored)


def _have_swapped(sought: Sequence[Sought], stored: Sequence[Reading]) -> bool:
    """Whether two such columns each look much more like the other than like themselves."""
    bare = [
        (one, own.texts)
        for one, own in zip(sought, stored, strict=True)
        if one.is_steady and own.count >= 5 and not (one.place.marks or one.place.caption)
    ]
    return any(
        all(
            x.shape.likeness(theirs) > x.shape.likeness(own) + 0.25
            for x, own, theirs in ((a, ours, others), (b, others, ours))
        )
        for (a, ours), (b, others) in combinations(bare, 2)
    )


def strays(sheet: Sheet, sought: Sequence[Sought], readings: Sequence[Reading]) -> list[int]:
    """The items that are like no remembered row: a header, a menu entry or an advert."""
    rows = sheet.memory.rows
    fewest = min((sum(one.name in cells for one in sought) for cells in rows), default=0)
    found = _copies(sheet) + _asides(sheet)
    link = Roles.of([one.field for one in sought]).link
    always_linked = any(one.name == link and one.is_steady for one in sought)
    for number in (n for n in range(len(sheet)) if n not in sheet.known):
        cells = [
            (one, texts[0])
            for one, reading in zip(sought, readings, strict=True)
            if (texts := texts_of(reading.cells[number]))
        ]
        fitting = sum(one.shape.accepts(text) for one, text in cells)
        headers = sum(stems(text) == one.place.caption != () for one, text in cells)
        has_link = any(one.name == link and one.shape.fit(text) >= 0.8 for one, text in cells)
        is_unlinked = always_linked and all(one.name != link for one, _ in cells)
        is_header = headers > max(1, len(cells) / 2)
        if cells and not has_link and (fitting <= fewest / 2 or is_header or is_unlinked):
            found.append(number)
    return sorted(set(found))


def _copies(sheet: Sheet) -> list[int]:
    """The second of two copies of the whole list, as for phones and for wide screens."""
    rows, found = sheet.memory.rows[: sheet.memory.page_one], []
    if len(set(map(str, rows))) == len(rows):
        for _, numbers in sheet.pages:
            firsts = {sheet.contents[n].values: n for n in reversed(numbers)}
            if len(firsts) * 2 == len(numbers) > 4:
                found += [n for n in numbers if n not in firsts.values()]
    return found


def _asides(sheet: Sheet) -> list[int]:
    """The few items in a box beside the list, if no known row is there."""
    found = []
    for document, numbers in sheet.pages:
        for number in numbers:
            heads = document.tree.elements_of(sheet.rows[number].parts[:1])
            if any(e.tag in _MARGINS for head in heads for e in head.ancestors()):
                found.append(number)
    is_minor = len(found) * 2 < len(sheet) and sheet.known.keys().isdisjoint(found)
    return found if is_minor else []
