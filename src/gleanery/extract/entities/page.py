"""What all the readers of a page's text share."""

import re
from bisect import bisect_left
from dataclasses import replace
from datetime import date
from functools import cached_property
from urllib.parse import unquote, urlsplit

from gleanery.core.urls import split_host
from gleanery.core.values.context import Culture
from gleanery.core.values.time_zones import zone_at
from gleanery.extract.entities.cues import name_words, plain
from gleanery.extract.entities.lines import Lines
from gleanery.extract.entities.when.clocks import Clock
from gleanery.extract.entities.when.days import Mention
from gleanery.extract.entities.when.scanning import Scan, scan
from gleanery.extract.entities.when.words import language_of
from gleanery.html.boilerplate import mark_navigation
from gleanery.html.document import Document
from gleanery.html.headings import find_main_heading
from gleanery.html.structured_data import json_ld_sources
from gleanery.html.tree import Element

_LOWER_WORD = re.compile(r"(?<= )[a-zß-ÿ]{3,}(?=[ ,])")
_COUNTRY = re.compile(r'"addressCountry"\s*:\s*"([A-Z]{2})"')
_ALL_TIMES = re.compile(
    r"(?:All times|[Tt]imes(?= (?:are|shown|listed))|Alle (?:Uhrz|Z)eiten|Time ?[Zz]one|Zeitzone)"
    r"(?: (?:are|shown|listed|displayed|given|in|sind))*:?"
)
_TITLE_BREAK = re.compile(r"\s+(?:[-–—|·•»«›/~@]|::|//)+\s+|\s*\|\s*")


class Page:
    def __init__(self, document: Document, today: date) -> None:
        self.document, self.tree, self.today = document, document.tree, today
        self.lines = Lines(self.tree)
        self.text = self.lines.text
        self.language = language_of(self.text, document.culture.language)
        self._furniture = mark_navigation(self.tree)

    @cached_property
    def culture(self) -> Culture:
        """With the language of the text, and the country of its venues if the markup has one."""
        countries = {*_COUNTRY.findall(" ".join(json_ld_sources(self.document.parser)))}
        territory = countries.pop() if len(countries) == 1 else self.document.culture.territory
        return replace(self.document.culture, language=self.language, territory=territory)

    @cached_property
    def zone(self) -> str:
        """The time zone that the page names for all its times, as in "All times are ET"."""
        labels = _ALL_TIMES.finditer(self.text)
        zones = {z["zone"] for label in labels if (z := zone_at(self.text, label.end(), "en"))}
        return zones.pop() if len(zones) == 1 else ""

    @cached_property
    def when(self) -> Scan:
        return self.scan(self.text)

    def scan(self, text: str) -> Scan:
        culture = self.document.culture
        is_foreign = self.language != culture.language
        return scan(text, self.language, "dmy" if is_foreign else culture.date_order)

    def clocks_in(self, start: int, end: int) -> list[Clock]:
        starts = self._clock_starts
        return self.when.clocks[bisect_left(starts, start) : bisect_left(starts, end)]

    def mentions_in(self, start: int, end: int) -> list[Mention]:
        starts = self._mention_starts
        return self.when.mentions[bisect_left(starts, start) : bisect_left(starts, end)]

    def heads(self, element: Element) -> bool:
        """Whether it is in the heading that names the page's subject."""
        return self.heading is not None and self.heading.contains(element)

    def is_named(self, at: int, word: str) -> bool:
        """Whether the text at this place is in an element with the word among its classes."""
        holder = self.lines.holder_at(at)
        return any(word in name_words(element) for element in (holder, holder.parent or holder))

    @cached_property
    def common_words(self) -> frozenset[str]:
        """The words that the page writes in lower case, outside addresses."""
        return frozenset(plain(" ".join(_LOWER_WORD.findall(self.text[:100_000]))).split())

    @cached_property
    def _mention_starts(self) -> list[int]:
        return [mention.start for mention in self.when.mentions]

    @cached_property
    def _clock_starts(self) -> list[int]:
        return [clock.start for clock in self.when.clocks]

    @cached_property
    def heading(self) -> Element | None:
        """The heading that names the page's subject."""
        return find_main_heading(self.document)

    @cached_property
    def title_parts(self) -> list[str]:
        """The window's title, cut where it sets the site's name apart from the page's."""
        return split_title(self.document.title[:400])

    @cached_property
    def path(self) -> str:
        """The words of the address, after the domain and with any subdomain."""
        parts = urlsplit(self.document.url)
        subdomains, _ = split_host(parts.hostname or "")
        return plain(unquote(" ".join([subdomains, parts.path, parts.query]))[:400])

    @cached_property
    def topic(self) -> str:
        """What the page says it is about, in its address, title and heading."""
        heading = self.heading.text if self.heading else ""
        return f"{self.path} {plain(self.document.title[:400])} {plain(heading)}"

    def is_furniture(self, element: Element) -> bool:
        """Whether it is in a menu, the site's footer or the like."""
        return self._furniture[element.index]


def split_title(title: str) -> list[str]:
    return [part.strip() for part in _TITLE_BREAK.split(title) if plain(part)]
