"""A page, or one item, as short HTML: enough to write selectors by, within a number of tokens."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from gleanery.core.text import clean, truncate
from gleanery.core.tokens import estimate_tokens, first_tokens, last_tokens
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.guard import VOID_TAGS
from gleanery.html.tree import Element, Tree

_SHOWN = "id class itemprop rel role href src alt title aria-label datetime content".split()
_CONTROLS = ("a", "button", "input")
_REPEATING = ("li", "tr", "p", "a", "article", "dt", "dd")
_MAX_DEPTH = 60
_MAX_CELLS = 40
_CUT = "<!-- cut -->"


class _Detail(NamedTuple):
    alike: int
    """How many similar siblings are shown."""
    text: int
    """The length to which each text is cut."""
    least_weight: float
    """Menus and margins that weigh less are left out."""


_DETAILS = (_Detail(3, 80, 0), _Detail(2, 40, 0), _Detail(1, 30, 0.25), _Detail(1, 16, 0.6))


def outline(tree: Tree, elements: Sequence[Element], limit: int) -> str:
    """The elements in as much detail as fits. What is hidden or typed in a form is left out."""
    weights = ContentWeights(tree)
    for detail in _DETAILS:
        text = "".join(part for e in elements for part in _render(e, detail, weights, 0))
        if estimate_tokens(text) <= limit:
            return text
    tail = limit // 4  # pagers come last
    return first_tokens(text, limit - tail - estimate_tokens(_CUT)) + _CUT + last_tokens(text, tail)


def snippet(text: str, length: int) -> str:
    return truncate(clean(text), length)


def _render(
    element: Element, detail: _Detail, weights: ContentWeights, depth: int
) -> Iterator[str]:
    tag = element.tag[:30]
    yield f"<{tag}{_attributes(element, detail)}>"
    if tag in VOID_TAGS:
        return
    if depth == _MAX_DEPTH:
        yield escape(snippet(element.text, detail.text), quote=False)
    else:
        shown, skipped = _choose_children(element, detail, weights)
        for node in element.node.iter(include_text=True):
            if node.is_text_node:
                yield escape(snippet(node.text_content or "", detail.text), quote=False)
            elif node.mem_id in shown:
                yield from _render(shown[node.mem_id], detail, weights, depth + 1)
        if skipped:
            yield f"<!-- {skipped} more like these -->"
    yield f"</{tag}>"


def _choose_children(
    element: Element, detail: _Detail, weights: ContentWeights
) -> tuple[dict[int, Element], int]:
    """The children to show, by node, and how many similar ones are skipped."""
    least = min(detail.least_weight, weights.weight(element))
    children = [
        child
        for child in element.children
        if not child.hidden
        and _has_content(child)
        # A pager weighs as little as a menu, but is small.
        and (weights.weight(child) >= least or child.length < 80)
    ]
    seen: Counter[object] = Counter()
    shown = {}
    for child in children:
        kind = _kind(child)
        seen[kind] += 1
        may_be_next_link = child is children[-1] and child.length < 20
        most = _MAX_CELLS if child.tag in ("td", "th") else detail.alike
        if seen[kind] <= most or may_be_next_link:
            shown[child.node.mem_id] = child
    return shown, len(children) - len(shown)


def _has_content(element: Element) -> bool:
    if element.tag == "input":
        return element.get("type") in ("submit", "button", "image")
    is_empty = not (element.length or element.children or element.attributes)
    return not is_empty or element.tag in ("td", "th", "button")


def _kind(element: Element) -> object:
    if element.tag in _REPEATING:
        return element.tag, element.marks, element.is_header_row
    # Bare wrappers look alike whatever they hold, so what they hold must tell them apart.
    inner = [e for child in element.children[:3] for e in (child, *child.children[:2])]
    name = "" if any(map(str.isdigit, element.get("id"))) else element.get("id")
    return element.tag, element.marks, name, tuple((e.tag, e.marks) for e in inner)


def _attributes(element: Element, detail: _Detail) -> str:
    values = {name: element.get(name) for name in _SHOWN}
    if element.tag in _CONTROLS:
        values["value"] = element.get("value")
    data = [name for name in element.attributes if name.startswith("data-") and len(name) < 30]
    values |= {name: element.get(name) for name in data[: detail.alike]}
    values["class"] = " ".join(values["class"].split()[: detail.alike + 1])
    return "".join(
        f' {name}="{escape(snippet(value, 80 if name in ("id", "class") else detail.text))}"'
        for name, value in values.items()
        if value
    )
