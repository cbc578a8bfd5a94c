"""Reads which way a control's icon points, from the name of the icon or from its place in a row."""

import re
from typing import Literal

from gleanery.html.tree import Element, split_words

IconMeaning = Literal["forward", "back", "end", ""]

_NAMING_ATTRIBUTES = ("class", "name", "icon", "data-icon", "data-testid", "data-lucide", "href")
_ICON_PARTS = "svg, use, i, span, [icon], [name]"
_LIGATURE = re.compile(r"[a-z]+(?:_[a-z]+)+")
_SHAPES = frozenset("chevron arrow angle caret navigate triangle".split())
_END_WORDS = frozenset("chevrons angles double last first end skip step fast".split())
_FORWARD_WORDS = frozenset(("right", "forward", "next"))
_BACK_WORDS = frozenset(("left", "back", "backward", "before", "prev", "previous"))


def is_icon(text: str) -> bool:
    """Whether a control's text is none that a visitor reads: icon fonts draw `chevron_right`."""
    return not re.search(r"[^\s\ue000-\uf8ff]", text) or bool(_LIGATURE.fullmatch(text))


def read_icon_name(control: Element) -> IconMeaning:
    inner = (n for n in control.node.css(_ICON_PARTS)[:6] if n.mem_id != control.node.mem_id)
    names = [node.attributes.get(name) or "" for node in inner for name in _NAMING_ATTRIBUTES]
    words = set(split_words(" ".join([*names, control.text])))
    if words & _END_WORDS and words & (_SHAPES | _FORWARD_WORDS | _BACK_WORDS | {"page"}):
        return "end"
    if not (words & _SHAPES or words & {"next", "prev", "previous"}):
        return ""
    if words & _FORWARD_WORDS:
        return "forward"
    return "back" if words & _BACK_WORDS else ""


def find_icon_row(control: Element, icons: list[Element]) -> list[Element]:
    """The icons beside this one, if they are two, or four, as a pager's are."""
    for holder in control.with_ancestors(3)[1:]:
        row = [icon for icon in icons if holder.contains(icon)]
        if len(row) > 1:
            is_even = len(row) in (2, 4) and len({icon.tag for icon in row}) == 1
            return row if is_even and holder.length < 100 else []
    return []
