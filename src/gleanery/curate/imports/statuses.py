"""The status of an event in a table's row. Pure."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.core.entities.found import Found
from gleanery.core.entities.status import SCHEDULED, gravest, read_notice, read_status
from gleanery.core.entities.status_words import in_any_language
from gleanery.core.entities.types import EntityType
from gleanery.core.text import clean
from gleanery.curate.imports.cells import is_missing
from gleanery.curate.imports.mapping import Places
from gleanery.files.reading.sheet import Cell, Sheet, as_text, quoted


class StatusColumns:
    """A status has a column of its own, a column of ticks such as `Cancelled`, or any spare one.

    A scraped badge lands in a column with no telling name, so the spare ones are all looked at.
    """

    def __init__(self, entity_type: EntityType, sheet: Sheet, places: Places) -> None:
        self._name, self._columns = entity_type.status_field, sheet.columns
        self._start = entity_type.field_for("startDate")
        self._own = places.get(self._name, [])
        used = {place for own in places.values() for place in own}
        free = [place for place in range(len(sheet.columns)) if place not in used]
        headed = {place: _headed_status(sheet.headers[place]) for place in (*self._own, *free)}
        self._ticks = {place: status for place, status in headed.items() if status}
        self._spare = [] if self._own else [place for place in free if place not in self._ticks]

    def added(self, found: Found, row: Sequence[Cell]) -> Found:
        if not self._name:
            return found
        start, flags = found.values.get(self._start), [*found.flags]
        said = [status for place, status in self._ticks.items() if _is_ticked(row[place])]
        for place in (*self._own, *self._spare):
            if place in self._ticks or is_missing(row[place]):
                continue
            text, column = clean(as_text(row[place])), quoted(self._columns[place])
            notice = read_notice(text, is_label=place in self._own)
            status = notice.status_on(start) if notice else None
            if place in self._own:
                if (status := status or read_status(text)) is None:
                    flags.append(f"{quoted(text)} in {column} is no status, and was passed over.")
            elif status not in (None, SCHEDULED):
                flags.append(f"It was taken as {status} from the column {column}.")
            said.append(status or SCHEDULED)
        return replace(found, values=found.values | {self._name: gravest(said)}, flags=tuple(flags))


def _headed_status(header: str) -> str | None:
    notice = read_notice(header.replace("_", " ").strip(" ?"))
    return notice.status if notice and not notice.rest else None


def _is_ticked(cell: Cell) -> bool:
    text = "" if is_missing(cell) else clean(as_text(cell))
    return bool(in_any_language("yes").fullmatch(text) or read_notice(text))
