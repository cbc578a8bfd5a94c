"""Tells which of an origin's stored entities each new reading is, so that no decision is lost.

Keys are worked out anew from the stored values, and then loosened step by step. A better parser, a
changed identity or a corrected page therefore finds the entity that the curator has seen. At every
step a namesake is refused, so that it inherits no decision.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from gleanery.core.entities.found import Values
from gleanery.core.entities.types import EntityType
from gleanery.core.text import fold_key
from gleanery.curate.namesakes import Agreement, NamesakeCheck, is_misspelling

KEY_VERSION = 1
_DAY_DIGITS = len("20270304")
_MAX_CROWD = 200  # beyond this, a shared name or day says nothing, and comparing all is slow
_MAX_RANKED = 2_500  # pairs within one key; more are paired in order
_VALUES_TO_CONFIRM_A_SPELLING = 2


class EntityVersion(NamedTuple):
    values: Values
    row_key: str | None
    source_text: str
    content_hash: str | None = None
    """Of its page. Two readings of the same content differ only in how they were read."""
    earlier: Values | None = None
    """What the source said before, which still counts where it now says nothing."""
    edits: Values | None = None


def identity_key(entity_type: EntityType, values: Values) -> str:
    parts = [_plain(values.get(name)) for name in entity_type.identifying]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def rematch(
    entity_type: EntityType, stored: Sequence[EntityVersion], fresh: Sequence[EntityVersion]
) -> dict[int, int]:
    """For each fresh reading that is known, the index of the stored one."""
    check = NamesakeCheck(entity_type)
    label, identity = entity_type.label, entity_type.identifying
    details = [name for name in identity if name != label]
    links = [n for n, f in entity_type.fields.items() if f.kind == "url" and not f.multiple]

    def may_pair(old: EntityVersion, new: EntityVersion) -> bool:
        if old.values == new.values or (old.content_hash and old.content_hash == new.content_hash):
            return True
        is_reread = old.source_text == new.source_text
        reread = check.stated_in(new.source_text, new.values) if is_reread else []
        known = (old.earlier or {}) | old.values
        return not check.is_namesake(known, old.edits or {}, new.values, reread)

    def own_links(reading: EntityVersion) -> Hashable:
        """A dataset's row with another link is another item, whatever it is called."""
        return reading.row_key and tuple(reading.values.get(name) for name in links)

    def agree(a: EntityVersion, b: EntityVersion, names: Sequence[str] = identity) -> bool:
        """Each value is missing, or says more than the other: a day and its hour, a longer name."""
        shared = [(n, a.values[n], b.values[n]) for n in names if n in a.values and n in b.values]
        return own_links(a) == own_links(b) and all(
            _is_within(x, y) and check.compare(name, x, y) == Agreement.SAME
            for name, x, y in shared
        )

    def own_key(reading: EntityVersion) -> Hashable:
        return identity_key(entity_type, reading.values), own_links(reading)

    pairing = _Pairing(stored, fresh, may_pair)
    pairing.closest(lambda r: r.row_key and (r.row_key, _whole(r.values)))
    pairing.closest(lambda r: r.row_key)
    pairing.closest(lambda r: _whole(r.values))
    pairing.closest(lambda r: (own_key(r), *(_plain(r.values.get(n)) for n in check.fixed)))
    pairing.closest(own_key)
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
    for name in dict.fromkeys(
        (label, *identity)
    ):  # a spelling is corrected, and all else is as it was
        if entity_type.fields[name].kind in ("text", "name", "person", "organisation", "address"):
            pairing.where_alone(_all_but(name), partial(_is_respelled, name))
    return pairing.pairs


class _Pairing:
    def __init__(
        self,
        stored: Sequence[EntityVersion],
        fresh: Sequence[EntityVersion],
        may_pair: Callable[[EntityVersion, EntityVersion], bool],
    ) -> None:
        self._stored, self._fresh, self._may_pair = stored, fresh, may_pair
        self.pairs: dict[int, int] = {}

    def closest(self, key: Callable[[EntityVersion], Hashable]) -> None:
        """Pair those that share the key: first those with most values in common, then in order."""
        for old, new in self._sharing(key):
            is_crowd = len(old) * len(new) > _MAX_RANKED
            options = zip(new, old, strict=False) if is_crowd else product(new, old)
            taken = set()
            for n, o in sorted(options, key=self._values_in_common, reverse=True):
                is_free = n not in self.pairs and o not in taken
                if is_free and self._may_pair(self._stored[o], self._fresh[n]):
                    self.pairs[n] = o
                    taken.add(o)

    def where_alone(
        self,
        key: Callable[[EntityVersion], Hashable],
        fit: Callable[[EntityVersion, EntityVersion], bool],
    ) -> None:
        """Pair those that share the key and fit each other, if neither fits another."""
        for old, new in self._sharing(key):
            if max(len(old), len(new)) <= _MAX_CROWD:
                fits = [(n, o) for n in new for o in old if fit(self._stored[o], self._fresh[n])]
                fits = [(n, o) for n, o in fits if self._may_pair(self._stored[o], self._fresh[n])]
                suitors, suited = Counter(n for n, _ in fits), Counter(o for _, o in fits)
                self.pairs |= {n: o for n, o in fits if suitors[n] == suited[o] == 1}

    def _values_in_common(self, pair: tuple[int, int]) -> int:
        new, old = self._fresh[pair[0]].values, self._stored[pair[1]].values
        return sum(old.get(name) == value for name, value in new.items())

    def _sharing(
        self, key: Callable[[EntityVersion], Hashable]
    ) -> list[tuple[list[int], list[int]]]:
        taken = set(self.pairs.values())
        if len(taken) in (len(self._stored), len(self._fresh)):
            return []
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, readings, done in ((0, self._stored, taken), (1, self._fresh, self.pairs)):
            for index, reading in enumerate(readings):
                if index not in done and (value := key(reading)):
                    groups[value][side].append(index)
        return [(old, new) for old, new in groups.values() if old and new]


def _name_and_day(label: str, date: str) -> Callable[[EntityVersion], Hashable]:
    return lambda r: (_plain(r.values.get(label)), _plain(r.values.get(date))[:_DAY_DIGITS])


def _value_of(name: str) -> Callable[[EntityVersion], Hashable]:
    return lambda reading: reading.values.get(name)


def _all_but(name: str) -> Callable[[EntityVersion], Hashable]:
    def key(reading: EntityVersion) -> Hashable:
        rest = {other: value for other, value in reading.values.items() if other != name}
        return len(rest) >= _VALUES_TO_CONFIRM_A_SPELLING and _whole(rest)

    return key


def _is_respelled(name: str, a: EntityVersion, b: EntityVersion) -> bool:
    return is_misspelling(str(a.values.get(name, "")), str(b.values.get(name, "")))


def _plain(value: object) -> str:
    return "" if value is None else fold_key(str(value))


def _whole(values: Values) -> str:
    return json.dumps(values, sort_keys=True)


def _is_within(a: object, b: object) -> bool:
    short, long = sorted((_plain(a), _plain(b)), key=len)
    return short in long
