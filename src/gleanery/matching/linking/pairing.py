"""Decides which columns of two lists hold the same thing, also where one list has it in parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations, product
from statistics import fmean

from gleanery.matching.linking.fields import (
    NAME_PARTS,
    NAMES,
    PLACES,
    ListField,
    Tokens,
    header_likeness,
)
from gleanery.matching.linking.likeness import (
    ENOUGH_PAIRS,
    Basis,
    ColumnLink,
    Columns,
    PairAgreement,
    PairedValues,
    SharedColumn,
    containment,
    familiarity,
    find_likely_pairs,
    overlap,
    span_overlap,
)

_GENERATION = 15  # years
_MIN_LIFT = 0.2
_MIN_VOCABULARY = 0.2
_MIN_FAMILIARITY = 0.15
_MIXED_FORMS = [
    {"date", "year"}, {"year", "number"}, {"year", "code"}, {"number", "code"}, {"code", "phone"},
    {"code", "words"}, {"number", "words"}, {"phone", "number"},
]  # fmt: skip

_MIN_EXPLAINED = 0.4
_CONTACTS = ("email", "phone", "url")

_ROWS = 60


def is_clearly_refuted(link: ColumnLink) -> bool:
    """As `is_refuted`, but columns with the same header need many sure pairs against them.

    A few pairs may be look-alikes, which this very column tells apart.
    """
    rows = min(len(side.rows) for side in link.sides)
    is_backed = link.agreement.sure >= max(ENOUGH_PAIRS, min(rows / 4, 100))
    return is_refuted(link) and (is_backed or not have_same_header(*link.sides))


def is_refuted(link: ColumnLink) -> bool:
    """Whether the columns hold different things, whatever their headers say.

    Alike columns are kept even if they never agree: the rows may be branches, or next year's show.
    """
    a, b = link.sides
    if link.basis in ("values", "user"):
        return False
    if _are_a_generation_apart(a, b):
        return True
    sure = link.agreement.sure
    if not sure or link.agreement.sure_share >= 0.05:
        return False
    topics = a.topics | b.topics
    if link.basis == "kind":
        return True
    if topics & {"address", "latitude", "longitude", "price", "amount", *PLACES}:
        return a.form == "words" and sure > 1 and not overlap(a.vocabulary, b.vocabulary)
    if "article" in topics and a.shapes["9" * 13] and b.shapes["9" * 13]:
        return False  # a barcode is the same in every shop
    is_amount = a.form == "number" and not all(map(str.isdecimal, a.vocabulary))
    if a.form in ("code", "number", "url") and min(a.variety, b.variety) > 0.95 and not is_amount:
        return sure >= (ENOUGH_PAIRS if topics & {"article", "model"} else 1)
    if a.form == "words":
        return sure > 1 and overlap(a.vocabulary, b.vocabulary) < 0.05
    is_occasion = a.form in ("date", "clock") and bool(topics & {"start", "when"})
    return link.header < 1 and sure >= ENOUGH_PAIRS and not is_occasion


def _are_a_generation_apart(a: SharedColumn, b: SharedColumn) -> bool:
    """As dates of birth and dates of purchase are."""
    is_long = min(len(a.rows), len(b.rows)) >= 4
    if a.form not in ("date", "year") or not (a.span and b.span and is_long):
        return False
    return max(a.span[0] - b.span[1], b.span[0] - a.span[1]) > _GENERATION


def _names_differ(link: ColumnLink) -> bool:
    """Whether both columns are headed as names, and yet the likely pairs disagree in them."""
    are_names = all(
        s.form == "words" and s.can_name and s.topics & (NAMES | NAME_PARTS) for s in link.sides
    )
    disagree = link.agreement.sure >= 3 and link.agreement.sure_share < 0.05
    return link.basis == "headers" and disagree and are_names


def have_same_header(a: SharedColumn, b: SharedColumn) -> bool:
    return any(f.columns == g.columns and f.header == g.header for f in a.fields for g in b.fields)


def have_one_layout(left: Columns, right: Columns, links: Sequence[ColumnLink]) -> bool:
    """Whether the lists are exports of one table. Headers such as `col7` cannot show that alone."""
    pairs = [(a, b) for a, b in product(left, right) if have_same_header(a, b)]
    if len(pairs) < 0.9 * max(min(len(left), len(right)), 2):
        return False
    named = sum(header_likeness(a.fields[0].header, b.fields[0].header) > 0 for a, b in pairs)
    kept = sum(have_same_header(*link.sides) for link in links)
    is_alike = sum(a.form == b.form for a, b in pairs) >= 0.7 * len(pairs)
    return 2 * named > len(pairs) or (is_alike and 2 * kept >= len(links))


def prefer_same_headers(
    proposed: Sequence[ColumnLink], left: Columns, right: Columns, values: PairedValues
) -> list[ColumnLink]:
    """For two exports of one table: links equal headers, unless the values clearly disagree."""
    links = {
        (link.sides[0], link.sides[1]): link for link in proposed if have_same_header(*link.sides)
    }
    for a, b in product(left, right):
        is_free = a.rule is None and b.rule is None and (a, b) not in links
        if is_free and have_same_header(a, b) and "id" not in (a.form, b.form, *a.topics):
            score = 0.4 + overlap(a.vocabulary, b.vocabulary)
            links[a, b] = ColumnLink([a, b], "headers", score, values.agreement(a, b), 1)
    scores = {side: link.score for link in links.values() for side in link.sides}
    namesakes = dict(links.keys()) | {b: a for a, b in links}
    offered = {tuple(link.sides) for link in proposed}

    def is_plain(link: ColumnLink) -> bool:
        a, b = link.sides
        if a.rule is not None or b.rule is not None:
            return True
        if scores.keys().isdisjoint(link.sides):
            return link.basis != "kind"
        is_swap = (namesakes.get(b), namesakes.get(a)) in offered
        if not is_swap and link.agreement.agreeing < ENOUGH_PAIRS:
            return False
        is_varied = len(a.vocabulary | b.vocabulary) > 3
        rivals = [scores[side] for side in link.sides if side in scores]
        return is_varied and link.score > max(rivals) + (0.3 if link.basis == "values" else 0)

    others = [link for link in proposed if tuple(link.sides) not in links]
    # If two headers were swapped and only one link is clear, the other is taken as a last resort.
    reserves = [
        replace(link, score=-1 / (1 + link.score))
        for link in others
        if not is_plain(link) and all(side in scores for side in link.sides)
    ]
    return [*links.values(), *filter(is_plain, others), *reserves]


def pair_columns(left: Columns, right: Columns) -> list[SharedColumn]:
    """All the columns, with those that hold the same thing joined."""
    values = PairedValues(find_likely_pairs(left, right), left)
    proposed = [link for a, b in product(left, right) if (link := _propose(a, b, values))]
    is_one_layout = have_one_layout(left, right, _choose(proposed))
    if is_one_layout:
        proposed = prefer_same_headers(proposed, left, right, values)
    links = _choose(proposed)
    # Pairs whose names differ are neighbours or relatives, and refute nothing.
    trusted = not any(map(_names_differ, links))
    if trusted:
        fails = is_clearly_refuted if is_one_layout else is_refuted
        links = _choose([link for link in proposed if not fails(link)])
    taken = {side for link in links for side in link.sides}
    spare = [[column for column in side if column not in taken] for side in (left, right)]
    add_parts(links, spare, values, trusted)
    join_addresses(links, values)
    return [link.sides[0].join(link.sides[1], link.basis) for link in links] + spare[0] + spare[1]


def _choose(proposed: Sequence[ColumnLink]) -> list[ColumnLink]:
    chosen: list[ColumnLink] = []
    taken: set[SharedColumn] = set()
    for link in sorted(proposed, key=lambda link: -link.score):
        if taken.isdisjoint(link.sides):
            chosen.append(link)
            taken.update(link.sides)
    return chosen


def _propose(a: SharedColumn, b: SharedColumn, values: PairedValues) -> ColumnLink | None:
    if a.rule is not None and b.rule is not None:
        link = ColumnLink([a, b], "user", float("inf"), PairAgreement())
        return link if a.rule == b.rule else None
    agreement = values.agreement(a, b)
    is_supported = agreement.agreeing >= min(3, max(len(values.pairs) / 2, 1))
    if "id" in (a.form, b.form):
        is_key = agreement.lift >= 0.8 and agreement.agreeing >= ENOUGH_PAIRS
        if is_key and not (_is_in_order(a) or _is_in_order(b)):
            return ColumnLink([a, b], "values", 2 * agreement.lift, agreement)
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
    return ColumnLink([a, b], basis, score + 0.1 * overlap(a.shapes, b.shapes), agreement, header)


def _is_in_order(column: SharedColumn) -> bool:
    """Row numbers agree in two lists that are merely sorted alike."""
    for field in column.fields:
        texts = [(len(text), text) for text in field.texts if text]
        if field.form == "id" and texts in (sorted(texts), sorted(texts, reverse=True)):
            return True
    return False


def _may_follow_headers(a: SharedColumn, b: SharedColumn, header: float, vocabulary: float) -> bool:
    if "id" in a.topics | b.topics:
        return vocabulary > 0 and min(a.variety, b.variety) < 0.9
    if a.form != b.form and {a.form, b.form} != {"date", "year"}:
        return header == 1 or (vocabulary > 0.05 or "words" not in (a.form, b.form))
    # `M` and `F` under one "sex" would differ from every `male` and `female` under the other.
    is_coded = a.form == "words" and min(a.variety, b.variety) < 0.15
    return vocabulary > 0 or not is_coded


def _are_one_kind(a: SharedColumn, b: SharedColumn, vocabulary: float) -> bool:
    forms = {a.form, b.form}
    topics_differ = bool(a.topics and b.topics) and a.topics.isdisjoint(b.topics)
    if forms in ({"email"}, {"phone"}):
        return True
    if forms == {"words"}:
        return _have_like_words(a, b, vocabulary, topics_differ)
    if forms == {"phone", "code"}:
        return not topics_differ and overlap(a.shapes, b.shapes) >= 0.5
    if forms in ({"date"}, {"date", "year"}):
        is_undecided = not topics_differ or "life" in a.topics | b.topics
        return is_undecided and span_overlap(a, b) >= 0.5
    if forms == {"number"} and (a.topics | b.topics) & {"latitude", "longitude"}:
        return not topics_differ and span_overlap(a, b) >= 0.3
    least = {"code": 0.3, "url": 0.05, "clock": 0.3}.get(a.form, 1.1)
    return len(forms) == 1 and not topics_differ and vocabulary >= least


def _have_like_words(
    a: SharedColumn, b: SharedColumn, vocabulary: float, topics_differ: bool
) -> bool:
    if len(a.vocabulary | b.vocabulary) <= 3:
        return False  # one yes and no is like any other
    if topics_differ:
        return vocabulary >= 2 * _MIN_VOCABULARY
    are_people = a.can_name and b.can_name and a.are_people and b.are_people
    is_as_long = max(a.length, b.length) <= 1.5 * min(a.length, b.length)
    is_familiar = is_as_long and familiarity(a, b) >= _MIN_FAMILIARITY
    return vocabulary >= _MIN_VOCABULARY or are_people or is_familiar


def add_parts(
    links: list[ColumnLink], spare: list[list[SharedColumn]], values: PairedValues, trusted: bool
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
    """Joins two links where the lists cut an address differently: before the town, or after."""
    for first, second in permutations(links, 2):
        topics = {topic for link in (first, second) for s in link.sides for topic in s.topics}
        if "address" not in topics or topics & NAMES or "user" in (first.basis, second.basis):
            continue
        for side in (0, 1):
            known = first.sides[side], second.sides[1 - side]
            found = values.explained(second.sides[side], first.sides[1 - side], *known)
            if found.lift >= 0.3 and found.agreeing >= 3:
                halves = zip(first.sides, second.sides, strict=True)
                first.sides = [a.join(b, first.basis) for a, b in halves]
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
    if part.form == "words" and part.topics & NAME_PARTS and own.topics & NAME_PARTS:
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
    return _mean_share((part.tokens(row), own.tokens(row)) for row in part.rows[:100]) > 0.6


def _mean_share(pairs: Iterable[tuple[Tokens, Tokens]]) -> float:
    """The mean share of each pair's first tokens that are among its second."""
    return fmean([len(x & y) / len(x) for x, y in pairs if x] or [0])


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
        return sum(time not in ("", "00:00") for time in _times(column)) >= len(column.rows) / 3

    if not own.form == other.form == "date" or is_timed(own) or not is_timed(other):
        return 0
    if any(field.form == "clock" for field in own.fields):
        return 0
    times = {t for t in _times(other) if len(t) == 5 and t.replace(":", "").isdecimal()}
    minutes = {f"minute {int(t[:2]) * 60 + int(t[3:])}" for t in times}
    return 0.5 + fmean([token in minutes for token in part.vocabulary.elements()] or [0])


def _times(column: SharedColumn) -> list[str]:
    return [column.text(row)[11:16] for row in column.rows]


def set_aside_repeats(
    lists: Sequence[list[ListField]], samples: Mapping[int, Sequence[int]]
) -> None:
    """Drops the parts of a value, such as a given name, where the list has it whole more often."""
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


def _find_parts(whole: ListField, fields: list[ListField], rows: list[int]) -> list[ListField]:
    """The fields that together say most of what `whole` says, if there are two or more."""
    parts = [
        part
        for part in fields
        if part is not whole and _mean_share((part.tokens(n), whole.tokens(n)) for n in rows) >= 0.7
    ]
    said = {row: frozenset().union(*(part.tokens(row) for part in parts)) for row in rows}
    covered = _mean_share((whole.tokens(row), tokens) for row, tokens in said.items() if tokens)
    return parts if len(parts) > 1 and covered >= 0.6 else []
