"""Decides which columns of one list go with which of the lists before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product
from statistics import fmean

from gleanery.matching.linking.likely_pairs import find_likely_pairs
from gleanery.matching.linking.likeness import (
    Agreement,
    PairedValues,
    containment,
    overlap,
    span_overlap,
)
from gleanery.matching.linking.shared import Basis, Shared
from gleanery.matching.linking.topics import NAME_PARTS, NAMES, PLACES, header_likeness

_MIN_LIFT = 0.2
_MIN_VOCABULARY = 0.2
_MIN_EXPLAINED = 0.4
_ENOUGH_PAIRS = 5
_GENERATION = 15  # years
_CONTACTS = ("email", "phone", "url")
_MIXED_FORMS = [
    {"date", "year"}, {"year", "number"}, {"year", "code"}, {"number", "code"}, {"code", "phone"},
    {"code", "words"}, {"number", "words"}, {"phone", "number"},
]  # fmt: skip


@dataclass
class _Link:
    sides: list[Shared]
    basis: Basis
    score: float
    agreement: Agreement
    header: float = 0
    """How alike the headers are."""


def pair_columns(left: Sequence[Shared], right: Sequence[Shared]) -> list[Shared]:
    """All the columns, with those that hold the same thing joined."""
    values = PairedValues(find_likely_pairs(left, right), left)
    proposed = [link for a, b in product(left, right) if (link := _propose(a, b, values))]
    links = _choose(proposed)
    # Pairs whose names differ are neighbours or relatives, and refute nothing.
    trusted = not any(map(_names_differ, links))
    if trusted:
        links = _choose([link for link in proposed if not _is_refuted(link)])
    links += _keep_layout(links, left, right, values)
    taken = {side for link in links for side in link.sides}
    spare = [[column for column in side if column not in taken] for side in (left, right)]
    _add_parts(links, spare, values, trusted)
    _join_addresses(links, values)
    return [link.sides[0].join(link.sides[1], link.basis) for link in links] + spare[0] + spare[1]


def _choose(proposed: Sequence[_Link]) -> list[_Link]:
    chosen: list[_Link] = []
    taken: set[Shared] = set()
    for link in sorted(proposed, key=lambda link: -link.score):
        if taken.isdisjoint(link.sides):
            chosen.append(link)
            taken.update(link.sides)
    return chosen


def _keep_layout(
    links: Sequence[_Link], left: Sequence[Shared], right: Sequence[Shared], values: PairedValues
) -> list[_Link]:
    """If every link so far is between equal headers, even `col7` is taken for `col7`."""

    def are_namesakes(a: Shared, b: Shared) -> bool:
        return a.fields[0].header == b.fields[0].header

    if len(links) < 2 or not all(are_namesakes(*link.sides) for link in links):
        return []
    taken = {side for link in links for side in link.sides}
    found = (
        _Link([a, b], "headers", 0, values.agreement(a, b), 1)
        for a, b in product(left, right)
        if taken.isdisjoint((a, b)) and are_namesakes(a, b) and a.form == b.form != "id"
        if _may_follow_headers(a, b, 1, overlap(a.vocabulary, b.vocabulary))
    )
    return _choose([link for link in found if not _is_refuted(link)])


def _propose(a: Shared, b: Shared, values: PairedValues) -> _Link | None:
    if a.rule is not None and b.rule is not None:
        return _Link([a, b], "user", float("inf"), Agreement()) if a.rule == b.rule else None
    agreement = values.agreement(a, b)
    is_supported = agreement.agreeing >= min(3, max(len(values.pairs) / 2, 1))
    if "id" in (a.form, b.form):
        is_key = agreement.lift >= 0.8 and agreement.agreeing >= _ENOUGH_PAIRS
        if is_key and not (_is_in_order(a) or _is_in_order(b)):
            return _Link([a, b], "values", 2 * agreement.lift, agreement)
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
    return _Link([a, b], basis, score + 0.1 * overlap(a.shapes, b.shapes), agreement, header)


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
        are_people = a.can_name and b.can_name and a.are_people and b.are_people
        return vocabulary >= _MIN_VOCABULARY * (1 + is_odd) or (are_people and not is_odd)
    if forms == {"phone", "code"}:
        return not is_odd and overlap(a.shapes, b.shapes) >= 0.5
    if forms in ({"date"}, {"date", "year"}):
        is_undecided = not is_odd or "life" in a.topics | b.topics
        return is_undecided and span_overlap(a, b) >= 0.5
    if forms == {"number"} and (a.topics | b.topics) & {"latitude", "longitude"}:
        return not is_odd and span_overlap(a, b) >= 0.3
    least = {"code": 0.3, "url": 0.05, "clock": 0.3}.get(a.form, 1.1)
    return len(forms) == 1 and not is_odd and vocabulary >= least


def _is_refuted(link: _Link) -> bool:
    """Whether the columns hold different things, whatever their headers say.

    Alike columns are kept even if they never agree: the rows may be branches, or next year's show.
    """
    a, b = link.sides
    if link.basis in ("values", "user"):
        return False
    if a.form in ("date", "year") and a.span and b.span:
        if max(a.span[0] - b.span[1], b.span[0] - a.span[1]) > _GENERATION:
            return True
    sure = link.agreement.sure
    if not sure or link.agreement.sure_share >= 0.05:
        return False
    topics = a.topics | b.topics
    if link.basis == "kind":
        return True
    if topics & {"address", "latitude", "longitude", "price", "amount", *PLACES}:
        return a.form == "words" and sure > 1 and not overlap(a.vocabulary, b.vocabulary)
    is_amount = a.form == "number" and not all(map(str.isdecimal, a.vocabulary))
    if a.form in ("code", "number", "url") and min(a.variety, b.variety) > 0.95 and not is_amount:
        return sure >= (_ENOUGH_PAIRS if topics & {"article", "model"} else 1)
    if a.form == "words":
        return sure > 1 and overlap(a.vocabulary, b.vocabulary) < 0.05
    is_occasion = a.form in ("date", "clock") and bool(topics & {"start", "when"})
    return link.header < 1 and sure >= _ENOUGH_PAIRS and not is_occasion


def _names_differ(link: _Link) -> bool:
    return (
        link.agreement.sure >= 3
        and link.agreement.sure_share < 0.05
        and link.basis == "headers"
        and all(
            s.form == "words" and s.can_name and s.topics & (NAMES | NAME_PARTS) for s in link.sides
        )
    )


def _join_addresses(links: list[_Link], values: PairedValues) -> None:
    """Two lists may cut an address in different places: before the town, or after it."""
    for first, second in permutations(links, 2):
        topics = {topic for link in (first, second) for s in link.sides for topic in s.topics}
        if "address" not in topics or topics & NAMES or "user" in (first.basis, second.basis):
            continue
        for side in (0, 1):
            known = first.sides[side], second.sides[1 - side]
            found = values.explained(second.sides[side], first.sides[1 - side], *known)
            if found.lift >= 0.3 and found.agreeing >= 3:
                first.sides = [
                    a.join(b, first.basis) for a, b in zip(first.sides, second.sides, strict=True)
                ]
                links.remove(second)
                return _join_addresses(links, values)
    return None


def _add_parts(
    links: Sequence[_Link], spare: list[list[Shared]], values: PairedValues, trusted: bool
) -> None:
    """Adds each spare column to a link whose other side holds it too, as an address holds a zip."""
    while True:
        offers = [
            (strength, link, side, part)
            for link in links
            for side in (0, 1)
            for part in spare[side]
            if part.rule is None and link.sides[side].rule is None and part.form != "id"
            if (strength := _belonging(part, link, side, values, trusted))
        ]
        if not offers:
            return
        _, link, side, part = max(offers, key=lambda offer: offer[0])
        link.sides[side] = link.sides[side].join(part, link.basis)
        spare[side].remove(part)


def _belonging(part: Shared, link: _Link, side: int, values: PairedValues, trusted: bool) -> float:
    """How surely `part` belongs with this side of the link. 0 if it does not."""
    own, other = link.sides[side], link.sides[1 - side]
    if part.form == "clock":
        return _clock_belonging(part, own, other)
    if other.form != "words" and part.form != other.form and part.form not in ("code", "number"):
        return 0
    if other.form not in ("words", "code", *_CONTACTS) or _repeats(part, own):
        return 0
    found = values.explained(part, other, own)
    least = _MIN_EXPLAINED / 3 if part.form in _CONTACTS else _MIN_EXPLAINED
    is_prose = other.length > 2 * (own.length + part.length) + 6
    if found.lift >= least and found.agreeing >= min(3, len(values.pairs) / 2) and not is_prose:
        return 1 + found.lift
    if other.form != "words":
        return 0
    has_room = other.length >= own.length + part.length / 2
    if part.topics & NAME_PARTS and own.topics & NAME_PARTS:
        is_whole = other.topics.isdisjoint(NAME_PARTS) or has_room
        return 0.9 if is_whole and other.length >= 1.5 else 0
    if not has_room or (trusted and found.sure >= _ENOUGH_PAIRS):
        return 0
    gain = containment(part.vocabulary, other.vocabulary)
    gain -= containment(part.vocabulary, own.vocabulary)
    if part.topics & (PLACES | {"address"}) and "address" in own.topics | other.topics:
        return 0.5 + gain / 4 if gain >= 0.15 or _has_shape(part, own, other) else 0
    if part.is_beside(own) and not part.topics:
        is_name = part.form == "words" and own.length < 1.5 and other.are_people and part.can_name
        if is_name or (gain >= 0.4 and "address" in own.topics | other.topics):
            return 0.3 + gain / 4
    return gain / 2 if gain >= 0.4 and part.form in ("words", "code") else 0


def _repeats(part: Shared, own: Shared) -> bool:
    """Whether the list has these words in the link already, as a full name has a given name."""
    rows = [(part.tokens(row), own.tokens(row)) for row in part.rows[:100]]
    return fmean([len(x & y) / len(x) for x, y in rows if x] or [0]) > 0.6


def _has_shape(part: Shared, own: Shared, other: Shared) -> bool:
    """Whether only the other list writes something shaped like this postcode or house number."""
    shape = part.shapes.most_common(1)[0][0] if part.shapes else ""

    def share(column: Shared) -> float:
        found = sum(count for one, count in column.shapes.items() if shape in one)
        return found / max(column.shapes.total(), 1)

    return "9" in shape and share(other) - share(own) >= 0.4


def _clock_belonging(part: Shared, own: Shared, other: Shared) -> float:
    """A time joins its date where the other list writes them as one."""

    def is_timed(column: Shared) -> bool:
        times = [column.text(row)[11:16] for row in column.rows]
        return sum(time not in ("", "00:00") for time in times) >= len(times) / 3

    if not own.form == other.form == "date" or is_timed(own) or not is_timed(other):
        return 0
    if any(field.form == "clock" for field in own.fields):
        return 0
    minutes = {f"minute {int(t[:2]) * 60 + int(t[3:])}" for t in _times(other)}
    return 0.5 + fmean([token in minutes for token in part.vocabulary.elements()] or [0])


def _times(column: Shared) -> set[str]:
    times = {column.text(row)[11:16] for row in column.rows}
    return {time for time in times if len(time) == 5 and time.replace(":", "").isdecimal()}
