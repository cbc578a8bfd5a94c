"""Tells the pages whose content scripts may fill in, and learns where that is a false alarm."""

import re
from collections import Counter

from selectolax.lexbor import LexborNode

from gleanery.curate.crawl.addresses import path_and_query
from gleanery.reading.document import Document
from gleanery.reading.text import text_of

_LITTLE_TEXT = 200
_FUTILE_IN_A_SECTION, _FUTILE_ON_A_SITE = 3, 8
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


def adds_to(sent: Document, shown: Document) -> bool:
    """Whether the scripts brought words or links."""
    return not _substance(shown) <= _substance(sent)


def _substance(document: Document) -> set[str]:
    body = document.parser.body
    links = {node.attributes["href"] or "" for node in document.parser.css("a[href]")}
    return links | set(text_of(body).split() if body else ())


class BrowserRecord:
    """Where the browser has been of use. It costs seconds a page, so it is given up elsewhere."""

    def __init__(self) -> None:
        self._futile: Counter[tuple[str, str | None]] = Counter()
        self._useful: set[tuple[str, str | None]] = set()

    def is_worth_trying(self, url: str, sign: str) -> bool:
        section, site = _places(url, sign)
        if section in self._useful:
            return True
        is_site_futile = site not in self._useful and self._futile[site] >= _FUTILE_ON_A_SITE
        return not is_site_futile and self._futile[section] < _FUTILE_IN_A_SECTION

    def note(self, url: str, sign: str, *, was_useful: bool) -> None:
        (self._useful if was_useful else self._futile).update(_places(url, sign))


def _places(url: str, sign: str) -> list[tuple[str, str | None]]:
    section = re.split(r"[/?\d]", path_and_query(url)[1:])[0]
    return [(sign, section), (sign, None)]
