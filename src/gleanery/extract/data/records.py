"""Finds the lists of records in an answer, and chooses the one that is the listing."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log2
from typing import Any, NamedTuple

from gleanery.extract.data.keys import KEY_WORDS, fold_name, list_leaves
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.paths import evaluate, join_path

_MAX_DEPTH = 10
_MAX_LISTS = 200
_MAX_KEYS = 200
_SAMPLE_SIZE = 20
_FEWEST_KEYED = 3
_LONGEST_WRAPPER_LIST = 5
_SIDELOADED_FACTOR = 0.5
_NAMED_FACTOR, _ASIDE_FACTOR, _KEYED_FACTOR, _INNER_FACTOR = 3.0, 0.02, 0.5, 0.1


class FoundList(NamedTuple):
    path: str
    records: list[Any]
    weight: float
    """What its place and its name say of it. An ordinary list has 1."""

    @property
    def score(self) -> float:
        """An empty list of results still beats the filters beside it."""
        sample = self.records[:_SAMPLE_SIZE]
        width = sum(len({leaf.path for leaf in list_leaves(r)}) for r in sample) / (
            len(sample) or 1
        )
        return self.weight * (1 + log2(1 + len(self.records))) * (1 + log2(1 + width))


def find_record_lists(data: Any) -> list[FoundList]:
    return list(islice(_search(data, "@", "", 1.0, 0), _MAX_LISTS))


def find_main_list(data: Any) -> FoundList | None:
    return max(find_record_lists(data), key=lambda found: found.score, default=None)


def read_records(data: Any, path: str) -> list[Any]:
    records = evaluate(path, data)
    if not isinstance(records, list):
        raise DataError(f"it has no list at {path}")
    return [record for record in records if record is not None]


def _search(value: Any, path: str, key: str, weight: float, depth: int) -> Iterator[FoundList]:
    name = fold_name(key)
    if name in KEY_WORDS["asides"]:
        weight *= _ASIDE_FACTOR
    elif name in KEY_WORDS["sideloaded"]:
        weight *= _SIDELOADED_FACTOR
    own_weight = weight * (_NAMED_FACTOR if name in KEY_WORDS["records"] or not depth else 1)
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        yield from _search_list(value, path, weight, own_weight, depth)
    elif isinstance(value, dict):
        if reshaped := _reshape(value, path):
            factor = _KEYED_FACTOR if reshaped.startswith("entries") else _NAMED_FACTOR
            records = evaluate(_reshape(value, "@") or "@", value)
            yield FoundList(reshaped, records, own_weight * factor)
            if reshaped.startswith("entries") and len(value) > _LONGEST_WRAPPER_LIST:
                return
        for inner, held in islice(value.items(), _MAX_KEYS):
            yield from _search(held, join_path(path, inner), inner, weight, depth + 1)


def _search_list(
    values: list[Any], path: str, weight: float, own_weight: float, depth: int
) -> Iterator[FoundList]:
    sample, prefix = values[:_SAMPLE_SIZE], "" if path == "@" else path
    # A batch of answers, or a page's metadata beside its records, is a list around the list.
    wrapped = [
        found
        for place, held in enumerate(values if len(values) <= _LONGEST_WRAPPER_LIST else ())
        if _is_wrapper(held, values)
        for found in _search(held, f"{prefix}[{place}]", "", weight, depth + 1)
    ]
    if _starts_with_headers(values):
        records = evaluate("table([1:], [0])", values)
        yield FoundList(f"table({prefix}[1:], {prefix}[0])", records, own_weight)
    elif all(isinstance(held, dict | list | None) for held in sample):
        is_mixed = len(set(map(type, sample))) > 1
        is_outer = any(is_mixed or len(found.records) > len(values) for found in wrapped)
        yield FoundList(path, values, own_weight * (_INNER_FACTOR if is_outer else 1))
    else:
        yield FoundList(path, values, own_weight * _INNER_FACTOR)
    yield from wrapped
    # Records in groups, such as events by day.
    groups = [held for held in sample if isinstance(held, dict)]
    for key, held in groups[0].items() if len(groups) > 1 else ():
        if _is_records(held) and all(isinstance(group.get(key), list) for group in groups):
            inner = join_path("[]", key) + "[]"
            is_all = len(groups[0]) <= _FEWEST_KEYED and len(held[0]) > len(groups[0])
            factor = own_weight if is_all else weight * _INNER_FACTOR
            yield FoundList(prefix + inner, evaluate(inner, values), factor)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_wrapper(held: Any, siblings: list[Any]) -> bool:
    """Whether it is no record with lists of its own, but only leads to the records."""
    if isinstance(held, list):
        return _is_records(held) and not all(isinstance(other, list) for other in siblings)
    leads_on = KEY_WORDS["records"].intersection(
        map(fold_name, held if isinstance(held, dict) else ())
    )
    return any(
        fold_name(key) in leads_on and (isinstance(value, dict) or _is_records(value))
        for key, value in (held.items() if leads_on else ())
    )


def _starts_with_headers(rows: list[Any]) -> bool:
    """Whether the first row is distinct words, above a column of numbers."""
    if len(rows) < 2 or not all(isinstance(row, list) for row in rows[:_SAMPLE_SIZE]):
        return False
    first, second = rows[0], rows[1]
    are_words = all(isinstance(cell, str) and any(map(str.isalpha, cell)) for cell in first)
    has_number = any(not any(map(str.isalpha, str(cell))) for cell in second if cell)
    return are_words and len(set(first)) == len(first) == len(second) and has_number


def _reshape(holder: dict[str, Any], path: str) -> str | None:
    """The path that makes records of an object: a table, columns, or records by their keys."""
    lists = {key: held for key, held in holder.items() if isinstance(held, list) and held}
    for key, rows in lists.items():
        if all(isinstance(row, list) for row in rows):
            for name, headers in lists.items():
                if fold_name(name) in KEY_WORDS["headers"] and len(headers) == len(rows[0]):
                    names = join_path(path, name) + _name_within(headers[0])
                    return f"table({join_path(path, key)}, {names})"
    if len(holder) == len(lists) > 1 and len(lengths := set(map(len, lists.values()))) == 1:
        is_flat = not any(isinstance(held[0], dict | list) for held in lists.values())
        return f"transpose({path})" if is_flat and min(lengths) > 1 else None
    sample = list(islice(holder.values(), _SAMPLE_SIZE))
    if len(sample) >= _FEWEST_KEYED and all(isinstance(held, dict) and held for held in sample):
        _, alike = Counter(key for held in sample for key in held).most_common(1)[0]
        return f"entries({path})" if alike == len(sample) else None
    return None


def _name_within(header: Any) -> str:
    if not isinstance(header, dict):
        return ""
    names = (key for key in header if fold_name(key) in KEY_WORDS["title"])
    return join_path("[]", next(names, next(iter(header), "")))
