"""A form's controls: their labels, their options and the values that they start with."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.html.css import quote
from gleanery.html.document import Document
from gleanery.html.text import is_hidden, text_of, with_parents

CONTROL_SELECTOR = "input, select, textarea, button, [role=button], a[href*=PostBack]"

_BUTTON_KINDS = ("submit", "image", "button")
_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*['"]([^'"]+)['"]\s*,\s*['"]([^'"]*)['"]"""
)
_LONGEST_LABEL = 80


class FormOption(NamedTuple):
    value: str
    text: str


class Locator(NamedTuple):
    """How a browser finds a control again: as that match of a selector."""

    selector: str
    number: int


class FormControl:
    """A field or a button. `kind` is an input's type, `select`, `textarea` or `button`."""

    def __init__(self, document: Document, node: LexborNode) -> None:
        self.document, self.node = document, node
        self._attributes = node.attributes
        self.name = self.get("name")
        stated = self.get("type").strip().lower()
        kinds = {
            "input": stated or "text",
            "button": stated if stated in ("button", "reset") else "submit",
            "select": "select",
            "textarea": "textarea",
        }
        self.kind = kinds.get(node.tag or "", "button")

    def get(self, attribute: str) -> str:
        return self._attributes.get(attribute) or ""

    def has(self, attribute: str) -> bool:
        return attribute in self._attributes

    @property
    def is_button(self) -> bool:
        return self.kind in _BUTTON_KINDS

    @property
    def is_field(self) -> bool:
        """Whether a visitor can enter or choose something in it."""
        return not self.is_button and self.kind not in ("hidden", "reset")

    @property
    def is_checkable(self) -> bool:
        return self.kind in ("checkbox", "radio")

    @property
    def is_text_box(self) -> bool:
        return self.kind in ("text", "search", "email", "tel", "number")

    @cached_property
    def is_disabled(self) -> bool:
        holders = (node for node in with_parents(self.node) if node.tag == "fieldset")
        return self.has("disabled") or any("disabled" in node.attributes for node in holders)

    @cached_property
    def is_shown(self) -> bool:
        elements = (node for node in with_parents(self.node) if node.is_element_node)
        return self.kind != "hidden" and not any(is_hidden(node.attributes) for node in elements)

    @property
    def value(self) -> str:
        """What a checked box or a pressed button sends."""
        return "on" if self.is_checkable and not self.has("value") else self.get("value")

    @cached_property
    def defaults(self) -> list[str]:
        """What it sends if it is left alone."""
        if self.kind == "select":
            options = self.node.css("option[selected]")
            if not self.has("multiple"):
                options = options[-1:] or self.node.css("option:not([disabled])")[:1]
            return [_read_option(o).value for o in options if "disabled" not in o.attributes]
        if self.is_checkable:
            return [self.value] if self.has("checked") else []
        if self.kind == "textarea":
            return [self.node.text()]
        return [self.value] if self.is_field or self.kind == "hidden" else []

    @cached_property
    def choices(self) -> list[FormOption]:
        """The options of a select."""
        return [_read_option(option) for option in self.node.css("option:not([disabled])")]

    @cached_property
    def labels(self) -> list[str]:
        """What the page calls it, the surest first."""
        texts = (clean(text).rstrip(":* ") for text in self._find_labels())
        return list(dict.fromkeys(text for text in texts if 0 < len(text) <= _LONGEST_LABEL))

    @property
    def label(self) -> str:
        return next(iter(self.labels), "")

    @cached_property
    def legend(self) -> str:
        """The label of the group of controls that it is in."""
        for node in islice(with_parents(self.node.parent), 6):
            if node.tag == "fieldset" and (legend := node.css_first("legend")):
                return text_of(legend)
            if node.is_element_node and node.attributes.get("role") in ("group", "radiogroup"):
                return node.attributes.get("aria-label") or ""
        return ""

    @property
    def wording(self) -> str:
        """Its labels and its names in the markup."""
        own_name = self.name.rpartition("$")[2]
        return " | ".join([*self.labels, own_name, self.get("id"), self.get("autocomplete")])

    @cached_property
    def postback(self) -> tuple[str, str] | None:
        """The target and the argument with which an ASP.NET link or button sends its form."""
        found = _POSTBACK.search(f"{self.get('href')} {self.get('onclick')}")
        return (found[1], found[2]) if found and self.kind == "button" else None

    @property
    def locator(self) -> Locator:
        names = [n for n in ("id", "name", "type", "placeholder", "role") if self.get(n)]
        tests = (f"[{n}={quote(self.get(n))}]" for n in names if self.get(n).isprintable())
        selector = f"{self.node.tag}{''.join(tests)}"
        matches = [node.mem_id for node in self.document.parser.css(selector)]
        return Locator(selector, matches.index(self.node.mem_id))

    def _find_labels(self) -> Iterator[str]:
        parser, node = self.document.parser, self.node
        if self.is_button:
            yield self.get("value") if node.tag == "input" else node.text()
            yield from (image.attributes["alt"] or "" for image in node.css("[alt]"))
        labels = parser.css(f"label[for={quote(self.get('id'))}]") if self.get("id") else []
        labels += [e for e in islice(with_parents(node.parent), 4) if e.tag == "label"]
        for name in self.get("aria-labelledby").split():
            labels += parser.css(f"[id={quote(name)}]")[:1]
        yield from (text_of(label) or label.text() for label in labels)
        yield from map(self.get, ("aria-label", "placeholder", "title"))
        if self.is_field and not labels:
            yield _text_beside(node, is_after=self.is_checkable)


def _read_option(option: LexborNode) -> FormOption:
    text, attributes = clean(option.text()), option.attributes
    value = (attributes["value"] or "") if "value" in attributes else text
    return FormOption(value, text or attributes.get("label") or "")


def _text_beside(node: LexborNode, *, is_after: bool) -> str:
    """The text that stands for a label where the markup has none, as in the cell before."""
    for holder in islice(with_parents(node), 2):
        beside = holder.next if is_after else holder.prev
        while beside is not None:
            if beside.is_element_node and beside.css_first("input, select, textarea, button"):
                return ""
            is_text = beside.is_text_node
            if text := clean(beside.text_content or "") if is_text else text_of(beside):
                return text
            beside = beside.next if is_after else beside.prev
    return ""
