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
    stack: list[str] = []
    open_at: defaultdict[str, list[int]] = defaultdict(list)
    unclosed: defaultdict[str, dict[str, None]] = defaultdict(dict)
    elements = 0

    def close(tag: str) -> None:
        depth = open_at[tag][-1]
        while len(stack) > depth:
            open_at[stack.pop()].pop()

    for found in _TAG.finditer(html):
        _, closing, tag, attributes = found.groups()
        if tag is None:
            continue
        tag = tag.lower()
        tag = _EQUIVALENT_TAGS.get(tag, tag)
        if closing:
            if open_at[tag]:
                close(tag)
            if tag in ("td", "table"):
                unclosed.clear()
            elif unclosed.get(tag):
                unclosed[tag].popitem()
            continue
        elements += 1
        if tag in ("p", "li", "div", "dd") and unclosed:
            elements += sum(max(0, len(t) - len(open_at[name])) for name, t in unclosed.items())
        if elements > MAX_ELEMENTS:
            raise LimitError(f"the page has more than the limit of {MAX_ELEMENTS:,} elements")
        if len(attributes) > MAX_ATTRIBUTES * 2:
            _check_attributes(attributes)
        if tag in VOID_TAGS or (attributes.endswith("/") and (open_at["svg"] or tag == "svg")):
            continue
        if tag in _IMPLIED_END and open_at[tag]:
            boundaries = (open_at[name][-1] for name in _IMPLIED_END[tag] if open_at[name])
            if max(boundaries, default=-1) < open_at[tag][-1]:
                close(tag)
        if tag == "td":
            unclosed.clear()
        elif tag in _REOPENED:
            unclosed[tag][attributes] = None
        open_at[tag].append(len(stack))
        stack.append(tag)
        if len(stack) > MAX_NESTING:
            raise LimitError(f"the page is nested deeper than the limit of {MAX_NESTING:,} levels")


def _check_attributes(attributes: str) -> None:
    # A quote left open means that the tag was cut at a `>` inside a value.
    names = re.split("[\"']", _QUOTED.sub(" ", attributes), maxsplit=1)[0]
    if len(names.split()) > MAX_ATTRIBUTES:
        raise LimitError(f"a tag has more than the limit of {MAX_ATTRIBUTES:,} attributes")
