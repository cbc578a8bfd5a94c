"""Compares values that point at a thing: URLs, emails, phones and codes."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal
from gleanery.matching.values import keys
from gleanery.matching.words import VALUE_WORDS

_COSTS = {"url": 1.0, "email": 1.5, "phone": 1.8, "code": 2.0}
_SEVERAL = {
    "email": re.compile(r" ?[;,|] ?(?=\S+@)"),
    "phone": re.compile(r"(?<=\d{3})(?: ?[;,|] ?| / | or )(?=(?:\D{0,3}\d){7})"),
}


def _page(text: str) -> str:
    parts = None if "doi.org/" in text else keys.site_and_page(text)
    return parts[1] if parts else keys.code_key(text)


def _site(text: str) -> str:
    return (keys.site_and_page(text) or ("",))[0]


_KEYS = {"url": _page, "email": keys.email_key, "phone": keys.phone_key, "code": keys.code_key}


def _key_of(column: Column) -> Callable[[str], str]:
    if column.kind == "code" and column.topic == "place" and "house" not in column.hints:
        return keys.postcode_key
    is_isbn = "isbn" in column.name.lower() or column.share(re.compile(r"97[89]").match) > 0.1
    return keys.isbn_key if column.kind == "code" and is_isbn else _KEYS[column.kind]


def _are_sequential(found: list[str]) -> bool:
    """Whether keys are issued in sequence, so that two which differ by a digit are no typo."""
    ordered = sorted(set(found) - {""})
    alike = (cpdist(ordered[1:], ordered[:-1], scorer=OSA.distance, score_cutoff=1) == 1).sum()
    return bool(alike >= max(3, 0.4 * len(ordered)))


def _compare_mailboxes(x: NDArray[Any], y: NDArray[Any], differ: Flags) -> list[Signal]:
    """People often keep the part before the @ when they change jobs."""
    differ = differ & (x != "") & (y != "")
    unlike = 1 - cpdist(x.tolist(), y.tolist(), scorer=OSA.normalized_similarity)
    return [
        Signal("has one mailbox", differ & (x == y), 1.5, "similar {}"),
        Signal("is someone else's", differ * (unlike / 0.4).clip(0, 1), -1.0, "different {}"),
    ]


def _is_owned(table: Table, column: Column) -> bool:
    """Whether a key is one thing's own. People share a home's phone, and events a venue's site."""
    # With no name to go by, a code that few rows share is what names a thing.
    is_name = table.label is None and column.topic != "place" and column.variety > 0.5
    if is_name or column.role == "identity":
        return True
    if column.kind == "code" or any(other.role == "occasion" for other in table.columns):
        return False
    return column.kind == "email" or not table.is_of_people


class KeyComparer:
    def __init__(self, table: Table, column: Column) -> None:
        self._table, self._column = table, column
        self._keys = self._make_keys(_key_of(column))
        self._firsts = np.array([found[0] if found else "" for found in self._keys], object)
        self._lengths = np.array([len(key) for key in self._firsts], np.int64)
        self._held, self._holders = self._count_keys(self._keys)
        self._sites = self._make_keys(_site) if column.kind == "url" else []
        if self._sites:
            self._on_site, self._site_holders = self._count_keys(self._sites)
            pairs = zip(self._sites, self._keys, strict=True)
            self._is_front = np.array([not set(sites).isdisjoint(pages) for sites, pages in pairs])
        self._owned = _is_owned(table, column)
        self._may_slip = column.kind != "url" and column.topic != "variant" and not column.per_row
        if self._may_slip and column.topic != "place":
            self._may_slip = not _are_sequential(self._firsts.tolist())
        self._mailboxes = None
        if table.is_of_people and column.kind == "email":
            offices = VALUE_WORDS["office_mailbox"]
            boxes = (key.partition("@")[0] for key in self._firsts)
            self._mailboxes = np.array(["" if box in offices else box for box in boxes], object)

    def _make_keys(self, key: Callable[[str], str]) -> list[list[str]]:
        cells = self._column.distinct[0]
        if several := _SEVERAL.get(self._column.kind):
            cells = [tuple(one for part in cell for one in several.split(part)) for cell in cells]
        return self._column.for_rows([list(filter(None, map(key, cell))) for cell in cells])

    def _count_keys(self, found: list[list[str]]) -> tuple[arrays.Matrix, arrays.Matrix]:
        """The keys of each row: as ones, and as one over the number of other names with the key."""
        matrix = arrays.bag_matrix(found)[0]
        others = np.maximum(arrays.count_holders(matrix, self._table.names) - 1, 1)
        return matrix, arrays.weighted(matrix, 1 / others)

    def terms(self) -> list[list[str]]:
        if not self._sites:
            return self._keys
        return [pages + sites for pages, sites in zip(self._keys, self._sites, strict=True)]

    def compare(self, a: Ints, b: Ints) -> list[Signal]:
        column, kind = self._column, self._column.kind
        shortest = np.minimum(self._lengths[a], self._lengths[b])
        both = shortest > 0
        sole = arrays.products(self._held, self._holders, a, b, largest=True)
        if kind == "url":
            on_site = arrays.products(self._on_site, self._site_holders, a, b, largest=True)
            sole = np.maximum(sole, on_site * (self._is_front[a] | self._is_front[b]))
            near = np.zeros(len(a), bool)
        else:
            x, y = self._firsts[a].tolist(), self._firsts[b].tolist()
            near = (cpdist(x, y, scorer=OSA.distance, score_cutoff=1) == 1) & (shortest >= 5)
            if kind == "phone":
                short = np.flatnonzero((shortest >= 7) & (self._lengths[a] != self._lengths[b]))
                sole[[at for at in short if x[at].endswith(y[at]) or y[at].endswith(x[at])]] = 0.5
        same = sole > 0
        near &= ~same & self._may_slip
        gain = self._rarity(sole, shortest) * same
        agrees = Signal("agrees", gain, 0.8, "same {}", alone=0.9 if self._owned else 0.4)
        exclusive = Signal("is theirs alone", sole**2, 3.0, "same {}")
        if column.per_row:
            return [agrees, exclusive]
        cost = 3.0 if column.topic == "variant" else _COSTS[kind]
        slipped = near
        if column.role == "identity":
            cost, slipped = 8.0, np.zeros_like(near)
        signals = [
            agrees,
            Signal("is near", slipped, 1.0, "nearly the same {}", seen=both, alone=0.7),
            Signal("differs", both & ~same & ~slipped, -cost, "different {}", seen=both),
        ]
        if self._owned:
            signals.append(exclusive)
        if self._mailboxes is not None:
            signals += _compare_mailboxes(self._mailboxes[a], self._mailboxes[b], ~same & ~near)
        return signals

    def _rarity(self, sole: Floats, length: Ints) -> Floats:
        """What a shared key is worth, in nats. `sole` is 1 over the other names that have it."""
        rarity = self._table.surprise + np.log(np.maximum(sole, 1e-9))
        crowd = np.log(self._table.name_count + 30) + np.log(np.maximum(sole, 1e-9))
        worth = np.minimum(rarity if self._owned else crowd, 1.5 * length)
        return np.asarray(worth.clip(0), np.float32)
