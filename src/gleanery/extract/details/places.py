"""The places in a page's template that hold a value, as CSS selectors."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from gleanery.core.values.numbers import looks_like_price, scan_number
from gleanery.extract.details.facts import MAX_VALUES, cell_of
from gleanery.extract.details.pairs import Pairs, in_prose
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.plan import Cell
from gleanery.extract.listing.prices import complete_amount
from gleanery.extract.listing.selectors import tag_selector
from gleanery.html.boilerplate import Zone, Zones
from gleanery.html.css import is_plain_name
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS, is_inline
from gleanery.html.tree import HEADINGS, Element, is_small, is_styling

PLACE_KINDS = ("text", "list", "prose", "image")
"""A place is read as one element's text, each match, all matches joined, or a picture."""

_BYLINE = re.compile(r"^(?:(?:written |posted )?by|von|par|por|door) (?=\w)", re.I)
_DECORATION = re.compile(r"logo|icon|avatar|sprite|badge|flag|\.svg", re.I)
_DESCRIPTION = re.compile(r"descr|summary|abstract|synopsis|biography", re.I)
_POSITION = re.compile(r":nth-of-type\((\d+)\):nth-last-of-type\((\d+)\)")
_MAX_SIBLINGS = 40
_MAX_MATCHES = 2000
_MAX_PARTS = 1000
_MAX_PLACES = 80
_PROSE_LENGTH = 120
_MAX_TEXT = 50_000


class Places:
    def __init__(self, document: Document, zones: Zones, pairs: Pairs) -> None:
        self._document, self._zones, self._pairs = document, zones, pairs
        self._matches: dict[str, list[Element]] = {}

    def matches(self, selector: str) -> list[Element]:
        """Less those in rails and menus, and labelled ones, whose place says nothing."""
        if selector not in self._matches:
            # The parser counts positions in a time that grows with the square of the siblings.
            nodes = self._document.select(_POSITION.sub("", selector))[:_MAX_MATCHES]
            steps = [_POSITION.search(step) for step in reversed(selector.split(" > "))]
            found = (e for e in self._document.tree.elements_of(nodes) if _stands_at(e, steps))
            self._matches[selector] = list(islice(filter(self._is_open, found), MAX_VALUES))
        return self._matches[selector]

    def read(self, source: str) -> Cell:
        kind, _, selector = source.partition(":")
        found = self.matches(selector)
        if kind == "image":
            return next(filter(None, (read_cell(self._document, e.node, "src") for e in found)), "")
        modest = (e for e in found if 0 < e.length <= _MAX_TEXT and e.end - e.index <= _MAX_PARTS)
        texts = filter(None, map(self._text, modest))
        if kind == "text":
            return next(texts, "")
        return cell_of(list(texts)) if kind == "list" else " ".join(texts)

    def proposals(self) -> dict[str, Element]:
        """A source for each place on this page, with an element that it reads."""
        shown = [e for e in self._zones.readable if self._is_open(e)]
        counts = Counter(step for element in shown for step in _own_steps(element))
        found: dict[str, Element] = {}
        for kind, element in islice(self._holders(shown), _MAX_PLACES * 10):
            if len(found) < _MAX_PLACES and (selector := _selector(element, counts, kind)):
                found.setdefault(f"{kind}:{selector}", element)
        return found

    def _is_open(self, element: Element) -> bool:
        if element.hidden or element in self._pairs.certain:
            return False
        is_free = element not in self._pairs.taken or not all(map(is_styling, element.marks))
        return is_free and self._zones.is_readable(element)

    def _text(self, element: Element) -> str:
        if element.tag == "time" and re.match(r"\d{4}-\d\d-\d\d", element.get("datetime")):
            return read_cell(self._document, element.node, "datetime")
        text = complete_amount(element.node, self._zones.text_of(element), self._document.culture)
        return _BYLINE.sub("", text) if element.length < 60 else text

    def _holders(self, shown: list[Element]) -> Iterator[tuple[str, Element]]:
        picture = next(filter(self._is_picture, shown), None)
        if picture:
            yield "image", picture
        done = -1
        for element in shown:
            if element.index <= done or not element.length or element.parent is None:
                continue
            if element is self._zones.title:
                done = element.end
                yield "text", element
            elif element.tag == "label" or _is_grid(element) or self._opens_section(element):
                done = element.end
            elif element.tag != "div" and not element.marks and in_prose(element):
                done = element.end  # an article's body is in the Markdown
            elif _is_prose(element) or self._is_description(element):
                done = element.end
                yield "prose" if _is_prose(element) else "text", element
            elif _is_one_price(element) and not self._holds_more(element):
                done = element.end
                yield "text", element
                inner = self._zones.tree.within(element)[1:]
                yield from islice((("text", e) for e in inner if e.tag in STRUCK_TAGS), 1)
            elif _is_listed(element) and not any(map(self._holds_more, _alike(element)[:20])):
                done = element.end
                yield "list", element
            elif element.own_text:
                if is_small(element, _MAX_TEXT) and not self._holds_more(element):
                    parts = [
                        c for c in element.children if c.length and (c.marks or c.tag == "time")
                    ]
                    is_sentence = element.length > _PROSE_LENGTH
                    if not parts or is_sentence:
                        yield "text", element
                        done = element.end if is_sentence else done
                    elif element.marks:
                        yield "text", element

    def _opens_section(self, element: Element) -> bool:
        """Whether it is a heading such as "Date" over a short value, and so a label."""
        if element.tag not in HEADINGS or element is self._zones.title or not is_small(element, 50):
            return False
        return element.text.lower() in element.names.lower() or element.text.endswith(":")

    def _is_description(self, element: Element) -> bool:
        """Whether it holds running text, be that paragraphs on one page and a list on the next."""
        title = self._zones.title
        if not element.marks or (title and element.contains(title)):
            return False
        is_named = _DESCRIPTION.search(" ".join(element.marks)) and is_small(element, _MAX_TEXT)
        if not is_named or self._holds_more(element):
            return False
        inner = self._zones.tree.within(element)[1:]
        return not any(e.tag in HEADINGS or (e.marks and not is_inline(e.tag)) for e in inner)

    def _holds_more(self, element: Element) -> bool:
        """Whether its text would take in labelled values, or another item's."""
        inner = self._zones.tree.within(element)
        return any(e.length and not e.hidden and not self._is_open(e) for e in inner)

    def _is_picture(self, element: Element) -> bool:
        if element.tag != "img" or self._zones.of(element) is not Zone.CONTENT:
            return False
        width = element.get("width")
        is_tiny = bool(re.fullmatch(r"\d{1,2}", width))
        return not is_tiny and not _DECORATION.search(f"{element.names} {element.get('src')[:300]}")


def _is_one_price(element: Element) -> bool:
    """Whether it is one price, though split into parts or beside a struck-out one."""
    if "price" not in element.names.lower() or not is_small(element, 40):
        return False
    number = scan_number(element.text)
    return bool(number and number.sign) or looks_like_price(element.text)


def _is_grid(element: Element) -> bool:
    """Whether it is a table with a head, whose cells are rows of their own."""
    rows = element.children[0].children[:1] if element.tag == "table" and element.children else []
    return any(row.is_header_row for row in rows)


def _alike(element: Element) -> list[Element]:
    siblings = element.parent.children[:200] if element.parent else []
    return [e for e in siblings if e.length and (e.tag, e.marks) == (element.tag, element.marks)]


def _is_prose(element: Element) -> bool:
    """Whether it is one of some paragraphs, whose number varies from page to page."""
    if element.tag != "p" or element.marks or element.parent is None:
        return False
    is_named = _DESCRIPTION.search(element.parent.names)
    return bool(is_named) or any(e.length > _PROSE_LENGTH for e in _alike(element))


def _is_listed(element: Element) -> bool:
    """Whether it is one of some short values of one kind, such as tags."""
    if element.last_leaf - element.first_leaf != 1 or element.tag in HEADINGS:
        return False
    if not (element.tag in ("li", "a") or element.marks):
        return False
    if element.parent and element.parent.own_text and element.parent.length > _PROSE_LENGTH:
        return False
    alike = _alike(element)
    if element.tag == "li" and not element.marks:
        return all(e.last_leaf - e.first_leaf == 1 for e in alike)
    return len(alike) > 1 and all(e.last_leaf - e.first_leaf == 1 for e in alike)


def _position(element: Element) -> tuple[int, int] | None:
    """Its place among the siblings of its tag, from each end. None if they are a crowd."""
    if element.parent is None or len(element.parent.children) > _MAX_SIBLINGS:
        return None
    last = next(e for e in reversed(element.parent.children) if e.tag == element.tag)
    return element.nth_of_type, last.nth_of_type - element.nth_of_type + 1


def _stands_at(element: Element, steps: list[re.Match[str] | None]) -> bool:
    return all(
        step is None or _position(here) == (int(step[1]), int(step[2]))
        for here, step in zip(chain([element], element.ancestors()), steps, strict=False)
    )


def _own_steps(element: Element) -> list[str]:
    """Selectors for the element by what it says of itself, the most telling first."""
    name = element.get("id")
    by_id = [f"#{name}"] if is_plain_name(name) and not re.search(r"\d", name) else []
    marks = [mark for mark in element.marks[:6] if not re.search(r"(?:item|id)-\d", mark)]
    marks.sort(key=lambda mark: (is_styling(mark), mark[0] != "["))
    steps = [tag_selector(element) + mark for mark in marks]
    joined = [tag_selector(element) + "".join(marks)] if len(marks) > 1 else []
    by_tag = [element.tag] if element.tag in ("h1", "main", "article", "time", "address") else []
    return [
        *by_tag[: element.tag == "h1"],
        *steps[:3],
        *by_id,
        *joined,
        *by_tag[element.tag == "h1" :],
    ]


def _selector(element: Element, counts: Counter[str], kind: str) -> str | None:
    """The path from the nearest element that is the only one of its kind on the page."""
    steps: list[str] = []
    for here in (element, *islice(element.ancestors(), 6)):
        is_each = here is element and kind in ("list", "prose")
        own = _own_steps(here)
        if here.parent is None:
            return " > ".join(["body", *steps])
        if not is_each and (only := next((step for step in own if counts[step] == 1), None)):
            return " > ".join([only, *steps])
        step = tag_selector(here) + (
            "".join(here.marks[:2]) or ":not([class])" * (not here.get("class"))
        )
        if not is_each and len(_alike(here)) > 1:
            is_row = here.tag == "tr" or (here.tag == "li" and here is not element)
            if (is_row and len(steps) > 1) or not all(map(is_styling, here.marks)):
                return None  # one of a list of records, such as reviews
            # Counting from both ends makes it miss, and not err, where a page has one fewer.
            if (position := _position(here)) is None:
                return None
            step = "{}:nth-of-type({}):nth-last-of-type({})".format(tag_selector(here), *position)
        steps.insert(0, step)
    return None
