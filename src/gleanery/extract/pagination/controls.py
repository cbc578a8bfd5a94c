"""Things on a page that can be clicked, and what each says about where it leads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from gleanery.core.text import clean
from gleanery.core.urls import without_fragment
from gleanery.extract.listing.selectors import anchors, tag_of
from gleanery.extract.pagination import pager_words as words
from gleanery.html.css import quote
from gleanery.html.document import Document
from gleanery.html.regions import PAGER_NAME, words_of
from gleanery.html.tree import Element

_CLICKABLE = """a, button, input[type=button], input[type=submit], input[type=image], [role=button],
    [onclick], [hx-get], [class*=more i], [id*=more i], [class*=next i], [id*=next i]"""
_ONWARD_NAMES = frozenset(("next", "nxt", "nextpage", "nextpostslink", "older"))
_BACKWARD_NAMES = frozenset(("last", "prev", "previous"))
_TELLING = re.compile(r"next|nxt|older|more|forward|right", re.IGNORECASE)
_NOT_ITEMS = re.compile(r"read|learn|info|detail|about|lesen|erfahren|savoir|leer|filter|option")
_LONGEST_LABEL = 60
WRONG_WAY = -1.0


@dataclass(eq=False)
class Control:
    element: Element
    url: str | None
    """None where it leads to no other page, and so works through a script."""
    text: str
    score: float = 0.0
    number: int | None = None
    """The page number that it shows, if that is the one after the current page."""

    @cached_property
    def label(self) -> str:
        """Its text, or for an icon what it tells those who cannot see it."""
        if re.search(r"\w", self.text):
            return self.text.lower()
        inner = (e for child in self.element.children[:3] for e in (child, *child.children[:2]))
        hints = (e.get(a) for e in (self.element, *inner) for a in ("title", "aria-label", "alt"))
        spoken = clean(self.element.node.text()) if self.element.length > len(self.text) else ""
        return " ".join(dict.fromkeys(filter(None, (spoken, *hints)))).lower()

    @cached_property
    def names(self) -> set[str]:
        element = self.element
        near = [element, *element.children[:3]]
        if element.parent and len(element.parent.children) == 1:
            near.append(element.parent)
        names = [e.names for e in near] + [e.get("src").rpartition("/")[2] for e in near]
        return {*words_of(" ".join(names)), *element.get("rel").lower().split()}

    @property
    def disabled(self) -> bool:
        attributes = self.element.attributes
        off = "disabled" in attributes or attributes.get("aria-disabled") == "true"
        return off or "disabled" in self.names or (not self.url and "inactive" in self.names)

    @property
    def loads_more(self) -> bool:
        named = {"load", "more"} <= self.names or "loadmore" in self.names
        return self._says(words.MORE) or self._says(words.LOAD) or named

    @property
    def wording(self) -> float:
        """How strongly its words and names say "next page". 3 is enough by itself."""
        label, text = self.label, self.text
        is_about_one_thing = words.OTHER.search(label) and not words.PAGE.search(label)
        if is_about_one_thing or _NOT_ITEMS.search(label):
            return WRONG_WAY
        if self._says(words.OLDER):
            return 2.5
        if "prev" in self.element.get("rel") or self._says(words.ENDS):
            return WRONG_WAY
        if words.PREVIOUS.search(label) or words.BACK_ARROW.fullmatch(text):
            # Blogs call their older pages "previous posts", and then the address must decide.
            return 1.5 if re.search(r"posts|entries|articles", label) else WRONG_WAY
        is_named_next = bool(self.names & _ONWARD_NAMES)
        if self._says(words.NEXT) or text == "次":
            others = re.findall(r"[^\W\d]{3,}", words.PAGE.sub("", words.NEXT.sub("", label)))
            score = 3.0 if len(others) <= bool(words.PAGE.search(label)) else 1.5
        elif self.loads_more:
            score = 1.5
        elif self.names & _BACKWARD_NAMES and not is_named_next:
            return WRONG_WAY
        elif words.FORWARD_ARROW.fullmatch(text):
            score = 1.0 if words.DOUBLE_ARROW.fullmatch(text) else 1.5
        else:
            score = float(not text and bool(self.names & {"right", "forward"}))
        if is_named_next:
            score += 2.5 if not text else 1.5 if score or not re.search(r"\w{3}", text) else 0.5
        return score

    def _says(self, vocabulary: re.Pattern[str]) -> bool:
        is_short = len(self.label.split()) <= 6 and len(self.label) <= 45
        return is_short and vocabulary.search(self.label) is not None


def controls_of(document: Document) -> list[Control]:
    return [
        Control(element, _target(document, element), element.text or element.get("value"))
        for element in document.tree.elements_of(document.select(_CLICKABLE))
        if element.length <= _LONGEST_LABEL and element.link in (None, element)
    ]


def in_pager(element: Element) -> bool:
    near = (e for e in (element, *islice(element.ancestors(), 4)) if e.length < 1000)
    return any(
        PAGER_NAME.search(f"{e.names} {e.get('aria-label')}")
        or (e.length < 80 and words.PAGE_OF.search(e.text))
        for e in near
    )


def in_slider(element: Element) -> bool:
    near = (e for e in (element, *islice(element.ancestors(), 3)) if e.length < 3000)
    return any(words.SLIDER_NAME.search(e.names) for e in near)


def selector_of(document: Document, control: Control) -> str | None:
    """A selector that should find the control on later pages too. A number has none."""
    for selector in islice(_selectors(control), 40) if control.number is None else ():
        found = document.tree.elements_of(document.select(selector))
        twins = all(
            e.text == control.element.text and _target(document, e) == control.url for e in found
        )
        if control.element in found and twins and (control.url or len(found) <= 2):
            return selector
    return None


def _target(document: Document, element: Element) -> str | None:
    url = document.link(element.get("href")) if element.tag == "a" else None
    is_elsewhere = url and without_fragment(url) != without_fragment(document.url)
    return url if url and is_elsewhere and url.startswith(("http", "file")) else None


def _selectors(control: Control) -> Iterator[str]:
    element, tag = control.element, tag_of(control.element)
    if "next" in element.get("rel").split():
        yield f"{tag}[rel~=next]"
    yield from filter(_TELLING.search, [*anchors(element), *(tag + m for m in element.marks)])
    own = [
        f"{tag}[{name}={quote(value)}]"
        for name in ("aria-label", "title", "value")
        if (value := element.get(name)) and value.isprintable() and not re.search(r"\d", value)
    ]
    if wording := max(re.split(r"[\d(]+", element.text), key=len).strip():
        own.append(f"{tag}:contains({quote(wording)})")
    for child in element.children:
        own += [f"{tag}:has({mark})" for mark in child.marks if _TELLING.search(mark)]
        own += [f"{tag}:has([alt={quote(alt)}])" for alt in [child.get("alt")] if alt.isalpha()]
    holders = [step for holder in islice(element.ancestors(), 4) for step in anchors(holder)]
    yield from (f"{holder} {tag}" for holder in holders[:3] if _TELLING.search(holder))
    pagers = [holder for holder in holders if PAGER_NAME.search(holder)]
    for scope in [*pagers[:1], "", *holders[:4]]:
        yield from (f"{scope} {step}".strip() for step in own)
    if control.url is None:
        yield from anchors(element)
