"""A pager's links and buttons: what they say, and selectors that find them again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from gleanery.core.text import clean
from gleanery.core.urls import without_fragment
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.calendar_days import find_day_cells
from gleanery.extract.listing.selectors import anchor_selectors, tag_selector
from gleanery.extract.pagination.icons import IconMeaning, is_icon, read_icon_name
from gleanery.html.boilerplate import PAGER_NAME
from gleanery.html.css import quote
from gleanery.html.document import Document
from gleanery.html.tree import Element, split_words

PAGER_WORDS = {
    name: words_in(entry) for name, entry in load_toml(__package__, "words.toml").items()
}


def compile_words(*names: str) -> re.Pattern[str]:
    """A pattern that finds any whole word of these lists in `words.toml`."""
    words = (word for name in names for word in PAGER_WORDS[name])
    return re.compile(phrase_pattern(words, whole_words=True), re.IGNORECASE)


PAGE_WORD = compile_words("page")
_LOAD_MORE = compile_words("load", "more")
_MORE = compile_words("more", "others")
_COUNT = re.compile(r"[(\[]?(\+ ?)?\D{0,12}?(\d{1,3})\D{0,24}")
_PAGE_OF_PAGES = re.compile(rf"{PAGE_WORD.pattern}:? ?\d+ ?(?:/|[^\W\d]{{1,3}}) ?\d+", re.I)
_SLIDER_NAME = re.compile(r"carousel|slide|slick|swiper|\bowl|datepicker|calendar|lightbox", re.I)
_FORWARD_NAME = re.compile(r"next|nxt|older|more|forward|right", re.IGNORECASE)
_CLICKABLE = """a, button, input[type=button], input[type=submit], input[type=image], [role=button],
    [onclick], [hx-get], [class*=more i], [id*=more i], [class*=next i], [id*=next i]"""
_ICON_IN_CLICKABLE = """:is(div, span, li):is([style*=pointer i], [class*=cursor-pointer]) > svg,
    :is([class*=pagina i], [class*=pager i]) > :is(div, span, li) > svg"""
_LONGEST_LABEL = 60
_MAX_SELECTORS = 40

_NEXT = compile_words("next")
_OLDER = compile_words("older")
_PREVIOUS = compile_words("previous")
_FIRST_OR_LAST = compile_words("first_or_last")
_SINGLE_THING = compile_words("single_thing")
_YEAR = compile_words("year")
_NOT_ITEMS = re.compile(phrase_pattern(PAGER_WORDS["not_items"]))
_ARROW = re.compile(r"[>›→⟩❯▶►▸⇒➔➜⟶＞〉]|->|=>")
_DOUBLE_ARROW = re.compile(r"[»≫⟫]|>>|››")
_BACK_ARROW = re.compile(r"[<‹←⟨❮◀◄◂⇐⟵＜〈«≪]+")
_NEXT_NAMES = frozenset(("next", "nxt", "nextpage", "nextpostslink", "older"))
_BACK_NAMES = frozenset(("last", "prev", "previous"))
# The weight of what a control shows. 3 is enough by itself to follow it.
_WORDING_WEIGHTS = {
    "next": 3.0,
    "older": 2.5,
    "next_among_other_words": 1.5,
    "previous_posts": 1.5,  # a blog's older pages, perhaps: the URL must decide
    "load_more": 1.5,
    "arrow": 1.5,
    "double_arrow": 1.0,  # as often the last page
    "forward_icon": 1.0,
    "nothing": 0.0,
    "elsewhere": -1.0,
}
# What a class such as `next` adds, by the control's text.
_NEXT_NAME_WEIGHTS = {"no_text": 2.5, "fitting_text": 1.5, "other_text": 0.5}


@dataclass(eq=False)
class Control:
    element: Element
    url: str | None
    """None where it leads to no other page, and so works through a script."""
    text: str
    score: float = 0.0
    """The evidence that it leads to the next page."""
    number: int | None = None
    """The page number that it shows, if that is the one after the current page."""

    @cached_property
    def label(self) -> str:
        """Its text, or for an icon the text meant for screen readers. In lower case."""
        if re.search(r"\w", self.text) and not is_icon(self.text):
            return self.text.lower()
        inner = (e for child in self.element.children[:3] for e in (child, *child.children[:2]))
        hints = (e.get(a) for e in (self.element, *inner) for a in ("title", "aria-label", "alt"))
        hidden = clean(self.element.node.text()) if self.element.length > len(self.text) else ""
        hidden = hidden or self._drawing_label
        return " ".join(dict.fromkeys(filter(None, (hidden, *hints)))).lower()

    @cached_property
    def icon(self) -> IconMeaning:
        return read_icon_name(self.element) if is_icon(self.text) else ""

    @property
    def _drawing_label(self) -> str:
        drawing = None if self.text else self.element.node.css_first("svg")
        title = drawing and drawing.css_first("title")
        return clean(title.text() if title else (drawing and drawing.attrs.get("aria-label")) or "")

    @cached_property
    def names(self) -> set[str]:
        """The words in its classes, id, `rel` and image name, and in those of any wrapper."""
        element = self.element
        near = [element, *element.children[:3]]
        if element.parent and len(element.parent.children) == 1:
            near.append(element.parent)
        names = [e.names for e in near] + [e.get("src").rpartition("/")[2] for e in near]
        return {*split_words(" ".join(names)), *element.get("rel").lower().split()}

    @property
    def disabled(self) -> bool:
        attributes = self.element.attributes
        is_off = "disabled" in attributes or attributes.get("aria-disabled") == "true"
        return is_off or "disabled" in self.names or (not self.url and "inactive" in self.names)

    @property
    def loads_more(self) -> bool:
        return self.says(_LOAD_MORE) or {"load", "more"} <= self.names or "loadmore" in self.names

    def says(self, words: re.Pattern[str]) -> bool:
        """Whether its label has one of the words, and is too short to be a sentence."""
        is_short = len(self.label.split()) <= 6 and len(self.label) <= 45
        return is_short and words.search(self.label) is not None


def count_left_out(label: str) -> int:
    """2 for "+2", "2 more" or "+2 weitere Termine", and 0 for any other text."""
    found = _COUNT.fullmatch(label)
    if found is None:
        return 0
    is_bare = found[1] and not re.search(r"[^\W\d]", label)
    is_worded = _MORE.search(label) and len(label.split()) <= 4
    return int(found[2]) if is_bare or is_worded else 0


def _opens_day(document: Document, element: Element) -> bool:
    """Whether it is the "+2 more" of a calendar's day, which is no part of the paging."""
    if not count_left_out(element.text):
        return False
    return not find_day_cells(document).keys().isdisjoint(element.ancestors())


def find_controls(document: Document) -> list[Control]:
    elements = document.select_elements(_CLICKABLE)
    if icons := _find_clickable_icons(document, set(elements)):
        elements = sorted([*elements, *icons], key=lambda element: element.index)
    return [
        Control(element, find_target(document, element), element.text or element.get("value"))
        for element in elements
        if element.length <= _LONGEST_LABEL and element.link in (None, element)
        if not _opens_day(document, element)
    ]


def _find_clickable_icons(document: Document, controls: set[Element]) -> list[Element]:
    """Plain elements around an icon, whose clicks only a script's listener takes."""
    if not (document.mentions(b"<svg") and document.has_scripts):
        return []
    holders = dict.fromkeys(icon.parent for icon in document.select(_ICON_IN_CLICKABLE))
    elements = document.tree.elements_of([holder for holder in holders if holder is not None])
    return [e for e in elements if not e.length and controls.isdisjoint(e.with_ancestors(3))]


def find_target(document: Document, element: Element) -> str | None:
    url = document.link(element.get("href")) if element.tag == "a" else None
    is_elsewhere = url and without_fragment(url) != without_fragment(document.url)
    return url if url and is_elsewhere and url.startswith(("http", "file")) else None


def is_in_pager(element: Element) -> bool:
    near = (e for e in element.with_ancestors(4) if e.length < 1000)
    return any(
        PAGER_NAME.search(f"{e.names} {e.get('aria-label')}")
        or (e.length < 80 and _PAGE_OF_PAGES.search(e.text))
        for e in near
    )


def is_in_slider(element: Element) -> bool:
    near = (e for e in element.with_ancestors(3) if e.length < 3000)
    return any(_SLIDER_NAME.search(e.names) for e in near)


def find_control_selector(document: Document, control: Control) -> str | None:
    """A selector that should find the control on later pages too. A page number has none."""
    if control.number is not None:
        return None
    for selector in islice(_selector_candidates(control), _MAX_SELECTORS):
        found = document.select_elements(selector)
        are_copies = all(
            e.text == control.element.text and find_target(document, e) == control.url
            for e in found
        )
        if control.element in found and are_copies and (control.url or len(found) <= 2):
            return selector
    return None


def _selector_candidates(control: Control) -> Iterator[str]:
    element, tag = control.element, tag_selector(control.element)
    if "next" in element.get("rel").split():
        yield f"{tag}[rel~=next]"
    by_name = [*anchor_selectors(element), *(tag + mark for mark in element.marks)]
    yield from filter(_FORWARD_NAME.search, by_name)
    holders = [step for e in islice(element.ancestors(), 4) for step in anchor_selectors(e)]
    yield from (f"{holder} {tag}" for holder in holders[:3] if _FORWARD_NAME.search(holder))
    pagers = [holder for holder in holders if PAGER_NAME.search(holder)]
    for scope in [*pagers[:1], "", *holders[:4]]:
        yield from (f"{scope} {tag}{test}".strip() for test in _tests_of_content(element))
    if control.url is None:
        yield from anchor_selectors(element)
    if control.url is None and is_icon(control.text):
        yield from _selectors_by_place(element)


def _selectors_by_place(element: Element) -> Iterator[str]:
    """Counted from the end of its row, since the page numbers before it come and go."""
    path = ""
    for step in element.with_ancestors(3):
        if step.parent is None:
            break
        place = len([n for n in step.parent.node.iter() if n.is_element_node]) - step.nth
        path = f" > {tag_selector(step)}:nth-last-child({place + 1}){path}"
        yield from (anchor + path for anchor in anchor_selectors(step.parent)[:2])


def _tests_of_content(element: Element) -> Iterator[str]:
    """Tests of the control's words or icon. They leave out numbers, which change with the page."""
    for name in ("aria-label", "title", "value"):
        if (value := element.get(name)) and value.isprintable() and not re.search(r"\d", value):
            yield f"[{name}={quote(value)}]"
    if words := max(re.split(r"[\d(]+", element.text), key=len).strip():
        yield f":contains({quote(words)})"
    for child in element.children:
        yield from (f":has({mark})" for mark in child.marks if _FORWARD_NAME.search(mark))
        if child.get("alt").isalpha():
            yield f":has([alt={quote(child.get('alt'))}])"


# What a control says: "Next", "Older posts", "Load more", or an arrow


def score_wording(control: Control) -> float:
    """How strongly its words and classes say "next page". Negative if it leads elsewhere."""
    if wording := _find_decisive_wording(control):
        return _WORDING_WEIGHTS[wording]
    score = _WORDING_WEIGHTS[_find_forward_wording(control)]
    if not control.names & _NEXT_NAMES:
        return score
    if not control.text:
        return score + _NEXT_NAME_WEIGHTS["no_text"]
    fits = score > 0 or not re.search(r"\w{3}", control.text)
    return score + _NEXT_NAME_WEIGHTS["fitting_text" if fits else "other_text"]


def find_direction(control: Control) -> int:
    """1 if its words, class or icon point forward, whatever to; -1 if they point back; else 0."""
    if control.says(_FIRST_OR_LAST) or control.icon == "end" or control.says(_YEAR):
        return 0
    text, names = control.text, control.names
    if control.says(_PREVIOUS) or _BACK_ARROW.fullmatch(text) or control.icon == "back":
        return -1
    is_arrow = _ARROW.fullmatch(text) or _DOUBLE_ARROW.fullmatch(text)
    if control.says(_NEXT) or is_arrow or control.icon or names & _NEXT_NAMES:
        return 1
    return -1 if names & _BACK_NAMES else 0


def _find_decisive_wording(control: Control) -> str | None:
    """Wording that no class can overrule."""
    label = control.label
    if _NOT_ITEMS.search(label) or (_SINGLE_THING.search(label) and not PAGE_WORD.search(label)):
        return "elsewhere"
    if control.says(_OLDER):
        return "older"
    if "prev" in control.element.get("rel") or control.says(_FIRST_OR_LAST):
        return "elsewhere"
    if _PREVIOUS.search(label) or _BACK_ARROW.fullmatch(control.text):
        return "previous_posts" if re.search(r"posts|entries|articles", label) else "elsewhere"
    return None


def _find_forward_wording(control: Control) -> str:
    label, text = control.label, control.text
    if control.says(_NEXT) or text == "次":
        others = re.findall(r"[^\W\d]{3,}", PAGE_WORD.sub("", _NEXT.sub("", label)))
        allowed = 1 if PAGE_WORD.search(label) else 0
        return "next" if len(others) <= allowed else "next_among_other_words"
    if control.loads_more:
        return "load_more"
    if control.names & _BACK_NAMES and not control.names & _NEXT_NAMES:
        return "elsewhere"
    if control.icon in ("back", "end"):
        return "elsewhere"
    if _ARROW.fullmatch(text):
        return "arrow"
    if _DOUBLE_ARROW.fullmatch(text):
        return "double_arrow"
    is_forward = control.icon or (not text and control.names & {"right", "forward"})
    return "forward_icon" if is_forward else "nothing"
