"""Finds the title that each date belongs to.

Like dates are taken together, and paired with the one style of title that suits them best. That
serves for cards, for titles under a day's heading, for dates under a title, and for plain runs of
lines, since in each a date and its title are nearer to each other than to the rest.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import mean

from gleanery.extract.entities.anchors import Anchor
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.titles import Title
from gleanery.html.tree import Element

_LEAST_WORTH = 0.3
_STYLES_TRIED, _ROUNDS, _NEIGHBOURS = 14, 3, 8
_MOST_GROUPS = 300
_FARTHEST = 2_500


@dataclass(eq=False)
class Record:
    title: Title
    anchors: list[Anchor]
    span: tuple[int, int]
    """The text that is about it."""
    holder: Element
    """The smallest element with both the title and a date."""
    is_under_day: bool = False
    worth: float = 0.0


def find_records(page: Page, anchors: list[Anchor], titles: list[Title]) -> list[list[Record]]:
    """In groups of like records. No two share a title."""
    styles: defaultdict[object, list[Title]] = defaultdict(list)
    for title in titles:
        styles[title.style].append(title)
    alike: defaultdict[object, list[Anchor]] = defaultdict(list)
    for anchor in anchors:
        alike[anchor.style, anchor.is_opening].append(anchor)
    starts, groups = [title.start for title in titles], []
    own = [title.style for title in titles if page.heads(title.element)][:4]
    for left in sorted(alike.values(), key=len, reverse=True)[:_MOST_GROUPS]:
        every = left
        for _ in range(_ROUNDS):
            tried = dict.fromkeys([*own, *_nearby_styles(left, titles, starts)])
            options = [_records(page, every, left, styles[style]) for style in tried]
            if left is not every:  # what is left of a list is not the page's own
                options = [
                    one for one in options if not any(page.heads(r.title.element) for r in one)
                ]
            best = max(options, key=_worth, default=[])
            if not best or mean(record.worth for record in best) < _LEAST_WORTH:
                break
            groups.append(best)
            paired = {anchor for record in best for anchor in record.anchors}
            if not (left := [anchor for anchor in left if anchor not in paired]):
                break
    return _without_rivals(page, groups)


def _nearby_styles(anchors: list[Anchor], titles: list[Title], starts: list[int]) -> list[object]:
    votes: Counter[object] = Counter()
    for anchor in anchors[:: max(1, len(anchors) // 30)]:
        at = bisect_left(starts, anchor.start)
        for title in titles[max(0, at - 3 * _NEIGHBOURS) : at + _NEIGHBOURS]:
            votes[title.style] += max(1, round(10 * title.score + 15))
    return [style for style, _ in votes.most_common(_STYLES_TRIED)]


def _records(
    page: Page, every: list[Anchor], wanted: list[Anchor], titles: list[Title]
) -> list[Record]:
    """What pairing the anchors with these like titles would give."""
    dated = _counts([anchor.holder for anchor in every])
    titled = _counts([title.element for title in titles])
    members: defaultdict[Element, list[Anchor | Title]] = defaultdict(list)
    for anchor in wanted:
        members[_up_to(anchor.holder, titled)].append(anchor)
    for title in titles:
        if (holder := _up_to(title.element, dated)) in members:
            members[holder].append(title)
    records: list[Record] = []
    for holder, inside in members.items():
        inside.sort(key=lambda one: (one.start, isinstance(one, Title)))
        records += _in_holder(page, holder, inside, titled)
    variety = len({record.title.text for record in records}) / max(1, len(records))
    for record in records:
        record.worth = _record_worth(page, record, dated)
        if len(records) > 2:  # titles differ, and halls and genres recur
            record.worth += min(0.6, 2 * variety - 1)
    return [record for record in records if record.worth > -1.5]


def _counts(elements: Sequence[Element]) -> Counter[Element]:
    counts = Counter(elements)
    for element in elements:
        counts.update(element.ancestors())
    return counts


def _up_to(element: Element, holders: Counter[Element]) -> Element:
    while element not in holders and element.parent:
        element = element.parent
    return element


def _in_holder(
    page: Page, holder: Element, inside: list[Anchor | Title], titled: Counter[Element]
) -> Iterator[Record]:
    titles = [one for one in inside if isinstance(one, Title)]
    anchors = [one for one in inside if isinstance(one, Anchor)]
    if not titles:
        return
    if len(titles) == 1 and (titled[holder] == 1 or len(anchors) == 1):
        whole = _widened(page, holder, titled)
        yield Record(titles[0], anchors, page.lines.span(whole), holder)
        return
    runs = [list(run) for _, run in groupby(inside, key=type)]
    is_date_first = _is_date_first(runs)
    runs = runs[isinstance(runs[0][0], Anchor) != is_date_first :]
    limit = page.lines.span(holder)[1]
    for at in range(0, len(runs) - 1, 2):
        end = runs[at + 2][0].start if at + 2 < len(runs) else limit
        days = [one for one in (*runs[at], *runs[at + 1]) if isinstance(one, Anchor)]
        names = [one for one in (*runs[at], *runs[at + 1]) if isinstance(one, Title)]
        if not is_date_first:
            yield Record(names[-1], days, (names[-1].start, end), holder)
        elif len(names) > 1 and (spans := _items_of_day(page, days[-1], names, end, titled)):
            for name, span in zip(names, spans, strict=True):
                yield Record(name, days[-1:], span, holder, is_under_day=True)
        else:
            same_line = page.lines.line_at(days[-1].start).start
            days = [day for day in days if day.start >= same_line]
            yield Record(names[0], days, (days[0].start, end), holder)


def _is_date_first(runs: list[list[Anchor | Title]]) -> bool:
    opens_with_date = isinstance(runs[0][0], Anchor)
    if opens_with_date or len(runs) % 2 == 0:
        return opens_with_date
    # There is a title at both ends, so one of them is a stray: the nearer side wins.
    gaps = [after[0].start - before[-1].end for before, after in pairwise(runs)]
    return sum(gaps[1::2]) < sum(gaps[::2])


def _widened(page: Page, holder: Element, titled: Counter[Element]) -> Element:
    """The whole card, of which the title and the date may be one corner."""
    while holder.parent and titled[holder.parent] == 1 and holder.tag not in ("article", "li"):
        if holder.parent.length > holder.length + _FARTHEST or holder.parent is page.tree.root:
            break
        holder = holder.parent
    return holder


def _items_of_day(
    page: Page, day: Anchor, names: list[Title], end: int, titled: Counter[Element]
) -> list[tuple[int, int]] | None:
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


def _record_worth(page: Page, record: Record, dated: Counter[Element]) -> float:
    title = record.title
    gap = min(max(a.start - title.end, title.start - a.end) for a in record.anchors)
    if record.is_under_day:
        return title.score
    is_heading = page.heads(title.element)
    if gap > _FARTHEST * (1 + 2 * is_heading):
        return -9
    if len(record.anchors) > 2 and record.anchors[0].mention.is_bare and not is_heading:
        return -9
    crowd = 1.0 * (dated[record.holder] > len(record.anchors) and title.score < 1)
    return title.score - min(gap / 250, 1.5 if is_heading else 4) - crowd


def _worth(records: list[Record]) -> float:
    """A date with a title of its own counts for more than one that shares it with others."""
    return sum(
        record.worth + 1.5
        if (days := len({anchor.mention.first for anchor in record.anchors})) == 1
        else (min(record.worth, 3) + 1.5) * (0.75 + 0.25 * days)
        for record in records
    )


def _without_rivals(page: Page, groups: list[list[Record]]) -> list[list[Record]]:
    """A card's second date, as in a badge or a footnote, makes no second event."""

    def rank(group: list[Record]) -> tuple[bool, int, bool, float]:
        first = group[0].anchors[0]
        worth = mean(record.worth for record in group) + 0.5 * bool(first.mention.last)
        return first.is_opening, -len(group), group[0].is_under_day, -worth

    taken: dict[Element, list[Record]] = defaultdict(list)
    kept = []
    for group in sorted(groups, key=rank):
        own = []
        for record in group:
            rivals = [*taken.get(record.title.element, ()), *taken.get(record.holder, ())]
            rival = next((r for r in rivals if _is_rival(r, record)), None)
            if rival is None:
                own.append(record)
            elif rival.title.element is record.title.element and not record.anchors[0].is_opening:
                is_in_card = rival.span[0] <= record.anchors[0].start < rival.span[1]
                if is_in_card or page.heads(rival.title.element):
                    _take_over(rival, record.anchors)
        for record in own:
            for element in {record.title.element, record.holder}:
                taken[element].append(record)
        kept += [own] * bool(own)
    return kept


def _take_over(record: Record, anchors: list[Anchor]) -> None:
    """A second statement of the dates may have their times, or more of them."""
    days = {anchor.mention.first for anchor in record.anchors}
    if any(anchor.mention.last for anchor in (*record.anchors, *anchors)):
        record.anchors = sorted([*record.anchors, *anchors], key=lambda anchor: anchor.start)
    elif days < {anchor.mention.first for anchor in anchors}:
        record.anchors = anchors
    elif days == {anchor.mention.first for anchor in anchors}:
        record.anchors = [*record.anchors, *anchors] if len(days) == 1 else record.anchors


def _is_rival(first: Record, second: Record) -> bool:
    return first.title.element is second.title.element or (
        first.span[0] <= second.title.start < first.span[1]
        and second.span[0] <= first.title.start < second.span[1]
    )
