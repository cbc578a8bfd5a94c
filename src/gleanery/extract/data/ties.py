"""What the first screens of a page could not show, and so must go on holding in its data.

A page may hide a record that is sold, or lower a price that has a discount. If no such record was
on screen, only the page knows what it does with one. A tie is a list of paths that must be equal.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from gleanery.extract.data.keys import KEY_WORDS, list_leaves, split_key
from gleanery.extract.data.paths import evaluate, quote_text, to_text

_MAX_RECORDS = 500


def pin_unseen_cases(
    shown: Sequence[Any], others: Sequence[Any], *, has_prices: bool, may_hide: bool
) -> list[list[str]]:
    """Ties for the keys that may change a row or hide it, and that were alike in all `shown`."""
    records = [*shown, *others][:_MAX_RECORDS]
    leaves = (leaf for record in records for leaf in list_leaves(record, with_nulls=True))
    keys = {leaf.path: leaf.keys for leaf in leaves if leaf.keys and not leaf.is_listed}
    ties = []
    for path, names in keys.items():
        for test in _list_tests(path, names, has_prices, may_hide):
            if len(values := {to_text(evaluate(test, record)) for record in shown}) == 1:
                ties.append([test, quote_text(values.pop())])
    return ties


def find_broken_tie(ties: Sequence[Sequence[str]], records: Sequence[Any]) -> str | None:
    for tie in ties:
        if any(len({to_text(evaluate(path, record)) for path in tie}) > 1 for record in records):
            return f"{' and '.join(tie)} were equal on screen, and differ in a record"
    return None


def _list_tests(path: str, keys: Sequence[str], has_prices: bool, may_hide: bool) -> Iterator[str]:
    words, own = set(split_key(" ".join(keys))), set(split_key(keys[-1]))
    if (has_prices and "currency" in words) or (may_hide and own == {"status"}):
        yield path
    elif (has_prices and words & KEY_WORDS["pricing"]) or (
        may_hide and own & KEY_WORDS["visibility"]
    ):
        yield f"is_set({path})"
