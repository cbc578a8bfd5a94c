"""Where on the page an element stands: in its content, or in menus and margins."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import islice

from gleanery.html.tree import Element, Tree

PAGER_NAME = re.compile(r"pag(?:in|er|ing|enav|es\b|e[-_ ]?(?:nav|num|link|list|bar|box))", re.I)
_MENU_TAGS = {"nav": 0.15, "footer": 0.15, "header": 0.3, "aside": 0.3, "dialog": 0.15}
_MENU_WORDS = frozenset(
    """nav navbar navigation menu menus megamenu submenu subnav mainnav topnav dropdown
    footer foot contentinfo breadcrumb breadcrumbs facet facets refinement refinements
    modal cookie cookies pagination pager sitemap flyout""".split()
)
_MARGIN_WORDS = frozenset(
    """sidebar side aside complementary related recommended recommendations popular
    trending carousel slider slick ads ad advert sponsored promo filter filters header
    banner rail widget similar suggestions""".split()
)
_CONTENT_WORDS = frozenset("result results searchresults main listing listings".split())
_ARTICLE = re.compile(r"^article|(?:entry|post|article)[-_]?(?:content|body|summary|text)", re.I)
LAYOUT_WORDS = frozenset("has with no without".split())


@lru_cache(maxsize=8192)
def words_of(names: str) -> tuple[str, ...]:
    """The words in class names and ids, however they are joined."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", names))


def in_article(element: Element) -> bool:
    """Whether the element is part of the running text of an article or a post."""
    return any(_ARTICLE.search(f"{e.tag} {e.names}") for e in islice(element.ancestors(), 2))


class Regions:
    """For each element, a weight: 1 in plain content, and less in the page's furniture."""

    def __init__(self, tree: Tree) -> None:
        self._total = max(1, tree.root.length)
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
        unknown = []
        while element.index not in self._weights and element.parent:
            unknown.append(element)
            element = element.parent
        weight = self._weights[element.index]
        for inner in reversed(unknown):
            weight = self._weights[inner.index] = self._step(inner, weight)
        return weight * (0.25 if (unknown[0] if unknown else element).hidden else 1)

    def _step(self, element: Element, outer: float) -> float:
        words = set(words_of(element.names))
        own = _MENU_TAGS.get(element.tag, 1.0)
        if not words & LAYOUT_WORDS:
            if words & _MENU_WORDS:
                own = min(own, 0.2)
            elif words & _MARGIN_WORDS:
                own = min(own, 0.5)
        if own < 1:
            # A wrapper of most of the page is no margin, whatever it is called.
            return min(outer, own**0.3 if element.length > 0.6 * self._total else own)
        if element.tag == "main" or words & _CONTENT_WORDS:
            in_results = any(word.startswith(("result", "searchresult")) for word in words)
            gain = 1.5 if in_results else 1.2
            return max(outer, gain) if outer >= 1 else min(1.0, outer * gain)
        return outer
