"""An API's answer, and what it says beside its records: totals, and whether there are more."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from gleanery.extract.data.keys import PAGING_WORDS, DataLeaf, fold_name, is_named
from gleanery.extract.data.paths import evaluate, join_path, to_text
from gleanery.extract.data.plan import DataPaging
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.pagination.totals import StatedTotals

_NEXT_LINK = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel=["']?(?:[^"',;<]* )?next\b""", re.IGNORECASE)
_TOTAL_HEADER = re.compile(r"(?:x-)?(?:\w+-)?total(?:-?(?:count|results|items|records))?")
_PAGES_HEADER = re.compile(r"(?:x-)?(?:\w+-)?(?:total-?pages|page-?count)")
_MAX_DEPTH = 10
_MAX_KEYS = 100
_FEWEST_KEYED = 3


@dataclass(frozen=True)
class DataAnswer:
    request: DataRequest
    url: str
    """Where it came from, after any redirects."""
    data: Any
    headers: Mapping[str, str] = field(default_factory=dict)
    """By their names in lower case."""
    records: list[Any] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def next_link(self) -> str | None:
        """The address that its Link header gives for the next page."""
        found = _NEXT_LINK.search(self.headers.get("link", ""))
        return found[1] if found else None

    @cached_property
    def notes(self) -> list[DataLeaf]:
        """The values that are in no record, those nearest to the records first."""
        found = self._list_notes(DataLeaf("@", (), self.data), 0)
        return [leaf for _, leaf in sorted(found, key=lambda pair: (-pair[0], len(pair[1].keys)))]

    def find_note(self, words: str, kind: type) -> DataLeaf | None:
        """The first value of that type under a key in that list of `words.toml`."""
        for leaf in self.notes:
            names = {fold_name(leaf.keys[-1]), fold_name(" ".join(leaf.keys[-2:]))}
            value = to_integer(leaf.value) if kind is int else leaf.value
            if type(value) is kind and names & PAGING_WORDS[words]:
                return leaf._replace(value=value)
        return None

    def list_last_values(self) -> list[DataLeaf]:
        """The last record's own values, one of which may be the cursor."""
        path = self._find_records(self.data, "@", _MAX_DEPTH)
        last = self.records[-1] if path else None
        if path is None or not isinstance(last, dict):
            return []
        place = f"{path.removeprefix('@')}[-1]"
        values = ((key, value) for key, value in last.items() if isinstance(value, str | int))
        return [DataLeaf(join_path(place, key), (key,), value) for key, value in values]

    def _find_records(self, value: Any, path: str, depth: int) -> str | None:
        """The path of the records within the value, unless they are reshaped from it."""
        if isinstance(value, list) and value and self.records and value[0] is self.records[0]:
            return path
        if not depth or not isinstance(value, dict | list):
            return None
        parts = _list_parts(DataLeaf(path, (), value))
        paths = (self._find_records(part.value, part.path, depth - 1) for part in parts)
        return next(filter(None, paths), None)

    def _list_notes(self, leaf: DataLeaf, nearness: int) -> Iterator[tuple[int, DataLeaf]]:
        """Each with the depth of the innermost object that holds both it and the records."""
        if not isinstance(leaf.value, dict | list):
            yield from [(nearness, leaf)] if leaf.keys else []
            return
        place = self._find_records(leaf.value, "@", _MAX_DEPTH)
        if place == "@" or len(leaf.keys) > _MAX_DEPTH:
            return
        if link := _find_listed_link(leaf):
            yield nearness, link
        elif place or not _is_other_list(leaf):
            for part in _list_parts(leaf):
                yield from self._list_notes(part, len(leaf.keys) if place else nearness)


def _list_parts(leaf: DataLeaf) -> list[DataLeaf]:
    """What an object holds. Of a list only the start, where a wrapper has its parts."""
    path, keys, value, _ = leaf
    if isinstance(value, list):
        return [
            DataLeaf(f"{path.removeprefix('@')}[{n}]", keys, held)
            for n, held in enumerate(value[:2])
        ]
    held = islice(value.items(), _MAX_KEYS)
    return [DataLeaf(join_path(path, key), (*keys, key), inner) for key, inner in held]


def _is_other_list(leaf: DataLeaf) -> bool:
    """The counts and links of another list, such as a filter's, say nothing of the listing."""
    if isinstance(leaf.value, list):
        return True
    values = [held for key, held in leaf.value.items() if key != "links"]
    is_keyed = len(values) >= _FEWEST_KEYED and all(isinstance(held, dict) for held in values)
    has_list = any(isinstance(held, list) and held and isinstance(held[0], dict) for held in values)
    is_links = bool(leaf.keys) and "link" in leaf.keys[-1].lower()
    return (is_keyed and not is_links) or (has_list and bool(leaf.keys))


def _find_listed_link(leaf: DataLeaf) -> DataLeaf | None:
    """The next page in a list such as `[{"rel": "next", "href": ...}]`."""
    links = leaf.value[:_MAX_KEYS] if isinstance(leaf.value, list) else ()
    for link in (link for link in links if isinstance(link, dict)):
        for key, address in (("rel", "href"), ("rel", "url"), ("relation", "url")):
            if link.get(key) == "next" and address in link:
                path = f"{leaf.path}[?{key}=='next'].{address} | [0]"
                return DataLeaf(path, (*leaf.keys, "next"), link[address])
    return None


def to_integer(value: Any) -> int | None:
    text = to_text(value)
    return int(text) if text.isdecimal() and len(text) < 16 else None


def find_signs(answer: DataAnswer) -> DataPaging:
    """Where the answer states its totals and whether it has more, with no way of paging yet."""
    size = len(answer.records)
    total, count = answer.find_note("total", int), answer.find_note("count", int)
    if total is None and count and count.value > size:
        total = count
    pages = answer.find_note("total_pages", int)
    more, is_last = answer.find_note("has_more", bool), answer.find_note("is_last", bool)
    has_more = more.path if more else is_last and f"!({is_last.path})"
    return DataPaging(
        total=total.path if total and total.value >= size else None,
        total_pages=pages.path if pages else None,
        has_more=has_more or None,
    )


def find_signs_of_last_page(answer: DataAnswer) -> DataPaging:
    """As `find_signs`, where no way on was found. A cursor then speaks of more."""
    signs = find_signs(answer)
    cursors = (leaf for leaf in answer.notes if fold_name(leaf.keys[-1]).startswith("next"))
    cursor = next((leaf for leaf in cursors if isinstance(leaf.value, str) and leaf.value), None)
    if cursor is None or signs.has_more or signs.total:
        return signs
    return signs.model_copy(update={"has_more": f"is_set({cursor.path})"})


def says_more(answer: DataAnswer, paging: DataPaging) -> bool | None:
    """Whether the answer says that there is another page. None if it is silent."""
    said = evaluate(paging.has_more, answer.data) if paging.has_more else None
    return said if isinstance(said, bool) else None


def find_totals(answer: DataAnswer, paging: DataPaging) -> StatedTotals:
    """How many records and pages there are from this answer to the end."""
    items = _read_count(answer, paging.total, _TOTAL_HEADER)
    items = items or to_integer(answer.headers.get("content-range", "").rpartition("/")[2])
    pages = _read_count(answer, paging.total_pages, _PAGES_HEADER)
    wording = f"{items:,} records" if items else ""
    for name, value in answer.request.parameters.items():
        number = to_integer(value) or 0
        first = paging.start if name == paging.parameter else int(is_named(name, "page"))
        if is_named(name, "offset") and number > first:
            items, pages = items and items - number, None
        elif is_named(name, "page") and number > first:
            items = pages = None  # the pages before may have had another size
        elif is_named(name, "cursor") and value and value != "*":
            items = pages = None
    # A count of records is the surer, since some APIs count their pages from 0.
    return StatedTotals(items, None if items else pages, wording=wording)


def speaks_of_more(answer: DataAnswer) -> bool:
    """Whether the answer says, in any way, that it is not the whole listing."""
    signs = find_signs_of_last_page(answer)
    stated = find_totals(answer, signs)
    is_short = (stated.items or 0) > len(answer.records) or (stated.pages or 0) > 1
    return is_short or bool(says_more(answer, signs))


def _read_count(answer: DataAnswer, path: str | None, header: re.Pattern[str]) -> int | None:
    if path:
        return to_integer(evaluate(path, answer.data))
    values = (value for name, value in answer.headers.items() if header.fullmatch(name))
    return to_integer(next(values, None))
