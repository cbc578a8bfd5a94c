"""The verbs that filter, sort and page through rows. numpy is imported only once they run."""

from functools import partial
from typing import TYPE_CHECKING

from gleanery.core.errors import NotFoundError
from gleanery.core.records import ResultPage, check_window
from gleanery.curate.golden.records import read_revision
from gleanery.curate.type_store import find_type
from gleanery.datasets.catalog import find_dataset
from gleanery.workspace.base import Base, Json, Names, several

if TYPE_CHECKING:
    from gleanery.workspace.shelves import Shelf


class Browsing(Base):
    def items(
        self,
        dataset: str,
        *,
        where: Names = None,
        sort: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> ResultPage[Json]:
        """A dataset's items, as those that meet `price < 100`. `-price` sorts the highest first."""
        from gleanery.datasets.items import items_by_id, ordered_ids

        most, start = check_window(limit, offset)
        if where or sort:
            return browsed(self._dataset_shelf(dataset), where, sort, most, start)
        with self._database.read() as connection:
            found = find_dataset(connection, self._user, dataset)
            load = partial(ordered_ids, connection, found)
            ids = self._recent.get((found["id"], "order"), found["revision"], load)
            wanted = ids[start : None if most is None else start + most]
            return ResultPage(items_by_id(connection, found, wanted), len(ids))

    def item(self, dataset: str, item: str) -> Json:
        from gleanery.datasets.items import items_by_id

        with self._database.read() as connection:
            found = items_by_id(connection, find_dataset(connection, self._user, dataset), [item])
        if not found:
            raise NotFoundError(f"The dataset {dataset!r} has no item {item!r}.")
        return found[0]

    def columns(self, dataset: str) -> list[Json]:
        """A dataset's fields, each with the number of rows in which it is `filled`."""
        frame = self._dataset_shelf(dataset).frame
        return [{**field, "filled": frame.filled(field["name"])} for field in frame.fields]

    def _dataset_shelf(self, dataset: str) -> "Shelf":
        from gleanery.workspace.shelves import DatasetShelf

        with self._database.read() as connection:
            found = find_dataset(connection, self._user, dataset)
        revision = (found["revision"], found["status"], found["schema"])
        return self._recent.get(found["id"], revision, partial(DatasetShelf, self._database, found))

    def _golden_shelf(self, type: str) -> "Shelf":
        from gleanery.workspace.shelves import GoldenShelf

        with self._database.read() as connection:
            found = find_type(connection, type)
            revision = read_revision(connection, found)
        key = ("golden", found.name)
        return self._recent.get(key, revision, partial(GoldenShelf, self._database, found))


def browsed(
    shelf: "Shelf", where: Names, sort: str | None, limit: int | None, offset: int
) -> ResultPage[Json]:
    places = shelf.places(several(where), sort)
    return ResultPage(shelf.records(places[offset:][:limit].tolist()), len(places))
