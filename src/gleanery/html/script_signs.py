"""Tells the pages whose content scripts may fill in."""

import re

from selectolax.lexbor import LexborNode

from gleanery.html.document import Document
from gleanery.html.text import text_of

_LITTLE_TEXT = 200
_HOLDER = re.compile(
    r"(?:^|[\s_-])(?:app|root|next|nuxt|gatsby|main|content|events?|calendar|agenda|program\w*"
    r"|list(?:ings?)?|results|items|shows|exhibitions|artists|schedule)(?:$|[\s_-])",
    re.IGNORECASE,
)
_WAITING = re.compile(
    r"(?:loading|please wait|lädt|wird geladen|chargement|cargando)\b.{0,30}", re.I
)


def sign_of_scripts(document: Document) -> str | None:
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
        is_holder = node.tag == "app-root" or _HOLDER.search(f"{name} {classes}")
        if (is_holder or (name and is_named)) and _is_unfilled(node):
            return f"empty {name or classes}"
    return None


def _is_unfilled(node: LexborNode) -> bool:
    text = text_of(node)
    return not text or bool(_WAITING.fullmatch(text))
