"""Finds the places that a page names outside its events: on a CV, or as a festival's ground."""

import re
from collections.abc import Iterator, Sequence

from gleanery.extract.entities.page import Span, TextLine, TextPage
from gleanery.extract.entities.venues.event_places import labelled_places, place_in_sentence
from gleanery.extract.entities.venues.names import (
    WORDS,
    Terms,
    has_place_word,
    has_venue_word,
    is_festival,
    is_proper_name,
    phrase,
)
from gleanery.extract.entities.venues.places import (
    NamedPlace,
    address_lines,
    is_name,
    is_vague,
    names_a_town,
    place_after_at,
    place_before_address,
    split_parts,
    undated,
    without_towns,
)
from gleanery.extract.entities.vocabulary import is_generic, normalize
from gleanery.html.tree import HEADINGS

_SHOWS, _QUALIFIERS, _OTHER_SECTIONS = (
    Terms(WORDS["sections"][name]).whole for name in ("shows", "qualifiers", "other")
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[-–/] ?\d{2,4})?\b[.:]?")
_QUOTED = re.compile(r"[“\"„«][^“”\"„«»]*[”\"“»]|(?<!\w)['‘][^'‘’]*['’](?!\w)")
_CREDIT = re.compile(r"(?i)(?:cur(?:ated|ator|\.)|kuratiert|with|mit|juried|organi[sz]ed|a cura)\b")
_SENTENCE_BREAK = re.compile(r"(?<=\w{3})\. |: ")
_SHOWN = re.compile(phrase("shown"))
_TITLE_MARK = " ; "
_MIN_HOSTED = 0.25
"""The share of a CV's lines that name a host. An entry may take three lines."""
_MAX_HEADING = 60
_MAX_ENTRY = 220
_MIN_SENTENCE = 40
_MAX_LINES = 3_000
_TOP_LINES = 40
_MAX_SEARCHED = 250


def find_cv_places(page: TextPage) -> Iterator[NamedPlace]:
    """The hosts in lists under headings such as "Solo exhibitions", but not "Education"."""
    for section in _sections_of_shows(page):
        lines = [line for line in section if not _YEAR.fullmatch(line.text)]
        texts = [_without_titles(page, line) for line in lines]
        places = []
        for line, text, below in zip(lines, texts, [*texts[1:], ""], strict=False):
            is_town_below = not without_towns(split_parts(below)) and names_a_town(below)
            if place := _host_of_entry(f"{text}, {below}" if is_town_below else text, line):
                places.append(place)
        if len(places) >= _MIN_HOSTED * len(lines):
            yield from places


def _sections_of_shows(page: TextPage) -> Iterator[list[TextLine]]:
    """The lines under each such heading, from the first that starts or ends with a year."""
    section: list[TextLine] | None = None
    for line in page.content_lines[:_MAX_LINES]:
        text = line.text
        if _may_head_a_section(line):
            words = normalize(text).split()
            is_shows = _heads_shows(line, words)
            if is_shows or not _OTHER_SECTIONS.isdisjoint(words):
                yield section or []
                section = [] if is_shows else None
                continue
        if section is not None and len(text) < _MAX_ENTRY:
            if section or _YEAR.search(text[:16]) or _YEAR.search(text[-6:]):
                section.append(line)
    yield section or []


def _heads_shows(line: TextLine, words: list[str]) -> bool:
    """A line that is no heading by its tag must have no word of a title."""
    if _SHOWS.isdisjoint(words):
        return False
    others = [w for w in words if not (w in _SHOWS or w in _QUALIFIERS or is_generic(w))]
    return len(others) < (len(words) / 2 if line.block.tag in HEADINGS else 1)


def _may_head_a_section(line: TextLine) -> bool:
    if len(line.text) >= _MAX_HEADING:
        return False
    return line.block.tag in HEADINGS or not (line.text[0].isdigit() or "," in line.text)


def _without_titles(page: TextPage, line: TextLine) -> str:
    """The line without its dates, and with a mark in place of what is in quotes or italics."""
    text = undated(page, line)
    for run in page.lines.runs_in(line.start, line.end):
        if run.holder.tag in ("em", "i", "cite") and run.end - run.start < len(line.text) - 8:
            text = text.replace(page.text[run.start : run.end], _TITLE_MARK, 1)
    return _SENTENCE_BREAK.sub(" | ", _YEAR.sub(" | ", _QUOTED.sub(_TITLE_MARK, text)))


def _host_of_entry(text: str, line: TextLine) -> NamedPlace | None:
    """An entry has a title, then the host, then the town."""
    parts = split_parts(text)
    kept = without_towns(parts)
    has_town = len(kept) < len(parts)
    names = [p.rpartition(" at ")[2].removeprefix("at ") for p in kept if not _CREDIT.match(p)]
    names = [name for name in names if is_name(name)]
    choices = (
        [name for name in names if has_venue_word(name)][-1:],
        [name for name in names if has_place_word(name) and not is_festival(name)][-1:],
        names[:1] if _TITLE_MARK in text and len(names) == 2 else [],  # the other is a small town
        names[-1:] if has_town else [],
    )
    name = next((name for choice in choices for name in choice), None)
    return NamedPlace(name, "cv", "", has_town, line.start) if name else None


def find_page_host_places(page: TextPage, cards: Sequence[Span]) -> Iterator[NamedPlace]:
    """Where all that the page announces takes place, as a festival says once, near its top.

    What stands in the `cards` of a list of events is said of those alone.
    """
    lines = page.content_lines[:_MAX_SEARCHED]
    description = page.document.meta("description") or page.document.meta("og:description")
    found = [
        *labelled_places(lines),
        *_places_beside_dates(
            page, [*dict.fromkeys([*page.lines.all[:_TOP_LINES], *lines[:_TOP_LINES]])]
        ),
        *(place_in_sentence(page, line) for line in lines if len(line.text) > _MIN_SENTENCE),
        *(place_before_address(page, line) for line in address_lines(lines)),
        *(
            place_after_at(n.text[:_MAX_ENTRY], "headline", n.start)
            for n in lines[:_TOP_LINES]
            if _SHOWN.match(n.text)
        ),
        place_after_at(description[:300], "prose", 0),
    ]
    return (p for p in found if p and not any(a <= (p.at or 0) + 1 < b for a, b in cards))


def _places_beside_dates(page: TextPage, lines: list[TextLine]) -> Iterator[NamedPlace | None]:
    for number, line in enumerate(lines):
        if len(line.text) < _MAX_ENTRY and page.mentions_in(line.start, line.end):
            below = [one for one in lines[number + 1 : number + 2] if len(one.text) < _MAX_HEADING]
            yield next(filter(None, (_beside_date(page, one) for one in (line, *below))), None)


def _beside_date(page: TextPage, line: TextLine) -> NamedPlace | None:
    text = undated(page, line)
    if place := place_after_at(text, "headline", line.start):
        return place
    parts = split_parts(text)
    kept = without_towns(parts)
    has_town = len(kept) < len(parts)
    names = [part for part in kept if is_name(part) and is_proper_name(part)]
    names = [name for name in names if not is_festival(name) and (has_town or has_place_word(name))]
    return NamedPlace(names[-1], "headline", "", has_town, line.start) if names else None


def find_stated_host(page: TextPage) -> NamedPlace | None:
    """A place with a label such as "Venue". A venue has no need of one."""
    lines = page.content_lines[:_MAX_SEARCHED]
    return next((place for place in labelled_places(lines) if place and not is_vague(place)), None)
