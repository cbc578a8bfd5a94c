"""Pairs the rows on screen with the records of a page's data, and says if those are the listing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from gleanery.core.text import clean, fold_key
from gleanery.extract.data.keys import list_leaves
from gleanery.extract.data.paths import html_to_text, to_text
from gleanery.extract.listing.plan import Cells

_MAX_RECORDS = 20_000
_SAMPLE_SIZE = 5
_TELLING_SHARE = 0.8


class RecordIndex:
    """Finds records by the texts that they hold."""

    def __init__(self, records: Sequence[Any]) -> None:
        self.records = records
        self._places: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
        """By path and text, the places of the records that have it."""
        for place, record in enumerate(records[:_MAX_RECORDS]):
            for leaf in list_leaves(record):
                if not leaf.is_listed and (text := _comparable(leaf.value)):
                    self._places[leaf.path].setdefault(text, []).append(place)

    def count_shown(self, rows: Sequence[Cells]) -> int:
        """The most distinct values that one column has in common with one path."""
        columns = [set(texts) for texts in _list_columns(rows)]
        shared = (len(texts & held.keys()) for texts in columns for held in self._places.values())
        return max(shared, default=0)

    def align(self, rows: Sequence[Cells]) -> list[int] | None:
        """The place of each row's record, by the most varied column that a path has all of."""
        pairs = [
            (texts, held)
            for texts in _list_columns(rows)
            for held in self._places.values()
            if len(texts) == len(rows)
            if all(len(held.get(text, ())) >= count for text, count in Counter(texts).items())
        ]
        if not pairs:
            return None
        texts, held = max(pairs, key=lambda pair: len(set(pair[0])))
        unused = {text: iter(held[text]) for text in texts}
        return [next(unused[text]) for text in texts]

    def is_divided_by_tabs(self, places: Sequence[int], labels: Sequence[str]) -> bool:
        """Whether the tabs are the values of one key, and each shows its records from the first."""
        shown = set(places)
        for held in self._places.values():
            groups = list(held.values())
            if sum(map(len, groups)) == len(self.records) and _name_the_tabs(list(held), labels):
                if all(
                    shown.issuperset(group[: len(shown.intersection(group))]) for group in groups
                ):
                    return True
        return False


def _name_the_tabs(values: list[str], labels: Sequence[str]) -> bool:
    """Each value has a tab, and each tab a value, but for a first one that may show them all."""
    if not 1 < len(values) <= len(labels):
        return False
    named = [[fold_key(value) in fold_key(label) for value in values] for label in labels]
    return all(map(any, zip(*named, strict=True))) and all(map(any, named[1:]))


def keep_telling_cells(rows: Sequence[Cells]) -> list[Cells]:
    """The rows with only the columns that tell them apart, as a title does and a town does not."""
    names = dict.fromkeys(name for cells in rows for name in cells)
    variety = {name: len({str(cells.get(name)) for cells in rows}) for name in names}
    least = _TELLING_SHARE * max(variety.values(), default=0)
    return [{n: cell for n, cell in cells.items() if variety[n] >= least} for cells in rows]


def list_sortings(path: str, records: Sequence[Any]) -> Iterator[str]:
    """The paths that give the records in each order in which a page may sort them."""
    leaves = (leaf for record in records[:_SAMPLE_SIZE] for leaf in list_leaves(record))
    for key in dict.fromkeys(leaf.path for leaf in leaves if not leaf.is_listed):
        yield f"sort_by({path}, &{key})"
        yield f"reverse(sort_by(reverse({path}), &{key}))"


def _list_columns(rows: Sequence[Cells]) -> list[list[str]]:
    columns = defaultdict(list)
    for cells in rows:
        for name, cell in cells.items():
            if isinstance(cell, str):
                columns[name].append(clean(cell).casefold())
    return list(columns.values())


def _comparable(value: Any) -> str:
    return html_to_text(to_text(value)).casefold()
