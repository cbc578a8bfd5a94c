"""Joins the titles, dates and times of a page's text into records, which may be events.

Dates of one style are taken together, and paired with the one style of title that suits them best.
That serves for cards, for titles under a day's heading, for dates under a title, and for plain runs
of lines, since in each a date and its title are nearer to each other than to the rest.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import fmean, median_low

from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.days import find_day_items
from gleanery.extract.entities.events.titles import REACH, TITLE_MODEL, Title
from gleanery.extract.entities.events.wording import PERFORMANCES, RECURRING
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.vocabulary import normalize
from gleanery.extract.weights import Features
from gleanery.html.tree import Element

_MIN_SCORE = 0.3
_STYLES_TRIED, _ROUNDS, _NEIGHBOURS = 14, 3, 8
_MAX_GROUPS = 300
_SURE_SUBJECT = 3.5
_MIN_RECORD_SCORE = -1.5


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
    features: Features = field(default_factory=dict)
    """Those of its pairing, which count besides the title's own."""
    score: float = 0.0
    lead: float = 9.0
    """By how much the next best title for its date scores less."""


def find_records(
    page: TextPage, anchors: list[DateAnchor], titles: list[Title]
) -> list[list[EventRecord]]:
    """The records, in groups of one style. No two share a title."""
    groups = []
    for pairer in make_pairers(page, anchors, titles):
        left = pairer.anchors
        for _ in range(_ROUNDS):
            options = pairer.options(left)
            if left is not pairer.anchors:  # a list's leftovers are not the subject's dates
                options = [option for option in options if not has_subject(option)]
            best = max(options, key=score_group, default=[])
            if not best or fmean(record.score for record in best) < _MIN_SCORE:
                break
            _set_leads(best, options)
            groups.append(best)
            paired = {anchor for record in best for anchor in record.anchors}
            if not (left := [anchor for anchor in left if anchor not in paired]):
                break
    return _drop_duplicates(groups)


def make_pairers(
    page: TextPage, anchors: list[DateAnchor], titles: list[Title]
) -> Iterator["Pairer"]:
    """One for each style of date, the most frequent first."""
    alike: defaultdict[object, list[DateAnchor]] = defaultdict(list)
    for anchor in anchors:
        alike[anchor.style, anchor.is_opening].append(anchor)
    # Lone dates at the same depth are a list whose every card has classes of its own.
    lone: defaultdict[object, list[DateAnchor]] = defaultdict(list)
    for first, *others in alike.values():
        if not others and not first.is_opening:
            lone[first.style[0]].append(first)
    lists = [group for group in lone.values() if len({a.mention.first for a in group}) > 2]
    days = _count_within([anchor.holder for anchor in anchors])
    if lists:
        classless = _TitleStyles(titles, lambda title: (title.style[0], *title.style[2:]))
        yield from (Pairer(page, group, classless, days) for group in lists[:_MAX_GROUPS])
    listed = {anchor for group in lists for anchor in group}
    styles = _TitleStyles(titles, lambda title: title.style)
    for every in sorted(alike.values(), key=len, reverse=True)[:_MAX_GROUPS]:
        if every[0] not in listed:
            yield Pairer(page, every, styles, days)


def has_subject(records: list[EventRecord]) -> bool:
    """Whether one of the records has the page's main heading for its title."""
    return any(record.title.is_heading for record in records)


def _set_leads(best: list[EventRecord], options: list[list[EventRecord]]) -> None:
    chosen = {record.anchors[0]: record for record in best}
    for rival in (record for option in options if option is not best for record in option):
        if (record := chosen.get(rival.anchors[0])) and rival.title.text != record.title.text:
            record.lead = min(record.lead, record.score - rival.score)


class _TitleStyles:
    """The page's titles, by style."""

    def __init__(self, titles: list[Title], style_of: Callable[[Title], object]) -> None:
        self._style_of = style_of
        self._titles, self._starts = titles, [title.start for title in titles]
        self._of_headings = [style_of(title) for title in titles if title.is_heading][:4]
        self.has_subject = any(t.is_heading and t.score > _SURE_SUBJECT for t in titles)
        self._counts: dict[object, Counter[Element]] = {}
        self._alike: defaultdict[object, list[Title]] = defaultdict(list)
        for title in titles:
            self._alike[style_of(title)].append(title)

    def near(self, anchors: list[DateAnchor]) -> Iterator[tuple[list[Title], Counter[Element]]]:
        """The titles of each style worth trying, and how many of them each element holds."""
        votes: Counter[object] = Counter()
        for anchor in anchors[:: max(1, len(anchors) // 30)]:
            at = bisect_left(self._starts, anchor.start)
            for title in self._titles[max(0, at - 3 * _NEIGHBOURS) : at + _NEIGHBOURS]:
                if title.score > _MIN_RECORD_SCORE - 1:
                    votes[self._style_of(title)] += max(1, round(10 * title.score + 15))
        voted = [style for style, _ in votes.most_common(_STYLES_TRIED)]
        for style in dict.fromkeys([*self._of_headings, *voted]):
            if style not in self._counts:
                self._counts[style] = _count_within([one.element for one in self._alike[style]])
            yield self._alike[style], self._counts[style]


class Pairer:
    """Pairs the dates of one style with titles."""

    def __init__(
        self,
        page: TextPage,
        anchors: list[DateAnchor],
        styles: _TitleStyles,
        days: Counter[Element],
    ) -> None:
        """`days` counts the dates of every style that each element holds."""
        self._page, self.anchors, self._styles, self._days = page, anchors, styles, days
        self._dated = _count_within([anchor.holder for anchor in anchors])
        heading = page.section_heading(anchors[0].start)
        self._is_tour = (
            styles.has_subject and not page.is_home and bool(PERFORMANCES.fullmatch(heading))
        )
        """Whether these are the dates of the page's subject, with a town or a hall beside each."""

    def options(self, wanted: list[DateAnchor]) -> list[list[EventRecord]]:
        """The records that each style of title would make with these of the dates."""
        return [self._pair(wanted, *style) for style in self._styles.near(wanted)]

    def _pair(
        self, wanted: list[DateAnchor], titles: list[Title], titled: Counter[Element]
    ) -> list[EventRecord]:
        members: defaultdict[Element, list[DateAnchor | Title]] = defaultdict(list)
        if related := any(title.is_heading for title in titles) and self._page.related_sections:
            wanted = [a for a in wanted if related.isdisjoint(a.holder.with_ancestors())]
        for anchor in wanted:
            members[_nearest_holder(anchor.holder, titled)].append(anchor)
        for title in titles:
            if (holder := _nearest_holder(title.element, self._dated)) in members:
                members[holder].append(title)
        records: list[EventRecord] = []
        for holder, inside in members.items():
            inside.sort(key=lambda one: (one.start, isinstance(one, Title)))
            records += _pair_in_holder(self._page, holder, inside, titled)
        if len(records) < len(titles):
            records = _add_later_rows(self._page, records, titles, titled)
        self._score(records)
        return [r for r in records if r.score > _MIN_RECORD_SCORE and _is_possible(r)]

    def _score(self, records: list[EventRecord]) -> None:
        is_series, line_of = len(records) > 2, self._page.lines.number_at
        variety = len({record.title.text for record in records}) / max(1, len(records))
        steps = [line_of(r.title.start) - line_of(r.anchors[0].start) for r in records]
        usual = Counter(steps)
        for record, step in zip(records, steps, strict=True):
            title, anchors = record.title, record.anchors
            # Titles differ, and halls and genres recur.
            features = {"variety": min(0.6, 2 * variety - 1) * is_series}
            features["beside_a_tour_date"] = self._is_tour and not (
                title.is_heading or title.features.get("heading")
            )
            if not record.is_under_day:
                is_regular = is_series and abs(step) < 3 and usual[step] > 0.7 * len(records)
                is_shared = self._dated[record.holder] > len(anchors)
                runs = {(a.mention.first, a.mention.last) for a in anchors if a.mention.last}
                features["distance"] = min(_gap(record) / 250, _most_for_distance(record))
                features["crowded"] = is_shared and title.score < 1 and not is_regular
                is_taken = _nearest_holder(title.element, self._days).depth > record.holder.depth
                features["has_a_nearer_date"] = is_taken and not (is_series or title.is_heading)
                features["after_all_its_dates"] = (
                    len(anchors) > 1 and title.start > anchors[-1].end and _gap(record) > 10
                )
                features["subject_of_labelled_date"] = (
                    title.is_heading and len(self.anchors) == 1 and anchors[0].is_labelled
                )
                features["home_heading_for_many"] = (
                    self._page.is_home and title.is_heading and len(anchors) > 2
                )
                features["several_runs"] = len(runs) > 1
                features["site_name_for_many"] = len(anchors) > 1 and title.features["site_name"]
            record.features = features
            record.score = title.score + TITLE_MODEL.log_odds(features)


def _count_within(elements: Sequence[Element]) -> Counter[Element]:
    """For each element of the page, how many of these it is or contains."""
    return Counter(holder for element in elements for holder in element.with_ancestors())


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
        whole = _whole_card(holder, titled)
        yield EventRecord(titles[0], anchors, page.lines.span(whole), holder)
        return
    runs = [list(run) for _, run in groupby(inside, key=type)]
    is_date_first, lead = _is_date_first(runs), _titles_before_a_date(runs)
    if isinstance(runs[0][0], DateAnchor) != is_date_first:
        runs = runs[1:]
    limit = page.lines.span(holder)[1]
    for at in range(0, len(runs) - 1, 2):
        end = runs[at + 2][0].start if at + 2 < len(runs) else limit
        days, names = _by_type([*runs[at], *runs[at + 1]])
        floor = min(-1, max(name.score for name in names))  # a genre or a price in the same style
        names = [name for name in names if name.score >= floor]
        if not is_date_first:
            name = _first_of_bill(page, names) if len(runs) < 4 else names[-min(lead, len(names))]
            yield EventRecord(name, days, (name.start, end), holder)
        elif len(names) > 1 and (items := find_day_items(page, days[-1], names, end, titled)):
            for name, span in items:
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
    if sum(gaps[1::2]) != sum(gaps[::2]):
        return sum(gaps[1::2]) < sum(gaps[::2])
    _, titles = _by_type([run[0] for run in runs])
    return all(title.score < 1 for title in titles)  # plain lines, after an introduction


def _titles_before_a_date(runs: list[list[DateAnchor | Title]]) -> int:
    """How many lines of one style open each record, where those come before the date."""
    lengths = [len(run) for run in runs[1:-1] if isinstance(run[0], Title)]
    trailing = len(runs[-1]) if isinstance(runs[-1][0], Title) else 0
    return max(1, median_low(lengths or [1]) - trailing)


def _first_of_bill(page: TextPage, names: list[Title]) -> Title:
    """The first of the names that stand line under line before a date."""
    first = names[-1]
    for name in reversed(names[-6:-1]):
        is_above = page.lines.number_at(first.start) - page.lines.number_at(name.start) == 1
        if not is_above or name.score < first.score - 0.5:
            break
        first = name
    return first


def _add_later_rows(
    page: TextPage, records: list[EventRecord], titles: list[Title], titled: Counter[Element]
) -> list[EventRecord]:
    """Add the rows with a time and no date, where only the first row of a day has it."""
    by_title, added = {record.title: record for record in records}, []
    above: EventRecord | None = None
    for title in titles:
        if title in by_title or above is None:
            above = by_title.get(title)
            continue
        day, card = above.anchors[-1], _whole_card(above.holder, titled)
        row = next((e for e in title.element.with_ancestors() if e.path == card.path), card)
        span = page.lines.span(row)
        is_next = row is not card and titled[row] == 1 and span[0] - above.span[1] < 5
        is_heading = day.start < above.title.start and not day.mention.last
        is_timed = page.clocks_in(*span) and page.clocks_in(*above.span)
        if is_next and is_heading and is_timed and not page.mentions_in(*span):
            if not RECURRING.search(normalize(page.text[span[0] : span[1]][:200])):
                above = EventRecord(title, [day], span, row, is_under_day=True)
                added.append(above)
                continue
        above = None
    return sorted([*records, *added], key=lambda record: record.title.start) if added else records


def _whole_card(holder: Element, titled: Counter[Element]) -> Element:
    """The whole card, of which the title and the date may be one corner."""
    while holder.parent and titled[holder.parent] == 1 and holder.tag not in ("article", "li"):
        if holder.parent.length > holder.length + REACH or holder.parent.parent is None:
            break
        holder = holder.parent
    return holder


def _gap(record: EventRecord) -> int:
    title = record.title
    return min(max(a.start - title.end, title.start - a.end) for a in record.anchors)


def _most_for_distance(record: EventRecord) -> float:
    """A long description may stand between a heading and the date below it."""
    is_above = record.title.features.get("heading") and record.title.end < record.anchors[0].start
    return 1.5 if record.title.is_heading else 2.5 if is_above else 4


def _is_possible(record: EventRecord) -> bool:
    is_heading, anchors = record.title.is_heading, record.anchors
    if record.is_under_day:
        return True
    is_calendar = len(anchors) > 2 and anchors[0].mention.is_bare and not is_heading
    return not is_calendar and _gap(record) <= REACH * (3 if is_heading else 1)


def score_group(records: list[EventRecord]) -> float:
    """A date with a title of its own counts for more than one that shares it with others."""

    def weigh(record: EventRecord) -> float:
        days = len({anchor.mention.first for anchor in record.anchors})
        if days == 1:
            return record.score + 1.5
        return (min(record.score, 3) + 1.5) * (0.75 + 0.25 * days)

    if len(records) > 1 and len({record.anchors[0] for record in records}) == 1:
        return max(map(weigh, records)) + 2  # they may be the acts of the page's subject
    return sum(map(weigh, records))


def _drop_duplicates(groups: list[list[EventRecord]]) -> list[list[EventRecord]]:
    """A card's second date, as in a badge or a footnote, makes no second event."""

    def rank(group: list[EventRecord]) -> tuple[bool, int, bool, float]:
        first = group[0].anchors[0]
        score = fmean(record.score for record in group) + 0.5 * bool(first.mention.last)
        score += 0.5 * first.is_labelled - 3 * first.is_post_date
        return first.is_opening or first.is_post_date, -len(group), group[0].is_under_day, -score

    taken: dict[Element, list[EventRecord]] = defaultdict(list)
    kept = []
    for group in sorted(groups, key=rank):
        own = []
        for record in group:
            earlier = [*taken.get(record.title.element, ()), *taken.get(record.holder, ())]
            original = next((r for r in earlier if _is_duplicate(r, record)), None)
            if original is None:
                own.append(record)
            elif original.title.element is record.title.element:
                first = record.anchors[0]
                is_in_card = original.span[0] <= first.start < original.span[1]
                if (is_in_card or original.title.is_heading) and not first.is_opening:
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
    if anchors[0].is_post_date:
        return
    if any(anchor.mention.last for anchor in (*record.anchors, *anchors)):
        record.anchors = sorted([*record.anchors, *anchors], key=lambda anchor: anchor.start)
    elif days < {anchor.mention.first for anchor in anchors}:
        record.anchors = anchors
    elif len(days) == 1 and days == {anchor.mention.first for anchor in anchors}:
        record.anchors = [*record.anchors, *anchors]


def _is_duplicate(first: EventRecord, second: EventRecord) -> bool:
    return first.title.element is second.title.element or (
        first.span[0] <= second.title.start < first.span[1]
        and second.span[0] <= first.title.start < second.span[1]
    )
