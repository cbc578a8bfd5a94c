"""Finds the title that each date belongs to.

Dates of one style are taken together, and paired with the one style of title that suits them best.
That serves for cards, for titles under a day's heading, for dates under a title, and for plain runs
of lines, since in each a date and its title are nearer to each other than to the rest.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import mean

from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.lines import Span
from gleanery.extract.entities.page import TextPage
from gleanery.html.tree import Element

_MIN_SCORE = 0.3
_STYLES_TRIED, _ROUNDS, _NEIGHBOURS = 14, 3, 8
_MAX_GROUPS = 300
_MAX_DISTANCE = 2_500
_REJECTED = -9


@dataclass(eq=False)
class EventRecord:
    """A title with its dates, which may or may not be an event."""

    title: Title
    anchors: list[DateAnchor]
    span: Span
    """The text that is about it."""
    holder: Element
    """The smallest element with both the title and a date."""
    is_under_day: bool = False
    score: float = 0.0


def find_records(
    page: TextPage, anchors: list[DateAnchor], titles: list[Title]
) -> list[list[EventRecord]]:
    """The records, in groups of one style. No two share a title."""
    styles: defaultdict[object, list[Title]] = defaultdict(list)
    for title in titles:
        styles[title.style].append(title)
    alike: defaultdict[object, list[DateAnchor]] = defaultdict(list)
    for anchor in anchors:
        alike[anchor.style, anchor.is_opening].append(anchor)
    starts, groups = [title.start for title in titles], []
    heading_styles = [title.style for title in titles if title.is_heading][:4]
    for every in sorted(alike.values(), key=len, reverse=True)[:_MAX_GROUPS]:
        left = every
        for _ in range(_ROUNDS):
            tried = dict.fromkeys([*heading_styles, *_nearby_styles(left, titles, starts)])
            options = [_pair(page, every, left, styles[style]) for style in tried]
            if left is not every:  # the leftovers of a list are not the dates of the page's subject
                options = [option for option in options if not has_subject(option)]
            best = max(options, key=_score_group, default=[])
            if not best or mean(record.score for record in best) < _MIN_SCORE:
                break
            groups.append(best)
            paired = {anchor for record in best for anchor in record.anchors}
            if not (left := [anchor for anchor in left if anchor not in paired]):
                break
    return _drop_duplicates(groups)


def has_subject(records: list[EventRecord]) -> bool:
    """Whether one of the records has the page's main heading for its title."""
    return any(record.title.is_heading for record in records)


def _nearby_styles(
    anchors: list[DateAnchor], titles: list[Title], starts: list[int]
) -> list[object]:
    votes: Counter[object] = Counter()
    for anchor in anchors[:: max(1, len(anchors) // 30)]:
        at = bisect_left(starts, anchor.start)
        for title in titles[max(0, at - 3 * _NEIGHBOURS) : at + _NEIGHBOURS]:
            votes[title.style] += max(1, round(10 * title.score + 15))
    return [style for style, _ in votes.most_common(_STYLES_TRIED)]


def _pair(
    page: TextPage, every: list[DateAnchor], wanted: list[DateAnchor], titles: list[Title]
) -> list[EventRecord]:
    """The records that these titles would make with `wanted`, a part of `every` anchor."""
    dated = _count_within([anchor.holder for anchor in every])
    titled = _count_within([title.element for title in titles])
    members: defaultdict[Element, list[DateAnchor | Title]] = defaultdict(list)
    for anchor in wanted:
        members[_nearest_holder(anchor.holder, titled)].append(anchor)
    for title in titles:
        if (holder := _nearest_holder(title.element, dated)) in members:
            members[holder].append(title)
    records: list[EventRecord] = []
    for holder, inside in members.items():
        inside.sort(key=lambda one: (one.start, isinstance(one, Title)))
        records += _pair_in_holder(page, holder, inside, titled)
    variety = len({record.title.text for record in records}) / max(1, len(records))
    for record in records:
        record.score = _score_record(record, dated)
        if len(records) > 2:  # titles differ, and halls and genres recur
            record.score += min(0.6, 2 * variety - 1)
    return [record for record in records if record.score > -1.5]


def _count_within(elements: Sequence[Element]) -> Counter[Element]:
    """For each element of the page, how many of these it is or contains."""
    counts = Counter(elements)
    for element in elements:
        counts.update(element.ancestors())
    return counts


def _nearest_holder(element: Element, holders: Counter[Element]) -> Element:
    while element not in holders and element.parent:
        element = element.parent
    return element


def _pair_in_holder(
    page: TextPage, holder: Element, inside: list[DateAnchor | Title], titled: Counter[Element]
) -> Iterator[EventRecord]:
    anchors, titles = _by_type(inside)
    if not titles:
        return
    if len(titles) == 1 and (titled[holder] == 1 or len(anchors) == 1):
        whole = _whole_card(page, holder, titled)
        yield EventRecord(titles[0], anchors, page.lines.span(whole), holder)
        return
    runs = [list(run) for _, run in groupby(inside, key=type)]
    is_date_first = _is_date_first(runs)
    if isinstance(runs[0][0], DateAnchor) != is_date_first:
        runs = runs[1:]
    limit = page.lines.span(holder)[1]
    for at in range(0, len(runs) - 1, 2):
        end = runs[at + 2][0].start if at + 2 < len(runs) else limit
        days, names = _by_type([*runs[at], *runs[at + 1]])
        if not is_date_first:
            yield EventRecord(names[-1], days, (names[-1].start, end), holder)
        elif len(names) > 1 and (spans := _items_of_day(page, days[-1], names, end, titled)):
            for name, span in zip(names, spans, strict=True):
                yield EventRecord(name, days[-1:], span, holder, is_under_day=True)
        else:
            same_line = page.lines.line_at(days[-1].start).start
            days = [day for day in days if day.start >= same_line]
            yield EventRecord(names[0], days, (days[0].start, end), holder)


def _by_type(mixed: list[DateAnchor | Title]) -> tuple[list[DateAnchor], list[Title]]:
    anchors = [one for one in mixed if isinstance(one, DateAnchor)]
    return anchors, [one for one in mixed if isinstance(one, Title)]


def _is_date_first(runs: list[list[DateAnchor | Title]]) -> bool:
    opens_with_date = isinstance(runs[0][0], DateAnchor)
    if opens_with_date or len(runs) % 2 == 0:
        return opens_with_date
    # There is a title at both ends, so one of them is a stray: the nearer side wins.
    gaps = [after[0].start - before[-1].end for before, after in pairwise(runs)]
    return sum(gaps[1::2]) < sum(gaps[::2])


def _whole_card(page: TextPage, holder: Element, titled: Counter[Element]) -> Element:
    """The whole card, of which the title and the date may be one corner."""
    while holder.parent and titled[holder.parent] == 1 and holder.tag not in ("article", "li"):
        if holder.parent.length > holder.length + _MAX_DISTANCE or holder.parent is page.tree.root:
            break
        holder = holder.parent
    return holder


def _items_of_day(
    page: TextPage, day: DateAnchor, names: list[Title], end: int, titled: Counter[Element]
) -> list[Span] | None:
    """The text of each of several events under one day, or None if they are lines of one."""
    lines, spans = page.lines, []
    line = lines.line_at(day.start)
    if day.mention.last or page.clocks_in(line.start, line.end):
        return None
    for name, following in zip(names, [*(n.start for n in names[1:]), end], strict=True):
        item = name.element
        while item.parent and titled[item.parent] == 1 and not item.parent.contains(day.holder):
            item = item.parent
        start, stop = lines.span(item)
        if titled[item] > 1 or stop - start < len(name.text) + 4:
            start, stop = lines.line_at(name.start + 1).start, following
        spans.append((start, stop))
    if sum(any(m.first.day for m in page.mentions_in(*span)) for span in spans) > len(spans) / 2:
        return None  # they have days of their own
    is_timed = sum(bool(page.clocks_in(*span)) for span in spans) > len(spans) / 2
    is_listed = (
        all(n.score >= 2 and n.element.link for n in names) and names[0].start < day.end + 80
    )
    return spans if is_timed or is_listed else None


def _score_record(record: EventRecord, dated: Counter[Element]) -> float:
    title = record.title
    gap = min(max(a.start - title.end, title.start - a.end) for a in record.anchors)
    if record.is_under_day:
        return title.score
    if gap > _MAX_DISTANCE * (3 if title.is_heading else 1):
        return _REJECTED
    if len(record.anchors) > 2 and record.anchors[0].mention.is_bare and not title.is_heading:
        return _REJECTED
    is_crowded = dated[record.holder] > len(record.anchors) and title.score < 1
    return title.score - min(gap / 250, 1.5 if title.is_heading else 4) - (1 if is_crowded else 0)


def _score_group(records: list[EventRecord]) -> float:
    """A date with a title of its own counts for more than one that shares it with others."""

    def weigh(record: EventRecord) -> float:
        days = len({anchor.mention.first for anchor in record.anchors})
        if days == 1:
            return record.score + 1.5
        return (min(record.score, 3) + 1.5) * (0.75 + 0.25 * days)

    return sum(map(weigh, records))


def _drop_duplicates(groups: list[list[EventRecord]]) -> list[list[EventRecord]]:
    """A card's second date, as in a badge or a footnote, makes no second event."""

    def rank(group: list[EventRecord]) -> tuple[bool, int, bool, float]:
        first = group[0].anchors[0]
        score = mean(record.score for record in group) + 0.5 * bool(first.mention.last)
        return first.is_opening, -len(group), group[0].is_under_day, -score

    taken: dict[Element, list[EventRecord]] = defaultdict(list)
    kept = []
    for group in sorted(groups, key=rank):
        own = []
        for record in group:
            earlier = [*taken.get(record.title.element, ()), *taken.get(record.holder, ())]
            original = next((r for r in earlier if _is_duplicate(r, record)), None)
            if original is None:
                own.append(record)
            elif (
                original.title.element is record.title.element and not record.anchors[0].is_opening
            ):
                is_in_card = original.span[0] <= record.anchors[0].start < original.span[1]
                if is_in_card or original.title.is_heading:
                    _merge_anchors(original, record.anchors)
        for record in own:
            for element in {record.title.element, record.holder}:
                taken[element].append(record)
        if own:
            kept.append(own)
    return kept


def _merge_anchors(record: EventRecord, anchors: list[DateAnchor]) -> None:
    """Add a second statement of the record's dates, which may have times, or more days."""
    days = {anchor.mention.first for anchor in record.anchors}
    if any(anchor.mention.last for anchor in (*record.anchors, *anchors)):
        record.anchors = sorted([*record.anchors, *anchors], key=lambda anchor: anchor.start)
    elif days < {anchor.mention.first for anchor in anchors}:
        record.anchors = anchors
    elif days == {anchor.mention.first for anchor in anchors}:
        record.anchors = [*record.anchors, *anchors] if len(days) == 1 else record.anchors


def _is_duplicate(first: EventRecord, second: EventRecord) -> bool:
    return first.title.element is second.title.element or (
        first.span[0] <= second.title.start < first.span[1]
        and second.span[0] <= first.title.start < second.span[1]
    )
