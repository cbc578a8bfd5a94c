"""Makes a field of each key that records have, named after that key."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.urls import is_web
from gleanery.extract.data.keys import KEY_WORDS, DataLeaf, fold_name, list_leaves, split_key
from gleanery.extract.data.paths import join_path, parse_moment
from gleanery.extract.listing.plan import Field

_MARKUP = re.compile(r"</[a-z]\w*>|<(?:br|img)\b[^<>]*>|&(?:amp|quot|lt|gt|nbsp|#\d+|#x[\da-f]+);")
_SIGN = re.compile(r"%|^[+-](?=\d)")
_SIGN_WORDS = {"%": " percent ", "+": "plus ", "-": "minus "}
_BARE_PATH = re.compile(r"(?:text|timestamp|json)\((.*)\)", re.DOTALL)
_SAMPLE_SIZE = 50
_MOST_KEYS = 60
_LONGEST_NAME = 90
_LONGEST_TITLE = 300


def find_fields(records: Sequence[Any], *, is_plain: bool = False) -> list[Field]:
    """The records' fields, untyped but for URLs. With `is_plain`, no value is taken for HTML."""
    columns = _gather_columns(records, _find_maps(records))
    fields = _make_fields(columns, (), is_plain)
    title, link = _choose_title(fields, columns), _choose_link(fields)
    roles = {title: "title", link: "link"}
    return [
        replace(f, role=roles.get(f.name)) if f.name not in roles.values() else f for f in fields
    ]


def find_late_fields(
    records: Sequence[Any], known: Sequence[Field], *, is_plain: bool
) -> list[Field]:
    """The fields that only these records have."""
    paths = {bare_path(field.path or "") for field in known}
    maps = {bare_path(f.path) for f in known if f.path and f.path.startswith("json(")}
    columns = {path: c for path, c in _gather_columns(records, maps).items() if path not in paths}
    fields = _make_fields(columns, [field.name for field in known], is_plain)
    return [replace(field, late=True) for field in fields]


def bare_path(path: str) -> str:
    """The path, less the function that `find_fields` may have put around it."""
    wrapped = _BARE_PATH.fullmatch(path)
    return (wrapped[1] if wrapped else path).removesuffix("[]")


def name_path(path: str) -> str | None:
    """The name of the column that a path of plain keys gives. None for one that words a value."""
    keys = bare_path(path).split(".")
    return _choose_name(keys, (), ()) if all(map(str.isidentifier, keys)) else None


def _gather_columns(records: Sequence[Any], maps: Collection[str]) -> dict[str, list[DataLeaf]]:
    """By bare path, its first values. A key that is a list in some records is one column."""
    columns: dict[str, list[DataLeaf]] = {}
    for record in records:
        for leaf in list_leaves(record, whole=maps):
            path = leaf.path.removesuffix("[]")
            if path not in columns and len(columns) > 2 * MAX_TABLE_FIELDS:
                continue
            sample = columns.setdefault(path, [leaf])
            has_room = len(sample) < _SAMPLE_SIZE or leaf.is_listed > sample[-1].is_listed
            if has_room and leaf.value != "" and leaf is not sample[0]:
                sample.append(leaf)
    return {path: leaves for path, leaves in columns.items() if not _is_machinery(leaves[0].keys)}


def _find_maps(records: Sequence[Any]) -> set[str]:
    """The paths of the objects whose keys are data, such as words or ids, and name no column."""
    keys: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for record in (record for record in records if isinstance(record, dict)):
        for key, held in record.items():
            if isinstance(held, dict) and fold_name(key) not in KEY_WORDS["wrappers"]:
                keys[join_path("@", key)].update(held.keys())
    return {
        path
        for path, counts in keys.items()
        if len(counts) > _MOST_KEYS and counts.total() < len(counts) * len(records) / 2
    }


def _is_machinery(keys: Sequence[str]) -> bool:
    is_edge_cursor = keys == ("cursor",)
    marked = (key for key in keys if key[:1] in ("_", "@"))
    return is_edge_cursor or any(fold_name(key) in KEY_WORDS["machinery"] for key in marked)


def _make_fields(
    columns: dict[str, list[DataLeaf]], taken: Collection[str], is_plain: bool
) -> list[Field]:
    fields, names = [], set(taken)
    # Of too many, the least nested are kept.
    by_depth = sorted(columns, key=lambda path: len(columns[path][0].keys))
    kept = set(by_depth[: max(0, MAX_TABLE_FIELDS - len(names))])
    own_names = {_name_keys(c[0].keys) for c in columns.values() if len(c[0].keys) == 1}
    for path, leaves in columns.items():
        if path in kept:
            name = _choose_name(leaves[0].keys, names, own_names)
            names.add(name)
            fields.append(_make_field(name, path, leaves, is_plain))
    return fields


def _name_keys(keys: Sequence[str]) -> str:
    words = (
        word
        for key in keys
        for word in split_key(_SIGN.sub(lambda sign: _SIGN_WORDS[sign[0]], key))
    )
    return "_".join(words)[:_LONGEST_NAME] or "value"


def _choose_name(keys: Sequence[str], taken: Collection[str], reserved: Collection[str]) -> str:
    """`reserved` are the names of the keys at the top, which no nested key may take."""
    telling = [key for key in keys[:-1] if fold_name(key) not in KEY_WORDS["wrappers"]]
    last = [] if len(keys) > 1 and keys[-1] == "rendered" else keys[-1:]
    name = _name_keys([*telling, *last] or keys)
    if name in taken or (len(keys) > 1 and name in reserved):
        name = _name_keys(keys)
    names = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(free for free in names if free not in taken)


def _make_field(name: str, path: str, leaves: list[DataLeaf], is_plain: bool) -> Field:
    values = [leaf.value for leaf in leaves if leaf.value != ""]
    texts = [value for value in values if isinstance(value, str)]
    last_word = name.rpartition("_")[2]
    field = Field(
        name=name, selector="", path=path, multiple=any(leaf.is_listed for leaf in leaves)
    )
    if any(isinstance(value, dict) for value in values):
        return replace(field, path=f"json({path})")
    may_be_relative = last_word in KEY_WORDS["address"]
    if values and all(_is_address(value, may_be_relative) for value in values):
        return replace(field, type="url")
    if is_plain:
        return field
    if (
        leaves[0].keys[-1:] == ("rendered",)
        or last_word == "html"
        or any(map(_MARKUP.search, texts))
    ):
        return replace(field, path=f"text({path})")
    if texts and all(text.startswith("/Date(") for text in texts) and not field.multiple:
        return replace(field, path=f"timestamp({path})")
    is_count = not texts and not field.multiple and any(values)
    if (
        is_count
        and last_word in KEY_WORDS["moment"]
        and all(map(parse_moment, filter(None, values)))
    ):
        return replace(field, path=f"timestamp({path})")
    return field


def _is_address(value: object, may_be_relative: bool) -> bool:
    if not isinstance(value, str) or " " in value:
        return False
    return is_web(value) or (may_be_relative and value.startswith("/"))


def _choose_title(fields: list[Field], columns: dict[str, list[DataLeaf]]) -> str | None:
    """A key that says so, or else the first of short and varied words."""
    texts = [field for field in fields if field.type == "string" and not field.multiple]
    if any(field.name == "title" for field in fields):
        return "title"
    for field in texts:
        if fold_name(field.name) in KEY_WORDS["title"]:
            return field.name
    for field in texts:
        values = [str(leaf.value) for leaf in columns[bare_path(field.path or "")]]
        are_words = all(v[:1].isalpha() and len(v) <= _LONGEST_TITLE for v in values)
        if are_words and any(" " in v for v in values) and len(set(values)) > 0.8 * len(values):
            return field.name
    return None


def _choose_link(fields: list[Field]) -> str | None:
    """`url` is often the record's address in the API, so a key that names its page goes first."""
    links = [f.name for f in fields if f.type == "url" and not f.multiple]
    named = [name for name in links if fold_name(name) in KEY_WORDS["link"]]
    return min(
        named, key=lambda name: (name != "link", name in ("url", "uri", "href")), default=None
    )
