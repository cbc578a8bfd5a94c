"""Remembers what a site's good pages look like, to compare a doubtful page with them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from gleanery.html.page_status.shape import PageShape

_ENOUGH_PAGES = 2
_FRAME_PAGES = 50
_MAX_REMEMBERED = 2_000
_MAX_LOOK_ALIKES = 20
_TOKEN = re.compile(r"(?<![\w-])(?:[^\W\d]++|-)*+\d[\w-]*")
_NUMBER = re.compile(r"0*(\d+)")


@dataclass
class _SectionCounts:
    """The good pages whose addresses differ only in their last part."""

    pages: int = 0
    with_data: int = 0
    long: int = 0


@dataclass(frozen=True, slots=True)
class LookAlike:
    url: str
    text: str


class SiteHistory:
    """One site's pages. `add` each that was judged ok, and pass this to `judge` in `Expected`."""

    def __init__(self) -> None:
        self._pages = self._with_end_tag = self._with_frame = 0
        self._frame: Counter[str] = Counter()
        self._links: Counter[str] = Counter()
        self._sections: dict[str, _SectionCounts] = {}
        self._short: dict[int, list[LookAlike]] = {}

    def add(self, shape: PageShape) -> None:
        is_repeat = bool(self.look_alikes(shape))
        self.remember(shape)
        if is_repeat:  # a notice that passed many times must not become the norm
            return
        self._pages += 1
        self._with_end_tag += shape.has_end_tag
        if self._with_frame < _FRAME_PAGES and (shape.frame or shape.is_short):
            self._with_frame += 1
            self._frame.update(set(shape.frame))
            self._links.update(shape.links)
        if len(self._sections) < _MAX_REMEMBERED:
            self._sections.setdefault(_section_of(shape.url), _SectionCounts())
        if section := self._sections.get(_section_of(shape.url)):
            section.pages += 1
            section.with_data += shape.has_data
            section.long += not shape.is_short

    def remember(self, shape: PageShape) -> None:
        """Record a page only to recognise its look-alikes. It need not be a good one."""
        if not shape.is_short or shape.has_data or not shape.text:
            return
        key = _fingerprint(shape)
        seen = self._short[key] = self._short.pop(key, [])
        if len(seen) < _MAX_LOOK_ALIKES and all(one.url != shape.url for one in seen):
            seen.append(LookAlike(shape.url, shape.text))
        if len(self._short) > _MAX_REMEMBERED:
            del self._short[next(iter(self._short))]

    def look_alikes(self, shape: PageShape) -> list[LookAlike]:
        """Earlier pages at other addresses that say the same, but for numbers and ids."""
        seen = self._short.get(_fingerprint(shape), []) if shape.is_short else []
        return [one for one in seen if one.url != shape.url]

    def is_usual_answer(self, shape: PageShape) -> bool:
        """Whether the site has said this at several paths, and at more than it has good pages."""
        paths = {urlsplit(one.url).path.rstrip("/") for one in self.look_alikes(shape)}
        paths.discard(urlsplit(shape.url).path.rstrip("/"))
        return len(paths) >= max(_ENOUGH_PAGES, self._pages)

    @property
    def pages_have_end_tags(self) -> bool:
        return 0 < self._pages == self._with_end_tag

    def own_links(self, shape: PageShape) -> int:
        """How many of the page's links are not on most pages of the site."""
        usual = max(_ENOUGH_PAGES, self._with_frame / 2)
        return sum(self._links[link] < usual for link in shape.links)

    def lacks_frame(self, shape: PageShape) -> bool:
        """Whether it has none of the stylesheets and menus that the site's pages all have."""
        shared = {link for link, pages in self._frame.items() if pages >= 0.8 * self._with_frame}
        return (
            self._with_frame >= _ENOUGH_PAGES and len(shared) > 1 and shared.isdisjoint(shape.frame)
        )

    def is_unlike_section(self, shape: PageShape) -> bool:
        """Whether it is short and bare where the pages beside it are long, or have data."""
        section = self._sections.get(_section_of(shape.url))
        if section is None:
            return False
        full = max(section.with_data, section.long)
        return full >= _ENOUGH_PAGES and full >= 0.6 * section.pages


def _section_of(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    return _TOKEN.sub("#", path if parts.query else path.rpartition("/")[0])


@lru_cache(maxsize=4)
def _fingerprint(shape: PageShape) -> int:
    """Equal for pages that differ only in ids. A number from the address is content, not an id."""
    parts = urlsplit(shape.url)
    in_address = set(_NUMBER.findall(unquote(f"{parts.path}?{parts.query}")))

    def masked(token: re.Match[str]) -> str:
        is_content = len(token[0]) < 11 and in_address.issuperset(_NUMBER.findall(token[0]))
        return token[0] if is_content else "#"

    wording = (shape.title, shape.headings, _TOKEN.sub(masked, shape.text))
    return hash((*wording, shape.pictures, _link_targets(shape)))


def _link_targets(shape: PageShape) -> tuple[str, ...]:
    """Where its links lead, less those that only repeat its address or pass on a request's id."""
    parts = urlsplit(shape.url)
    own = unquote(f"{parts.path}?{parts.query}" if parts.query else parts.path)
    ids = [token for token in _TOKEN.findall(shape.text) if len(token) > 3]
    links = (unquote(link) for link in shape.links)
    return tuple(link for link in links if not any(part in link for part in (own, *ids)))
