"""Pairs what an origin says now with the entities stored for it, so that no decision is lost.

Keys are computed anew from the stored values, and then loosened step by step. A better parser, a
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
from gleanery.curate.namesakes import NamesakeCheck, ValueAgreement, is_misspelling

KEY_VERSION = 2
_DAY_DIGITS = len("20270304")
_MAX_PER_KEY = 200  # beyond this, a shared name or day says nothing, and comparing all is slow
_MAX_RANKED = 2_500  # pairs within one key; more are paired in order
_VALUES_TO_CONFIRM_A_SPELLING = 2

_SPELLED_KINDS = ("text", "name", "person", "organisation", "address")


class EntityVersion(NamedTuple):
    """An entity as its source gave it at one time."""

    values: Values
    row_key: str | None
    source_text: str
    content_hash: str | None = None
    """The hash of its page. If two versions share it, only the reader has changed."""
    earlier: Values | None = None
    """What the source said before, which still counts where it now says nothing."""
    edits: Values | None = None


def identity_key(entity_type: EntityType, values: Values) -> str:
    parts = [_fold_value(values.get(name)) for name in entity_type.identifying]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def rematch(
    entity_type: EntityType, stored: Sequence[EntityVersion], fresh: Sequence[EntityVersion]
) -> dict[int, int]:
    """By the index of each fresh version that is known, the index of the stored one."""
    check = NamesakeCheck(entity_type)
    label, identity = entity_type.label, entity_type.identifying
    details = [name for name in identity if name != label]
    links = [n for n, f in entity_type.fields.items() if f.kind == "url" and not f.multiple]

    def own_links(version: EntityVersion) -> Hashable:
        """A dataset's row with another link is another item, whatever it is called."""
        return version.row_key and tuple(version.values.get(name) for name in links)

    def agree(a: EntityVersion, b: EntityVersion, names: Sequence[str] = identity) -> bool:
        """Each value is missing, or extends the other: a day and its hour, a longer name."""
        shared = [(n, a.values[n], b.values[n]) for n in names if n in a.values and n in b.values]
        return own_links(a) == own_links(b) and all(
            _is_within(x, y) and check.compare(name, x, y) == ValueAgreement.SAME
            for name, x, y in shared
        )

    def own_key(version: EntityVersion) -> Hashable:
        return identity_key(entity_type, version.values), own_links(version)

    matcher = _Rematcher(stored, fresh, check)
    # Exact keys, from the strictest to the loosest.
    matcher.pair_closest(lambda v: v.row_key and (v.row_key, _serialize(v.values)))
    matcher.pair_closest(lambda v: v.row_key)
    matcher.pair_closest(lambda v: _serialize(v.values))
    matcher.pair_closest(
        lambda v: (own_key(v), *(_fold_value(v.values.get(n)) for n in check.fixed))
    )
    matcher.pair_closest(own_key)
    # The identity has gained or lost detail, or the same text is now read differently.
    matcher.pair_unambiguous(lambda v: _fold_value(v.values.get(label)), agree)
    matcher.pair_unambiguous(lambda v: v.source_text, lambda a, b: True)
    if details:  # "Jo Li" and "Jo Lin" are two artists, but a title may grow on its day
        matcher.pair_unambiguous(lambda v: _day_of(v, details[0]), agree)
    # The hour has changed.
    if date := next((name for name in details if entity_type.fields[name].kind == "date"), None):
        rest = [name for name in identity if name != date]
        matcher.pair_unambiguous(
            lambda v: (_fold_value(v.values.get(label)), _day_of(v, date)),
            partial(agree, names=rest),
        )
    # It was renamed, but has the same page of its own and the same day.
    for link in links:
        matcher.pair_unambiguous(partial(_value_of, link), partial(agree, names=details))
    # A spelling was corrected, and all else is as it was.
    for name in dict.fromkeys((label, *identity)):
        if entity_type.fields[name].kind in _SPELLED_KINDS:
            matcher.pair_unambiguous(partial(_other_values, name), partial(_is_respelled, name))
    return matcher.pairs


class _Rematcher:
    def __init__(
        self, stored: Sequence[EntityVersion], fresh: Sequence[EntityVersion], check: NamesakeCheck
    ) -> None:
        self._stored, self._fresh, self._check = stored, fresh, check
        self.pairs: dict[int, int] = {}

    def pair_closest(self, key: Callable[[EntityVersion], Hashable]) -> None:
        """Pair those that share the key: first those with most values in common, then in order."""
        for old, new in self._group_unpaired(key):
            is_too_many = len(old) * len(new) > _MAX_RANKED
            options = zip(new, old, strict=False) if is_too_many else product(new, old)
            taken = set()
            for n, o in sorted(options, key=self._values_in_common, reverse=True):
                is_free = n not in self.pairs and o not in taken
                if is_free and self._may_pair(self._stored[o], self._fresh[n]):
                    self.pairs[n] = o
                    taken.add(o)

    def pair_unambiguous(
        self,
        key: Callable[[EntityVersion], Hashable],
        fit: Callable[[EntityVersion, EntityVersion], bool],
    ) -> None:
        """Pair those that share the key and fit each other, if neither fits another."""
        for old, new in self._group_unpaired(key):
            if max(len(old), len(new)) <= _MAX_PER_KEY:
                fits = [(n, o) for n in new for o in old if fit(self._stored[o], self._fresh[n])]
                fits = [(n, o) for n, o in fits if self._may_pair(self._stored[o], self._fresh[n])]
                per_fresh, per_stored = Counter(n for n, _ in fits), Counter(o for _, o in fits)
                self.pairs |= {n: o for n, o in fits if per_fresh[n] == per_stored[o] == 1}

    def _may_pair(self, old: EntityVersion, new: EntityVersion) -> bool:
        if old.values == new.values or (old.content_hash and old.content_hash == new.content_hash):
            return True
        reread = []  # fields that differ only because the same text is now read better
        if old.source_text == new.source_text:
            reread = self._check.find_stated_fields(new.source_text, new.values)
        known = (old.earlier or {}) | old.values
        return not self._check.is_namesake(known, old.edits or {}, new.values, reread)

    def _values_in_common(self, pair: tuple[int, int]) -> int:
        new, old = self._fresh[pair[0]].values, self._stored[pair[1]].values
        return sum(old.get(name) == value for name, value in new.items())

    def _group_unpaired(
        self, key: Callable[[EntityVersion], Hashable]
    ) -> list[tuple[list[int], list[int]]]:
        """The indexes of stored and fresh versions that share a key and are not yet paired."""
        taken = set(self.pairs.values())
        if len(taken) in (len(self._stored), len(self._fresh)):
            return []
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, versions, done in ((0, self._stored, taken), (1, self._fresh, self.pairs)):
            for index, version in enumerate(versions):
                if index not in done and (value := key(version)):
                    groups[value][side].append(index)
        return [(old, new) for old, new in groups.values() if old and new]


def _day_of(version: EntityVersion, name: str) -> str:
    return _fold_value(version.values.get(name))[:_DAY_DIGITS]


def _value_of(name: str, version: EntityVersion) -> Hashable:
    return version.values.get(name)


def _other_values(name: str, version: EntityVersion) -> Hashable:
    rest = {other: value for other, value in version.values.items() if other != name}
    return _serialize(rest) if len(rest) >= _VALUES_TO_CONFIRM_A_SPELLING else None


def _is_respelled(name: str, a: EntityVersion, b: EntityVersion) -> bool:
    return is_misspelling(str(a.values.get(name, "")), str(b.values.get(name, "")))


def _fold_value(value: object) -> str:
    return "" if value is None else fold_key(str(value))


def _serialize(values: Values) -> str:
    return json.dumps(values, sort_keys=True)


def _is_within(a: object, b: object) -> bool:
    short, long = sorted((_fold_value(a), _fold_value(b)), key=len)
    return short in long
