"""The dates that a page displays as those of its events, each with a year."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from gleanery.core.entities.status import in_any_language
from gleanery.extract.entities.calendars import calendar_days, timetable_days
from gleanery.extract.entities.cues import any_of, name_words, plain, words
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.when.days import Day, Mention
from gleanery.html.tree import HEADINGS, Element

_ASIDE = re.compile(
    any_of(
        r"""posted published updated modified edited created added joined submitted reviewed filed
        veroffentlicht aktualisiert erstellt stand publie mis_a_jour publicado actualizado
        pubblicato geplaatst gepubliceerd on_?sale presale pre_sale vorverkauf deadline
        regist\w+_(?:by|closes|opens|ends) apply_by rsvp_by anmeldeschluss anmeldung_bis
        (?:rescheduled|moved|postponed)_from originally(?:_scheduled)? (?:verlegt|verschoben)_vom
        ursprunglich nachholtermin born died geboren released? release_date kinostart sortie
        closed closure geschlossen ferme fermeture cerrado chiuso gesloten copyright effective
        expires? last_post delivery lieferung livraison registration anmeldung inscriptions?
        reply cancellation cancel refunds? refundable stornierung"""
    ).pattern
    + r"(?: \w+){0,2}$"
)
_OPENING = re.compile(
    r"(?:opening|reception|private view|preview|vernissage|eroffnung|finissage|inaugura\w+)"
    r"(?: \w+){0,2}$"
)
_POSTED = words("published pubdate posted updated modified byline lastpost created submitted")
_CODE = words("pre code samp kbd")
_DATED = words("date dates datum day when time fecha data dtstart calendar start")
_ENDING = words("end dtend enddate until to bis")
_ISO_DAY = re.compile(r"((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)(?:[T ]\d\d:\d\d|$)")
_DATE_ATTRIBUTES = ("datetime", "data-date", "data-day", "data-start", "data-start-date")
_SET_OFF = re.compile(r"(?:^|[^\w\s]|\d|\b(?:on|am|vom|ab|le|du|el|del|dal|il|op|from))\s*$", re.I)
_MAX_ANCHORS = 3_000


@dataclass(eq=False)
class Anchor:
    mention: Mention
    holder: Element
    style: tuple[int, tuple[str, ...]]
    """Equal for the dates of like records."""
    is_prose: bool = False
    is_opening: bool = False
    """Whether it is the day of an exhibition's opening, and so second to its run."""
    is_year_assumed: bool = False
    stamp: str = ""
    """The moment that a `datetime` attribute gives."""
    flags: list[str] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.mention.start

    @property
    def end(self) -> int:
        return self.mention.end


def find_anchors(page: Page) -> list[Anchor]:
    """In the page's order. Dates of publication, of sale and the like are left out."""
    if not page.text:
        return []
    written = [replace(m) for m in page.when.mentions[: 2 * _MAX_ANCHORS]]
    stamps = _add_stamps(page, written)
    written = timetable_days(page, sorted(written, key=lambda mention: mention.start))
    mentions = sorted([*written, *calendar_days(page, written)], key=lambda m: m.start)
    anchors = [a for mention in mentions if (a := _anchor(page, mention))]
    for anchor in anchors:
        anchor.stamp = stamps.get(anchor.start, "")
    styles = Counter(a.style for a in anchors if not a.is_prose)
    sure = [a for a in anchors if not a.mention.is_weak or _is_a_date(page, a, styles[a.style])]
    return list(islice(_with_ends(page, sure), _MAX_ANCHORS))


def _add_stamps(page: Page, mentions: list[Mention]) -> dict[int, str]:
    """Let attributes supply the years that the text lacks, and the days that it only hints at."""
    stamps: dict[int, str] = {}
    ends = [mention.end for mention in mentions]
    taken = -1
    for element in page.tree.elements:
        stated = (element.get(name) for name in _DATE_ATTRIBUTES if name in element.attributes)
        found = next(filter(None, map(_ISO_DAY.match, stated)), None)
        if not found or not (day := Day(*map(int, found.groups()))).exists:
            continue
        start, end = page.lines.span(element)
        start += page.text[start : start + 1].isspace()
        if start >= end:
            continue
        at = bisect_left(ends, start + 1)
        if at < len(ends) and (mention := mentions[at]).start < end:
            if mention.numerals and mention.first.swapped[1:] == day[1:] and not mention.last:
                mention.first = mention.first.swapped
            if mention.first[1:] == day[1:]:
                year = mention.first.year or day.year
                mention.first = mention.first._replace(year=year)
                mention.is_weak = mention.is_ambiguous = False
                stamps.setdefault(mention.start, found.string)
        elif start != taken and not _is_an_end(element):
            line = page.lines.line_at(start)
            is_brief = min(end, line.end) - start <= (30 if element.tag == "time" else 6)
            follows = at > 0 and start - ends[at - 1] < 12 and mentions[at - 1].first[1:] == day[1:]
            if not follows and "ago" not in page.text[start : start + 30].split():
                mentions.append(Mention(start, min(end, line.end) if is_brief else start, day))
                stamps[start], taken = found.string, start
    return stamps


def _anchor(page: Page, mention: Mention) -> Anchor | None:
    lines = page.lines
    holder, line = lines.around(mention.start, mention.end), lines.line_at(mention.start)
    if page.is_furniture(holder) or (mention.first.day is None and not mention.last):
        if not (mention.is_end and not page.is_furniture(holder)):
            return None
    if any(element.tag in _CODE for element in (holder, *islice(holder.ancestors(), 2))):
        return None
    is_bare = mention.first.year is None and mention.weekday is None
    if is_bare and mention.numerals[:1] == "." and page.language == "en":
        if not page.clocks_in(line.start, line.end):
            return None  # in English, "24.1." numbers a section
    before = page.text[max(line.start, mention.start - 200) : mention.start]
    label = plain(before[-40:])
    if mention.is_end and any(
        w.end() >= len(before) - 1 for w in in_any_language("postponed").finditer(before)
    ):
        mention.is_end = False  # "postponed until 6 May" names its new day
    if re.search(r"[*†] ?$", before) and (mention.first.year or 9999) < page.today.year - 10:
        return None  # a birth or a death
    if not label and line.start:
        above = lines.line_at(line.start - 1)
        is_label = above.end - above.start < 20 and above.block.tag not in HEADINGS[:3]
        is_label = is_label and (page.text[above.end - 1] == ":" or above.block.tag in ("dt", "th"))
        label = plain(lines.between(above.start, above.end)) if is_label else ""
    near = [holder, *islice(holder.ancestors(), 2)]
    names = {word for element in near if element.length < 150 for word in name_words(element)}
    if _ASIDE.search(label) or (names & _POSTED and not names & {"event", "dtstart"}):
        return None
    after = page.text[mention.end : min(lines.line_at(mention.end).end, mention.end + 200)]
    is_own = len(lines.text_of(holder)) < mention.end - mention.start + 25 and not holder.emphasis
    is_within = not is_own and not _SET_OFF.search(before)
    is_prose = (
        (len(before) > 90 and not is_own and not re.search(r"[|·•–—-] ?$", before))
        or (is_within and (len(before) > 40 or line.block.tag in HEADINGS or len(after) > 60))
        or (len(after) > 70 and re.match(r",? [a-zà-ÿ]+ [a-zà-ÿ]", after) is not None)
        or (len(before) > 25 and not is_own and _is_sentence(before, after))
    )
    style = (line.block.path, line.block.marks[:1])
    return Anchor(mention, holder, style, is_prose, _OPENING.search(label) is not None)


def _is_sentence(before: str, after: str) -> bool:
    is_running = sum(word.islower() for word in before.split()[-6:]) >= 3
    return is_running and before.rstrip()[-1:].isalpha() and "." in after


def _is_a_date(page: Page, anchor: Anchor, alike: int) -> bool:
    """Whether numerals such as 5/6 stand where a date would."""
    line = page.lines.line_at(anchor.start)
    if anchor.is_prose:
        return False
    if page.clocks_in(anchor.end, min(line.end, anchor.end + 6)):
        return True
    near = (anchor.holder, anchor.holder.parent or anchor.holder)
    if any(_DATED.intersection(name_words(element)) for element in near):
        return True
    is_padded = anchor.mention.numerals[:1] == "/" or anchor.end - anchor.start >= 5
    return anchor.start == line.start and alike >= 3 and is_padded


def _with_ends(page: Page, anchors: list[Anchor]) -> Iterator[Anchor]:
    """Join a start to an end that stands in an element or under a label of its own."""
    head: Anchor | None = None
    for anchor in anchors:
        mention = anchor.mention
        if head and not (head.mention.last or head.mention.is_end or mention.last):
            between = page.when.shape.text[head.end : anchor.start]
            is_end = mention.is_end or _is_an_end(anchor.holder)
            if is_end and len(between) < 40 and len(re.findall("[a-z]", between)) < 8:
                head.mention.last, head.mention.end = mention.first, mention.end
                continue
        head = anchor
        yield anchor


def _is_an_end(element: Element) -> bool:
    near = (element, element.parent or element)
    names = [name_words(e) for e in near if e.length < 60]
    return any(
        _ENDING.intersection(n) and not {"start", "flex", "items", "justify", "text"} & {*n}
        for n in names
    )
