"""What a page says about itself: its meta tags, its title, and where it redirects to."""

import html
import re
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborHTMLParser

from gleanery.core.text import clean
from gleanery.core.urls import is_web
from gleanery.html.structured_data import read_json_ld, top_things
from gleanery.html.text import text_of

if TYPE_CHECKING:
    from gleanery.html.document import Document

REFRESH_SELECTOR = "meta[http-equiv=refresh i]:not(noscript *)"
_MAX_TAGS = 5_000
_LONGEST_REDIRECT_PAGE = 5_000
_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)
_WORKS = re.compile(
    r"Article|Posting|Report|Thesis|Book$|VideoObject|Episode|Dataset|Course$|Event$|Software"
)
_NO_TITLE = re.compile(r"(?i)(?:untitled|new)?\W*(?:document|page)?(?: \d)?|index|title|react app")
_SITE_NAME = re.compile(r"\s+[|·•–—»\\-]\s+|\s+::\s+")


def read_meta_tags(
    parser: LexborHTMLParser, *, with_itemprop: bool = False
) -> dict[str, list[str]]:
    """The values of the meta tags, by their name or property in lower case."""
    tags: dict[str, list[str]] = {}
    for node in parser.css("meta[content]")[:_MAX_TAGS]:
        attributes = node.attributes
        name = attributes.get("property") or attributes.get("name")
        if not name and with_itemprop:
            name = attributes.get("itemprop")
        if name and (content := clean(html.unescape(attributes["content"] or ""))):
            tags.setdefault(clean(name).lower()[:80], []).append(content)
    return tags


def refresh_target(document: "Document") -> str | None:
    """Where a page that is only a redirect sends its reader."""
    if len(document.html) > _LONGEST_REDIRECT_PAGE or not document.mentions(b"refresh"):
        return None
    meta = document.parser.css_first(REFRESH_SELECTOR)
    found = meta and _REFRESH.match(meta.attributes.get("content") or "")
    target = document.link(found[1]) if found else None
    return target if target and is_web(target) and target != document.url else None


class Metadata:
    """The bibliographic data of a page that is one work, such as an article or a video."""

    def __init__(self, document: "Document") -> None:
        self._document = document
        self._tags: dict[str, list[str]] = {}
        for name, values in read_meta_tags(document.parser, with_itemprop=True).items():
            usual_name = name.removeprefix("bepress_").replace("dcterms.", "dc.")
            self._tags.setdefault(usual_name, []).extend(filter(None, map(_strip_tags, values)))
        things = list(top_things(read_json_ld(document)))
        self._by_id = {t["@id"]: t for t in things if isinstance(t.get("@id"), str)}
        works = [thing for thing in things if _WORKS.search(str(thing.get("@type")).strip("[']"))]
        # Several of one type are a list on the page, and not the page itself.
        is_list = len({str(work.get("headline") or work.get("name")) for work in works}) > 2
        self._work: dict[str, Any] = works[0] if works and not is_list else {}

    def tags(self, *names: str) -> list[str]:
        """The values of the first of these tags that the page has."""
        return next(filter(None, map(self._tags.get, names)), [])

    def tag(self, *names: str) -> str:
        return next(iter(self.tags(*names)), "")

    def stated(self, name: str) -> list[str]:
        """A property of the work that the JSON-LD describes. People are given by name."""
        value = self._work.get(name)
        named = (self._name_of(one) for one in (value if isinstance(value, list) else [value]))
        texts = (_strip_tags(html.unescape(one)) for one in named if isinstance(one, str))
        return list(filter(None, texts))

    @property
    def title(self) -> str:
        """The work's title, without the site's name where that can be told."""
        if cited := self.tag("citation_title", "dc.title", "eprints.title"):
            return cited
        parser = self._document.parser
        node = parser.css_first("main h1, article h1") or parser.css_first("h1")
        heading, site = text_of(node) if node else "", self.tag("og:site_name")
        stated = [*self.stated("headline"), self.tag("og:title", "twitter:title")]
        named = (text for text in (*stated, self._document.title) if not _NO_TITLE.fullmatch(text))
        title = next(named, heading or self._document.title)
        parts = _SITE_NAME.split(title)
        if len(parts) > 1 and site == parts[-1]:
            return title.removesuffix(site).rstrip(" |·•–—»\\:-")
        is_longer_part = len(parts) > 1 and heading != site and len(heading) >= len(title) / 3
        return heading if is_longer_part and title.startswith(heading) else title

    def _name_of(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return value.get("name") or self._by_id.get(str(value.get("@id")), {}).get("name")


def _strip_tags(text: str) -> str:
    return clean(re.sub(r"</?(?:p|br|i|b|em|strong|sub|sup|jats:\w+)\s*/?>", " ", text))
