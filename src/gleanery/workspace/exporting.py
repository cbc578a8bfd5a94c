"""The verbs that hand over a dataset's rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from gleanery.datasets.catalog import find_dataset
from gleanery.datasets.items import stream_rows, stream_rows_by_id
from gleanery.files.data_frames import as_pandas, as_polars
from gleanery.files.export import destination_for
from gleanery.files.table import Column, Table
from gleanery.workspace.base import Json, Names, several
from gleanery.workspace.browsing import Browsing


class Exporting(Browsing):
    def rows(
        self, dataset: str, *, displayed: bool = False, where: Names = None, sort: str | None = None
    ) -> Iterator[Json]:
        """A dataset's rows as flat dicts, typed or as the page displayed them."""
        return self._table(dataset, displayed, where, sort).rows()

    def export(
        self,
        dataset: str,
        output: str | Path | TextIO,
        *,
        format: str | None = None,
        displayed: bool = False,
        where: Names = None,
        sort: str | None = None,
    ) -> list[str]:
        """Write a dataset to a path or a text stream. Returns warnings about what would not fit.

        An incomplete dataset replaces no file: it goes beside it, as NAME.incomplete.EXT.
        """
        with self._database.read() as connection:
            found = find_dataset(connection, self._user, dataset)
        table, notes = self._table(found["id"], displayed, where, sort), list[str]()
        if isinstance(output, str | Path):
            is_complete = found["status"] == "complete"
            output, notes = destination_for(self._writable(output), complete=is_complete)
        return notes + self._write(table, output, format)

    def to_pandas(self, dataset: str, *, where: Names = None, sort: str | None = None) -> Any:
        """A dataset as a `pandas.DataFrame`, with real numbers and dates."""
        return as_pandas(self._table(dataset, False, where, sort))

    def to_polars(self, dataset: str, *, where: Names = None, sort: str | None = None) -> Any:
        """A dataset as a `polars.DataFrame`, with real numbers and dates."""
        return as_polars(self._table(dataset, False, where, sort))

    def _table(self, dataset: str, displayed: bool, where: Names, sort: str | None) -> Table:
        with self._database.read() as connection:
            found = find_dataset(connection, self._user, dataset)
        fields = found["schema"]["fields"]
        columns = [
            Column(f["name"], "string" if displayed else f["type"], "multiple" in f, f.get("role"))
            for f in fields
        ]
        names = [column.name for column in columns]
        rows = partial(stream_rows, self._database, found["id"], names, displayed=displayed)
        if where or sort:
            shelf = self._dataset_shelf(found["id"])
            ids = [shelf.frame.ids[place] for place in shelf.places(several(where), sort)]
            rows = partial(stream_rows_by_id, self._database, ids, names, displayed=displayed)
        return Table(columns, rows, about=found["metadata"].get("about", ""))
