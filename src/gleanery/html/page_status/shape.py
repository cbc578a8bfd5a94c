"""Measures what a page is judged by, so that its document need not be kept.

That includes whether the HTML is the whole page: it may be cut off, or left for scripts to fill in.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.html.boilerplate import is_site_frame
from gleanery.html.document import REFRESH_SELECTOR, Document
from gleanery.html.page_status.phrases import find_phrase, normalise, says
from gleanery.html.structured_data import json_ld_sources
from gleanery.html.text import UNREAD_TAGS, is_hidden, text_of, with_parents

_LONGEST_NOTICE = 1_500
"""In characters, links and the site's frame aside."""
LONG_PAGE = 3_000

_MAX_LINKS = 60
_LONGEST_MESSAGE = 160
_CART = re.compile(r"cart\b|basket|warenkorb|panier|carrito|carrello|winkelwagen", re.IGNORECASE)
_CHALLENGES = (
    "#challenge-form, #challenge-running, #cf-wrapper, #px-captcha, #anubis_challenge, "
    "script[src*='captcha-delivery'], iframe[src*='captcha-delivery'], "
    "iframe[src*='_Incapsula_Resource']"
)
_CAPTCHAS = ".g-recaptcha, .h-captcha, .cf-turnstile, iframe[src*=captcha], img[src*=captcha i]"
_OTHER_FORMS = "textarea:not([name*=captcha]), input[type=email]"
_MEDIA = "img, svg, video, audio, iframe, frame, embed, object, canvas, input, select, button"
_FRAME_LINKS = "link[rel=stylesheet][href], nav a[href], header a[href], footer a[href]"
_DATA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
# Not Organization, WebSite or Person, which sites put on every page, their notices too.
_PAGE_TYPES = re.compile(r"Event|Product|Article|Posting|Recipe|Book|Movie|Artwork|ItemList|Course")

# HTML lets a page leave out the end tags of html, body, li, p and td, but never of these.
_CONTAINER = re.compile(r"<(/?)(?:div|ul|ol|dl|table|main|section|article|form)[\s>]", re.I)
_NOT_MARKUP = re.compile(r"<!--|<(script|style|title|textarea)[\s>]", re.IGNORECASE)
_OPEN_TAG = re.compile(r"</?[a-zA-Z][^<>]*\Z")
_CRASH = re.compile(
    r"(?:Fatal|Parse) error(?:</b>)?:.{1,1500}? on line (?:<b>)?\d"
    r"|Traceback \(most recent call last\):(?!.*</(?:pre|code)>)",
    re.DOTALL,
)
_TAIL = 2_000

_LITTLE_TEXT = 200
_CONTENT_HOLDER = re.compile(
    r"(?:^|[\s_-])(?:app|root|next|nuxt|gatsby|main|content|events?|calendar|agenda|program\w*"
    r"|list(?:ings?)?|results|items|shows|exhibitions|artists|schedule)(?:$|[\s_-])",
    re.IGNORECASE,
)
_UNFILLED = re.compile(
    r"(?:(?:loading|please wait|lädt|wird geladen|chargement|cargando)\b.{0,30})?", re.I
)


class PageShape(NamedTuple):
    """The facts that a page is judged by. Its own content is what is left without menus."""

    url: str
    title: str = ""
    headings: tuple[str, ...] = ()
    text: str = ""
    """Its own content, link texts included, up to about `LONG_PAGE` characters."""
    length: int = 0
    """How much of `text` is not in links."""
    links: tuple[str, ...] = ()
    frame: tuple[str, ...] = ()
    """The stylesheets and menu links, which the pages of one site share."""
    has_end_tag: bool = True
    is_fragment: bool = False
    is_cut_off: bool = False
    has_data: bool = False
    """Whether its markup describes an event, a product, an article or the like."""
    has_scripts: bool = False
    has_media: bool = False
    """Whether a page with no text holds something else: a picture, a form, hidden parts."""
    has_challenge: bool = False
    has_captcha: bool = False
    has_password: bool = False
    reloads: bool = False
    pictures: tuple[str, ...] = ()
    """The first of a short page's own pictures, without their queries."""

    @property
    def is_short(self) -> bool:
        """Only a short page can be a notice without saying so in its heading."""
        return self.length <= _LONGEST_NOTICE and len(self.links) < _MAX_LINKS

    @property
    def is_brief(self) -> bool:
        """Whether it has no more than a few sentences."""
        return self.length <= 500


class _Content(NamedTuple):
    root: LexborNode | None
    texts: list[str]
    links: list[str]
    length: int


def measure_page(document: Document) -> PageShape:
    parser = document.parser
    root, texts, links, length = _measure_content(document)
    is_closed = has_end_tag(document)
    frame = parser.css(_FRAME_LINKS)[:20] if length <= LONG_PAGE else []
    shape = PageShape(
        document.url,
        document.title[:300],
        _headings(document, root),
        " ".join(texts)[: 2 * LONG_PAGE],
        length,
        tuple(links),
        tuple(node.attributes["href"] or "" for node in frame),
        has_end_tag=is_closed,
        is_fragment=not (is_closed or _has_start_tag(document)),
        is_cut_off=(not is_closed and stops_midway(document)) or _shows_crash(document),
        has_data=_has_data(document),
    )
    if root is None or not shape.is_short:
        return shape._replace(has_media=root is None and parser.css_first("frame") is not None)
    reload = parser.css_first(REFRESH_SELECTOR)
    sources = (node.attributes["src"] or "" for node in root.css("img[src]")[:10] if _is_own(node))
    return shape._replace(
        pictures=tuple(source.partition("?")[0][:300] for source in sources),
        has_scripts=document.has_scripts,
        has_media=bool(reload) or (not texts and _has_other_content(root)),
        has_challenge=parser.css_first(_CHALLENGES) is not None,
        has_captcha=holds_captcha(root) and not root.css_first(_OTHER_FORMS),
        has_password=any(map(_is_own, root.css("input[type=password i]"))),
        reloads=bool(reload and "url" not in (reload.attributes.get("content") or "").lower()),
    )


def holds_captcha(node: LexborNode) -> bool:
    return node.css_first(_CAPTCHAS) is not None


def says_no_results(document: Document) -> bool:
    """Whether the page tells its visitor that the list is empty, or that it has no more."""
    content = _own_content(_measure_content(document).root)
    texts = [text for text, link in content if link is None and not _CART.search(text)]
    # A message may be split over elements, as in "<b>0</b> results".
    messages = (" ".join(texts[n : n + 2]) if len(t) < 4 else t for n, t in enumerate(texts))
    short = [normalise(message) for message in messages if len(message) <= _LONGEST_MESSAGE][:500]
    others = [message for message in short if not says(message, "no_results")]
    # A search that failed is often shown as one that found nothing.
    return len(others) < len(short) and not any(says(message, "failure") for message in others)


def find_new_notice(document: Document, before: Document, items: str) -> str | None:
    """A failure or login message that the page before lacked. `items` is the list's text."""
    content = _measure_content(document).root
    for text, _ in _own_content(content):
        if len(text) <= _LONGEST_MESSAGE and text not in items:
            words = normalise(text)
            hint = find_phrase(words, "hints")
            is_login = hint is not None and hint[0] == "login"
            is_notice = is_login or says(words, "failure") or find_phrase(words, "phrases")
            if is_notice and text not in before.tree.root.text:  # last, since the tree is costly
                return text
    asks = [page.parser.css_first("[type=password i]") is not None for page in (document, before)]
    return "Password" if asks == [True, False] else None


def _measure_content(document: Document) -> _Content:
    """The page's main element, unless the page has put its content elsewhere."""
    main = _measure(document.parser.css_first("main, [role=main]"))
    if main.length > _LONGEST_NOTICE or len(main.links) == _MAX_LINKS:
        return main
    body = _measure(document.parser.body)
    return main if main.texts and body.length <= LONG_PAGE else body


def _measure(root: LexborNode | None) -> _Content:
    texts, links, length = [], [], 0
    for text, link in _own_content(root):
        texts.append(text)
        if link is None:
            length += len(text)
        elif link not in links:
            links.append(link)
        if length > LONG_PAGE or len(links) == _MAX_LINKS:
            break
    return _Content(root, texts, links, length)


def _own_content(root: LexborNode | None) -> Iterator[tuple[str, str | None]]:
    """Each visible text outside the site's frame, with the address of the link that it is in."""
    pending: list[tuple[LexborNode | None, str | None]] = [(root and root.first_child, None)]
    while pending:
        node, link = pending.pop()
        if node is None:
            continue
        pending.append((node.next, link))
        if node.is_text_node:
            if text := clean(node.text_content or ""):
                yield text, link
        elif node.is_element_node and not _is_skipped(node):
            is_link = node.tag == "a" and "href" in node.attrs
            pending.append((node.first_child, (node.attrs["href"] or "") if is_link else link))


def _is_skipped(node: LexborNode) -> bool:
    attributes = node.attributes
    return node.tag in UNREAD_TAGS or is_hidden(attributes) or is_site_frame(node, attributes)


def _is_own(node: LexborNode) -> bool:
    holders = takewhile(lambda e: e.tag not in ("body", "main"), with_parents(node.parent))
    return not any(map(_is_skipped, holders))


def _headings(document: Document, root: LexborNode | None) -> tuple[str, ...]:
    """The page's own top headings. One that is a link is a logo, or an item of a list."""
    for nodes in (document.parser.css("h1")[:3], root.css("h2, h3")[:1] if root else []):
        own = [node for node in nodes if not node.css_first("a") and _is_own(node)]
        if texts := tuple(filter(None, (text_of(node)[:300] for node in own))):
            return texts
    return ()


def _has_other_content(root: LexborNode) -> bool:
    hidden = (text_of(node) for node in root.css("[hidden], [style*=none]"))
    has_hidden_text = any(len(text) > _LONGEST_MESSAGE for text in hidden)
    return has_hidden_text or any(map(_is_own, root.css(_MEDIA)))


def _has_data(document: Document) -> bool:
    if document.mentions(b"citation_title"):
        return True
    sources = json_ld_sources(document.parser) if document.mentions(b"ld+json") else []
    types = [kind for source in sources for kind in _DATA_TYPE.findall(source)]
    if document.mentions(b"itemtype"):
        types += [node.attributes["itemtype"] or "" for node in document.parser.css("[itemtype]")]
    return any(map(_PAGE_TYPES.search, types))


def has_end_tag(document: Document) -> bool:
    tail = document.html[-200:]  # spares most pages the search of all their markup
    return "</html" in tail or document.mentions(b"</html") or document.mentions(b"</body")


def _has_start_tag(document: Document) -> bool:
    return any(map(document.mentions, (b"<html", b"<body", b"<!doctype")))


def stops_midway(document: Document) -> bool:
    """Whether a page with no end tag stops inside a tag, a script, its head or a container."""
    html = document.html
    if _OPEN_TAG.search(html[-_TAIL:]) or _CRASH.search(html[-_TAIL:]):
        return True
    if not _has_start_tag(document):
        return False
    if document.mentions(b"<head>") and not any(map(document.mentions, (b"</head", b"<body"))):
        return not document.parser.css_first("body > *")
    depth = position = 0
    while True:
        opening = _NOT_MARKUP.search(html, position)
        markup = html[position : opening.start() if opening else None]
        depth += sum(-1 if slash else 1 for slash in _CONTAINER.findall(markup))
        if opening is None:
            return depth > 0
        end = re.compile(f"</{opening[1]}" if opening[1] else "-->", re.IGNORECASE)
        if (closing := end.search(html, opening.end())) is None:
            return True
        position = closing.end()


def _shows_crash(document: Document) -> bool:
    """Whether PHP reported a fatal error inside a page that its framework then closed."""
    if not document.mentions(b" error</b>:"):
        return False
    return re.search(r"<br ?/?>\s*<b>(?:Fatal|Parse) error</b>: ", document.html) is not None


def find_sign_of_scripts(document: Document) -> str | None:
    """What suggests that the HTML, as it was sent, lacks the page's content."""
    body = document.parser.body
    if body is None or not document.has_scripts:
        return None
    if len(text_of(document.parser.css_first("main, [role=main]") or body)) < _LITTLE_TEXT:
        return "little text"
    inline = " ".join(script.text() for script in document.parser.css("script:not([src])"))
    holders = ":is(div, section, ul, ol, tbody):is([id], [class]):not(:has(> * > *, > img, > a))"
    for node in body.css(f"{holders}, app-root"):
        name, classes = node.id or "", node.attributes.get("class") or ""
        is_named = any(f"{mark}{name}{end}" in inline for mark in "#'\"" for end in "'\"")
        is_holder = node.tag == "app-root" or _CONTENT_HOLDER.search(f"{name} {classes}")
        if (is_holder or (name and is_named)) and _UNFILLED.fullmatch(text_of(node)):
            return f"empty {name or classes}"
    return None
