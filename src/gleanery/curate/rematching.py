"""Tells which of an origin's stored entities each new reading is, so that no decision is lost.

Keys are worked out anew from the stored values, and then loosened step by step. A better parser, a
changed identity or a corrected page therefore finds the entity that the curator has seen.
"""

import hashlib
import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from gleanery.core.entities.found import Values
from gleanery.core.entities.types import EntityType
from gleanery.core.text import folded

KEY_VERSION = 1
_DAY_DIGITS = len("20270304")
_MAX_CROWD = 200  # beyond this, a shared name or day says nothing, and comparing all is slow


class Reading(NamedTuple):
    values: Values
    row_key: str | None
    source_text: str


def identity_key(entity_type: EntityType, values: Values) -> str:
    parts = [_plain(values.get(name)) for name in entity_type.identifying]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def rematch(
    entity_type: EntityType, stored: Sequence[Reading], fresh: Sequence[Reading]
) -> dict[int, int]:
    """For each fresh reading that is known, the index of the stored one."""
    pairing = _Pairing(stored, fresh)
    label, identity = entity_type.label, entity_type.identifying
    details = [name for name in identity if name != label]
    links = [n for n, f in entity_type.fields.items() if f.kind == "url" and not f.multiple]

    def own_links(reading: Reading) -> Hashable:
        """A dataset's row with another link is another item, whatever it is called."""
        return reading.row_key and tuple(reading.values.get(name) for name in links)

    def agree(a: Reading, b: Reading, names: Sequence[str] = identity) -> bool:
        fits = all(_may_be_one(a.values.get(name), b.values.get(name)) for name in names)
        return fits and own_links(a) == own_links(b)

    pairing.in_order(lambda r: r.row_key and (r.row_key, _whole(r.values)))
    pairing.in_order(lambda r: r.row_key)
    pairing.in_order(lambda r: _whole(r.values))
    pairing.in_order(lambda r: (identity_key(entity_type, r.values), own_links(r)))
    pairing.where_alone(lambda r: _plain(r.values.get(label)), agree)
    pairing.where_alone(lambda r: r.source_text, lambda a, b: True)
    if details:  # "Jo Li" and "Jo Lin" are two artists, but a title may grow on its day
        pairing.where_alone(lambda r: _plain(r.values.get(details[0]))[:_DAY_DIGITS], agree)
    dates = [name for name in details if entity_type.fields[name].kind == "date"]
    for date in dates[:1]:  # its hour has changed
        rest = [name for name in identity if name != date]
        pairing.where_alone(_name_and_day(label, date), partial(agree, names=rest))
    for link in links:  # renamed, on the same page of its own and the same day
        pairing.where_alone(_value_of(link), lambda a, b: agree(a, b, details))
    return pairing.pairs


class _Pairing:
    def __init__(self, stored: Sequence[Reading], fresh: Sequence[Reading]) -> None:
        self._stored, self._fresh = stored, fresh
        self.pairs: dict[int, int] = {}

    def in_order(self, key: Callable[[Reading], Hashable]) -> None:
        for old, new in self._sharing(key):
            waiting = deque(old)
            for index in new[: len(old)]:
                self.pairs[index] = waiting.popleft()

    def where_alone(
        self, key: Callable[[Reading], Hashable], fit: Callable[[Reading, Reading], bool]
    ) -> None:
        """Pair those that share the key and fit each other, if neither fits another."""
        for old, new in self._sharing(key):
            if max(len(old), len(new)) <= _MAX_CROWD:
                fits = [(n, o) for n in new for o in old if fit(self._stored[o], self._fresh[n])]
                suitors, suited = Counter(n for n, _ in fits), Counter(o for _, o in fits)
                self.pairs |= {n: o for n, o in fits if suitors[n] == suited[o] == 1}

    def _sharing(self, key: Callable[[Reading], Hashable]) -> list[tuple[list[int], list[int]]]:
        taken = set(self.pairs.values())
        if len(taken) in (len(self._stored), len(self._fresh)):
            return []
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, readings, done in ((0, self._stored, taken), (1, self._fresh, self.pairs)):
            for index, reading in enumerate(readings):
                if index not in done and (value := key(reading)):
                    groups[value][side].append(index)
        return [(old, new) for old, new in groups.values() if old and new]


def _name_and_day(label: str, date: str) -> Callable[[Reading], Hashable]:
    return lambda r: (_plain(r.values.get(label)), _plain(r.values.get(date))[:_DAY_DIGITS])


def _value_of(name: str) -> Callable[[Reading], Hashable]:
    return lambda reading: reading.values.get(name)


def _plain(value: object) -> str:
    return "" if value is None else folded(str(value))


def _whole(values: Values) -> str:
    return json.dumps(values, sort_keys=True)


def _may_be_one(a: object, b: object) -> bool:
    """One value is missing, or says more than the other: a day and its hour, a longer name."""
    short, long = sorted((_plain(a), _plain(b)), key=len)
    return short in long
