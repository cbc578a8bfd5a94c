"""Decides which columns of one list go with which of the lists before it."""

from collections.abc import Sequence
from itertools import product

from gleanery.matching.linking.likely_pairs import find_likely_pairs
from gleanery.matching.linking.likeness import (
    ENOUGH_PAIRS,
    Agreement,
    PairedValues,
    familiarity,
    overlap,
    span_overlap,
)
from gleanery.matching.linking.links import Link
from gleanery.matching.linking.namesakes import have_one_layout, prefer_namesakes
from gleanery.matching.linking.parts import add_parts, join_addresses
from gleanery.matching.linking.refuting import is_plainly_refuted, is_refuted, names_differ
from gleanery.matching.linking.shared import Basis, Shared
from gleanery.matching.linking.topics import header_likeness

_MIN_LIFT = 0.2
_MIN_VOCABULARY = 0.2
_MIN_FAMILIARITY = 0.15
_MIXED_FORMS = [
    {"date", "year"}, {"year", "number"}, {"year", "code"}, {"number", "code"}, {"code", "phone"},
    {"code", "words"}, {"number", "words"}, {"phone", "number"},
]  # fmt: skip


def pair_columns(left: Sequence[Shared], right: Sequence[Shared]) -> list[Shared]:
    """All the columns, with those that hold the same thing joined."""
    values = PairedValues(find_likely_pairs(left, right), left)
    proposed = [link for a, b in product(left, right) if (link := _propose(a, b, values))]
    is_one_layout = have_one_layout(left, right, _choose(proposed))
    if is_one_layout:
        proposed = prefer_namesakes(proposed, left, right, values)
    links = _choose(proposed)
    # Pairs whose names differ are neighbours or relatives, and refute nothing.
    trusted = not any(map(names_differ, links))
    if trusted:
        fails = is_plainly_refuted if is_one_layout else is_refuted
        links = _choose([link for link in proposed if not fails(link)])
    taken = {side for link in links for side in link.sides}
    spare = [[column for column in side if column not in taken] for side in (left, right)]
    add_parts(links, spare, values, trusted)
    join_addresses(links, values)
    return [link.sides[0].join(link.sides[1], link.basis) for link in links] + spare[0] + spare[1]


def _choose(proposed: Sequence[Link]) -> list[Link]:
    chosen: list[Link] = []
    taken: set[Shared] = set()
    for link in sorted(proposed, key=lambda link: -link.score):
        if taken.isdisjoint(link.sides):
            chosen.append(link)
            taken.update(link.sides)
    return chosen


def _propose(a: Shared, b: Shared, values: PairedValues) -> Link | None:
    if a.rule is not None and b.rule is not None:
        return Link([a, b], "user", float("inf"), Agreement()) if a.rule == b.rule else None
    agreement = values.agreement(a, b)
    is_supported = agreement.agreeing >= min(3, max(len(values.pairs) / 2, 1))
    if "id" in (a.form, b.form):
        is_key = agreement.lift >= 0.8 and agreement.agreeing >= ENOUGH_PAIRS
        if is_key and not (_is_in_order(a) or _is_in_order(b)):
            return Link([a, b], "values", 2 * agreement.lift, agreement)
        return None
    header = max(header_likeness(f.header, g.header) for f, g in product(a.fields, b.fields))
    vocabulary = overlap(a.vocabulary, b.vocabulary)
    fits = a.form == b.form or {a.form, b.form} in _MIXED_FORMS
    # A likely pair shares some word even where the lists have nothing to do with each other.
    is_supported &= bool(
        header or vocabulary >= 0.1 or agreement.lift >= 0.6 or agreement.sure_share >= _MIN_LIFT
    )
    basis: Basis
    if agreement.lift >= _MIN_LIFT and is_supported and (fits or agreement.lift >= 0.5):
        basis = "values"
    elif fits and header and _may_follow_headers(a, b, header, vocabulary):
        basis = "headers"
    elif fits and _are_one_kind(a, b, vocabulary):
        basis = "kind"
    else:
        return None
    lift = agreement.lift * agreement.agreeing / (agreement.agreeing + 2)
    score = 3 * lift + vocabulary + 0.4 * header + 0.1 * (a.form == b.form)
    return Link([a, b], basis, score + 0.1 * overlap(a.shapes, b.shapes), agreement, header)


def _is_in_order(column: Shared) -> bool:
    """Row numbers agree in two lists that are merely sorted alike."""
    for field in column.fields:
        texts = [(len(text), text) for text in field.texts if text]
        if field.form == "id" and texts in (sorted(texts), sorted(texts, reverse=True)):
            return True
    return False


def _may_follow_headers(a: Shared, b: Shared, header: float, vocabulary: float) -> bool:
    if "id" in a.topics | b.topics:
        return vocabulary > 0 and min(a.variety, b.variety) < 0.9
    if a.form != b.form and {a.form, b.form} != {"date", "year"}:
        return header == 1 or (vocabulary > 0.05 or "words" not in (a.form, b.form))
    # `M` and `F` under one "sex" would differ from every `male` and `female` under the other.
    is_coded = a.form == "words" and min(a.variety, b.variety) < 0.15
    return vocabulary > 0 or not is_coded


def _are_one_kind(a: Shared, b: Shared, vocabulary: float) -> bool:
    forms = {a.form, b.form}
    is_odd = bool(a.topics and b.topics) and a.topics.isdisjoint(b.topics)
    if forms in ({"email"}, {"phone"}):
        return True
    if forms == {"words"}:
        if len(a.vocabulary | b.vocabulary) <= 3:
            return False  # one yes and no is like any other
        if is_odd:
            return vocabulary >= 2 * _MIN_VOCABULARY
        are_people = a.can_name and b.can_name and a.are_people and b.are_people
        is_as_long = max(a.length, b.length) <= 1.5 * min(a.length, b.length)
        is_familiar = is_as_long and familiarity(a, b) >= _MIN_FAMILIARITY
        return vocabulary >= _MIN_VOCABULARY or are_people or is_familiar
    if forms == {"phone", "code"}:
        return not is_odd and overlap(a.shapes, b.shapes) >= 0.5
    if forms in ({"date"}, {"date", "year"}):
        is_undecided = not is_odd or "life" in a.topics | b.topics
        return is_undecided and span_overlap(a, b) >= 0.5
    if forms == {"number"} and (a.topics | b.topics) & {"latitude", "longitude"}:
        return not is_odd and span_overlap(a, b) >= 0.3
    least = {"code": 0.3, "url": 0.05, "clock": 0.3}.get(a.form, 1.1)
    return len(forms) == 1 and not is_odd and vocabulary >= least
