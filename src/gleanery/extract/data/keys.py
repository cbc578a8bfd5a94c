"""The keys of records: their words, and the paths to their values."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.data.paths import join_path

_WORDS = load_toml(__package__, "words.toml")
KEY_WORDS = {name: words_in(entry) for name, entry in _WORDS.items() if isinstance(entry, str)}
PAGING_WORDS = {n: words_in(entry) for n, entry in _WORDS["paging"].items() if n != "next_cursor"}
CURSOR_PARAMETERS = {key: names.split() for key, names in _WORDS["paging"]["next_cursor"].items()}

_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_MAX_DEPTH = 6
_MAX_KEYS = 500


class DataLeaf(NamedTuple):
    path: str
    keys: tuple[str, ...]
    value: Any
    is_listed: bool = False
    """Whether it is within a list, so that its path gives several values."""


def split_key(key: str) -> list[str]:
    return re.findall(r"[^\W_]+", _HUMP.sub(" ", key).lower())


def fold_name(key: str) -> str:
    """A key as `words.toml` writes it, so that `total_count` and `totalCount` are one."""
    return "".join(split_key(key))


def is_named(parameter: str, *kinds: str) -> bool:
    """Whether a request's parameter has a usual name for a `page`, `offset`, `cursor` or `size`."""
    own = parameter.rpartition(".")[2]
    names = {fold_name(own), fold_name(own.rpartition("[")[2])}  # as in `pagination[page]`
    return any(names & PAGING_WORDS[kind] for kind in kinds)


def list_leaves(
    record: Any, *, with_nulls: bool = False, whole: Collection[str] = ()
) -> Iterator[DataLeaf]:
    """Each value that is no object, or whose path is among `whole`."""
    starts = [DataLeaf("@", (), record)]
    if isinstance(record, list):  # a row, with a value at each place
        places = enumerate(record[:_MAX_KEYS])
        starts = [DataLeaf(f"[{n}]", (f"column {n + 1}",), value) for n, value in places]
    leaves = (leaf for start in starts for leaf in _descend(start, whole))
    return (leaf for leaf in leaves if with_nulls or leaf.value is not None)


def _descend(leaf: DataLeaf, whole: Collection[str]) -> Iterator[DataLeaf]:
    path, keys, value, is_listed = leaf
    if isinstance(value, dict) and path not in whole:
        for key, held in list(value.items())[:_MAX_KEYS] if len(keys) < _MAX_DEPTH else ():
            yield from _descend(
                DataLeaf(join_path(path, key), (*keys, key), held, is_listed), whole
            )
    elif isinstance(value, list) and not path.endswith("[]"):
        for held in value[:_MAX_KEYS]:
            yield from _descend(DataLeaf(f"{path}[]", keys, held, is_listed=True), whole)
    else:
        yield leaf
