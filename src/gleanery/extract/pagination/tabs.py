"""Finds the row of tabs above a list, each of which may show another part of it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from gleanery.extract.forms.words import find_action
from gleanery.extract.pagination.controls import compile_words, find_target, is_in_slider
from gleanery.html.aria import tab_panel_around
from gleanery.html.document import Document
from gleanery.html.tree import Element, split_words

_DECLARED = """[role=tab], [data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab],
    [data-bs-toggle=pill]"""
_NAMED = """:is(a, button, li, [onclick]):is([class*=tab i], [data-tab], [class*=tab i] > *,
    [id*=tab i] > *, [class*=tab i] > * > *)"""
_TAB_NAMES = frozenset("tab tabs tabbar tablist tablink tablinks tabnav".split())
_CURRENT_NAMES = frozenset("active current selected on".split())
_ORDER = compile_words("order")
_NO_PART = compile_words("order", "next", "previous", "no_part")
_MAX_TABS = 40
_LONGEST_LABEL = 60
_NEAR_LIST = 400
"""The most text between the tabs and the list."""


@dataclass(frozen=True)
class TabControl:
    element: Element
    label: str
    is_current: bool


def find_tabs(document: Document, items: list[Element]) -> list[TabControl]:
    """The nearest tabs above the items, unless they only sort them.

    Tabs that are links to other addresses do not count, since the user chose this one.
    """
    if not items:
        return []
    first = min(items, key=lambda item: item.index)
    start = (tab_panel_around(first) or first).first_leaf
    for selector in (_DECLARED, _NAMED) if document.mentions(b"tab") else ():
        above = [e for e in document.select_elements(selector) if e.end < first.index]
        usable = [e for e in above if _is_usable(document, e, is_declared=selector == _DECLARED)]
        for row in reversed(_group_into_rows(usable)):
            is_near = _count_text_between(document, row[-1], start) < _NEAR_LIST
            tabs = [TabControl(element, _label(element), _is_current(element)) for element in row]
            has_state = selector == _DECLARED or sum(tab.is_current for tab in tabs) == 1
            has_state |= all(_TAB_NAMES.intersection(split_words(e.names)) for e in row)
            if is_near and has_state and not all(tab.label.isdigit() for tab in tabs):
                only_sort = sum(bool(_ORDER.search(tab.label)) for tab in tabs) * 2 > len(tabs)
                return [] if only_sort else tabs
    return _find_bare_tabs(document, first) if document.has_scripts else []


def _find_bare_tabs(document: Document, first: Element) -> list[TabControl]:
    """A row of plain buttons just above the list, of which only the first is styled as chosen."""
    above = [e for e in document.select_elements("button") if e.end < first.index and e.length]
    rows = _group_into_rows([e for e in above if _is_usable(document, e, is_declared=True)])
    if not rows or _count_text_between(document, rows[-1][-1], first.first_leaf) > _LONGEST_LABEL:
        return []
    chosen, *others = row = rows[-1]
    looks = {e.get("class") for e in others}
    stands_out = len(others) > 1 and len(looks) == 1 and chosen.get("class") not in looks
    has_state = [_is_current(e) for e in row] == [True, *(False for _ in others)]
    labels = [_label(e) for e in row]
    does_more = any(
        label.isdigit() or find_action(label) or _NO_PART.search(label) for label in labels
    )
    is_in_form = any(e.tag == "form" for e in chosen.ancestors())
    if does_more or is_in_form or not (stands_out or has_state):
        return []
    return [TabControl(e, label, e is chosen) for e, label in zip(row, labels, strict=True)]


def _count_text_between(document: Document, element: Element, leaf: int) -> int:
    between = document.tree.leaves[element.last_leaf : leaf]
    return sum(one.length for one in between if not one.holder.hidden)


def _is_usable(document: Document, element: Element, *, is_declared: bool) -> bool:
    if element.hidden or not 0 < len(_label(element)) <= _LONGEST_LABEL or is_in_slider(element):
        return False
    if "disabled" in element.attributes or element.get("aria-disabled") == "true":
        return False
    if any(find_target(document, inner) for inner in document.tree.within(element)):
        return False
    names = " ".join(holder.names for holder in element.with_ancestors(2))
    return (
        is_declared or "data-tab" in element.attributes or bool(_TAB_NAMES & {*split_words(names)})
    )


def _group_into_rows(elements: list[Element]) -> list[list[Element]]:
    """Like elements by the holder that they share, in the page's order."""
    rows: defaultdict[tuple[Element, int], list[Element]] = defaultdict(list)
    for element in elements:
        holder = next((e for e in element.ancestors() if e.length > element.length), element)
        rows[holder, element.path].append(element)
    return [row for row in rows.values() if 2 <= len(row) <= _MAX_TABS]


def _label(element: Element) -> str:
    """Without a count of its items, which may come or change when the tab is chosen."""
    return re.sub(r"\s*\(\d+\)$", "", element.text or element.get("aria-label"))


def _is_current(element: Element) -> bool:
    near = [element, *element.children[:1]]
    near += [e for e in element.with_ancestors(1)[1:] if e.length == element.length]
    states = (e.get(name) for e in near for name in ("aria-selected", "aria-pressed"))
    words = (word for e in near for word in split_words(e.get("class")))
    return "true" in states or not _CURRENT_NAMES.isdisjoint(words)
