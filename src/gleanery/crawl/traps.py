"""Detects crawler traps: links that a site can make without end, as in calendars and filters.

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
from gleanery.core.values.dates.words import vocabularies
from gleanery.crawl.parser import ParsedPage
from gleanery.crawl.urls import path_and_query
from gleanery.extract.pagination.page_urls import PAGE_PARAMETER

_MAX_SEGMENTS = 20
_DATES_BEFORE_SUSPICION = 3
_MAX_PAGES_WITHOUT_NEWS = 12
_MAX_YEARS_AHEAD = 5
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


class _UrlFamily(NamedTuple):
    """The URLs that are dates of one calendar, or sortings and filterings of one list."""

    kind: Literal["calendar", "view"]
    name: str


def malformed_reason(url: str) -> str | None:
    """Why the URL is one that broken relative links have built up, if it is."""
    if len(url) > MAX_URL_LENGTH:
        return f"Its address is longer than {MAX_URL_LENGTH:,} characters."
    segments = [s for s in path_and_query(url).partition("?")[0].split("/") if s]
    counts = Counter(segment for segment in segments if not segment.isdigit())
    if len(segments) > _MAX_SEGMENTS or max(counts.values(), default=0) >= 3:
        return "Its path repeats itself."
    return None


class TrapDetector:
    def __init__(self) -> None:
        self._seen_values: set[int] = set()
        self._dated: Counter[_UrlFamily] = Counter()
        self._without_news: Counter[_UrlFamily] = Counter()
        self._seen_words: set[int] = set()

    def is_suspect(self, url: str, trusted_source: str | None) -> bool:
        """Asked once of each new link. `trusted_source` is its page, unless that is suspect."""
        path, pairs = _split_unpaged(url)
        values = {
            hash((path, name, v))
            for name, value in pairs
            if not _is_view(name, value)
            for v in re.split("[,|]", value)
        }
        has_news = not values <= self._seen_values
        self._seen_values |= values
        if trusted_source and _split_unpaged(trusted_source) == (path, pairs):
            return False  # only the page number differs
        if (family := _family(url)).kind == "calendar":
            self._dated[family] += 1
            return self._dated[family] > _DATES_BEFORE_SUSPICION
        is_combination = len(values) > 1 or any(_is_view(*pair) for pair in pairs)
        return (is_combination and not has_news) or len(_FACET_SEGMENT.findall(path)) > 1

    def learn(self, url: str, page: ParsedPage, *, has_new_links: bool) -> None:
        """Learn from a suspect page whether its family still has anything to give."""
        text = re.sub(r"\]\([^)]*\)", " ", page.markdown).lower()
        words = set(re.findall(r"\b[^\W\d_]{2,}\b", text)) - _date_words(page.language)
        new_words = set(map(hash, words)) - self._seen_words
        if len(self._seen_words) < _MAX_WORDS:
            self._seen_words |= new_words
        if new_words or has_new_links:
            self._without_news.pop(_family(url), None)
        else:
            self._without_news[_family(url)] += 1

    def skip_reason(self, url: str, found_on: str | None) -> str | None:
        """Why a suspect link is not worth fetching. One that an ordinary page gave always is."""
        family = _family(url)
        if found_on is None:
            return None
        source = _family(found_on)
        if family.kind == "view":
            is_exhausted = (
                source == family and self._without_news[family] >= _MAX_PAGES_WITHOUT_NEWS
            )
            return "It is one more sorting or filtering of a list." if is_exhausted else None
        if source.kind != "calendar" and _split_unpaged(found_on)[0] != _split_unpaged(url)[0]:
            return None
        if self._without_news[family] >= _MAX_PAGES_WITHOUT_NEWS or _is_far_ahead(url):
            return "It is a page of an endless calendar."
        return None


def is_paged_or_dated(url: str) -> bool:
    """Whether the address names a part of something, and so is more than a view of it."""
    path, _, query = path_and_query(url).lower().partition("?")
    is_part = any(_is_paging(n, v) or _ID_NAME.search(n) for n, v in parse_qsl(query))
    return is_part or bool(_PAGE_SEGMENT.search(path)) or _family(url).kind == "calendar"


def _split_unpaged(url: str) -> tuple[str, list[tuple[str, str]]]:
    """The path and the parameters, less any page number."""
    path, _, query = path_and_query(url).lower().partition("?")
    pairs = sorted(pair for pair in parse_qsl(query) if not _is_paging(*pair)) if query else []
    return _PAGE_SEGMENT.sub("", path).rstrip("/"), pairs


def _family(url: str) -> _UrlFamily:
    path, pairs = _split_unpaged(url)
    undated = _DATE.sub("#", path)
    ids = [f"{name}={value}" for name, value in pairs if _ID_NAME.search(name)]
    if undated != path or any(_is_date(*pair) for pair in pairs):
        return _UrlFamily("calendar", "&".join([undated, *ids]))
    return _UrlFamily("view", _FACET_SEGMENT.split(path)[0])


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
    path, pairs = _split_unpaged(url)
    dates = [*_DATE.findall(path), *(value for name, value in pairs if _is_date(name, value))]
    years = [int(year) for date in dates for year in re.findall(r"(?<!\d)20\d\d(?!\d)", date)]
    return any(year > utc_now().year + _MAX_YEARS_AHEAD for year in years)


@cache
def _date_words(language: str) -> frozenset[str]:
    both = (next(vocabularies(language)), next(vocabularies("en")))
    return frozenset(word for words in both for word in (*words.months, *words.weekdays))
