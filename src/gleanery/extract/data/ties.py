"""What the first screens of a page could not show, and so must go on holding in its data.

A page may hide a record that is sold, or lower a price that has a discount. If no such record was
on screen, only the page knows what it does with one. A tie is a list of paths that must be equal.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gleanery.extract.data.keys import KEY_WORDS, list_leaves, split_key
from gleanery.extract.data.paths import MAX_PATH_LENGTH, evaluate, quote_text, to_text

_MAX_RECORDS = 500


def pin_unseen_cases(
    shown: Sequence[Any], others: Sequence[Any], *, has_prices: bool, may_hide: bool
) -> list[list[str]]:
    """Ties for the keys that may change a row or hide it, and that were alike in all `shown`."""
    ties = []
    for path, names in _keys_by_path(shown, others).items():
        for test in _list_tests(path, names, has_prices, may_hide):
            if len(values := {to_text(evaluate(test, record)) for record in shown}) == 1:
                ties.append([test, quote_text(values.pop())])
    return ties


def pin_unseen_values(
    paths: Sequence[str], shown: Sequence[Any], others: Sequence[Any]
) -> list[list[str]]:
    """Ties for what may take the place of a value that the fields' `paths` show.

    That is a key of a like name that was always empty, such as `memberPrice` beside `price`, and
    a code that the page may word from a table, though those on screen only changed their case.
    """
    keys = {path: names[-1] for path, names in _keys_by_path(shown, others).items()}
    written = "\n".join(paths)
    used = {path for path in keys if re.search(rf"(?<![\w.]){re.escape(path)}(?![\w.])", written)}
    words = {word for path in used for word in split_key(keys[path])[-1:]} - {"id"}
    ties = []
    for path, key in keys.items():
        values = {to_text(evaluate(path, record)) for record in shown}
        if path not in used and values == {""} and words.intersection(split_key(key)):
            ties.append([f"is_set({path})", quote_text("false")])
        elif f"capitalize({path})" in written or f"title({path})" in written:
            known = [f"{path} == {quote_text(value)}" for value in sorted(values - {""})]
            test = " || ".join([f"!is_set({path})", *known])
            if len(values) * 2 <= len(shown) and len(test) <= MAX_PATH_LENGTH:
                ties.append([test, quote_text("true")])
    return ties


def find_broken_tie(ties: Sequence[Sequence[str]], records: Sequence[Any]) -> str | None:
    for tie in ties:
        if any(len({to_text(evaluate(path, record)) for path in tie}) > 1 for record in records):
            if tie[-1].startswith("'"):
                return f"a record has a value that the screen never showed, by the test {tie[0]}"
            return f"{' and '.join(tie)} were equal on screen, and differ in a record"
    return None


def _keys_by_path(shown: Sequence[Any], others: Sequence[Any]) -> dict[str, Sequence[str]]:
    """The keys that lead to each of the records' single values, null ones too."""
    records = [*shown, *others][:_MAX_RECORDS]
    leaves = (leaf for record in records for leaf in list_leaves(record, with_nulls=True))
    return {leaf.path: leaf.keys for leaf in leaves if leaf.keys and not leaf.is_listed}


def _list_tests(path: str, keys: Sequence[str], has_prices: bool, may_hide: bool) -> Iterator[str]:
    words, own = set(split_key(" ".join(keys))), set(split_key(keys[-1]))
    if (has_prices and "currency" in words) or (may_hide and own == {"status"}):
        yield path
    elif (has_prices and words & KEY_WORDS["pricing"]) or (
        may_hide and own & KEY_WORDS["visibility"]
    ):
        yield f"is_set({path})"
