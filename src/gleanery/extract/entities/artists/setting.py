"""Where on a page a name stands: at which event, and among what sort of words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gleanery.core.text import WORD
from gleanery.core.word_lists import phrase_pattern
from gleanery.extract.entities.artists.billing import Billed
from gleanery.extract.entities.artists.names import TRADES, phrases
from gleanery.extract.entities.drafts import Draft, Props
from gleanery.extract.entities.events.title_features import PageNames
from gleanery.extract.entities.page import TextLine, TextPage
from gleanery.extract.entities.vocabulary import (
    EVENTS,
    is_generic,
    name_key,
    normalize,
    word_pattern,
)
from gleanery.extract.weights import Features

ROSTER = word_pattern("roster")
_MUSIC, _ART, _NOT_BILLED = phrases("music"), phrases("art"), phrases("not_billed")
_TICKETS = re.compile(phrase_pattern(phrases("tickets")))
_OWN_MENU, _HOST_MENU = phrases("own_menu"), phrases("host_menu")
_TRADE_MENU = phrases("trade_menu")
_MUSIC_KINDS = frozenset(("MusicEvent", "ComedyEvent"))
_ART_KINDS = frozenset(("ExhibitionEvent", "VisualArtsEvent"))
_UNDATED = "Thing"
_OPEN_KINDS = (
    _MUSIC_KINDS | _ART_KINDS | {_UNDATED, "Event", "Festival", "DanceEvent", "SocialEvent"}
)
_PAGE_SAMPLE, _EVENT_SAMPLE, _MAX_PROSE = 8_000, 1_200, 20_000
_MIN_PROSE_LINE = 100
_BEFORE_TITLE = 100


@dataclass(eq=False)
class Show:
    """An event with all of its dates, and the lines that are about it."""

    events: list[Draft]
    title_line: int | None
    lines: list[TextLine] = field(default_factory=list)
    features: Features = field(default_factory=dict)


@dataclass(eq=False)
class NameMention:
    """A name at one place on the page, which may or may not be an artist's."""

    name: str
    features: dict[str, float]
    source: str
    show: Show | None = None
    method: str = "page"
    props: Props = field(default_factory=dict)
    note: str = ""
    peers: int | None = None
    """Equal for the names of one list, or of lines in one style."""

    @classmethod
    def of(
        cls, billed: Billed, features: Features, source: str, show: Show | None
    ) -> "NameMention":
        noted = {"has_role": billed.has_role, "marked_as_act": billed.is_marked_as_act}
        mention = cls(billed.name, noted | dict(features), source, show, note=billed.note)
        if show and show.events[0].method == "list":
            mention.method = "list"
        return mention


class Subjects(NamedTuple):
    """From 0 to 1, how much a text tells of each."""

    music: float
    art: float
    other: float


class Setting:
    def __init__(self, page: TextPage, events: list[Draft]) -> None:
        self.page = page
        self.language = page.document.culture.language if page.language == "en" else page.language
        """The one besides English whose ordinary words may stand on the page."""
        self.is_site = PageNames(page).is_site
        self.is_about_artists = bool(ROSTER.search(page.topic))
        self.heading = heading = _find_heading(page)
        key = name_key(heading.partition(" (")[0])
        is_named = (
            len(key) > 2 and key in name_key(page.path) and not ROSTER.search(normalize(heading))
        )
        self.is_profile = is_named and bool(ROSTER.search(page.path)) and not is_generic(heading)
        """Whether it is one artist's page in a section of artists."""
        self.is_roster = self.is_about_artists and not self.is_profile
        content = "\n".join(line.text for line in page.content_lines[:600])[:_PAGE_SAMPLE]
        self.sells_tickets = bool(_TICKETS.search(content.lower()))
        stated = f"{page.topic} {page.document.meta('description')[:400]}"
        self.subjects = _find_subjects(stated, content, enough=4)
        if (
            not events
            and page.heading
            and max(self.subjects[:2]) >= 0.5
            and not self.is_about_artists
        ):
            # An exhibition's or a concert's page may give no date.
            whole, title = (0, len(page.text)), page.lines.span(page.heading)
            events = [
                Draft((_UNDATED,), {"name": heading}, "page", 0, heading, [], title, about=whole)
            ]
        is_dated = any(event.start for event in events)
        self.is_off_topic = not (is_dated or self.is_about_artists or _names_culture(page.topic))
        """Whether it has no dated event, and its address, title and heading promise no artists."""
        self._show_at: dict[int, Show] = {}
        self.shows = self._find_shows(events)
        titles = Counter(show.events[0].name for show in self.shows)
        for show in self.shows:
            show.features = self._describe(show, titles[show.events[0].name] > 1)

    def show_at(self, line: TextLine) -> Show | None:
        return self._show_at.get(line.start)

    @cached_property
    def menu(self) -> tuple[int, int]:
        """How many of the page's short lines are usual on an artist's own site, and on a host's."""
        return len(self.page.menu_entries & _OWN_MENU), len(self.page.menu_entries & _HOST_MENU)

    @cached_property
    def trade(self) -> float:
        """From 0 to 1, how much the menus are those of a shop, a firm or a newspaper."""
        return min(len(self.page.menu_entries & _TRADE_MENU), 2) / 2

    @cached_property
    def prose_lines(self) -> list[TextLine]:
        return [line for line in self.page.content_lines if len(line.text) > _MIN_PROSE_LINE]

    @cached_property
    def _prose(self) -> str:
        return "\n".join(line.text for line in self.prose_lines)[:_MAX_PROSE].lower()

    @cached_property
    def _link_targets(self) -> str:
        """The addresses of links to other sites, where an act has its own pages."""
        links = (run.holder.link for run in self.page.lines.runs[:2_000] if run.holder.link)
        own = "".join(self.page.document.url.split("/")[2:3]).removeprefix("www.")
        targets = {link.get("href")[:100] for link in links}
        outside = (url for url in targets if "//" in url and own not in url and "ticket" not in url)
        return " ".join(outside).lower().replace("-", "").replace("_", "")

    def echoes(self, name: str) -> Features:
        """What the rest of the page says of a name."""
        prose, lower, key = self._prose, name.lower(), name_key(name)
        places = list(_find_whole(prose, lower, limit=4))
        around = " ".join(
            f"{prose[max(0, at - 25) : at]} {prose[at + len(lower) : at + len(lower) + 50]}"
            for at in places
        )
        surname = lower.rpartition(" ")[2]
        is_surname = surname != lower and len(surname) > 3 and surname not in self.page.common_words
        return {
            "in_prose": bool(places),
            "surname_in_prose": is_surname and len([*_find_whole(prose, surname, 5)]) > len(places),
            "called_artist": bool(places) and not TRADES.isdisjoint(_words_of(around)),
            "has_own_link": len(key) > 5 and key in self._link_targets,
        }

    def _find_shows(self, events: list[Draft]) -> list[Show]:
        lines = self.page.lines
        grouped: defaultdict[object, list[Draft]] = defaultdict(list)
        for event in events:
            grouped[event.name, event.span, event.about].append(event)
        numbers = {line.text.lower(): n for n, line in reversed([*enumerate(lines.all)])}
        shows: list[Show] = []
        regions: defaultdict[tuple[int, int], list[Show]] = defaultdict(list)
        for dates in grouped.values():
            event = dates[0]
            region = event.about or event.span
            if not lines.all:
                title_line = None
            elif event.span and (event.about or event.span[1] - event.span[0] < 200):
                title_line = lines.number_at(event.span[0] + 1)
            elif event.span:
                own = (n for n in lines.within(*event.span) if n.text.startswith(event.name))
                title_line = next((lines.number_at(line.end) for line in own), None)
            else:
                title_line = numbers.get(event.name.lower())
            if len(grouped) == 1 and (not region or event.method != "list"):
                region = (0, len(lines.text))
            elif not region and title_line is not None:
                region = (lines.all[title_line].start, lines.all[title_line:][:3][-1].end)
            shows.append(Show(dates, title_line))
            if region:
                regions[region].append(shows[-1])
        # A card within a larger event's text keeps its lines. Events that share a text divide it.
        for region in sorted(regions, key=lambda span: span[0] - span[1]):
            sharing = regions[region]
            starts = {lines.all[s.title_line].start: s for s in sharing if s.title_line is not None}
            show = sharing[0]
            for line in lines.within(*region):
                self._show_at[line.start] = show = starts.get(line.start, show)
        for line in self.page.content_lines:
            if owner := self._show_at.get(line.start):
                owner.lines.append(line)
        return shows

    def _describe(self, show: Show, is_repeated: bool) -> Features:
        event, page = show.events[0], self.subjects
        at = 0 if show.title_line is None else self.page.lines.all[show.title_line].start
        near = (line.text for line in show.lines if line.end > at - _BEFORE_TITLE)
        text = " ".join([event.name, *islice(near, 40)])
        own = _find_subjects("", f"{text} {event.text('description')}"[:_EVENT_SAMPLE], enough=2)
        kinds, hour = frozenset(event.kinds), event.start[11:13]
        music = max(own.music, float(not kinds.isdisjoint(_MUSIC_KINDS)))
        is_night = hour >= "22" or "" < hour < "02"
        music = max(music, 0.75 * is_night * (1 - page.other))
        is_on_view = event.is_run or not event.start
        art = max(own.art, page.art if is_on_view else 0, float(not kinds.isdisjoint(_ART_KINDS)))
        other = max(own.other, page.other * (1 - page.music) * (1 - max(music, art)))
        return {
            "undated": _UNDATED in kinds,
            "music": music,
            "art": art,
            "other": max(other, float(not kinds <= _OPEN_KINDS)),
            "evening": "19" <= hour < "22",
            "night": is_night,
            "daytime": "06" <= hour < "17" or event.is_run,
            "repeated": is_repeated,
        }


def _find_heading(page: TextPage) -> str:
    """Without a main heading, the part of the page's title that its address repeats."""
    if page.heading:
        return page.heading.text
    path = name_key(page.path)
    return next((p for p in page.title_parts if name_key(p) in path), "".join(page.title_parts[:1]))


def _names_culture(topic: str) -> bool:
    words = topic.split()
    return bool(EVENTS.search(topic)) or not (_MUSIC.isdisjoint(words) and _ART.isdisjoint(words))


def _find_subjects(title: str, text: str, enough: int) -> Subjects:
    """The title's words count twice, and a subject counts for less where another has more."""
    stated, words = _words_of(title), _words_of(text)
    counts = [
        2 * len(stated & one) + len((words - stated) & one) for one in (_MUSIC, _ART, _NOT_BILLED)
    ]
    return Subjects(*(count / max(enough, *counts) for count in counts))


def _words_of(text: str) -> set[str]:
    return {word if word.isascii() else normalize(word) for word in {*WORD.findall(text.lower())}}


def _find_whole(text: str, words: str, limit: int) -> Iterator[int]:
    at = -1
    for _ in range(limit):
        if (at := text.find(words, at + 1)) < 0:
            return
        if not (text[at - 1 : at].isalpha() or text[at + len(words) :][:1].isalpha()):
            yield at
