"""Rewrites declarative shadow DOM as the plain tree that a browser renders of it."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gleanery.html.text import with_parents

_ROOT = "gleanery-shadow-root"
_TEMPLATE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)template(?![\w-])([^>]*+)>?",
    re.DOTALL | re.IGNORECASE,
)
_DECLARES_ROOT = re.compile(r"\sshadowroot(?:mode)?\s*=", re.IGNORECASE)


class _Scope:
    """A shadow tree: what its host gives to its slots, and the tree that the host is in."""

    def __init__(self, given: list[LexborNode], outer: "_Scope | None") -> None:
        self.outer = outer
        self.by_slot: dict[str, list[LexborNode]] = {}
        for node in given:
            name = node.attributes.get("slot") if node.is_element_node else ""
            self.by_slot.setdefault(name or "", []).append(node)


_Step = str | tuple[LexborNode, _Scope | None]


def flatten_shadow_roots(html: str) -> str:
    """The markup with each shadow tree in its host, and each slot replaced by what it shows."""
    if ("<template" not in html and "<TEMPLATE" not in html) or not _DECLARES_ROOT.search(html):
        return html
    parser = LexborHTMLParser(_open_templates(html))
    changed: set[int] = set()
    for node in parser.css(f"{_ROOT}, {_ROOT} :is(slot, style)"):
        for holder in with_parents(node):
            if holder.mem_id in changed:
                break
            changed.add(holder.mem_id)
    if not changed or parser.root is None:
        return html
    pieces = ["<!doctype html>"]
    pending: list[_Step] = [(parser.root, None)]  # pages nest too deep for recursion
    while pending:
        step = pending.pop()
        if isinstance(step, str):
            pieces.append(step)
        elif step[0].mem_id in changed:
            pending += reversed(_expand(*step))
        else:
            pieces.append(step[0].html or "")
    return "".join(pieces)


def _open_templates(html: str) -> str:
    """Rename the templates of shadow roots, since the parser keeps a template's content apart."""
    are_roots: list[bool] = []

    def rename(tag: re.Match[str]) -> str:
        if tag[3] is None:
            return tag[0]
        if tag[2]:
            return f"</{_ROOT}>" if are_roots and are_roots.pop() else tag[0]
        is_inert = bool(are_roots) and not are_roots[-1]
        are_roots.append(not is_inert and bool(_DECLARES_ROOT.search(tag[3])))
        return f"<{_ROOT}>" if are_roots[-1] else tag[0]

    return _TEMPLATE.sub(rename, html)


def _expand(element: LexborNode, scope: _Scope | None) -> list[_Step]:
    """What is written in the element's place."""
    children = list(element.iter(include_text=True))
    if scope and element.tag == "style":  # its rules would leak into the page
        return []
    if scope and element.tag == "slot":
        given = scope.by_slot.pop(element.attributes.get("name") or "", None)
        return [(n, scope.outer) for n in given] if given else [(n, scope) for n in children]
    if root := next((child for child in children if child.tag == _ROOT), None):
        scope = _Scope([child for child in children if child.tag != _ROOT], scope)
        children = list(root.iter(include_text=True))
    attributes = "".join(f' {n}="{escape(value or "")}"' for n, value in element.attributes.items())
    inside = ((child, scope) for child in children)
    return [f"<{element.tag}{attributes}>", *inside, f"</{element.tag}>"]
