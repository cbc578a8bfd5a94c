"""The verbs of golden records."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TextIO

from gleanery.core.errors import UsageError
from gleanery.core.records import ResultPage, check_window
from gleanery.curate.golden import records
from gleanery.curate.review import golden_edits
from gleanery.curate.review.actions import clean_note
from gleanery.curate.similarity.links import count_unpublished
from gleanery.curate.type_store import find_type, select_types
from gleanery.files.export import write_whole
from gleanery.workspace.base import Json, Names, several
from gleanery.workspace.browsing import Browsing, browsed
from gleanery.workspace.deciding import Deciding

Choices = Mapping[str, str] | None


class Golden(Deciding, Browsing):
    def golden_records(
        self,
        type: Names = None,
        *,
        where: Names = None,
        sort: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> ResultPage[Json]:
        """One record for each real thing, by type and name. `where` and `sort` are as for items."""
        if where or sort:
            if len(several(type)) != 1:
                raise UsageError("To filter or sort golden records, name one type.")
            shelf = self._golden_shelf(several(type)[0])
            return browsed(shelf, where, sort, *check_window(limit, offset))
        with self._database.read() as connection:
            types = select_types(connection, several(type))
            return records.list_records(connection, types, *check_window(limit, offset))

    def golden_record(self, record: str) -> Json:
        """A record with its `lineage`, by its id, an id that it absorbed, or a source's id."""
        with self._database.read() as connection:
            return records.explain_records(
                connection, [records.find_record(connection, record).id]
            )[0]

    def preview(
        self, links: Names = None, *, primary: str | None = None, choices: Choices = None
    ) -> list[Json]:
        """The records that `commit` would make, with each field's candidates. Nothing changes."""
        return golden_edits.preview(self._bulk_action(), _named(links), primary, choices or {})

    def commit(
        self, links: Names = None, *, primary: str | None = None, choices: Choices = None
    ) -> Json:
        """Publish these pairs, or all that are marked. `choices` gives an entity by field."""
        return golden_edits.commit(self._bulk_action(), _named(links), primary, choices or {})

    def choose(self, record: str, *, primary: str | None = None, choices: Choices = None) -> Json:
        """Say which source a record's values come from: for all fields, or field by field."""
        with self._action() as action:
            return golden_edits.choose(action, record, primary, choices or {})

    def add_to_golden(self, record: str, others: Names, *, note: str | None = None) -> Json:
        """Merge entities or golden records into a record, whether or not they were proposed."""
        with self._action() as action:
            return golden_edits.add(action, record, several(others), clean_note(note))

    def split(self, record: str, entities: Names = None, *, note: str | None = None) -> Json:
        """Move these sources to a record of their own, or with none named, part them all."""
        with self._action() as action:
            return golden_edits.split(action, record, several(entities), clean_note(note))

    def export_golden(
        self,
        type: str,
        output: str | Path | TextIO,
        *,
        format: str | None = None,
        where: Names = None,
        sort: str | None = None,
    ) -> list[str]:
        """Write a type's records as `export` does, or as iCalendar (`ics`). Returns warnings."""
        with self._database.read() as connection:
            entity_type = find_type(connection, type)
            stale = records.warn_of_vanished(
                entity_type, records.count_vanished(connection, entity_type)
            )
            stale += records.warn_of_unpublished(count_unpublished(connection, entity_type.name))
        rows: records.Records = partial(records.stream_records, self._database, entity_type)
        if where or sort:
            rows = partial(iter, self.golden_records(type, where=where, sort=sort))
        target = self._writable(output) if isinstance(output, str | Path) else output
        ending = target.suffix[1:] if isinstance(target, Path) else ""
        if (format or ending).lower() in records.CALENDAR_FORMATS:
            text, warnings = records.as_calendar(entity_type, rows())
            if isinstance(target, Path):
                write_whole(target, lambda draft: draft.write_bytes(text.encode()))
            else:
                target.write(text)
            return stale + warnings
        return stale + self._write(records.as_table(entity_type, rows), target, format)


def _named(links: Names) -> tuple[str, ...] | None:
    return None if links is None else several(links)
