"""When two rows are the same item."""

from collections.abc import Sequence

from gleanery.reading.extraction import Row
from gleanery.reading.plan import Cells, Field
from gleanery.recipes.walk import digest


class Identity:
    """Keys rows by what stays the same while a listing shifts under a run.

    A linked item is its link, title and dates: its rank or score may change between two pages,
    while one link may serve several nights of a show. Other rows are all that they display.
    """

    def __init__(self, fields: Sequence[Field], key: Sequence[str] = ()) -> None:
        self._key = key
        self._steady = [field.name for field in fields if not field.relative]
        dates = [field.name for field in fields if field.type == "date" and not field.relative]
        self._naming = ["link", "title", *dates]
        self._links_name_items = any(field.name == "link" and field.unique for field in fields)

    def key(self, cells: Cells) -> str:
        if any(name in cells for name in self._key):
            return digest([cells.get(name) for name in self._key])
        names = self._naming if self._links_name_items and "link" in cells else self._steady
        return digest([cells.get(name) for name in names])

    def keys(self, rows: Sequence[Row]) -> list[str]:
        return [self.key(row.cells) for row in rows]
