"""The links that a page offers, each with its context: the one sentence that says what it is.

Each resource comes once. Menu, share and subscription links are left out.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import ada_url

from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.core.text import first_sentence, sentence_spans, shorten
from gleanery.core.urls import is_web, same_site
from gleanery.core.urls.resources import find_resource
from gleanery.extract.links.lines import ContentLine, LineLink

_LONGEST_TEXT = 1_000
_MENU_ENTRY_WORDS = 3
_SHARING = re.compile(
    r"(?:twitter|x)\.com/(?:intent/|share\b|home\?status)|facebook\.com/(?:sharer|share\.php|dialog/)"
    r"|linkedin\.com/(?:shareArticle|sharing/|cws/share)|reddit\.com/submit|pinterest\.\w+/pin/create"
    r"|ycombinator\.com/submitlink|(?:t|telegram)\.me/share|wa\.me/\?|whatsapp\.com/send"
    r"|(?:bsky\.app|threads\.\w+)/intent/|tumblr\.com/(?:share|widgets/share)|getpocket\.com/(?:save|edit)"
    r"|addtoany\.com/|addthis\.com/|/share\?(?:.*&)?(?:url|text|u)=|[?&](?:share=[a-z-]+$|action=share)"
    r"|mail\.google\.com/mail/.*view=cm|calendar\.google\.com/calendar/(?:render|event)",
    re.IGNORECASE,
)
_SUBSCRIBING = re.compile(
    r"/(?:(?:un|re)?subscribe|sign-?up|sign-?in|log-?in|log-?out|wp-login|opt-?out|disable_email"
    r"|(?:email|manage)[-_](?:preferences|subscriptions?))(?:\.\w+|/(?:post|confirm)?)?(?:\?|$)"
    r"|/unsubscribe/|list-manage\.com/(?:profile|about|vcard)|forward-to-friend\d*\.com"
    r"|substack\.com/(?:app|signup|tos|privacy|ccpa|refer|leaderboard)\b|#/portal"
    r"|//(?:www\.)?(?:ko-fi\.com|buymeacoffee\.com|paypal\.me|liberapay\.com|github\.com/sponsors)/",
    re.IGNORECASE,
)
_CALLS_TO_ACTION = re.compile(
    r"(?:click here to |please )?(?:(?:un)?subscribe|sign[ -]?up|sign[ -]?in|log[ -]?in|share|tweet"
    r"|follow|forward)(?: (?:now|here|today|this|us|me|it|for free|free|this (?:post|page|article"
    r"|e-?mail|issue|story)|(?:to|for|from) (?:our|my|the|this) (?:\w+ )?(?:newsletter|list|feed)"
    r"|for updates|to a friend))?(?: (?:on|via|by) \w+)?"
    r"|(?:view|read|open) (?:this(?: e-?mail| post)? |it )?(?:in (?:your |a |the )?(?:browser|app)"
    r"|online)|(?:manage|update) (?:your )?(?:e-?mail )?(?:preferences|subscriptions?|profile)"
    r"|upgrade to paid|become a (?:paid )?subscriber|leave a comment|get the app|copy link"
    r"|skip to .{1,20}|back to top|powered by .{1,25}|privacy policy|cookie (?:policy|settings)"
    r"|terms of (?:use|service)|(?:newsletter )?abonnieren|abmelden|teilen|partager|compartir"
    r"|s['’]abonner|se désabonner|suscribirse"
)
_MENU_WORDS = re.compile(
    r"home(?: ?page)?|about(?: us| me)?|contact(?: us| me)?|archives?|search|menu|privacy|terms|faq"
    r"|imprint|impressum|datenschutz|kontakt|startseite|accueil|inicio|sitemap|help|rss|atom|feed"
    r"|(?:next|prev|previous|older|newer|first|last)(?: (?:page|posts?|entries|issue))?|back|top"
    r"|blog|news|careers|donate|register|permalink|edit|reply|print|tags|categories|\d{1,3}"
    r"|(?:\d+|no) comments?|comments|"
)
_SITE_INDEX = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|page|label)/[^/]+/?$|/(?:feed|rss)/?$"
)
_NETWORKS = re.compile(
    r"twitter|x|facebook|instagram|linkedin|youtube|mastodon|bluesky|tiktok|threads|pinterest"
    r"|discord|telegram|github|patreon|"
)
_PROFILE = re.compile(r"/(?:(?:company|in|channel|c|user|profile|invite)/)?[^/]*/?")
_BADGES = re.compile(
    r"//(?:awesome\.re|(?:img\.)?shields\.io|travis-ci\.\w+|codecov\.io|coveralls\.io)/"
    r"|//github\.com/[^/]+/[^/]+/(?:stargazers|watchers|forks|network|actions|graphs)(?:/|$)"
)
_NOT_READING = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|ics)$", re.IGNORECASE)

MAX_CONTEXT = 400

_ENOUGH_WORDS = 3
_LINES_OF_AN_ENTRY = 4
_WORD = re.compile(r"[^\W\d_]{2,}")
_LABEL = re.compile(
    r"\W*(?:(?:read|learn|see|view|download|watch|listen|continue|click|full|the|project) ){0,2}"
    r"(?:pdf|html|paper|arxiv|abs|abstract|preprint|code|github|slides|poster|video|talk|link|doi"
    r"|bib|bibtex|data|demo|website|page|post|article|more|here|this|reading|download|openreview"
    r"|source|details|read|watch|listen|forum|supp|supplement|appendix|reviews|\d{0,3}"
    r"|(?:https?://|www\.|doi:? ?10\.|10\.\d{4}|arxiv: ?)\S+)\W*|\[\w+\]",
    re.IGNORECASE,
)
_CITED_YEAR = re.compile(r"[,.] \(?(?:19|20)\d\d[a-z]?\)?[.:] | \((?:19|20)\d\d[a-z]?\)[.:] ")
_HEADLINE = re.compile(r".{8,120}[^.!?:…]")


class HubLink(NamedTuple):
    url: str
    key: str
    """Equal for URLs of the same resource, such as a paper's abstract and its PDF."""
    text: str
    context: str


class _LineContext:
    """Finds the context of the links of one line, in it or in the lines round it."""

    def __init__(self, lines: Sequence[ContentLine], index: int) -> None:
        self._lines, self._index, self._line = lines, index, lines[index]
        whole = [(anchor.start, anchor.end) for anchor in self._line.anchors]
        self._sentences = list(sentence_spans(self._line.text, whole)) or [(0, 0)]

    @cached_property
    def is_prose(self) -> bool:
        """Whether the line has words of its own, beside its links."""
        return _has_enough_words(self._unlinked)

    def context_of(self, anchor: LineLink) -> str:
        text = self._line.text
        at = max(bisect_right(self._sentences, (anchor.start, len(text) + 1)) - 1, 0)
        start, end = self._sentences[at]
        before = text[max(anchor.start - 2, 0) : anchor.start]
        is_bracketed = before.endswith("[") and " " not in anchor.text
        says_little = not _has_enough_words(self._unlinked[start : min(end, start + MAX_CONTEXT)])
        if (is_label(anchor.text) or is_bracketed) and not re.fullmatch(r"[^\W\d] ", before):
            if self._stands_apart(anchor, end):
                return self._whole_entry() or anchor.text
        elif at and self._is_citation(says_little):
            return text
        elif says_little and at == 0:
            if len(self._sentences) > 1:
                end = self._sentences[1][1]
            elif description := self._description():
                return description
        return _text_around(text, anchor, start, end) or anchor.text

    @cached_property
    def _unlinked(self) -> str:
        """The line with its links blanked out."""
        letters = list(self._line.text)
        for anchor in self._line.anchors:
            letters[anchor.start : anchor.end] = " " * (anchor.end - anchor.start)
        return "".join(letters)

    def _stands_apart(self, anchor: LineLink, end: int) -> bool:
        """Whether the label closes an entry, as in `Title. Authors. [pdf]`, and not a paragraph."""
        is_last = not _WORD.search(self._unlinked, anchor.end)
        return is_last and end == len(self._line.text) <= MAX_CONTEXT

    def _is_citation(self, says_little: bool) -> bool:
        """Whether the line is about one work, whose title is in a sentence before the link's."""
        named = sum(not is_label(anchor.text) for anchor in self._line.anchors)
        is_single = named <= 1 and len(self._line.text) <= MAX_CONTEXT
        return is_single and (says_little or bool(_CITED_YEAR.search(self._line.text)))

    def _whole_entry(self) -> str:
        """The line, after those lines above it that belong to the same entry."""
        last, lines = self._index, self._lines
        if self._line.opens_item:  # a button or a sub-item belongs to the text above it
            while last > max(self._index - _LINES_OF_AN_ENTRY, 0) and _is_button(lines[last]):
                last -= 1
        first = last
        if last < self._index or len(_WORD.findall(self._unlinked)) <= _ENOUGH_WORDS:
            first = _start_of_entry(lines, last)
        elif first and not self._line.opens_item and _is_headline(lines[first - 1]):
            first -= 1
        own = [self._line] if last < self._index else []
        texts = [line.text for line in (*lines[first : last + 1], *own) if line.text]
        return shorten(" ".join(texts), MAX_CONTEXT) or self._description()

    def _description(self) -> str:
        """The sentence under a link that has a line to itself, past any date or byline."""
        is_sentence = not self._line.is_heading and bool(_WORD.search(self._unlinked))
        for line in self._lines[self._index + 1 : self._index + _LINES_OF_AN_ENTRY]:
            if is_sentence and not all(is_label(anchor.text) for anchor in line.anchors):
                break  # each line introduces a link of its own
            is_elsewhere = line.common_depth < self._line.common_depth and not self._line.is_heading
            opens_with_link = line.anchors and line.anchors[0].start == 0
            if line.opens_item or line.is_heading or is_elsewhere or opens_with_link:
                break
            is_date = len(line.text) < 50 and sum(map(str.isdigit, line.text)) > 4
            if len(_WORD.findall(line.text[:MAX_CONTEXT])) > _ENOUGH_WORDS and not is_date:
                return first_sentence(line.text, MAX_CONTEXT)
        return ""


def make_link(url: str, text: str, context: str) -> HubLink:
    return HubLink(*find_resource(url), shorten(text, _LONGEST_TEXT), context)


def find_links(lines: Sequence[ContentLine], page: str) -> Iterator[HubLink]:
    """The links of the lines, in order. `page` is the URL of their page."""
    contexts = {n: _LineContext(lines, n) for n, line in enumerate(lines) if line.anchors}
    menus: set[LineLink] = set()
    for run in _short_link_runs(lines, contexts, page):
        usual = sum(_is_menu_entry(anchor.url, anchor.text, page) for anchor in run)
        if usual >= max(2, len(run) / 4):  # enough of its entries are those that every site has
            menus.update(run)
    for index, context in contexts.items():
        for anchor in lines[index].anchors:
            if not is_web(anchor.url):
                continue
            link = make_link(anchor.url, anchor.text, context.context_of(anchor))
            is_menu = not context.is_prose and (
                anchor in menus or _is_menu_entry(link.url, anchor.text, page)
            )
            if not (is_menu or _is_action_link(link.url, anchor.text, page)):
                yield link


def unique_links(links: Iterable[HubLink], *pages: str) -> list[HubLink]:
    """One link to each resource, the first with a descriptive text, and none to `pages`."""
    own = {find_resource(page).key for page in pages}
    chosen: dict[str, HubLink] = {}
    for link in links:
        if link.key not in own and len(link.url) <= MAX_URL_LENGTH:
            first = chosen.setdefault(link.key, link)
            if _text_quality(link) > _text_quality(first):
                chosen[link.key] = link
    return list(chosen.values())


def _text_quality(link: HubLink) -> int:
    return bool(link.text) + (not is_label(link.text))


def _short_link_runs(
    lines: Sequence[ContentLine], contexts: dict[int, _LineContext], page: str
) -> Iterator[list[LineLink]]:
    """Short links within the site that follow one another with no text between."""
    run: list[LineLink] = []
    for index, line in enumerate(lines):
        is_bare = index in contexts and not contexts[index].is_prose
        if not is_bare or (index and line.common_depth < lines[index - 1].common_depth - 1):
            yield run
            run = []
        for anchor in line.anchors if is_bare else ():
            is_short = len(anchor.text.split()) <= _MENU_ENTRY_WORDS
            if is_short and is_web(anchor.url) and same_site(anchor.url, page):
                run.append(anchor)
            else:
                yield run
                run = []
    yield run


def _is_action_link(url: str, text: str, page: str) -> bool:
    """Whether the link shares, subscribes, asks for money or shows a picture."""
    words, parts = _trim(text), ada_url.URL(url)
    if _SHARING.search(url) or _SUBSCRIBING.search(url) or _CALLS_TO_ACTION.fullmatch(words):
        return True
    if _NOT_READING.search(parts.pathname) or _BADGES.search(url):
        return True
    return same_site(url, page) and bool(_SITE_INDEX.search(parts.pathname))


def _is_menu_entry(url: str, text: str, page: str) -> bool:
    """Whether a link outside prose is one like "About us", or leads to a social profile."""
    words, parts = _trim(text), ada_url.URL(url)
    if same_site(url, page):
        is_home = parts.pathname == "/" and not parts.search and parts.host in page
        return bool(words and _MENU_WORDS.fullmatch(words)) or is_home
    network = parts.hostname.removeprefix("www.").partition(".")[0].replace("bsky", "bluesky")
    is_profile = _NETWORKS.fullmatch(network) and _PROFILE.fullmatch(parts.pathname)
    return bool(is_profile and not parts.search and _NETWORKS.fullmatch(words))


def _trim(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", text[:80].lower())


def is_label(text: str) -> bool:
    """Whether the link's text, as `pdf` or `read more`, does not name what it leads to."""
    return bool(_LABEL.fullmatch(text))


def _start_of_entry(lines: Sequence[ContentLine], last: int) -> int:
    earliest = max(last - _LINES_OF_AN_ENTRY, 0)
    for first in range(last, earliest, -1):
        line, above = lines[first], lines[first - 1]
        is_other_entry = any(is_label(a.text) and a.text for a in above.anchors)
        is_further = first < last and line.common_depth < lines[first + 1].common_depth - 1
        if line.opens_item or line.is_heading or is_other_entry or is_further:
            return first
    return earliest


def _is_button(line: ContentLine) -> bool:
    """Whether the line has only words such as `Paper` or `Read more`."""
    labels = [a for a in line.anchors if is_label(a.text) and re.fullmatch(r"[^\d./]+", a.text)]
    return bool(labels) and sum(len(label.text) + 3 for label in labels) >= len(line.text)


def _is_headline(line: ContentLine) -> bool:
    return not (line.anchors or line.is_heading) and bool(_HEADLINE.fullmatch(line.text))


def _has_enough_words(text: str) -> bool:
    words = _WORD.findall(text[: 20 * MAX_CONTEXT])
    return len(words) >= _ENOUGH_WORDS or sum(len(w) for w in words if w[0] > "\u2e80") > 5


def _text_around(text: str, anchor: LineLink, start: int, end: int) -> str:
    """The sentence, or as much of it round the link as there is room for."""
    lead = ""
    if end - start > MAX_CONTEXT and anchor.start - start > MAX_CONTEXT // 2:
        start = text.find(" ", anchor.start - MAX_CONTEXT // 2, anchor.start) + 1 or anchor.start
        lead = "…"
    sentence = text[start : min(end, start + 2 * MAX_CONTEXT)].strip()
    return lead + shorten(sentence, MAX_CONTEXT - len(lead))
