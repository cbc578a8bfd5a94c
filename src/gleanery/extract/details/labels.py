"""Values that a page gives beside their labels, or under headings such as "Requirements"."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean, label_key
from gleanery.core.urls import is_web, same_site
from gleanery.extract.details.facts import Fact, as_text, field_name, to_cell
from gleanery.extract.listing.plan import Cell
from gleanery.html.boilerplate import Zone, Zones
from gleanery.html.document import Document
from gleanery.html.sections import section_under
from gleanery.html.text import STRUCK_TAGS, is_hidden, is_inline, text_of
from gleanery.html.tree import HEADINGS, Element, is_small, split_words

_COLONS = (":", "：")
_LINE = re.compile(r"([^:：.!?,;]{2,40}?\.?)\s?(?::\s|：)\s*(\S.*)")
_LABEL_WORDS = frozenset("label key term lbl".split())
_VALUE_WORDS = frozenset("value val".split())
_CONTENT_WORDS = _VALUE_WORDS | {"item", "items", "content", "data"}
_SITE_LABELS = re.compile(
    r"\b(?:tel|tele(?:ph|f)on\w*|phone|fax|e ?mail|hours|address|contact|follow|copyright|call)\b"
)
_NO_FIELD = re.compile(
    r"(?:share|teilen|partager|follow us|quantity|qty|note|tip|warning|ps)\b.{0,8}"
)
_PROSE = re.compile(r"(?:entry|post|article|story)[-_]*(?:content|body|text)|\bprose\b", re.I)
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|zip|epub|ics)$", re.I)
_MAX_PAIRS = 400
_MAX_VALUE_LENGTH = 3000
_MAX_RUN = 100
_MAX_HEADINGS = 60
_MAX_LENGTH = 10_000
_MAX_PARTS = 1000


class LabelledValue(NamedTuple):
    label: str
    value: Cell
    parts: list[Element]
    """The elements that it takes up."""
    block: Element
    """The table or list that it is a row of."""
    is_marked: bool
    """Whether the markup calls it a label and a value, and does not merely look so."""


class LabelledValues:
    """The pairs of label and value in a page's tables, definition lists, grids and lines."""

    def __init__(self, document: Document, zones: Zones) -> None:
        self._document, self._zones, self._tree = document, zones, document.tree
        self.taken: set[Element] = set()
        """The elements that are part of a pair."""
        self.certain: set[Element] = set()
        """Those whose pair is sure. Others may be a subtitle with a colon, or a price's badge."""
        self.all: list[LabelledValue] = []
        for element in zones.readable:
            if len(self.all) >= _MAX_PAIRS:
                break
            if element.length and element not in self.taken and element is not zones.title:
                for pair in list(self._find_at(element)):
                    if pair.value and _is_label(pair.label) and pair.label != pair.value:
                        self.all.append(pair)
                        inner = [e for part in pair.parts for e in self._tree.within(part)]
                        self.taken.update(inner)
                        if pair.is_marked or pair.label.endswith(_COLONS):
                            self.certain.update(inner)

    def facts(self) -> Iterator[Fact]:
        sizes = Counter(pair.block for pair in self.all)
        values: dict[str, set[str]] = {}
        for pair in self.all:
            values.setdefault(label_key(pair.label), set()).add(as_text(pair.value))
        for pair in self.all:
            key, name = label_key(pair.label), field_name(pair.label)
            # A label with many values belongs to the rows of a list, and not to the item.
            if len(values[key]) > 2 or _NO_FIELD.fullmatch(key):
                continue
            text = as_text(pair.value)
            is_sentence = key.count(" ") > 3 or (text.endswith(".") and text.count(" ") > 4)
            is_terse = len(text) <= 80 and not is_sentence
            is_row = sizes[pair.block] > 1 or pair.label.endswith(_COLONS)
            trusted = (pair.is_marked or (is_terse and is_row)) and not is_in_prose(pair.parts[0])
            is_kept = self.is_about_item(pair)
            block = pair.block.index
            yield Fact(f"label:{key}", name, pair.value, False, trusted, is_kept, block)
            if url := self._link_in(pair):
                yield Fact(f"link:{key}", f"{name}_link", url, True, trusted, is_kept, block)

    def is_about_item(self, pair: LabelledValue) -> bool:
        """Whether it is neither in a sidebar nor the kind of thing a site says about itself."""
        in_content = self._zones.of(pair.parts[0]) is Zone.CONTENT
        return in_content and not _SITE_LABELS.search(label_key(pair.label))

    def _find_at(self, element: Element) -> Iterator[LabelledValue]:
        """The pairs that start at this element, by the first layout that fits it."""
        parent = element.parent
        if parent is None or (element.link and element.link is not element):
            return
        if element.tag == "tr":
            yield from self._read_row(element, parent)
        elif element.tag == "dt" and is_small(element, 60):
            siblings = self._tree.elements_of(list(islice(_nodes_after(element.node), _MAX_RUN)))
            after = takewhile(lambda e: e.tag == "dd", siblings)
            block = parent if parent.tag == "dl" else parent.parent or parent
            yield self._make_pair(element, list(after), block, is_marked=True)
        elif self._is_label_element(element):
            yield self._read_after_label(element, parent)
        elif _is_plain_grid(element) and not any(map(self._opens_pair, element.children)):
            for label, value in zip(element.children[::2], element.children[1::2], strict=True):
                yield self._make_pair(label, [value], element, is_marked=False)
        elif self._is_plain_row(element):
            label, value = (child for child in element.children if child.length)
            is_marked = not _VALUE_WORDS.isdisjoint(split_words(value.names))
            yield self._make_pair(label, [value], parent, is_marked)
        elif element.own_text and element.tag not in (*HEADINGS, "a") and is_small(element, 1000):
            yield from self._read_lines(element, parent)

    def _make_pair(
        self, label: Element, values: list[Element], block: Element, is_marked: bool
    ) -> LabelledValue:
        values = list(filter(self._is_value, values))
        texts = [text for value in values for text in self._texts(value)]
        return LabelledValue(label.text, to_cell(texts), [label, *values], block, is_marked)

    def _is_value(self, element: Element) -> bool:
        """Whether the element is a value, and not a part of the layout."""
        if not (is_small(element, _MAX_VALUE_LENGTH) and self._zones.is_readable(element)):
            return False
        return not any(e.tag in ("table", "dl", "h1", "h2") for e in self._tree.within(element))

    def _texts(self, value: Element) -> list[str]:
        inner = self._tree.within(value)
        for tag in ("li", "a"):
            parts = [e for e in inner if e.tag == tag and e.length]
            if len(parts) > 1 and _is_made_of(value.text, [part.text for part in parts]):
                return [part.text for part in parts]
        return [value.text]

    def _read_row(self, row: Element, table: Element) -> Iterator[LabelledValue]:
        cells = row.children
        if len(cells) == 3 and cells[1].length <= 1:  # a cell for the colon, or a gap
            cells = [cells[0], cells[2]]
        if len(cells) not in (2, 4) or row.is_header_row or table.tag == "thead":
            return
        labels = cells[::2]
        if not all(is_small(label, 60) for label in labels):
            return
        marked = all(label.tag == "th" or label.text.endswith(_COLONS) for label in labels)
        if len(cells) == 2 or (marked and cells[1].tag == "td"):
            for label, value in zip(labels, cells[1::2], strict=True):
                yield self._make_pair(label, [value], table, marked)

    def _is_label_element(self, element: Element) -> bool:
        is_one_short_text = is_small(element, 60) and element.leaf_count == 1
        if not is_one_short_text or element.link or element.tag in ("td", "th"):
            return False
        if element.text.endswith(_COLONS) or _LABEL_WORDS.intersection(_last_words(element)):
            return True
        after = element.node.next
        if after is None or not after.is_text_node:
            return False
        has_colon = (after.text_content or "").lstrip().startswith(_COLONS)
        return has_colon or self._is_bold_lead(element)

    def _is_bold_lead(self, element: Element) -> bool:
        """Whether it is the `<b>Weight</b>` that opens a short list item."""
        row = element.parent
        if element.tag not in ("b", "strong") or row is None or row.tag != "li":
            return False
        return row.first_leaf == element.first_leaf and element.length < row.length <= 80

    def _read_after_label(self, label: Element, parent: Element) -> LabelledValue:
        text, parts = self._value_after(label)
        text = clean(text).lstrip(":： ").rstrip(",;|·•/ ")
        texts = [one for part in parts for one in self._texts(part)]
        is_one_kind = len(parts) == 1 or all(part.tag == "a" for part in parts)
        is_list = len(texts) > 1 and is_one_kind and _is_made_of(text, texts)
        is_row = parent.length <= label.length + len(text) * 5 // 2 + 2
        is_row = is_row and not any(map(self._is_label_element, parent.children[1:8]))
        block = parent.parent if is_row and parent.parent else parent
        has_value_class = any(_CONTENT_WORDS.intersection(split_words(p.names)) for p in parts)
        is_marked = has_value_class and not _LABEL_WORDS.isdisjoint(_last_words(label))
        value = to_cell(texts) if is_list else text
        return LabelledValue(label.text, value, [label, *parts], block, is_marked)

    def _value_after(self, label: Element) -> tuple[str, list[Element]]:
        """The text and the elements after a label, up to the next label or the end of a block."""
        text, parts = "", list[Element]()
        for node in islice(_nodes_after(label.node), _MAX_RUN):
            if node.is_text_node:
                text += node.text_content or ""
            for element in self._tree.elements_of([node]):
                if self._ends_value(label, element, text):
                    return text, parts
                is_void = element.tag in STRUCK_TAGS or is_hidden(element.attributes)
                if element.length and not is_void:
                    if not self._is_value(element):
                        return text, parts
                    parts.append(element)
                    text += element.text
                    if not is_inline(element.tag):
                        return text, parts
        return text, parts

    def _ends_value(self, label: Element, element: Element, text: str) -> bool:
        if element.tag in ("dt", "hr") or self._opens_pair(element):
            return True
        is_new_block = not is_inline(element.tag) and any(map(str.isalnum, text))
        return is_new_block or (element.tag in HEADINGS and not is_inline(label.tag))

    def _opens_pair(self, element: Element) -> bool:
        inner = self._tree.elements[element.index : min(element.end, element.index + 3) + 1]
        return any(e.first_leaf == element.first_leaf and self._is_label_element(e) for e in inner)

    def _is_plain_row(self, element: Element) -> bool:
        """Whether it is an unmarked label and value, as its class or its neighbours show."""
        if not _has_two_parts(element):
            return False
        label, value = (child for child in element.children if child.length)
        if self._opens_pair(label) or self._opens_pair(value) or _LINE.fullmatch(label.text):
            return False
        if label.tag in HEADINGS[:3] or label.tag in ("dt", "li", "tr") or label.link:
            return False
        if self._zones.title and element.contains(self._zones.title):
            return False
        if _VALUE_WORDS.intersection(split_words(value.names)):
            return True
        are_paragraphs = label.tag == value.tag == "p" and label.marks == value.marks
        return not are_paragraphs and _has_similar_row(element, label)

    def _read_lines(self, element: Element, parent: Element) -> Iterator[LabelledValue]:
        """`Label: value` in plain text, on each of the element's lines."""
        if ":" not in element.text and "：" not in element.text:
            return
        inner = (e for e in self._tree.within(element)[1:] if e.tag != "br")
        if any(not is_inline(e.tag) or self._is_label_element(e) for e in inner):
            return
        parts = self._split_lines(element)
        block = element if len(parts) > 1 else parent
        for found in filter(None, map(_LINE.fullmatch, parts)):
            if found[1].count(" ") < 4 and len(found[2]) <= 200:
                label = f"{found[1]}:" if element.tag == "li" else found[1]
                yield LabelledValue(label, found[2], [element], block, is_marked=False)

    def _split_lines(self, element: Element) -> list[str]:
        """The element's text, split at line breaks, bars and bullets."""
        lines = [""]
        for node in element.node.iter(include_text=True):
            if node.tag == "br":
                lines.append("")
            elif node.is_text_node:
                lines[-1] += node.text_content or ""
            elif node.tag not in STRUCK_TAGS:
                lines[-1] += "".join(text_of(e.node) for e in self._tree.elements_of([node]))
        return [clean(part) for line in lines for part in re.split(r"\s[|·•]\s", line)]

    def _link_in(self, pair: LabelledValue) -> str | None:
        """The URL behind a value such as "Visit" or "PDF", which is the real value."""
        links = [e for part in pair.parts for e in self._tree.within(part) if e.link is e]
        url = self._document.link(links[0].get("href")) if len(links) == 1 else None
        if not url or not is_web(url) or as_text(pair.value).rstrip("/") in url:
            return None
        return url if _FILE.search(url) or not same_site(url, self._document.url) else None


def is_in_prose(element: Element) -> bool:
    """Whether it stands in an article's running text, where each author has their own labels."""
    above = islice(element.ancestors(), 5)
    return any(_PROSE.search(f"{e.names[:300]} {e.get('itemprop')}") for e in above)


def _is_label(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    is_short = len(text) <= 60 and text.count(" ") < 6
    return is_short and letters > sum(map(str.isdigit, text)) and not text.endswith(("?", "!"))


def _last_words(element: Element) -> list[str]:
    """`spec-label` is a label, but `label-success` is a badge."""
    names = [split_words(name) for name in element.get("class")[:300].split()]
    if any(words[:1] == ("label",) and words[1:] for words in names):
        return []
    return [words[-1] for words in names if words]


def _has_two_parts(element: Element) -> bool:
    if element.own_text or len(element.children) > 3 or not is_small(element, 400):
        return False
    parts = [child for child in element.children if child.length]
    return len(parts) == 2 and parts[0].length <= 40 and parts[0].leaf_count == 1


def _has_similar_row(row: Element, label: Element) -> bool:
    return any(
        other is not row
        and (other.tag, other.marks[:1]) == (row.tag, row.marks[:1])
        and _has_two_parts(other)
        and any((c.tag, c.marks) == (label.tag, label.marks) for c in other.children)
        for other in row.siblings[:30]
    )


def _is_plain_grid(element: Element) -> bool:
    """Whether its children alternate between two styles, as labels and values do."""
    cells = element.children
    if element.own_text or len(cells) % 2 or not 4 <= len(cells) <= _MAX_RUN:
        return False
    kinds = {(cell.tag, cell.marks) for cell in cells[::2]}
    if len(kinds) > 1 or cells[0].tag in ("dt", *HEADINGS):
        return False
    are_short = all(is_small(c, 40) and c.leaf_count == 1 for c in cells[::2])
    return are_short and all((cell.tag, cell.marks) not in kinds for cell in cells[1::2])


def _is_made_of(text: str, parts: list[str]) -> bool:
    return sum(map(str.isalnum, text)) == sum(map(str.isalnum, "".join(parts)))


def _nodes_after(node: LexborNode) -> Iterator[LexborNode]:
    following = node.next
    while following is not None:
        yield following
        following = following.next


def read_section_facts(zones: Zones, pairs: LabelledValues) -> Iterator[Fact]:
    headings = (e for e in zones.readable if e.tag in HEADINGS and e is not zones.title)
    for heading in islice(headings, _MAX_HEADINGS):
        if not is_small(heading, 50) or heading in pairs.taken or heading.text.count(" ") > 4:
            continue
        name, value = field_name(heading.text), _section_value(heading, zones, pairs)
        if value and name and not name[0].isdigit():
            is_plain = name.count("_") < 3 and zones.of(heading) is Zone.CONTENT
            trusted = is_plain and not is_in_prose(heading)
            name = "description" if name.endswith("_description") else name
            yield Fact(f"heading:{label_key(heading.text)}", name, value, trusted=trusted)


def _section_value(heading: Element, zones: Zones, pairs: LabelledValues) -> Cell:
    """The text or the list under a heading. Empty if much of it is labelled values."""
    parts = [part for part in section_under(heading)[1:] if part.length and zones.is_readable(part)]
    if not parts or parts[-1].end - parts[0].index > _MAX_PARTS:
        return ""
    inner = [element for part in parts for element in zones.tree.within(part)]
    length = sum(part.length for part in parts)
    labelled = sum(e.length for e in inner if e in pairs.taken and e.parent not in pairs.taken)
    if length > _MAX_LENGTH or labelled * 3 > length or zones.title in inner:
        return ""
    points = [e for e in inner if e.tag == "li" and zones.is_readable(e)]
    if sum(point.length for point in points) == length:
        return to_cell(list(map(zones.text_of, points)))
    return " ".join(filter(None, map(zones.text_of, parts)))
