"""What a page says of itself in meta tags and JSON-LD."""

import html
import re
from collections import defaultdict
from typing import Any

from gleanery.core.text import clean
from gleanery.html.document import Document
from gleanery.html.json_blocks import json_blocks, top_things
from gleanery.html.text import text_of

_MOST_TAGS = 5_000
_WORKS = re.compile(
    r"Article|Posting|Report|Thesis|Book$|VideoObject|Episode|Dataset|Course$|Event$|Software"
)
_NO_TITLE = re.compile(r"(?i)(?:untitled|new)?\W*(?:document|page)?(?: \d)?|index|title|react app")
_SITE_NAME = re.compile(r"\s+[|·•–—»\\-]\s+|\s+::\s+")


class Metadata:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._tags: defaultdict[str, list[str]] = defaultdict(list)
        for node in document.parser.css("meta[content]")[:_MOST_TAGS]:
            stated = node.attributes
            name = stated.get("property") or stated.get("name") or stated.get("itemprop") or ""
            if content := _plain(stated.get("content") or ""):
                self._tags[re.sub(r"^(?:bepress_|dcterms(?=\.))", _usual, name.lower())] += [
                    content
                ]
        things = list(top_things(json_blocks(document)))
        self._by_id = {t["@id"]: t for t in things if isinstance(t.get("@id"), str)}
        works = [thing for thing in things if _WORKS.search(str(thing.get("@type")).strip("[']"))]
        # Several of one type are a list on the page, and not the page itself.
        is_list = len({str(work.get("headline") or work.get("name")) for work in works}) > 2
        self._work: dict[str, Any] = works[0] if works and not is_list else {}

    def tags(self, *names: str) -> list[str]:
        """The values of the first of these tags that the page has."""
        return next((self._tags[name] for name in names if name in self._tags), [])

    def tag(self, *names: str) -> str:
        return next(iter(self.tags(*names)), "")

    def stated(self, name: str) -> list[str]:
        """A property of the work that the JSON-LD describes. People are given by name."""
        value = self._work.get(name)
        named = (self._name_of(one) for one in (value if isinstance(value, list) else [value]))
        return [text for one in named if isinstance(one, str) and (text := _plain(one))]

    @property
    def title(self) -> str:
        """Less the site's name, where that can be told."""
        if cited := self.tag("citation_title", "dc.title", "eprints.title"):
            return cited
        node = self._document.parser.css_first("main h1, article h1") or (
            self._document.parser.css_first("h1")
        )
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


def _usual(prefix: re.Match[str]) -> str:
    return "dc" if prefix[0] == "dcterms" else ""


def _plain(text: str) -> str:
    return clean(
        re.sub(r"</?(?:p|br|i|b|em|strong|sub|sup|jats:\w+)\s*/?>", " ", html.unescape(text))
    )
