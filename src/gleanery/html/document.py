"""Decodes and parses a page."""

import re
from collections.abc import Sequence
from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from gleanery.core.errors import LimitError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.urls import is_web, resolve
from gleanery.core.values.context import Culture
from gleanery.html.css import select
from gleanery.html.emails import restore_emails
from gleanery.html.frames import inline_srcdoc_frames
from gleanery.html.guard import VOID_TAGS, check_markup_limits
from gleanery.html.shadow import flatten_shadow_roots
from gleanery.html.structured_data import currencies_in_page, read_meta_tags
from gleanery.html.tables import fill_spanned_cells
from gleanery.html.text import text_of
from gleanery.html.tree import Element, Tree
from gleanery.html.visibility import hide, mark_hidden

REFRESH_SELECTOR = "meta[http-equiv=refresh i]:not(noscript *)"
_LONGEST_REDIRECT_PAGE = 5_000
_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<([a-zA-Z][\w:-]*+)((?:\s[^<>]*+)?(?<=/)|/)>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def decode(body: bytes, charset: str | None = None, url: str | None = None) -> str:
    """Decode as a browser does. `charset` is from the HTTP header; `url` helps a guess."""
    return html_to_unicode(charset and f"text/html; charset={charset}", body, url=url)[1]


class Document:
    """A parsed page. `parser` is Lexbor's tree, and `base` the URL that its links start from."""

    def __init__(
        self,
        html: bytes | str,
        url: str,
        *,
        encoding: str | None = None,
        xhtml: bool = False,
        has_columns: bool = True,
    ) -> None:
        """Unless `has_columns`, style rules and spanning cells are ignored, which is quicker."""
        if len(html) > MAX_PAGE_BYTES:
            raise LimitError(PAGE_TOO_LARGE)
        text = html if isinstance(html, str) else decode(bytes(html), encoding, url)
        if xhtml or text.lstrip("\ufeff \r\n").startswith("<?xml"):
            text = _xhtml_as_html(text)
        check_markup_limits(text)
        self.html = text = restore_emails(text)
        """As it was sent. The tree also has what shadow roots and `srcdoc` frames show."""
        if (whole := inline_srcdoc_frames(flatten_shadow_roots(text), url)) is not text:
            check_markup_limits(text := whole)
        self.url = url
        self.parser = LexborHTMLParser(
            text.encode("utf-8", "replace"), options=LexborDocumentOptions.WO_EVENTS
        )
        self._lowered = text.encode("ascii", "ignore").lower()
        if has_columns:
            mark_hidden(self.parser, text)
            if self.mentions(b"rowspan") or self.mentions(b"colspan"):
                fill_spanned_cells(self.parser)
        base = self.parser.css_first("base[href]") if self.mentions(b"<base") else None
        stated = resolve(url, base.attributes["href"] or "") if base else None
        self.base = stated if stated and is_web(stated) else url

    def mentions(self, markup: bytes) -> bool:
        """Whether the HTML has this text, in any case. Much quicker than a search of the tree."""
        return markup in self._lowered

    def select(self, selector: str, scope: Sequence[LexborNode] = ()) -> list[LexborNode]:
        return select(self.parser, selector, scope)

    def select_elements(self, selector: str) -> list[Element]:
        return self.tree.elements_of(self.select(selector))

    def hide(self, selector: str) -> None:
        """Treat the matches as hidden, as an external style sheet would make them."""
        if hide(self.select(selector)):
            self.__dict__.pop("tree", None)

    def link(self, reference: str | None) -> str | None:
        """The absolute URL of a reference, unless it runs a script or leads nowhere."""
        reference = (reference or "").strip()
        if reference in ("", "#", "#!"):
            return None
        url = resolve(self.base, reference)
        if url == reference + "/":
            url = reference  # a bare host stays as the page wrote it
        schemes = ("http:", "https:", "ftp:", "mailto:", "tel:")
        local = self.url.startswith("file:")
        return url if url and (url.startswith(schemes) or (local and url[:5] == "file:")) else None

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.parser)

    @cached_property
    def meta_tags(self) -> dict[str, list[str]]:
        return read_meta_tags(self.parser)

    def meta(self, name: str) -> str:
        """The first value of a meta tag such as `og:title`. Empty if the page has none."""
        return self.meta_tags.get(name, [""])[0]

    @cached_property
    def culture(self) -> Culture:
        root = self.parser.root
        attributes = root.attributes if root else {}
        is_stated = self.mentions(b"content-language")
        meta = self.parser.css_first("meta[http-equiv=content-language i]") if is_stated else None
        tag = attributes.get("lang") or attributes.get("xml:lang")
        language = tag or (meta and meta.attributes.get("content")) or ""
        currencies = currencies_in_page(self.parser) if self.mentions(b"currency") else ()
        return Culture.of_page(language, self.url, currencies)

    @cached_property
    def title(self) -> str:
        node = self.parser.css_first("title")
        return text_of(node) if node else ""

    @cached_property
    def has_scripts(self) -> bool:
        if not any(map(self.mentions, (b"<script", b"onclick", b"onscroll", b"onload"))):
            return False
        scripts = "script:is(:not([type]), [type=''], [type$=script i], [type$=module i])"
        return self.parser.css_first(f"{scripts}, [onclick], [onscroll], [onload]") is not None


def refresh_target(document: Document) -> str | None:
    """Where a page that is only a redirect sends its reader."""
    if len(document.html) > _LONGEST_REDIRECT_PAGE or not document.mentions(b"refresh"):
        return None
    meta = document.parser.css_first(REFRESH_SELECTOR)
    found = meta and _REFRESH.match(meta.attributes.get("content") or "")
    target = document.link(found[1]) if found else None
    return target if target and is_web(target) and target != document.url else None


def _xhtml_as_html(text: str) -> str:
    """Spell out `<script/>` and its like, which an HTML parser would leave open."""

    def spell_out(tag: re.Match[str]) -> str:
        return tag[0] if tag[1].lower() in VOID_TAGS else f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>"

    text = _CDATA.sub(lambda data: data[1].replace("&", "&amp;").replace("<", "&lt;"), text)
    names = (part.rpartition("<")[2].partition(" ")[0] for part in text.split("/>")[:-1])
    return text if VOID_TAGS.issuperset(names) else _SELF_CLOSED.sub(spell_out, text)
