"""What all the readers of a page's text share."""

import re
from bisect import bisect_left
from dataclasses import replace
from datetime import date
from functools import cached_property
from urllib.parse import unquote, urlsplit

from gleanery.core.values.context import Culture
from gleanery.core.values.time_zones import zone_at
from gleanery.extract.details.heading import main_heading
from gleanery.extract.entities.cues import name_words, plain, words
from gleanery.extract.entities.lines import Lines
from gleanery.extract.entities.when.clocks import Clock
from gleanery.extract.entities.when.days import Mention
from gleanery.extract.entities.when.scanning import Scan, scan
from gleanery.extract.entities.when.words import language_of
from gleanery.html.document import Document
from gleanery.html.regions import words_of
from gleanery.html.tree import Element

_FURNITURE_ROLES = words("navigation contentinfo search menu menubar")
_FURNITURE = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|global|mega|sub|primary|mobile)[-_]?)?"
    r"(?:footer|nav|navbar|navigation|menu|breadcrumbs?|comments|commentlist|colophon)(?:$|\s)"
    r"|cookie|consent|datepicker",
    re.I,
)
_LOWER_WORD = re.compile(r"(?<= )[a-zß-ÿ]{3,}(?=[ ,])")
_COUNTRY = re.compile(r'"addressCountry"\s*:\s*"([A-Z]{2})"')
_ALL_TIMES = re.compile(
    r"(?:All times|[Tt]imes(?= (?:are|shown|listed))|Alle (?:Uhrz|Z)eiten|Time ?[Zz]one|Zeitzone)"
    r"(?: (?:are|shown|listed|displayed|given|in|sind))*:?"
)
_PARTS = words("article li main section tr")
_TITLE_BREAK = re.compile(r"\s+(?:[-–—|·•»«›/~@]|::|//)+\s+|\s*\|\s*")


class Page:
    def __init__(self, document: Document, today: date) -> None:
        self.document, self.tree, self.today = document, document.tree, today
        self.lines = Lines(self.tree)
        self.text = self.lines.text
        self.language = language_of(self.text, document.culture.language)
        self._furniture = [False] * len(self.tree.elements)
        for element in self.tree.elements:
            if element.parent and element.length:
                is_inside = self._furniture[element.parent.index]
                self._furniture[element.index] = is_inside or self._is_furniture(element)

    @cached_property
    def culture(self) -> Culture:
        """With the language of the text, and the country of its venues if the markup has one."""
        countries = {*_COUNTRY.findall(" ".join(self._json_ld))}
        territory = countries.pop() if len(countries) == 1 else self.document.culture.territory
        return replace(self.document.culture, language=self.language, territory=territory)

    @property
    def _json_ld(self) -> list[str]:
        return [node.text() for node in self.document.parser.css('script[type*="ld+json"]')]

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
        return main_heading(self.document)

    @cached_property
    def title_parts(self) -> list[str]:
        """The window's title, cut where it sets the site's name apart from the page's."""
        return split_title(self.document.title[:400])

    @cached_property
    def path(self) -> str:
        """The words of the address, after the domain and with any subdomain."""
        parts = urlsplit(self.document.url)
        subdomains = (parts.hostname or "").split(".")[:-2]
        return plain(unquote(" ".join([*subdomains, parts.path, parts.query]))[:400])

    @cached_property
    def topic(self) -> str:
        """What the page says it is about, in its address, title and heading."""
        heading = self.heading.text if self.heading else ""
        return f"{self.path} {plain(self.document.title[:400])} {plain(heading)}"

    def meta(self, name: str) -> str:
        return self._metas.get(name, "")

    @cached_property
    def _metas(self) -> dict[str, str]:
        stated: dict[str, str] = {}
        for node in self.document.parser.css("meta[content]")[:300]:
            name = node.attributes.get("property") or node.attributes.get("name") or ""
            stated.setdefault(name.lower(), " ".join((node.attributes["content"] or "").split()))
        return stated

    def is_furniture(self, element: Element) -> bool:
        """Whether it is in a menu, the site's footer or the like."""
        return self._furniture[element.index]

    def _is_furniture(self, element: Element) -> bool:
        if element.length > 0.6 * self.tree.root.length:
            return False
        if element.tag == "nav" or element.get("role") in _FURNITURE_ROLES:
            return True
        if element.tag != "footer" and not _FURNITURE.search(element.names[:300]):
            return False
        if element.tag == "footer" or "footer" in words_of(element.names[:300]):
            is_last = element.last_leaf > 0.9 * len(self.tree.leaves)
            return is_last and not any(above.tag in _PARTS for above in element.ancestors())
        return True


def split_title(title: str) -> list[str]:
    return [part.strip() for part in _TITLE_BREAK.split(title) if plain(part)]
