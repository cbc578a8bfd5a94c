"""Refuses markup that would take the parser minutes or gigabytes, before it is parsed."""

import re
from collections import defaultdict

from gleanery.core.errors import LimitError
from gleanery.core.limits import MAX_ATTRIBUTES, MAX_ELEMENTS, MAX_NESTING

VOID_TAGS = frozenset(
    "area base basefont br col embed frame hr img input link meta param source track wbr".split()
)
# Every branch consumes to its end or to the end of the text, which keeps the scan linear.
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|(script|style|textarea|title|xmp)\b.*?(?:</\1|\Z)"
    r"|(/?)([a-z][^\s/>]*+)([^>]*+))",
    re.DOTALL | re.IGNORECASE,
)
# As above, but it gives only a tag's name, and any character beyond the length of a safe tag.
_NAME = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|(script|style|textarea|title|xmp)\b(?:[^<]++|<(?!/\1))*+(?:</\1)?"
    rf"|(/?[a-z][^\s/>]*+)[^>]{{0,{2 * MAX_ATTRIBUTES}}}+([^>]?))",
    re.DOTALL | re.IGNORECASE,
)
_OPENS_NOTHING = VOID_TAGS | {""}
_FEW_TAGS = 1_400  # so few cannot pass a limit, however they are nested and reopened
_QUOTED = re.compile(r"\"[^\"]*+\"|'[^']*+'")
# A tag that ends its unclosed predecessor, unless one of these has opened since.
_IMPLIED_END = {
    "a": ("table",), "nobr": ("table",), "option": ("select",), "p": ("table", "button"),
    "li": ("ul", "ol", "menu", "table"), "dd": ("dl", "table"), "dt": ("dl", "table"),
    "td": ("table",), "th": ("table",), "tr": ("table",), "form": (), "html": (), "body": (),
}  # fmt: skip
_EQUIVALENT_TAGS = {"dt": "dd", "th": "td"}
# The parser opens these again after an enclosing tag has closed them.
_REOPENED = frozenset("b big code em font i s small strike strong tt u".split())


def check_markup_limits(html: str) -> None:
    """Raise `LimitError` if the markup is nested too deep, or has too many parts."""
    if (opened := html.count("<")) > _FEW_TAGS:
        opened -= html.count("</")
    is_short = opened <= _FEW_TAGS and not _may_have_long_tag(html)
    if not (is_short or _is_shallow(html, MAX_ELEMENTS // max(opened, 1) - 1)):
        _check_by_simulation(html)


def _may_have_long_tag(html: str) -> bool:
    """A quick check, which skips to the last `>` within the length of a safe tag each time."""
    at = 0
    while (at := html.find("<", at)) >= 0:
        end = html.rfind(">", at, at + 2 * MAX_ATTRIBUTES)
        if end < 0:
            return len(html) - at > 2 * MAX_ATTRIBUTES
        at = end
    return False


def _is_shallow(html: str, max_depth: int) -> bool:
    """A quick check that overestimates depth: only the innermost element is ever closed.

    The parser can open each open element again for each tag, so the caller lowers
    `max_depth` to bound their number too.
    """
    stack, max_depth = ["/"], min(max_depth, MAX_NESTING)
    for _, name, excess in _NAME.findall(html):
        if excess or len(stack) > max_depth:
            return False
        if name == stack[-1]:
            stack.pop()
        elif name not in _OPENS_NOTHING and name[0] != "/":
            stack.append("/" + name)
    return len(stack) <= max_depth


def _check_by_simulation(html: str) -> None:
    """Follow the parser's rules for closing and reopening tags, without building a tree."""
    stack, elements = _OpenTags(), 0

    for found in _TAG.finditer(html):
        _, closing, tag, attributes = found.groups()
        if tag is None:
            continue
        tag = tag.lower()
        tag = _EQUIVALENT_TAGS.get(tag, tag)
        if closing:
            stack.close(tag)
            continue
        elements += 1
        if tag in ("p", "li", "div", "dd"):
            elements += stack.count_reopened()
        if elements > MAX_ELEMENTS:
            raise LimitError(f"the page has more than the limit of {MAX_ELEMENTS:,} elements")
        if len(attributes) > MAX_ATTRIBUTES * 2:
            _check_attributes(attributes)
        stack.open(tag, attributes)


class _OpenTags:
    def __init__(self) -> None:
        self._stack: list[str] = []
        self._depths: defaultdict[str, list[int]] = defaultdict(list)
        self._unclosed: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def open(self, tag: str, attributes: str) -> None:
        depths = self._depths
        if tag in VOID_TAGS or (attributes.endswith("/") and (depths["svg"] or tag == "svg")):
            return
        if tag in _IMPLIED_END and depths[tag]:
            boundaries = (depths[name][-1] for name in _IMPLIED_END[tag] if depths[name])
            if max(boundaries, default=-1) < depths[tag][-1]:
                self._pop_to(depths[tag][-1])
        if tag == "td":
            self._unclosed.clear()
        elif tag in _REOPENED:
            self._unclosed[tag][attributes] = None
        depths[tag].append(len(self._stack))
        self._stack.append(tag)
        if len(self._stack) > MAX_NESTING:
            raise LimitError(f"the page is nested deeper than the limit of {MAX_NESTING:,} levels")

    def close(self, tag: str) -> None:
        if self._depths[tag]:
            self._pop_to(self._depths[tag][-1])
        if tag in ("td", "table"):
            self._unclosed.clear()
        elif self._unclosed.get(tag):
            self._unclosed[tag].popitem()

    def count_reopened(self) -> int:
        return sum(max(0, len(t) - len(self._depths[name])) for name, t in self._unclosed.items())

    def _pop_to(self, depth: int) -> None:
        while len(self._stack) > depth:
            self._depths[self._stack.pop()].pop()


def _check_attributes(attributes: str) -> None:
    # A quote left open means that the tag was cut at a `>` inside a value.
    names = re.split("[\"']", _QUOTED.sub(" ", attributes), maxsplit=1)[0]
    if len(names.split()) > MAX_ATTRIBUTES:
        raise LimitError(f"a tag has more than the limit of {MAX_ATTRIBUTES:,} attributes")
