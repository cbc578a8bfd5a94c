"""Finds the place that the text about one event names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from gleanery.extract.entities.drafts import Props
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.page import Span, TextLine, TextPage
from gleanery.extract.entities.venues.names import (
    has_place_word,
    has_venue_word,
    is_proper_name,
)
from gleanery.extract.entities.venues.places import (
    LABEL,
    TAKES_PLACE,
    Cue,
    NamedPlace,
    address_lines,
    is_name,
    is_nowhere,
    is_vague,
    names_a_town,
    parse_place,
    place_after_at,
    place_before_address,
    split_parts,
    undated,
    without_towns,
)
from gleanery.extract.entities.vocabulary import VENUE_CLASSES, links_to_a_venue, name_key
from gleanery.html.tree import Element, split_words

_BILLING = re.compile(
    r"(?:with|mit|avec|support|plus|featuring|by|presented|curated)\b|w/|\+", re.I
)
_MAX_LINES = 120
_MAX_SHORT_LINE = 110
_MAX_CARD_LINES = 9
_MAX_LEAD = 4
"""The words before a place in an undated line. More make it a remark, as on an act's past."""
_NEAR = 300


def find_event_venue(page: TextPage, span: Span, title: Title) -> Props | None:
    """The best place in the span. A town or "Online" is taken only if there is no other."""
    lines = page.without_boilerplate(page.lines.within(*span)[:_MAX_LINES])
    vague = None
    for place in filter(None, _candidates(page, span, lines, title)):
        if is_vague(place):
            vague = vague or place
            if is_nowhere(place.name):
                break
        else:
            return replace(place, has_town=place.has_town or vague is not None).as_props()
    return vague.as_props() if vague else None


def _candidates(
    page: TextPage, span: Span, lines: list[TextLine], title: Title
) -> Iterator[NamedPlace | None]:
    """Best first: what the page calls the place, what stands near the title, then sentences."""
    yield from labelled_places(lines)
    yield from _classed_places(page, span, title)
    near = [
        line
        for line in lines
        if len(line.text) < _MAX_SHORT_LINE
        and (abs(line.start - title.start) < _NEAR or title.start < span[0])
        and not _BILLING.match(line.text)
    ]
    for line in address_lines(lines if title.is_heading else near):
        place = place_before_address(page, line)
        if place and name_key(place.name) != name_key(title.text) and is_proper_name(place.name):
            yield place
    yield from _places_near_title(page, near, title)
    for line in lines[:20]:
        if len(line.text) >= _MAX_SHORT_LINE:
            yield place_in_sentence(page, line)
    if page.lists_venues:  # its events are in several places, so each card names one
        yield _place_below_title(page, near, title)


def _place_below_title(page: TextPage, near: list[TextLine], title: Title) -> NamedPlace | None:
    for line in (one for one in near[:_MAX_CARD_LINES] if one.start > title.end):
        if parts := split_parts(undated(page, line)):
            is_place = len(parts) == 1 and is_name(parts[0]) and is_proper_name(parts[0])
            return NamedPlace(parts[0], "below", at=line.start) if is_place else None
    return None


def labelled_places(lines: list[TextLine]) -> Iterator[NamedPlace | None]:
    """What follows a label such as "Venue:", or stands in a table's column of that name."""
    for number, line in enumerate(lines):
        find = LABEL.search if ":" in line.text else LABEL.match  # the search is slow
        if label := find(line.text[:200]):
            below = [other.text for other in lines[number + 1 : number + 3]]
            text = "\n".join(filter(None, [line.text[label.end() :], *below]))
            if line.block.tag != "th" or len(line.block.siblings) < 3:
                yield parse_place(text, "label", line.start)
        elif line.block.tag == "td" and LABEL.fullmatch(_column_head(line.block)):
            yield parse_place(line.text, "label", line.start)


def _column_head(cell: Element) -> str:
    table = next((above for above in cell.ancestors() if above.tag == "table"), None)
    group = (
        next((child for child in table.children if child.tag != "caption" and child.length), None)
        if table
        else None
    )
    heads = group.children[0].children if group and group.children else []
    is_column = len(heads) == len(cell.siblings) > 2 and cell not in heads
    return heads[cell.nth - 1].text if is_column and cell.nth <= len(heads) else ""


def _classed_places(page: TextPage, span: Span, title: Title) -> Iterator[NamedPlace | None]:
    for run in page.lines.runs_in(*span)[:200]:
        element: Element | None = run.holder
        if links_to_a_venue(run.holder) and not run.start <= title.start < run.end:
            yield parse_place(page.text[run.start : run.end], "class", run.start)
        for _ in range(3):
            if element is None or element.length >= 200:
                break
            if _is_venue_class(element.marks) and not page.clocks_in(run.start, run.end):
                text = page.lines.between(run.start, page.lines.span(element)[1])
                if not element.contains(title.element):
                    yield parse_place(text, "class", run.start)
                elif element is run.holder or element is title.element:
                    yield parse_place(text, "title", run.start)
            element = element.parent


@lru_cache(maxsize=4096)
def _is_venue_class(marks: tuple[str, ...]) -> bool:
    names = (mark.rpartition("=")[2][:80] for mark in marks[:12])
    words = (split_words(name) for name in names if not name.startswith(".place-"))
    return any(not VENUE_CLASSES.isdisjoint(some) for some in words)


def _places_near_title(
    page: TextPage, near: list[TextLine], title: Title
) -> Iterator[NamedPlace | None]:
    """A name after "at", one with a venue's word, one beside a town, or the title by a town."""
    texts = [undated(page, line) for line in near]
    for line, text in zip(near, texts, strict=True):
        place = place_after_at(text, "at", line.start)
        if place and place.name in title.text:
            yield place if "@" in text or has_place_word(place.name) or place.has_town else None
        elif place:
            is_remark = text == line.text and text.partition(place.name)[0].count(" ") > _MAX_LEAD
            yield place if not is_remark or TAKES_PLACE.search(text) else None
    # Many lines, or several towns, are a line-up with the acts' homes.
    card = texts if len(texts) <= _MAX_CARD_LINES else []
    towns = [number for number, text in enumerate(card) if names_a_town(text)]
    by_town = _lines_by_town(texts, towns[0]) if len(towns) == 1 else []
    names = [
        (part, number)
        for number, text in enumerate(texts)
        if number in by_town or has_place_word(text)
        if not page.has_class_word(near[number].start + 1, "support")
        for part in without_towns(split_parts(text))
        if is_name(part) and is_proper_name(part)
    ]
    beside = [(part, number) for part, number in names if part not in title.text]
    for part, number in sorted(beside, key=lambda pair: not has_venue_word(pair[0])):
        if has_place_word(part) and part.count(" ") < 6:
            yield NamedPlace(part, "venue_word", "", number in by_town, near[number].start)
    for part, number in (*beside[::-1], *names[::-1]):
        if number in by_town:
            cue: Cue = "title" if part in title.text else "town"
            yield NamedPlace(part, cue, "", True, near[number].start)


def _lines_by_town(texts: list[str], town: int) -> list[int]:
    """The town's line, and those around it if it has nothing else."""
    is_alone = not any(map(is_name, without_towns(split_parts(texts[town]))))
    return [town - 1, town, town + 1] if is_alone else [town]


def place_in_sentence(page: TextPage, line: TextLine) -> NamedPlace | None:
    """From a sentence with a day, or with "takes place". Biographies name other venues."""
    text = line.text[:600]
    dates = page.mentions_in(line.start, line.start + len(text))
    if days := [date.start - line.start for date in dates if date.first.day]:
        start, end = text.rfind(". ", 0, days[0]) + 1, days[0] + 160
    elif verb := TAKES_PLACE.search(text):
        start, end = verb.start(), verb.end() + 100
    else:
        return None
    return place_after_at(text[start:end], "prose", line.start)
