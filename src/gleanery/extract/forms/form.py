"""Finds a page's forms, and the button that goes with some of a form's fields."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborNode

from gleanery.core.urls import resolve
from gleanery.extract.forms.controls import CONTROL_SELECTOR, FormControl
from gleanery.extract.forms.words import find_action, says
from gleanery.html.document import Document
from gleanery.html.text import with_parents

Entries = Mapping[FormControl, Sequence[str]]
"""The values that some controls are to have. A box that is not checked has none."""

_TABLE_PARTS = ("table", "tbody", "tr")
_MOST_TEXT_BEFORE_BUTTON = 200


@dataclass(eq=False)
class Form:
    document: Document
    node: LexborNode | None
    """None for controls that are in no form element, and that only a script can send."""
    controls: list[FormControl]

    def get(self, attribute: str) -> str:
        return (self.node.attributes.get(attribute) or "").strip() if self.node else ""

    @cached_property
    def fields(self) -> list[FormControl]:
        return [control for control in self.controls if control.is_field]

    @property
    def wraps_page(self) -> bool:
        """Whether it is the one form of a page that keeps its state in it, as ASP.NET's do."""
        return any(control.name == "__VIEWSTATE" for control in self.controls)

    def method(self, button: FormControl | None = None) -> str:
        stated = (button and button.get("formmethod")) or self.get("method")
        return "post" if stated.lower() == "post" else "get"

    def action(self, button: FormControl | None = None) -> str:
        stated = (button and button.get("formaction").strip()) or self.get("action")
        return (resolve(self.document.base, stated) or stated) if stated else self.document.url

    def find_button(self, fields: Sequence[FormControl], meaning: str) -> FormControl | None:
        """The button that a visitor would press after these fields. `meaning` is a word list."""
        ranks = {}
        for position, button in enumerate(self.controls):
            if not button.is_button or says(button.wording, "dismiss"):
                continue
            label = button.label
            is_named = says(label, meaning) or (
                says(f"{button.wording} {button.get('class')}", meaning) and not find_action(label)
            )
            is_plain = button.kind == "button" or self.node is None
            if is_plain and not (is_named or self._may_submit(button, fields[-1], meaning)):
                continue
            distance = _distance(fields[-1].node, button.node)
            is_before = position < self.controls.index(fields[-1])
            # In a form that wraps the page, a far button belongs to something else.
            order = (distance, not is_named) if self.wraps_page else (not is_named, distance)
            ranks[button] = (not button.is_shown, *order, is_before, position)
        return min(ranks, key=ranks.__getitem__, default=None)

    def _may_submit(self, button: FormControl, field: FormControl, meaning: str) -> bool:
        """Under a search that answers as one types, "Next" and "View" belong to the results."""
        if not says(button.label, "submit"):
            return False
        if meaning != "search":
            return True
        tree = self.document.tree
        ends = sorted(e.first_leaf for e in tree.elements_of([field.node, button.node]))
        between = tree.leaves[ends[0] : ends[-1]] if ends and self.node is None else []
        is_near = sum(leaf.length for leaf in between) <= _MOST_TEXT_BEFORE_BUTTON
        return is_near and not says(button.label, "paging")

    def controls_near(self, used: Sequence[FormControl]) -> list[FormControl]:
        """All its controls, or if it wraps the page, those in the same box as the used ones."""
        if self.node is not None and not self.wraps_page:
            return self.controls
        boxes = set.intersection(*({n.mem_id for n in with_parents(c.node)} for c in used))
        box = next(node for node in with_parents(used[0].node) if node.mem_id in boxes)
        inside = {node.mem_id for node in box.css(CONTROL_SELECTOR)}
        return [control for control in self.controls if control.node.mem_id in inside]


def find_forms(document: Document) -> list[Form]:
    """The page's forms in order, and last its controls that are in none, as one more."""
    nodes = document.parser.css("form")
    by_id = {node.id: node for node in reversed(nodes) if node.id}
    # The parser closes a form at once if it stands between the rows of a table.
    by_table = {
        table.mem_id: node
        for node in reversed(nodes)
        if node.first_child is None and node.parent and node.parent.tag in _TABLE_PARTS
        for table in [next(e for e in with_parents(node) if e.tag == "table")]
    }
    owned: defaultdict[int | None, list[FormControl]] = defaultdict(list)
    for node in {node.mem_id: node for node in document.parser.css(CONTROL_SELECTOR)}.values():
        holders = list(with_parents(node))
        if any(holder.tag == "noscript" for holder in holders):
            continue
        owners = (e if e.tag == "form" else by_table.get(e.mem_id) for e in holders)
        owner = by_id.get(node.attributes.get("form") or "") or next(filter(None, owners), None)
        owned[owner.mem_id if owner else None].append(FormControl(document, node))
    forms = [Form(document, node, owned[node.mem_id]) for node in nodes]
    return [form for form in (*forms, Form(document, None, owned[None])) if form.controls]


def _distance(field: LexborNode, button: LexborNode) -> int:
    """How many levels up from the field the two meet."""
    holders = {node.mem_id for node in with_parents(button)}
    return next(level for level, node in enumerate(with_parents(field)) if node.mem_id in holders)
