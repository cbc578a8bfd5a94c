"""Tells a page's content from its boilerplate: menus, headers, footers, sidebars and widgets.

`ContentWeights` only ranks, since a listing may stand anywhere. `Zones` keeps what is about one
item, and marks sidebars as doubtful. `_frame_parts` says which part of the site's frame an element
is, and each of its three users chooses the parts to drop:

- `mark_navigation` keeps headers and sidebars, where an event's date or venue often stands.
- `is_link_boilerplate` drops every part, unless it holds the page's own content.
- `is_site_frame` drops what an error page shares with the site's real pages.
"""

import re
from bisect import bisect_left
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.core.word_lists import load_toml, words_in
from gleanery.html.document import Document
from gleanery.html.sections import find_cards, find_main_heading, find_related_sections
from gleanery.html.text import Attributes, is_inline, text_of, with_parents
from gleanery.html.tree import Element, Tree, split_words

_WORDS = {
    name: words_in(words) for name, words in load_toml(__package__, "boilerplate.toml").items()
}
_OUT_ROLES = _WORDS["navigation_roles"] | _WORDS["out_roles"]
_MOST_OF_PAGE = 0.6
"""An element with this share of the text is a wrapper, whatever it is called."""
_MAX_READABLE = 20_000
_TAG_WEIGHTS = {"nav": 0.15, "footer": 0.15, "header": 0.3, "aside": 0.3, "dialog": 0.15}
_PART_OF_TAG = {
    "nav": "menu",
    "header": "header",
    "footer": "footer",
    "aside": "sidebar",
    "dialog": "dialog",
}
_PART_OF_ROLE = {"banner": "header", "dialog": "dialog", "toolbar": "widget"}
_PART_OF_ROLE |= dict.fromkeys(_WORDS["navigation_roles"], "menu")

PAGER_NAME = re.compile(r"pag(?:in|er|ing|enav|es\b|e[-_ ]?(?:nav|num|link|list|bar|box))", re.I)
_ARTICLE = re.compile(r"^article|(?:entry|post|article)[-_]?(?:content|body|summary|text)", re.I)
# A whole class name or id that names a part of the site's frame. The group says which part.
_PART_NAME = re.compile(
    r"(?:(?:site|main|top|global|page|primary|secondary|post|entry|mobile|left|right|side|sub"
    r"|mega|bottom|email|newsletter|sd|js)[-_]?)?"
    r"(?:(?:(?P<widget>pagination|pager|share|sharing|sharedaddy|subscribe|subscription|signup|toc"
    r"|menu[-_]+(?:items?|list))"  # which may as well be a restaurant's
    r"|(?P<menu>nav|navbar|navigation|menu|breadcrumbs?)|(?P<footer>footer|colophon)"
    r"|(?P<header>masthead)|(?P<sidebar>sidebar)|(?P<consent>cookies?|consent))"
    r"(?:[-_]+(?:bar|box|buttons?|btn|links?|icons?|list|items?|wrap|wrapper|container|menu|nav"
    r"|widget|form|banner|notice|inner|tools|this|area|left|right|top|bottom|main|\d+)\b.*)?"
    r"|(?P<comments>comments(?:-area|-section)?|comment-?list)"
    r"|socials?(?:[-_]+(?:media[-_])?(?:links?|icons?|shar\w+|buttons?|nav|menu|bar))?"
    r"|a2a_kit|addthis\w*|navbox|catlinks|mw-editsection|tag-?cloud|blog-pager|skip-link)"
    r"|(?:jp-)?related-?posts|awesomebar|(?:site|global)[-_]?header|topbar",
    re.IGNORECASE,
)
# In `tag-cookies` and `category-consent`, the word is only the subject of a post.
_OVERLAY_NAME = re.compile(r"(?<!\S)(?!tag-|category-)\S*(?:cookie|consent|datepicker)", re.I)
_FRAME_NAME = re.compile(
    r"(?:^|\s)(?:site|page|main|top|global)?[_-]?(?:header|cart|cookie[\w-]*|modal|newsletter)(?:$|\s)"
    r"|form-(?:fail|done|error)|mini[-_]?cart",
    re.IGNORECASE,
)


@lru_cache(maxsize=8192)
def _frame_parts(tag: str, role: str, names: str) -> frozenset[str]:
    """The parts of a site's frame, such as `menu`, that a tag, a role and some names stand for."""
    found = (_PART_NAME.fullmatch(name) for name in names.split() if len(name) < 60)
    named = (match.lastgroup or "widget" for match in found if match)
    return frozenset(filter(None, (_PART_OF_TAG.get(tag), _PART_OF_ROLE.get(role), *named)))


def _is_wrapper(element: Element, tree: Tree) -> bool:
    return element.length > _MOST_OF_PAGE * tree.root.length


def is_main(element: Element) -> bool:
    return element.tag in ("main", "article") or element.get("role") == "main"


def in_article(element: Element) -> bool:
    """Whether the element is part of the running text of an article or a post."""
    return any(_ARTICLE.search(f"{e.tag} {e.names}") for e in islice(element.ancestors(), 2))


class ContentWeights:
    """For each element, a weight: 1 in plain content, less in boilerplate, more in results."""

    def __init__(self, tree: Tree) -> None:
        self._weights: dict[int, float] = {tree.root.index: 1.0}
        self._tree = tree

    @cached_property
    def _pagers(self) -> list[int]:
        """The leaf at which each pager starts."""
        return [
            element.first_leaf
            for element in self._tree.elements
            if 0 < element.length < 400
            and element.attributes
            and (PAGER_NAME.search(element.names) or element.get("rel") == "next")
        ]

    def pager_follows(self, element: Element) -> bool:
        at = bisect_left(self._pagers, element.last_leaf)
        return at < len(self._pagers) and self._pagers[at] - element.last_leaf <= 6

    def weight(self, element: Element) -> float:
        visibility = 0.25 if element.hidden else 1
        unknown = []
        while element.index not in self._weights and element.parent:
            unknown.append(element)
            element = element.parent
        weight = self._weights[element.index]
        for inner in reversed(unknown):
            weight = self._weights[inner.index] = self._own_weight(inner, weight)
        return weight * visibility

    def _own_weight(self, element: Element, outer: float) -> float:
        words = set(split_words(element.names))
        own = _TAG_WEIGHTS.get(element.tag, 1.0)
        if not words & _WORDS["layout"]:
            if words & _WORDS["menu"]:
                own = min(own, 0.2)
            elif words & _WORDS["margin"]:
                own = min(own, 0.5)
        if own < 1:
            return min(outer, own**0.3 if _is_wrapper(element, self._tree) else own)
        if element.tag == "main" or words & _WORDS["content"]:
            in_results = any(word.startswith(("result", "searchresult")) for word in words)
            gain = 1.5 if in_results else 1.2
            return max(outer, gain) if outer >= 1 else min(1.0, outer * gain)
        return outer


class Zone(IntEnum):
    CONTENT = 0
    MARGIN = 1
    """A sidebar. It may hold the item's key facts, or the site's."""
    OUT = 2


class Zones:
    """Divides an item's page into its content, its margins, and what is not about the item."""

    def __init__(self, document: Document) -> None:
        self.tree = tree = document.tree
        self.title = find_main_heading(document)
        self._zones = zones = [Zone.CONTENT] * len(tree.elements)
        self._in_main = in_main = [False] * len(tree.elements)
        foreign = {*find_related_sections(document, self.title), *find_cards(document, self.title)}
        for element in tree.elements:
            if (parent := element.parent) is None:
                continue
            in_main[element.index] = in_main[parent.index] or is_main(element)
            if zones[parent.index] is Zone.OUT:
                zones[element.index] = Zone.OUT
            elif not (self.title and element.contains(self.title)):
                own = Zone.OUT if element in foreign else self._own_zone(element, parent)
                zones[element.index] = max(own, zones[parent.index])
        self.readable = list(islice(filter(self.is_readable, tree.elements), _MAX_READABLE))
        """The elements in which fields are looked for."""

    def of(self, element: Element) -> Zone:
        return self._zones[element.index]

    def in_main(self, element: Element) -> bool:
        return self._in_main[element.index]

    def is_readable(self, element: Element) -> bool:
        # Hidden parts count, since specifications often wait behind a tab.
        return self._zones[element.index] is not Zone.OUT

    def text_of(self, element: Element) -> str:
        """The element's text, less any boilerplate within it."""
        leaves = self.tree.leaves[element.first_leaf : element.last_leaf]
        own = [leaf for leaf in leaves if self.is_readable(leaf.holder)]
        if len(own) == len(leaves):
            return element.text
        return clean(" ".join(leaf.value for leaf in own if leaf.holder.tag != "img"))

    def _own_zone(self, element: Element, parent: Element) -> Zone:
        if element.tag == "main":
            return Zone.CONTENT
        words = _descriptive_words(element)
        is_wrapper = _is_wrapper(element, self.tree)
        is_thread = words & _WORDS["thread"] and element.length > 60 and not is_inline(element.tag)
        if element.tag in _WORDS["out_tags"] or element.get("role") in _OUT_ROLES:
            return Zone.OUT
        if (words & _WORDS["foreign"] or is_thread) and (self.title or not is_wrapper):
            return Zone.OUT
        if is_wrapper:
            return Zone.CONTENT
        is_edge = element.tag in _WORDS["edge"] or words & _WORDS["edge"]
        # A header or footer may be that of a part of the page, and not of the whole.
        is_in_part = element.tag in ("th", "td", "tr") or parent.tag == "section"
        is_part = is_in_part or self.in_main(element) or words & _WORDS["part"]
        if words & _WORDS["out"] or (is_edge and not is_part):
            return Zone.OUT
        return Zone.MARGIN if element.tag == "aside" or words & _WORDS["sidebar"] else Zone.CONTENT


def _descriptive_words(element: Element) -> set[str]:
    if not element.attributes:
        return set()
    # `has-sidebar` and `tag-cookies` do not say what the element is.
    names = (split_words(name) for name in element.names[:500].split())
    return {
        word
        for words in names
        if not _WORDS["layout"].intersection(words)
        and words[:1] not in (("tag",), ("category",), ("elementor",))
        for word in words
    }


def mark_navigation(tree: Tree) -> list[bool]:
    """By index, whether each element is in a menu, an overlay, comments or the site's footer."""
    marks = [False] * len(tree.elements)
    for element in tree.elements:
        if element.parent and element.length:
            marks[element.index] = marks[element.parent.index] or _is_navigation(element, tree)
    return marks


def _is_navigation(element: Element, tree: Tree) -> bool:
    if _is_wrapper(element, tree):
        return False
    names = element.names[:300]
    parts = _frame_parts(element.tag, element.get("role"), names)
    if "footer" in parts and "menu" not in parts:
        is_last = element.last_leaf > 0.9 * len(tree.leaves)
        sections = ("article", "li", "main", "section", "tr")
        return is_last and not any(above.tag in sections for above in element.ancestors())
    return bool(parts & {"menu", "comments"} or _OVERLAY_NAME.search(names))


def is_link_boilerplate(node: LexborNode, attributes: Attributes, page_length: int) -> bool:
    """`page_length` is that of the text of the whole page."""
    tag, role, names = node.tag or "", attributes.get("role") or "", attributes.get("class") or ""
    # A heading's section is often named after it, and that may be "Navigation" or "Sharing".
    if tag in ("div", "ul", "td", "table", "p") and "section" not in names.split():
        names += f" {attributes.get('id') or ''}"
    if not _frame_parts(tag, role, names):
        return False
    if tag in ("header", "footer", "aside") and role not in _PART_OF_ROLE and _is_in_content(node):
        return False
    # An element that lacks its end tag holds nearly all of the page.
    is_unclosed = len(text_of(node)) > max(0.8 * page_length, 600)
    content = ".footnotes" if tag in _PART_OF_TAG else "article"
    return not (is_unclosed or node.css_first(f"main, [role=main], {content}"))


def _is_in_content(node: LexborNode) -> bool:
    holders = {"article", "li", "blockquote", "figure", "td", "dd"}
    if node.tag != "footer":
        holders |= {"main", "section"}
    return any(parent.tag in holders for parent in with_parents(node.parent))


def is_site_frame(node: LexborNode, attributes: Attributes) -> bool:
    names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}"
    if not _names_site_frame(node.tag or "", attributes.get("role") or "", names):
        return False
    is_in_section = node.parent and node.parent.tag in ("article", "li", "section", "main")
    if node.tag == "header" and is_in_section:
        return False
    # A content header holds the heading, and some themes name their outer wrapper "sidebar".
    heading = node.css_first("h1")
    return heading is None or heading.css_first("a") is not None


@lru_cache(maxsize=4096)
def _names_site_frame(tag: str, role: str, names: str) -> bool:
    return bool(_frame_parts(tag, role, names) - {"widget"} or _FRAME_NAME.search(names))
