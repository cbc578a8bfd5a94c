"""Describes where on the page a group stands, as features for the choice of the main list."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise, takewhile

from gleanery.core.text import fold_words
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.choices import log_of
from gleanery.extract.listing.groups import Group, sample_evenly
from gleanery.extract.listing.table_rows import find_header_texts
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.tree import HEADINGS, Element, Tree, split_words

_WORDS = load_toml(__package__, "words.toml")
_OVERLAY_WORDS = words_in(_WORDS["overlay"])
_OPENER_WORDS = words_in(_WORDS["opener"])
_SIDE_LIST_WORDS = words_in(_WORDS["side_list"])
_SIDE_HEADING = re.compile(phrase_pattern(words_in(_WORDS["side_heading"]), whole_words=True), re.I)
_INDEX_HEADING = re.compile(phrase_pattern(words_in(_WORDS["index"]), whole_words=True), re.I)
_TAG_PAGE = re.compile(r"\b(?:tags?|labels?|topics?|[ck]ategor\w+|cat)[/=]", re.I)
_INDEX_SIZE = 15
_INDEX_INITIALS = 6
_MAIN_WEIGHT = 1.2
_MOST_OF_PAGE = 0.75
_LEAVES_BELOW_HEADING = 3
_LONGEST_SIDE_HEADING = 60


class ListPlacement:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._regions = ContentWeights(tree)
        self._overlaid: dict[Element, bool] = {tree.root: False}
        self._headed: dict[Element | None, bool] = {}
        self._headings = [e for e in tree.elements if e.tag in HEADINGS and e.length]
        self._heading_starts = [heading.index for heading in self._headings]
        mains = (e for e in tree.elements if e.tag == "main" or e.attributes.get("role") == "main")
        self._main = max(mains, key=lambda main: main.length, default=None)

    def weight_of(self, head: Element) -> float:
        """How much the item's surroundings look like content, where 1 is plain content."""
        holder = head.parent or head
        if head.tag == "tr" and not head.hidden and self._has_headers(head):
            holder = head.with_ancestors(3)[
                -1
            ]  # `sticky-header` and `filter` are the table's tools
        weight = self._regions.weight(holder)
        return weight * self._main_gain if self._main and self._main.contains(head) else weight

    def _has_headers(self, row: Element) -> bool:
        if row.parent not in self._headed:
            self._headed[row.parent] = bool(find_header_texts(row))
        return self._headed[row.parent]

    def weigh(self, heads: list[Element]) -> float:
        sample = sample_evenly(heads, 5)
        return sum(map(self.weight_of, sample)) / len(sample)

    def describe(self, group: Group) -> dict[str, float]:
        first, last, main = group.items[0][0], group.items[-1][-1], self._main
        region = self.weigh(group.heads)
        if main and main.contains(first) and group.field_count >= 2.5:
            # Records that are most of `main` are its content, whatever their wrapper is called.
            region = max(region, min(1.0, 1.5 * group.length / main.length))
        title = self._page_heading
        leaves_above = first.first_leaf - title.last_leaf if title else 0
        holders = takewhile(lambda e: not (title and e.contains(title)), first.with_ancestors(3))
        names = " ".join(holder.names for holder in holders if holder.parent)
        is_index = region >= 1 and _is_alphabetical_index(group)
        return {
            "region": log_of(region),
            "alphabetical_index": is_index,
            "announced_index": is_index and self._announces_index(group),
            "facets": region < 0.9 and group.information < 12 and group.field_count < 3,
            "pager_follows": self._regions.pager_follows(last),
            "outside_main": bool(main and main.length > 100 and not main.contains(first)),
            "above_page_heading": bool(title and last.end < title.index),
            "in_overlay": self.is_overlaid(first.common_ancestor(last)) or _is_named_overlay(first),
            "named_as_side_list": not _SIDE_LIST_WORDS.isdisjoint(split_words(names[:500])),
            "distance_from_heading": log_of(1 + max(0, leaves_above) / 10),
            "runs_into_side_list": self._runs_into_side_list(group),
            "under_side_heading": self._is_under_side_heading(group),
        }

    def _announces_index(self, group: Group) -> bool:
        """Whether letters head its parts, or the page's heading calls it an index."""
        if self._page_heading and _INDEX_HEADING.search(self._page_heading.text):
            return True
        start, end = group.items[0][0].first_leaf, group.items[-1][-1].last_leaf
        return sum(leaf.length == 1 for leaf in self._tree.leaves[start:end]) >= _INDEX_INITIALS - 1

    @cached_property
    def _main_gain(self) -> float:
        """What `main` holds is content, even if a wrapper is named for the sidebar beside it."""
        assert self._main is not None
        own = self._regions.weight(self._main)
        return _MAIN_WEIGHT / own if own < 1 and not self._main.hidden else 1.0

    @cached_property
    def _page_heading(self) -> Element | None:
        """The page's only `h1`, since several are the titles of items or of sections."""
        found = [heading for heading in self._headings if heading.tag == "h1"]
        return found[0] if len(found) == 1 else None

    def is_overlaid(self, element: Element) -> bool:
        """Whether it is in a drawer, a dialog or another layer that only a click opens."""
        unknown = []
        while element not in self._overlaid and element.parent:
            unknown.append(element)
            element = element.parent
        is_overlaid = self._overlaid[element]
        for inner in reversed(unknown):
            is_overlaid = self._overlaid[inner] = is_overlaid or self._is_overlay(inner)
        return is_overlaid

    def _is_overlay(self, element: Element) -> bool:
        landmarks = [part for part in (self._main, self._page_heading) if part]
        is_wrapper = not landmarks and element.length > _MOST_OF_PAGE * self._tree.root.length
        if is_wrapper or any(map(element.contains, landmarks)):
            return False
        is_modal = "true" in (element.get("aria-modal"), element.get("aria-hidden"))
        return is_modal or "inert" in element.attributes or _is_named_overlay(element)

    def _is_under_side_heading(self, group: Group) -> bool:
        """Whether it starts just under a heading such as "Recently viewed"."""
        first = group.items[0][0]
        at = bisect_left(self._heading_starts, first.index)
        if not at:
            return False
        heading = self._headings[at - 1]
        is_near = first.first_leaf - heading.last_leaf <= _LEAVES_BELOW_HEADING
        return is_near and heading in self._side_headings

    def _runs_into_side_list(self, group: Group) -> bool:
        """Whether the only heading between its items is such a one."""
        starts, between = self._heading_starts, []
        for before, after in pairwise(group.items) if self._side_headings else ():
            start = bisect_left(starts, before[-1].end + 1)
            between += self._headings[start : bisect_left(starts, after[0].index)]
        return len(between) == 1 and between[0] in self._side_headings

    @cached_property
    def _side_headings(self) -> set[Element]:
        short = (e for e in self._headings if e.tag != "h1" and e.length <= _LONGEST_SIDE_HEADING)
        return {heading for heading in short if _SIDE_HEADING.search(heading.text)}


def _is_alphabetical_index(group: Group) -> bool:
    """Whether it is many bare links in the order of their names or surnames, and not to tags."""
    if len(group.items) < _INDEX_SIZE or group.field_count > 1.5 or group.linked_share < 0.9:
        return False
    heads = sample_evenly(group.heads)
    if any(head.leaf_count > 2 for head in heads) or all(head.length <= 3 for head in heads):
        return False
    links = (head.node.css_first("a[href]") for head in heads)
    if all(link and _TAG_PAGE.search(link.attributes["href"] or "") for link in links):
        return False
    names = [words for head in heads if (words := fold_words(head.text))]
    for initials in ([words[at][0] for words in names] for at in (0, -1)):
        in_order = sum(a <= b for a, b in pairwise(initials)) >= 0.9 * (len(heads) - 1)
        if in_order and len(set(filter(str.isalpha, initials))) >= _INDEX_INITIALS:
            return True
    return False


def _is_named_overlay(element: Element) -> bool:
    names = f"{element.tag} {element.names[:300]}".split()
    if "fixed" in names and any("translate-" in name for name in names):  # moved off the screen
        return True
    # In `has-modal` and `popup-gallery` the word only says what a click will open.
    words = (set(split_words(name)) for name in names)
    return any(_OVERLAY_WORDS & own and not _OPENER_WORDS & own for own in words)
