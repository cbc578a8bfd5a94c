"""Pairs what an origin says now with the entities stored for it, so that no decision is lost.

Keys are computed anew from the stored values, and then loosened step by step. A better parser, a
changed identity or a corrected page therefore finds the entity that the curator has seen. At every
step a namesake (another thing with the same name) is refused, so that it inherits no decision.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from enum import IntEnum
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

from rapidfuzz.distance import OSA

from gleanery.core.entities.events import find_reversed_span
from gleanery.core.entities.found import Values, as_list
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.text import WORD, fold, fold_key
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.event_feeds.events import KEY_PREFIX
from gleanery.matching.values import keys

Role = Literal["defining", "code", "distinctive", "contact", "prose", "other"]

KEY_VERSION = 2
_DAY_DIGITS = len("20270304")
_MAX_PER_KEY = 200  # beyond this, a shared name or day says nothing, and comparing all is slow
_MAX_RANKED = 2_500  # pairs within one key; more are paired in order
_VALUES_TO_CONFIRM_A_SPELLING = 2
_SPELLED_KINDS = ("text", "name", "person", "organisation", "address")
_LIFELONG_TERMS = frozenset(("birthDate", "deathDate", "foundingDate"))
_WORDS = load_toml(__package__, "namesake_words.toml")
_LIFELONG_WORDS, _CHANGING_WORDS = words_in(_WORDS["lifelong"]), words_in(_WORDS["changing"])
_ROLE_OF_KIND: dict[str, Role] = {
    **dict.fromkeys(("name", "person", "organisation", "address"), "distinctive"),
    **dict.fromkeys(("url", "email", "phone"), "contact"),
    "long_text": "prose",
}
_MAX_YEARS_IN_TYPO = 2
_LETTERS_PER_TYPO = 6
_SHORTEST_WORD_WITH_TYPO = 4
_SHORTEST_CODE_WITH_TYPO = 8
_SHORTEST_CONFIRMING_PROSE = 40
_SHARED_ADDRESS_WORDS = 0.75
_SERIAL_ID = re.compile(r"\D*\d{1,3}(?:@\S*)?(?: .*)?")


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


class ValueAgreement(IntEnum):
    DIFFERENT = 0
    TYPO = 1
    SAME = 2


class NamesakeCheck:
    """Tells a namesake from a corrected reading of an entity.

    A defining field (the type's identity, a year, a date of birth) is fixed for a thing, so another
    value means another thing. Codes, addresses, people and contacts can change, so another value
    there means another thing only when no other field confirms the entity.
    """

    def __init__(self, entity_type: EntityType) -> None:
        self._type, self._fields = entity_type, entity_type.fields
        self._identity = entity_type.identifying
        self._roles = {
            name: "defining" if name in self._identity else _find_role(name, field)
            for name, field in entity_type.fields.items()
            if name != entity_type.label
        }
        self.fixed = [name for name, role in self._roles.items() if role in ("defining", "code")]

    def is_namesake(
        self, known: Values, edits: Values, fresh: Values, skipped: Collection[str] = ()
    ) -> bool:
        """Whether `fresh` contradicts both what was read of an entity and a curator's edits."""
        roles = self._roles_by_agreement(known, edits, fresh, skipped)
        same, different = roles[ValueAgreement.SAME], roles[ValueAgreement.DIFFERENT]
        if "defining" in different or self._cannot_be_one_life(known, fresh):
            return True
        if "code" in different:
            return not {"code", "contact"}.intersection(same)
        if {"defining", "code"}.intersection(roles[ValueAgreement.TYPO]):
            return bool(different) and not same
        is_confirmed = any(role != "other" for role in same)
        return not is_confirmed and ("distinctive" in different or different.count("contact") > 1)

    def _roles_by_agreement(
        self, known: Values, edits: Values, fresh: Values, skipped: Collection[str]
    ) -> dict[ValueAgreement, list[Role]]:
        roles: dict[ValueAgreement, list[Role]] = defaultdict(list)
        for name, role in self._roles.items():
            held = [one for one in (known.get(name), edits.get(name)) if one is not None]
            if name in skipped or name not in fresh or not held:
                continue
            agreement = max(self.compare(name, one, fresh[name]) for one in held)
            is_short = role == "prose" and len(str(fresh[name])) < _SHORTEST_CONFIRMING_PROSE
            # A curator's edit shows that the source was in doubt here, so it may well change.
            is_expected = name in edits and (
                agreement == ValueAgreement.TYPO or name not in self.fixed
            )
            if agreement == ValueAgreement.SAME or not is_expected:
                roles[agreement].append("other" if is_short else role)
        return roles

    def _cannot_be_one_life(self, known: Values, fresh: Values) -> bool:
        """One reading has a death, and the other a later birth."""
        both = {name: value for name, value in (known | fresh).items() if name in self.fixed}
        span = find_reversed_span(self._type, both) if len(both) > 1 else None
        return span is not None and not any({*span} <= one.keys() for one in (known, fresh))

    def compare(self, name: str, a: Any, b: Any) -> ValueAgreement:
        """How well two values of a field agree. For lists, the closest two members count."""
        if a == b:
            return ValueAgreement.SAME
        kind, is_identity = self._fields[name].kind, name in self._identity
        agreements = (_compare(kind, str(x), str(y)) for x, y in product(as_list(a), as_list(b)))
        agreement = max(agreements, default=ValueAgreement.SAME)
        is_exact = is_identity and kind in ("year", "date", "code")
        if is_exact and agreement == ValueAgreement.TYPO:
            return ValueAgreement.DIFFERENT
        return agreement

    def find_stated_fields(self, text: str, values: Values) -> list[str]:
        """The fields whose values can be found in the text."""
        days = {int(number) for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", text)}
        letters = fold_key(text)

        def is_stated(name: str, value: Any) -> bool:
            if self._fields[name].kind == "date" and (day := str(value)[8:10]).isdecimal():
                return int(day) in days
            return all(fold_key(str(part)) in letters for part in as_list(value))

        return [name for name in self._roles if name in values and is_stated(name, values[name])]


def identity_key(entity_type: EntityType, values: Values) -> str:
    parts = [_fold_value(values.get(name)) for name in entity_type.identifying]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def feed_key(version: EntityVersion) -> str | None:
    """The id that an event has in its feed, if it comes from one."""
    return version.row_key if (version.row_key or "").startswith(KEY_PREFIX) else None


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
        is_row = version.row_key and not feed_key(version)
        return tuple(version.values.get(name) for name in links) if is_row else None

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
    matcher.pair_closest(lambda v: not feed_key(v) and v.row_key)
    matcher.pair_closest(lambda v: _serialize(v.values))
    matcher.pair_closest(
        lambda v: (own_key(v), *(_fold_value(v.values.get(n)) for n in check.fixed))
    )
    matcher.pair_closest(own_key)
    # A feed's id follows an event that moves or is renamed. Some feeds only number their events,
    # so the id comes after the identity, and a low number needs the same name or day.
    matcher.pair_by_id(lambda v: feed_key(v) and (v.row_key, _fold_value(v.values.get(label))))
    if start := entity_type.field_for("startDate"):
        matcher.pair_by_id(lambda v: feed_key(v) and (v.row_key, _day_of(v, start)))
    matcher.pair_by_id(
        lambda v: feed_key(v) and not _SERIAL_ID.fullmatch(str(v.row_key)) and v.row_key
    )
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

    def pair_by_id(self, key: Callable[[EntityVersion], Hashable]) -> None:
        """Pair those that share the key, whatever else they say."""
        for old, new in self._group_unpaired(key):
            self.pairs[new[0]] = old[0]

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
    return _is_misspelling(str(a.values.get(name, "")), str(b.values.get(name, "")))


def _fold_value(value: object) -> str:
    return "" if value is None else fold_key(str(value))


def _serialize(values: Values) -> str:
    return json.dumps(values, sort_keys=True)


def _is_within(a: object, b: object) -> bool:
    short, long = sorted((_fold_value(a), _fold_value(b)), key=len)
    return short in long


def _is_misspelling(a: str, b: str) -> bool:
    """Whether two texts differ by a letter or two, but in no number or short word ("Model B")."""
    words = [set(WORD.findall(fold(one))) for one in (a, b)]
    if any(len(word) < _SHORTEST_WORD_WITH_TYPO for word in words[0] ^ words[1]):
        return fold_key(a) == fold_key(b)
    x, y = fold_key(a), fold_key(b)
    allowed = min(2, min(len(x), len(y)) // _LETTERS_PER_TYPO)
    return OSA.distance(x, y, score_cutoff=allowed) <= allowed and _numbers_in(a) == _numbers_in(b)


def _find_role(name: str, field: EntityField) -> Role:
    words = set(re.findall(r"[^\W_]+", fold(" ".join([name, *field.aliases]))))
    if field.kind in ("year", "code"):
        if words & _CHANGING_WORDS:
            return "other"
        return "code" if field.kind == "code" else "defining"
    if field.kind in ("date", "number", "text") and (
        _LIFELONG_TERMS.intersection(field.schema_org)
        or (words & _LIFELONG_WORDS and (field.kind != "text" or name in _LIFELONG_WORDS))
    ):
        return "defining"
    if "nationality" in (name, *field.schema_org):
        return "contact"
    return _ROLE_OF_KIND.get(field.kind, "other")


def _compare(kind: str, a: str, b: str) -> ValueAgreement:
    if kind in ("year", "date"):
        return _compare_dates(a, b)
    if kind == "code":
        return _compare_codes(keys.code_key(a), keys.code_key(b))
    if kind == "number":
        is_same = keys.number_of(a) == keys.number_of(b)
    elif kind == "url":
        is_same = (keys.site_and_page(a) or a) == (keys.site_and_page(b) or b)
    elif kind == "phone":
        is_same = keys.phone_key(a).endswith(keys.phone_key(b)[-7:])
    elif kind in ("email", "long_text"):
        is_same = fold_key(a) in fold_key(b) or fold_key(b) in fold_key(a)
    else:
        return _compare_texts(a, b, is_address=kind == "address")
    return ValueAgreement.SAME if is_same else ValueAgreement.DIFFERENT


def _compare_dates(a: str, b: str) -> ValueAgreement:
    """Only the parts that both state count, and never the hour. Day and month may be swapped."""
    first, second = ([int(n) for n in re.findall(r"(?:^-)?\d+", one)[:3]] for one in (a, b))
    gaps = [abs(x - y) for x, y in zip(first, second, strict=False)]
    if not any(gaps):
        return ValueAgreement.SAME
    is_swap = first[1:] == second[:0:-1] and not gaps[0]
    is_near = gaps[0] <= _MAX_YEARS_IN_TYPO and sum(map(bool, gaps)) == 1
    return ValueAgreement.TYPO if is_swap or is_near else ValueAgreement.DIFFERENT


def _compare_codes(a: str, b: str) -> ValueAgreement:
    if a == b:
        return ValueAgreement.SAME
    # Codes that differ only at the end are neighbours in a series.
    may_have_typo = min(len(a), len(b)) >= _SHORTEST_CODE_WITH_TYPO and a[:-1] != b[:-1]
    is_typo = may_have_typo and OSA.distance(a, b) == 1
    return ValueAgreement.TYPO if is_typo else ValueAgreement.DIFFERENT


def _compare_texts(a: str, b: str, *, is_address: bool) -> ValueAgreement:
    few, many = sorted((WORD.findall(fold(one)) for one in (a, b)), key=len)
    short, long = sorted((fold_key(a), fold_key(b)), key=len)
    numbers = sorted((_numbers_in(a), _numbers_in(b)), key=len)
    if short == long or (numbers[0] <= numbers[1] and (short in long or {*few} <= {*many})):
        return ValueAgreement.SAME
    # An initial or an abbreviation stands for its word.
    unused = [word for word in many if word not in few]
    shared = sum(word in many or any(_abbreviates(word, other) for other in unused) for word in few)
    is_reworded = shared >= _SHARED_ADDRESS_WORDS * len(few) if is_address else shared == len(few)
    is_renumbered = is_address and re.sub(r"\d", "", short) == re.sub(r"\d", "", long)
    is_typo = is_reworded or is_renumbered or _is_misspelling(a, b)
    return ValueAgreement.TYPO if is_typo else ValueAgreement.DIFFERENT


def _abbreviates(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return not short.isdecimal() and long.startswith(short)


def _numbers_in(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))
