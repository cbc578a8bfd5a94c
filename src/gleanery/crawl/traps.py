"""Tells the links that a site can make without end: calendars, and views of one list.

Such a link is put last. It is dropped only once pages of its family have stopped bringing
anything new, so a wrong suspicion costs a page its place in the queue and no more.
"""

import re
from collections import Counter
from functools import cache
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl

from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.core.records import utc_now
from gleanery.core.values.date_words import vocabularies
from gleanery.crawl.addresses import path_and_query
from gleanery.extract.pagination.pager_words import PAGE_PARAMETER

_MAX_SEGMENTS = 20
_TRUSTED_DATES = 3
_MAX_BARREN = 12
_YEARS_AHEAD = 5
_MAX_WORDS = 200_000

_YEAR = r"(?:19|2\d)\d\d"
_MONTH_NAME = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}"
_DATE = re.compile(
    rf"(?<![a-z\d])(?:{_YEAR}[-/_.](?:w?\d\d?|{_MONTH_NAME})(?:[-/_.]\d\d?)?"
    rf"|(?:\d\d?[-/_.])?(?:\d\d?|{_MONTH_NAME})[-/_.]{_YEAR}"
    rf"|{_YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?)(?![a-z\d])"
    r"|(?:(?<=calendar/)|(?<=kalender/)|(?<=month/)|(?<=week/)|(?<=day/)|(?<=year/))-?\d+(?=/|$)"
)
_TIME_NAME = re.compile(
    r"(?:^|[^a-z])(?:cal)?(?:y|yr|m|mo|ym|year|month|week|day|date|time|timestamp|jahr|monat|woche"
    r"|datum|annee|mois|jour|mes|fecha|anno|mese)(?![a-z])"
)
_ID_NAME = re.compile(r"(?:^|[^a-z])\w{0,12}id\]?$")
_VIEW_NAME = re.compile(
    r"(?:^|[^a-z])(?:sort\w*|order(?:_?by)?|dir|direction|layout|limit|per_?page|page_?size|print"
    r"|share|replytocom|redirect\w*|return\w*|currency)(?![a-z])"
)
_VIEW_VALUES = ("grid", "list", "table", "map", "print", "asc", "desc")
_FACET_SEGMENT = re.compile(
    r"/(?:filters?|sort(?:by)?|order(?:by)?|colou?r|size|brand|price|genre|tag)(?=[/:=_-])"
)
_PAGE_SEGMENT = re.compile(r"/(?:page|seite|p)[/-]?\d+/?$")


class Family(NamedTuple):
    kind: Literal["calendar", "view"]
    name: str


def malformation(url: str) -> str | None:
    """Why the address is one that relative links have run away with."""
    if len(url) > MAX_URL_LENGTH:
        return f"Its address is longer than {MAX_URL_LENGTH:,} characters."
    segments = [s for s in path_and_query(url).partition("?")[0].split("/") if s]
    counts = Counter(segment for segment in segments if not segment.isdigit())
    if len(segments) > _MAX_SEGMENTS or max(counts.values(), default=0) >= 3:
        return "Its path repeats itself."
    return None


class Traps:
    def __init__(self) -> None:
        self._values: set[int] = set()
        self._dated: Counter[Family] = Counter()
        self._barren: Counter[Family] = Counter()
        self._words: set[int] = set()

    def suspects(self, url: str, trusted_source: str | None) -> bool:
        """Asked once of each new link. `trusted_source` is its page, unless that is suspect."""
        path, pairs = _parts(url)
        values = {
            hash((path, name, v))
            for name, value in pairs
            if not _is_view(name, value)
            for v in re.split("[,|]", value)
        }
        has_news = not values <= self._values
        self._values |= values
        if trusted_source and _parts(trusted_source) == (path, pairs):
            return False  # only the page number differs
        if (family := _family(url)).kind == "calendar":
            self._dated[family] += 1
            return self._dated[family] > _TRUSTED_DATES
        is_combination = len(values) > 1 or any(_is_view(*pair) for pair in pairs)
        return (is_combination and not has_news) or len(_FACET_SEGMENT.findall(path)) > 1

    def note(self, url: str, markdown: str, language: str, *, has_new_links: bool) -> None:
        """Learn from a suspect page whether its family still has anything to give."""
        text = re.sub(r"\]\([^)]*\)", " ", markdown).lower()
        words = set(re.findall(r"\b[^\W\d_]{2,}\b", text)) - _date_words(language)
        fresh = set(map(hash, words)) - self._words
        if len(self._words) < _MAX_WORDS:
            self._words |= fresh
        if fresh or has_new_links:
            self._barren.pop(_family(url), None)
        else:
            self._barren[_family(url)] += 1

    def objection(self, url: str, found_on: str | None) -> str | None:
        """Why a suspect link is not worth fetching. One that an ordinary page gave always is."""
        family = _family(url)
        if found_on is None:
            return None
        source = _family(found_on)
        if family.kind == "view":
            is_spent = source == family and self._barren[family] >= _MAX_BARREN
            return "It is one more sorting or filtering of a list." if is_spent else None
        if source.kind != "calendar" and _parts(found_on)[0] != _parts(url)[0]:
            return None
        if self._barren[family] >= _MAX_BARREN or _is_far_ahead(url):
            return "It is a page of an endless calendar."
        return None


def is_paged_or_dated(url: str) -> bool:
    """Whether the address names a part of something, and so is more than a view of it."""
    path, _, query = path_and_query(url).lower().partition("?")
    is_part = any(_is_paging(n, v) or _ID_NAME.search(n) for n, v in parse_qsl(query))
    return is_part or bool(_PAGE_SEGMENT.search(path)) or _family(url).kind == "calendar"


def _parts(url: str) -> tuple[str, list[tuple[str, str]]]:
    """The path and the parameters, less any page number."""
    path, _, query = path_and_query(url).lower().partition("?")
    pairs = sorted(pair for pair in parse_qsl(query) if not _is_paging(*pair)) if query else []
    return _PAGE_SEGMENT.sub("", path).rstrip("/"), pairs


def _family(url: str) -> Family:
    path, pairs = _parts(url)
    undated = _DATE.sub("#", path)
    ids = [f"{name}={value}" for name, value in pairs if _ID_NAME.search(name)]
    if undated != path or any(_is_date(*pair) for pair in pairs):
        return Family("calendar", "&".join([undated, *ids]))
    return Family("view", _FACET_SEGMENT.split(path)[0])


def _is_paging(name: str, value: str) -> bool:
    is_count = value.isdigit() and len(value) < 8 and not _VIEW_NAME.search(name)
    return is_count and bool(PAGE_PARAMETER.search(name))


def _is_view(name: str, value: str) -> bool:
    return value in _VIEW_VALUES or bool(_VIEW_NAME.search(name))


def _is_date(name: str, value: str) -> bool:
    if _ID_NAME.search(name):
        return False
    is_numeral = bool(re.fullmatch(rf"[-+\d/.: t]+|{_MONTH_NAME}", value))
    return bool(_DATE.match(value) or (is_numeral and _TIME_NAME.search(name)))


def _is_far_ahead(url: str) -> bool:
    path, pairs = _parts(url)
    dates = [*_DATE.findall(path), *(value for name, value in pairs if _is_date(name, value))]
    years = [int(year) for date in dates for year in re.findall(r"(?<!\d)20\d\d(?!\d)", date)]
    return any(year > utc_now().year + _YEARS_AHEAD for year in years)


@cache
def _date_words(language: str) -> frozenset[str]:
    both = (next(vocabularies(language)), next(vocabularies("en")))
    return frozenset(word for words in both for word in (*words.months, *words.weekdays))
