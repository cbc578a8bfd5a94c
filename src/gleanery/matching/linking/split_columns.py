"""Handles a value that one list has whole and another in parts, such as a name or address."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from statistics import fmean

from gleanery.matching.linking.fields import ListColumn
from gleanery.matching.linking.likeness import ENOUGH_PAIRS, ColumnLink, PairedValues, containment
from gleanery.matching.linking.shared_column import SharedColumn
from gleanery.matching.linking.topics import NAME_PARTS, NAMES, PLACES

_MIN_EXPLAINED = 0.4
_CONTACTS = ("email", "phone", "url")

_ROWS = 60


def add_parts(
    links: Sequence[ColumnLink],
    spare: list[list[SharedColumn]],
    values: PairedValues,
    trusted: bool,
) -> None:
    """Adds each spare column to a link whose other side holds it too, as an address holds a zip."""
    while True:
        offers = [
            (strength, link, side, part)
            for link in links
            for side in (0, 1)
            for part in spare[side]
            if part.rule is None and link.sides[side].rule is None and part.form != "id"
            if (strength := _score_part(part, link, side, values, trusted))
        ]
        if not offers:
            return
        _, link, side, part = max(offers, key=lambda offer: offer[0])
        link.sides[side] = link.sides[side].join(part, link.basis)
        spare[side].remove(part)


def join_addresses(links: list[ColumnLink], values: PairedValues) -> None:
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
                return join_addresses(links, values)
    return None


def _score_part(
    part: SharedColumn, link: ColumnLink, side: int, values: PairedValues, trusted: bool
) -> float:
    """How surely `part` belongs with this side of the link. 0 if it does not."""
    own, other = link.sides[side], link.sides[1 - side]
    if part.form == "clock":
        return _score_clock_part(part, own, other)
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
    has_room = other.length >= max(own.length + part.length / 2, 1.12 * own.length)
    if part.topics & NAME_PARTS and own.topics & NAME_PARTS:
        is_whole = other.topics.isdisjoint(NAME_PARTS) or has_room
        return 0.9 if is_whole and other.length >= 1.5 else 0
    is_absent = found.sure >= ENOUGH_PAIRS or (found.sure >= 2 and not found.sure_share)
    if not has_room or (trusted and is_absent):
        return 0
    return _score_by_vocabulary(part, own, other)


def _score_by_vocabulary(part: SharedColumn, own: SharedColumn, other: SharedColumn) -> float:
    """Where too few rows pair off: whether the part's words occur in `other`, and not in `own`."""
    gain = containment(part.vocabulary, other.vocabulary)
    gain -= containment(part.vocabulary, own.vocabulary)
    if part.topics & (PLACES | {"address"}) and "address" in own.topics | other.topics:
        return 0.5 + gain / 4 if gain >= 0.15 or _has_shape(part, own, other) else 0
    if part.is_beside(own) and not part.topics:
        is_name = part.form == "words" and own.length < 1.5 and other.are_people and part.can_name
        if is_name or (gain >= 0.4 and "address" in own.topics | other.topics):
            return 0.3 + gain / 4
    return gain / 2 if gain >= 0.4 and part.form in ("words", "code") else 0


def _repeats(part: SharedColumn, own: SharedColumn) -> bool:
    """Whether the list has these words in the link already, as a full name has a given name."""
    rows = [(part.tokens(row), own.tokens(row)) for row in part.rows[:100]]
    return fmean([len(x & y) / len(x) for x, y in rows if x] or [0]) > 0.6


def _has_shape(part: SharedColumn, own: SharedColumn, other: SharedColumn) -> bool:
    """Whether only the other list writes something shaped like this postcode or house number."""
    shape = part.shapes.most_common(1)[0][0] if part.shapes else ""

    def share(column: SharedColumn) -> float:
        found = sum(count for one, count in column.shapes.items() if shape in one)
        return found / max(column.shapes.total(), 1)

    return "9" in shape and share(other) - share(own) >= 0.4


def _score_clock_part(part: SharedColumn, own: SharedColumn, other: SharedColumn) -> float:
    """A time joins its date where the other list writes them as one."""

    def is_timed(column: SharedColumn) -> bool:
        times = [column.text(row)[11:16] for row in column.rows]
        return sum(time not in ("", "00:00") for time in times) >= len(times) / 3

    if not own.form == other.form == "date" or is_timed(own) or not is_timed(other):
        return 0
    if any(field.form == "clock" for field in own.fields):
        return 0
    minutes = {f"minute {int(t[:2]) * 60 + int(t[3:])}" for t in _times(other)}
    return 0.5 + fmean([token in minutes for token in part.vocabulary.elements()] or [0])


def _times(column: SharedColumn) -> set[str]:
    times = {column.text(row)[11:16] for row in column.rows}
    return {time for time in times if len(time) == 5 and time.replace(":", "").isdecimal()}


def set_aside_repeats(
    lists: Sequence[list[ListColumn]], samples: Mapping[int, Sequence[int]]
) -> None:
    """Takes out `given` and `family` beside a full name that some rows have without them."""
    headers = [{field.header for field in fields} for fields in lists]
    for owner, fields in enumerate(lists):
        for whole in [field for field in fields if field.form == "words"]:
            rows = [row for row in samples[owner][: 5 * _ROWS] if whole.texts[row]]
            others = [own for own in headers if whole.header in own]
            parts = _find_parts(whole, fields, rows[:_ROWS]) if whole in fields else []
            names = {part.header for part in parts}
            bare = sum(not any(part.texts[row] for part in parts) for row in rows)
            if parts and (bare > len(rows) / 10 or any(map(names.isdisjoint, others))):
                whole.repeats = tuple(name for part in parts for name in part.columns)
                fields[:] = [field for field in fields if field not in parts]


def _find_parts(
    whole: ListColumn, fields: Sequence[ListColumn], rows: Sequence[int]
) -> list[ListColumn]:
    """The fields that together say most of what `whole` says, if there are two or more."""

    def share_within(part: ListColumn) -> float:
        pairs = ((part.tokens(row), whole.tokens(row)) for row in rows)
        return fmean([len(a & b) / len(a) for a, b in pairs if a] or [0])

    parts = [field for field in fields if field is not whole and share_within(field) >= 0.7]
    said = ((whole.tokens(row), set().union(*(p.tokens(row) for p in parts))) for row in rows)
    covered = fmean([len(a & b) / len(a) for a, b in said if a and b] or [0])
    return parts if len(parts) > 1 and covered >= 0.6 else []
