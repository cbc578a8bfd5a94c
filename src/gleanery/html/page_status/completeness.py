"""Tells HTML that is not the whole page: it was cut off, or scripts are to fill it in."""

import re

from selectolax.lexbor import LexborNode

from gleanery.html.document import Document
from gleanery.html.text import text_of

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
_LOADING = re.compile(
    r"(?:loading|please wait|lädt|wird geladen|chargement|cargando)\b.{0,30}", re.I
)


def has_end_tag(document: Document) -> bool:
    tail = document.html[-200:]  # spares most pages the search of all their markup
    return "</html" in tail or document.mentions(b"</html") or document.mentions(b"</body")


def has_start_tag(document: Document) -> bool:
    return any(map(document.mentions, (b"<html", b"<body", b"<!doctype")))


def stops_midway(document: Document) -> bool:
    """Whether a page with no end tag stops inside a tag, a script, its head or a container."""
    html = document.html
    if _OPEN_TAG.search(html[-_TAIL:]) or _CRASH.search(html[-_TAIL:]):
        return True
    if not has_start_tag(document):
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


def shows_crash(document: Document) -> bool:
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
        if (is_holder or (name and is_named)) and _is_unfilled(node):
            return f"empty {name or classes}"
    return None


def _is_unfilled(node: LexborNode) -> bool:
    text = text_of(node)
    return not text or bool(_LOADING.fullmatch(text))
