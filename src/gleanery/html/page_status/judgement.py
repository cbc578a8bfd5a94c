"""Judges a page by its structure, its words, and what was seen of its site before."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from gleanery.core.text import fold_key, truncate
from gleanery.core.urls import is_web, page_key, same_site, without_fragment
from gleanery.html.page_status.phrases import Status, find_phrase, find_status_code, normalise, says
from gleanery.html.page_status.shape import LONG_PAGE, PageShape

_ENOUGH_PAGES = 2
_FRAME_PAGES = 50
_MAX_REMEMBERED = 2_000
_MAX_LOOK_ALIKES = 20
_TOKEN = re.compile(r"(?<![\w-])(?:[^\W\d]++|-)*+\d[\w-]*")
_NUMBER = re.compile(r"0*(\d+)")

_DECISIVE = 2
"""The weight of signs that makes a page a notice. A sign that real pages can show weighs 1."""
_MAX_OWN_LINKS = 6
_MOSTLY_KEPT = 0.9
_ONE_MESSAGE = 160
_LONGEST_HEADING = 80
_REASONS: dict[Status, str] = {
    "not_found": "the site says that there is no such page",
    "blocked": "it is a refusal, or a challenge for robots",
    "login": "it asks for a login or a subscription",
    "rate_limited": "the site says that requests come too fast",
    "maintenance": "the site says that it is down",
    "error": "the site shows an error or a notice in its place",
}
_TITLE_PARTS = re.compile(r" [|·•–—:-] |｜")
_REQUEST_ID = re.compile(r"\b(?=[\da-f-]*[a-f])(?=[\da-f-]*\d)[\da-f][\da-f-]{11,}\b", re.I)
_HOME_PAGE = re.compile(r"/?(?:[a-z]{2}(?:[_-][a-z]{2})?/?)?(?:(?:index|default|home)(?:\.\w+)?)?")


@dataclass
class _SectionCounts:
    """The good pages whose addresses differ only in their last part."""

    pages: int = 0
    with_data: int = 0
    long: int = 0


class SiteHistory:
    """One site's pages. `add` each that was judged ok, and pass this to `judge` in `Expected`."""

    def __init__(self) -> None:
        self._pages = self._with_end_tag = self._with_frame = 0
        self._frame: Counter[str] = Counter()
        self._links: Counter[str] = Counter()
        self._sections: dict[str, _SectionCounts] = {}
        self._short: dict[int, dict[str, str]] = {}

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
        seen = self._short[key] = self._short.pop(key, {})
        if len(seen) < _MAX_LOOK_ALIKES:
            seen.setdefault(shape.url, shape.text)
        if len(self._short) > _MAX_REMEMBERED:
            del self._short[next(iter(self._short))]

    def look_alikes(self, shape: PageShape) -> dict[str, str]:
        """The texts, by URL, of other pages that said the same but for numbers and ids."""
        seen = self._short.get(_fingerprint(shape), {}) if shape.is_short else {}
        return {url: text for url, text in seen.items() if url != shape.url}

    def is_usual_answer(self, shape: PageShape) -> bool:
        """Whether the site has said this at several paths, and at more than it has good pages."""
        paths = {urlsplit(url).path.rstrip("/") for url in self.look_alikes(shape)}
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
        section = self._sections.get(_section_of(shape.url), _SectionCounts())
        full = max(section.with_data, section.long)
        return full >= _ENOUGH_PAGES and full >= 0.6 * section.pages


@dataclass(frozen=True)
class Expected:
    """What is known of a page before it comes. Each part is optional."""

    url: str = ""
    """The address that was asked for."""
    title: str = ""
    """What the page that linked to it calls it."""
    linked_from: str = ""
    earlier: PageShape | None = None
    """Its last good copy."""
    site: SiteHistory = field(default_factory=SiteHistory)
    items: Collection[str] = ()
    """The titles of a listing's items that were found on it, which may say anything."""
    is_rendered: bool = False
    """Whether its scripts have run, so that an empty page will stay empty."""


@dataclass(frozen=True, slots=True)
class Judgement:
    status: Status = "ok"
    reason: str = ""
    """For the user. It follows the page's address, as in "URL: it is blank"."""
    look_alikes: tuple[str, ...] = ()
    """The addresses of pages that passed as ok, and that this one shows to be the same notice."""

    @property
    def is_ok(self) -> bool:
        return self.status == "ok"


class _Sign(NamedTuple):
    weight: int
    status: Status = "error"


def judge(shape: PageShape, expected: Expected | None = None) -> Judgement:
    """Whether this is the page that was asked for, and if not, what it is."""
    expected = expected or Expected()
    if _is_cut_off(shape, expected):
        return Judgement("cut_off", "its HTML is cut off before the end")
    may_be_filled = shape.has_scripts and not expected.is_rendered
    if not (shape.text or shape.has_media or shape.has_data or may_be_filled or expected.items):
        return Judgement("blank", "it is blank")
    if status := _notice_since(shape, expected.earlier):
        return Judgement(status, _REASONS[status])
    if names_item(shape, expected.title):
        return _judge_under_own_heading(shape)
    if reason := _redirected_away(shape, expected):
        return Judgement("redirected", reason)
    if shape.has_data or shape.length > LONG_PAGE:
        return Judgement()
    return _judge_by_signs(shape, expected)


def _judge_by_signs(shape: PageShape, expected: Expected) -> Judgement:
    is_bare = shape.is_short and not expected.items
    if is_bare and says(normalise(f"{shape.title} {shape.text}"), "parked"):
        return Judgement("not_found", "its domain is parked or for sale")
    signs = list(_signs_in_headings(shape, expected))
    look_alikes = {}
    if is_bare and expected.site.own_links(shape) <= _MAX_OWN_LINKS:
        signs += _signs_in_text(shape, expected)
        signs += _signs_in_markup(shape, expected)
        signs += _signs_from_history(shape, expected)
        look_alikes = expected.site.look_alikes(shape)
    if sum(sign.weight for sign in signs) < _DECISIVE:
        return Judgement()
    status = max(signs, key=lambda sign: (sign.status != "error", sign.weight)).status
    if status == "not_found" and _Sign(_DECISIVE, status) not in signs:
        status = "error"  # a page that is gone is not tried again, so that must be sure
    heading = truncate(next(iter(shape.headings), shape.title or shape.text), 60)
    reason = _REASONS[status] + (f" ({heading!r})" if heading and status != "not_found" else "")
    return Judgement(status, reason, tuple(look_alikes))


def names_item(shape: PageShape, title: str) -> bool:
    """Whether the page's title or heading is this one, or nearly."""
    if not title:
        return False
    stated, title = " ".join((*shape.headings, shape.title)), title[:300]
    if len(fold_key(title)) > 1 and fold_key(title) in fold_key(stated):
        return True
    words = set(normalise(title).split())
    return len(words.intersection(normalise(stated).split())) > 0.6 * len(words)


def is_same_address(one: str, other: str) -> bool:
    return one == other or page_key(without_fragment(one)) == page_key(without_fragment(other))


def _notice_since(shape: PageShape, earlier: PageShape | None) -> Status | None:
    """The status of a page that has lost content of its good copy, and gained a notice."""
    if earlier is None or shape.length > LONG_PAGE or (shape.has_data and earlier.has_data):
        return None
    before, now = normalise(earlier.text), normalise(shape.text)
    words = set(before.split())
    if len(words.intersection(now.split())) >= _MOSTLY_KEPT * len(words):
        return None
    found = find_phrase(now, "phrases")
    if found and found[1] not in before and shape.is_short:
        return "error" if found[0] == "not_found" else found[0]
    if len(now) >= len(before):
        return None
    if shape.has_password and not earlier.has_password:
        return "login"
    has_failed = shape.is_short and says(now, "failure") and not says(before, "failure")
    return "error" if has_failed else None


def _judge_under_own_heading(shape: PageShape) -> Judgement:
    """A page that names its item is bad only if the rest of it is little but a notice."""
    text = _text_without_headings(shape)
    if shape.has_data or len(text) > _ONE_MESSAGE:
        return Judgement()
    found = find_phrase(text, "phrases")
    if found and found[0] != "not_found":
        return Judgement(found[0], _REASONS[found[0]])
    return Judgement("login", _REASONS["login"]) if shape.has_password else Judgement()


def _is_cut_off(shape: PageShape, expected: Expected) -> bool:
    if shape.has_end_tag:
        return shape.is_cut_off
    earlier = expected.earlier
    is_usual = earlier.has_end_tag if earlier else expected.site.pages_have_end_tags
    return shape.is_cut_off or (bool(is_usual) and not shape.is_fragment)


def _redirected_away(shape: PageShape, expected: Expected) -> str | None:
    asked, landed = expected.url, shape.url
    if not is_web(asked) or is_same_address(asked, landed):
        return None
    if is_web(expected.linked_from) and is_same_address(landed, expected.linked_from):
        return "it redirects to the listing"
    if _is_home(landed) and not _is_home(asked) and same_site(landed, asked):
        return "it redirects to the site's home page"
    return None


def _signs_in_headings(shape: PageShape, expected: Expected) -> Iterator[_Sign]:
    """At most one sign. Words that are in the address too are the page's subject."""
    address = fold_key(_url_words(expected.url or shape.url))
    own = [heading for heading in shape.headings if heading not in expected.items]
    headings = [*own, *_TITLE_PARTS.split(shape.title)[:3]]
    texts = [normalise(heading) for heading in headings if 0 < len(heading) <= _LONGEST_HEADING]
    for text in texts:
        if found := find_status_code(text) or find_phrase(text, "phrases"):
            is_all = shape.is_brief or len(found[1]) * 2 > len(text) or found[1].isdigit()
            if is_all and fold_key(found[1]) not in address:
                yield _Sign(_DECISIVE, found[0])
            return
    for text in texts:
        found = find_phrase(text, "hints")
        if found and len(found[1]) * 2 > len(text.strip()) and fold_key(found[1]) not in address:
            is_plain_404 = text == " not found " and shape.is_brief
            yield _Sign(_DECISIVE if is_plain_404 else 1, found[0])
            return


def _signs_in_text(shape: PageShape, expected: Expected) -> Iterator[_Sign]:
    address = normalise(_url_words(expected.url or shape.url))
    text = _text_without_headings(shape)
    if found := find_phrase(text, "phrases"):
        is_sure = shape.is_brief or found[0] in ("blocked", "login")
        if fold_key(found[1]) not in fold_key(address):
            yield _Sign(_DECISIVE if is_sure else 1, found[0])
    elif shape.is_brief and (found := find_phrase(text, "hints")) and found[0] != "login":
        is_all = len(found[1]) * 3 > len(text) and not shape.headings
        yield _Sign(_DECISIVE if is_all else 1, found[0])


def _signs_in_markup(shape: PageShape, expected: Expected) -> Iterator[_Sign]:
    address = normalise(_url_words(expected.url or shape.url))
    if shape.has_challenge or (shape.has_captcha and shape.is_brief):
        yield _Sign(_DECISIVE, "blocked")
    if shape.has_password and shape.is_brief and not find_phrase(address, "hints"):
        yield _Sign(_DECISIVE, "login")
    if shape.is_fragment and shape.text.startswith('{"'):
        yield _Sign(_DECISIVE)  # an API's answer
    request_id = _REQUEST_ID.search(shape.text) if shape.is_brief else None
    if request_id and request_id[0] not in shape.url:
        is_bare = not (shape.pictures or shape.links[1:])
        is_one_message = is_bare and len(_text_without_headings(shape)) <= _ONE_MESSAGE
        yield _Sign(_DECISIVE if is_one_message else 1)
    elif shape.reloads:
        yield _Sign(1)


def _signs_from_history(shape: PageShape, expected: Expected) -> Iterator[_Sign]:
    if not shape.is_brief or not shape.text or says(normalise(shape.text), "no_results"):
        return
    site, earlier = expected.site, expected.earlier
    if expected.title and fold_key(expected.title) in fold_key(shape.text):
        return
    if look_alikes := site.look_alikes(shape):
        has_own_id = shape.text not in look_alikes.values()
        yield _Sign(_DECISIVE if has_own_id or expected.title or site.is_usual_answer(shape) else 1)
    is_out_of_place = site.is_unlike_section(shape) and not _has_own_subject(shape, expected)
    if site.lacks_frame(shape) or is_out_of_place:
        yield _Sign(1)
    if earlier and not names_item(shape, (earlier.title, *earlier.headings)[-1]):
        had_more = earlier.has_data or len(earlier.text) > 2 * len(shape.text)
        yield _Sign(_DECISIVE if had_more else 1)


def _has_own_subject(shape: PageShape, expected: Expected) -> bool:
    """A short page among long ones is real if its address names it, or if it is an index."""
    name = urlsplit(expected.url or shape.url).path.rstrip("/").rpartition("/")[2]
    words = {word for word in normalise(unquote(name)).split() if len(word) > 3 and word.isalpha()}
    is_named = not words.isdisjoint(normalise(" ".join(shape.headings)).split())
    return is_named or expected.site.own_links(shape) > _MAX_OWN_LINKS / 2


def _text_without_headings(shape: PageShape) -> str:
    text = normalise(shape.text)
    for heading in shape.headings:
        text = text.replace(normalise(heading), " ", 1)
    return text


def _url_words(url: str) -> str:
    """The words of an address: its path, and the values of its query."""
    parts = urlsplit(url)
    return " ".join([unquote(parts.path), *(value for _, value in parse_qsl(parts.query))])


def _is_home(url: str) -> bool:
    parts = urlsplit(f"//{page_key(url)}")
    return not parts.query and _HOME_PAGE.fullmatch(parts.path.lower()) is not None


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
