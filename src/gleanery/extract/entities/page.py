"""A page as the entity readers see it: lines of text, the dates in them, a heading and a topic."""

import re
from bisect import bisect_left
from dataclasses import replace
from datetime import date
from functools import cached_property
from urllib.parse import unquote, urlsplit

from gleanery.core.urls import split_host
from gleanery.core.values.context import Culture, DateOrder
from gleanery.core.values.dates.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.dates.clocks import Clock
from gleanery.core.values.dates.text import Mention, TextDates, find_dates, parse_timestamp
from gleanery.core.values.dates.time_zones import zone_at
from gleanery.core.values.dates.words import detect_language
from gleanery.extract.entities.lines import PageLines, TextLine
from gleanery.extract.entities.vocabulary import has_class, normalize
from gleanery.html.boilerplate import mark_navigation
from gleanery.html.document import Document
from gleanery.html.headings import find_main_heading, outbound_url
from gleanery.html.related import find_related_sections
from gleanery.html.structured_data import json_ld_sources
from gleanery.html.tree import Element

_LOWER_WORD = re.compile(r"(?<= )[a-zß-ÿ]{3,}(?=[ ,])")
_BUDDHIST_YEAR = re.compile(r"2[4-6]\d\d")
_COUNTRY = re.compile(r'"addressCountry"\s*:\s*"([A-Z]{2})"')
_ALL_TIMES = re.compile(
    r"(?:All times|[Tt]imes(?= (?:are|shown|listed))|Alle (?:Uhrz|Z)eiten|Time ?[Zz]one|Zeitzone)"
    r"(?: (?:are|shown|listed|displayed|given|in|sind))*:?"
)
_TITLE_BREAK = re.compile(r"\s+(?:[-–—|·•»«›/~@]|::|//)+\s+|\s*\|\s*")


class TextPage:
    """All offsets and spans in this package count characters of `text`."""

    def __init__(self, document: Document, today: date) -> None:
        self.document, self.tree, self.today = document, document.tree, today
        self.lines = PageLines(self.tree)
        self.text = self.lines.text
        self.language = detect_language(self.text, document.culture.language)
        is_as_declared = self.language == document.culture.language
        self._date_order: DateOrder = document.culture.date_order if is_as_declared else "dmy"
        self._boilerplate = mark_navigation(self.tree)

    @cached_property
    def culture(self) -> Culture:
        """The page's culture, with the text's language and the country that its markup gives."""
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
    def dates(self) -> TextDates:
        return find_dates(self.text, self.language, self._date_order)

    def parse_moment(self, text: str) -> str:
        """ISO 8601 for a timestamp of this page. Empty if it states no day with its year."""
        if _BUDDHIST_YEAR.search(text):
            if has_buddhist_years(self.text[:5_000], self.language, self.culture.territory):
                text = replace_buddhist_years(text)
        return parse_timestamp(text, self.culture, self._date_order)

    @cached_property
    def content_lines(self) -> list[TextLine]:
        return self.without_boilerplate(self.lines.all)

    def without_boilerplate(self, lines: list[TextLine]) -> list[TextLine]:
        return [line for line in lines if not self.is_boilerplate(line.block)]

    def link_of(self, element: Element) -> str | None:
        """The address of the link that the element is in, if it leads to another page."""
        return outbound_url(self.document, element.link) if element.link else None

    def clocks_in(self, start: int, end: int) -> list[Clock]:
        starts = self._clock_starts
        return self.dates.clocks[bisect_left(starts, start) : bisect_left(starts, end)]

    def mentions_in(self, start: int, end: int) -> list[Mention]:
        starts = self._mention_starts
        return self.dates.mentions[bisect_left(starts, start) : bisect_left(starts, end)]

    def is_in_heading(self, at: int) -> bool:
        """Whether the text at this offset is in the heading that names the page's subject."""
        return self.heading is not None and self.heading.contains(self.lines.holder_at(at))

    def has_class_word(self, at: int, *words: str) -> bool:
        """Whether the element at this offset, or its parent, has a class with one of the words."""
        return has_class(self.lines.holder_at(at).with_ancestors(1), words)

    @cached_property
    def related_sections(self) -> set[Element]:
        """Sections such as "You may also like"."""
        return set(find_related_sections(self.document, self.heading))

    @cached_property
    def common_words(self) -> frozenset[str]:
        """The words that the page writes in lower case, and that are therefore no names."""
        return frozenset(normalize(" ".join(_LOWER_WORD.findall(self.text[:100_000]))).split())

    @cached_property
    def _mention_starts(self) -> list[int]:
        return [mention.start for mention in self.dates.mentions]

    @cached_property
    def _clock_starts(self) -> list[int]:
        return [clock.start for clock in self.dates.clocks]

    @cached_property
    def heading(self) -> Element | None:
        """The heading that names the page's subject."""
        return find_main_heading(self.document)

    @cached_property
    def title_parts(self) -> list[str]:
        """The `<title>`, split where it sets the site's name apart from the page's."""
        return split_title(self.document.title[:400])

    @cached_property
    def path(self) -> str:
        """The words of the URL's subdomain, path and query."""
        parts = urlsplit(self.document.url)
        subdomains, _ = split_host(parts.hostname or "")
        return normalize(unquote(" ".join([subdomains, parts.path, parts.query]))[:400])

    @cached_property
    def topic(self) -> str:
        """What the page says it is about, in its address, title and heading."""
        heading = self.heading.text if self.heading else ""
        return f"{self.path} {normalize(self.document.title[:400])} {normalize(heading)}"

    def is_boilerplate(self, element: Element) -> bool:
        """Whether it is in a menu, the site's footer or the like."""
        return self._boilerplate[element.index]


def split_title(title: str) -> list[str]:
    return [part.strip() for part in _TITLE_BREAK.split(title) if normalize(part)]
