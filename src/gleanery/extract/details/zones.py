"""Divides an item's page into its content, its margins, and what is not about the item."""

from enum import IntEnum
from itertools import islice

from gleanery.core.text import clean
from gleanery.extract.details.heading import main_heading
from gleanery.extract.details.rails import rails
from gleanery.html.document import Document
from gleanery.html.regions import LAYOUT_WORDS, words_of
from gleanery.html.text import is_inline
from gleanery.html.tree import Element

_OUT_TAGS = frozenset("nav dialog button menu".split())
_OUT_ROLES = frozenset(
    "navigation banner contentinfo dialog alertdialog search menu menubar tablist".split()
)
_OUT_WORDS = frozenset(
    """nav navbar navigation menu megamenu submenu subnav mainnav topnav topbar breadcrumb
    breadcrumbs modal popup pagination pager newsletter share sharing sharedaddy social
    skip minicart ads advert advertisement""".split()
)
# These may well outweigh a short item.
_FOREIGN_WORDS = frozenset(
    """related recommendations similar upsell upsells crosssell crosssells suggestions trending
    cookie cookies consent gdpr onetrust cookiebot""".split()
)
_THREAD_WORDS = frozenset("comments commentlist reviews respond".split())
_EDGE_WORDS = frozenset("header footer masthead colophon".split())
_MARGIN_WORDS = frozenset("sidebar aside complementary widget rail promo".split())
_PART_WORDS = frozenset(
    "entry post article card product job event item panel section content detail accordion".split()
)
_MAX_READ = 20_000


class Zone(IntEnum):
    CONTENT = 0
    MARGIN = 1
    """A sidebar. It may hold the item's key facts, or the site's."""
    OUT = 2


class Zones:
    def __init__(self, document: Document) -> None:
        self.tree = tree = document.tree
        self.title = main_heading(document)
        self._zones = zones = [Zone.CONTENT] * len(tree.elements)
        self._in_main = in_main = [False] * len(tree.elements)
        foreign = set(rails(document, self.title))
        for element in tree.elements:
            if (parent := element.parent) is None:
                continue
            in_main[element.index] = in_main[parent.index] or is_main(element)
            if zones[parent.index] is Zone.OUT:
                zones[element.index] = Zone.OUT
            elif not (self.title and element.contains(self.title)):
                own = Zone.OUT if element in foreign else self._own_zone(element)
                zones[element.index] = max(own, zones[parent.index])
        self.readable = list(islice(filter(self.is_readable, tree.elements), _MAX_READ))
        """The elements in which fields are looked for."""

    def of(self, element: Element) -> Zone:
        return self._zones[element.index]

    def in_main(self, element: Element) -> bool:
        return self._in_main[element.index]

    def is_readable(self, element: Element) -> bool:
        # Hidden parts count, since specifications often wait behind a tab.
        return self._zones[element.index] is not Zone.OUT

    def text_of(self, element: Element) -> str:
        """The element's text, less any rail or button within it."""
        leaves = self.tree.leaves[element.first_leaf : element.last_leaf]
        own = [leaf for leaf in leaves if self.is_readable(leaf.holder)]
        if len(own) == len(leaves):
            return element.text
        return clean(" ".join(leaf.value for leaf in own if leaf.holder.tag != "img"))

    def _own_zone(self, element: Element) -> Zone:
        if element.tag == "main":
            return Zone.CONTENT
        words = _telling_words(element)
        is_most = element.length > 0.6 * self.tree.root.length
        is_thread = words & _THREAD_WORDS and element.length > 60 and not is_inline(element.tag)
        if element.tag in _OUT_TAGS or element.get("role") in _OUT_ROLES:
            return Zone.OUT
        if (words & _FOREIGN_WORDS or is_thread) and (self.title or not is_most):
            return Zone.OUT
        if is_most:  # a wrapper of most of the page is no margin, whatever it is called
            return Zone.CONTENT
        is_edge = element.tag in _EDGE_WORDS or words & _EDGE_WORDS
        is_part = self.in_main(element) or words & _PART_WORDS or self._is_of_a_part(element)
        if words & _OUT_WORDS or (is_edge and not is_part):
            return Zone.OUT
        return Zone.MARGIN if element.tag == "aside" or words & _MARGIN_WORDS else Zone.CONTENT

    def _is_of_a_part(self, element: Element) -> bool:
        """Whether a header or footer is that of a part of the page, and not of the whole."""
        parent = element.parent
        return element.tag in ("th", "td", "tr") or bool(parent and parent.tag == "section")


def is_main(element: Element) -> bool:
    return element.tag in ("main", "article") or element.get("role") == "main"


def _telling_words(element: Element) -> set[str]:
    if not element.attributes:
        return set()
    # `has-sidebar` and `tag-cookies` do not say what the element is.
    names = (words_of(name) for name in element.names[:500].split())
    return {
        word
        for words in names
        if not LAYOUT_WORDS.intersection(words)
        and words[:1] not in (("tag",), ("category",), ("elementor",))
        for word in words
    }
