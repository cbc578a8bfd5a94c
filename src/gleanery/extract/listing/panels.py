"""Lists in tab panels that are all in the markup: takes in each panel that has more of the list."""

from collections.abc import Callable

from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.likeness import are_same_kind, name_rows
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.extract.pagination.tabs import find_tabs
from gleanery.html.aria import is_tab_panel, tab_panel_around
from gleanery.html.document import Document
from gleanery.html.tree import Element

_MAX_PANELS = 40


def select_across_panels(
    document: Document,
    heads: list[Element],
    context: Context,
    learn: Callable[[str], ListPlan | None],
) -> str | None:
    """The item selector of a list that panels divide. None if the items are in no panel.

    `learn` gives the plan of the items that a selector names.
    """
    by_panel = _find_like_items(document, heads)
    if len(by_panel) < 2:
        return None
    chosen = set(heads)
    own = max(by_panel, key=lambda items: (not items[0].hidden, len(chosen.intersection(items))))
    plan = learn(_select_exactly(document, [own]))
    if plan is None:
        return None
    first = extract(document, plan)
    kept, known = [own], name_rows(first, plan)
    for items in (items for items in by_panel if items is not own):
        selector = _select_exactly(document, [items])
        rows = extract(document, ListPlan(selector, plan.fields, plan.item_span))
        names = name_rows(rows, plan)
        if names <= known or not are_same_kind((document, first), (document, rows), plan, context):
            continue
        kept = [items] if names >= known else [*kept, items]  # a tab such as "All" is enough
        known |= names
    return _select_exactly(document, kept)


def _find_like_items(document: Document, heads: list[Element]) -> list[list[Element]]:
    """For each panel beside the items' own, its elements that stand where the items do."""
    head = heads[0]
    tree, chosen, panels = document.tree, set(heads), _find_panels(document, heads)
    if not all(any(panel.contains(one) for panel in panels) for one in heads):
        return []
    holder = head.parent or head

    def is_like(element: Element) -> bool:
        parent = element.parent or element
        is_placed = element.path == head.path and parent.marks[:1] == holder.marks[:1]
        is_item = element.leaf_count > 1 and not element.is_header_row
        return is_placed and is_item and element.marks[:1] == head.marks[:1]

    found = []
    for one in panels:
        inside = tree.within(one)
        found.append([e for e in inside if e in chosen] or list(filter(is_like, inside)))
    return [items for items in found if items]


def _find_panels(document: Document, heads: list[Element]) -> list[Element]:
    """By their markup, or else as like elements of which there is one for each tab."""
    if panel := tab_panel_around(heads[0]):
        panels = [e for e in document.tree.elements if e.path == panel.path and is_tab_panel(e)]
        if len(panels) > 1:
            return panels[:_MAX_PANELS]
    if len(heads) > 1 and (tabs := find_tabs(document, heads)):
        for holder in heads[0].common_ancestor(heads[1]).with_ancestors():
            alike = [e for e in holder.siblings if (e.tag, e.marks) == (holder.tag, holder.marks)]
            alike = [element for element in alike if element.index > tabs[-1].element.end]
            if len(alike) == len(tabs):
                return alike
    return []


def _select_exactly(document: Document, by_panel: list[list[Element]]) -> str:
    heads = sorted((head for items in by_panel for head in items), key=lambda head: head.index)
    selector = write_item_selector(document, heads)
    found = [e for e in document.select_elements(selector) if e.leaf_count and not e.is_header_row]
    if found == heads or len(by_panel) == 1:
        return selector
    return ", ".join(write_item_selector(document, items) for items in by_panel)
