"""Tells a namesake (another thing with the same name) from a corrected reading of an entity.

A defining field (the type's identity, a year, a date of birth) is fixed for a thing, so another
value means another thing. Codes, addresses, people and contacts can change, so another value there
means another thing only when no other field confirms the entity.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from enum import IntEnum
from itertools import product
from typing import Any, Literal

from rapidfuzz.distance import OSA

from gleanery.core.entities.events import find_reversed_span
from gleanery.core.entities.found import Values, as_list
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.text import WORD, fold, fold_key
from gleanery.core.word_lists import load_toml, words_in
from gleanery.matching.values import keys

Role = Literal["defining", "code", "distinctive", "contact", "prose", "other"]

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


class ValueAgreement(IntEnum):
    DIFFERENT = 0
    TYPO = 1
    SAME = 2


class NamesakeCheck:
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


def is_misspelling(a: str, b: str) -> bool:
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
    is_typo = is_reworded or is_renumbered or is_misspelling(a, b)
    return ValueAgreement.TYPO if is_typo else ValueAgreement.DIFFERENT


def _abbreviates(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return not short.isdecimal() and long.startswith(short)


def _numbers_in(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))
