"""The links that a page offers, each resource once, without menu, share and subscription links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import ada_url

from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.core.text import shorten
from gleanery.core.urls import is_web, same_site
from gleanery.core.urls.resources import find_resource
from gleanery.extract.links.context import LineContext, is_label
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


class HubLink(NamedTuple):
    url: str
    key: str
    """Equal for URLs of the same resource, such as a paper's abstract and its PDF."""
    text: str
    context: str


def make_link(url: str, text: str, context: str) -> HubLink:
    return HubLink(*find_resource(url), shorten(text, _LONGEST_TEXT), context)


def find_links(lines: Sequence[ContentLine], page: str) -> Iterator[HubLink]:
    """The links of the lines, in order. `page` is the URL of their page."""
    contexts = {n: LineContext(lines, n) for n, line in enumerate(lines) if line.anchors}
    menus = {
        anchor
        for run in _short_link_runs(lines, contexts, page)
        for anchor in _menu_among(run, page)
    }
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
    lines: Sequence[ContentLine], contexts: dict[int, LineContext], page: str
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


def _menu_among(run: list[LineLink], page: str) -> list[LineLink]:
    """The run, if it is a menu: enough of its entries are those that every site has."""
    usual = sum(_is_menu_entry(anchor.url, anchor.text, page) for anchor in run)
    return run if usual >= max(2, len(run) / 4) else []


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
