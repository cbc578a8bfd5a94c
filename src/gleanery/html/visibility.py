"""Finds the text that CSS hides on a desktop screen, and gives its elements `hidden`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from gleanery.html.css import split_selectors
from gleanery.html.text import is_hidden, is_inline, is_panel

_UNRENDERED = "data-gleanery-unrendered"
"""The attribute by which the browser's snapshot tells that it did not display an element."""

_LONGEST_HIDDEN = 400
"""Longer text is content that a script or a click reveals, such as a tab or the whole page."""
_SCREEN_WIDTH = 1280
_MAX_RULES = 2000
_MAX_SIBLINGS = 50
_HIDING_CLASSES = frozenset(
    """hidden hide d-none is-hidden u-hidden uk-hidden w3-hide ng-hide display-none displaynone
    invisible sortkey sort-key sort_key sortvalue sort-value""".split()
)
_DESKTOP_CLASS = re.compile(
    r"(?:d-)?(sm|md|lg|xl)[-:](none|hidden|block|flex|grid|inline[\w-]*|table[\w-]*|visible)"
)
_SHOWING_CLASS = re.compile(
    r"visible-(?:md|lg)|(?!.*(?:hover|focus|print)).+:(?:block|flex|inline)"
)
_BREAKPOINTS = ("sm", "md", "lg", "xl")
_BY_CLASS = ", ".join(
    [f".{name}" for name in sorted(_HIDING_CLASSES)]
    + [f".d-{size}-none, .{size}\\:hidden" for size in _BREAKPOINTS]
)
_NAME = re.compile(r"[.#]([\w-]+)")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\]]*\]|\\.")
_FAINT_STYLES = ("opacity", "font-size:0", "font-size: 0", "-999", "height:0", "transparent")

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BLOCK = re.compile(r"([^{}]*+)(?:\{([^{}]*+)\}|(\{)|\}|\Z)")
_DECLARATION = re.compile(r"(?<![\w-])([\w-]++)\s*+:\s*+([^;!]*+)(!\s*important)?")
_RELEVANT = re.compile(
    r"display|visibility|opacity|font-size:\s*0|clip|-\d{3}|height:\s*[01]|transparent", re.I
)
_ZERO = re.compile(r"0(?:\.0+)?[a-z%]*")
_FAR_OFF = re.compile(r"-\d{3,}[a-z]+")
_WIDTH_TEST = re.compile(
    r"(min|max)-width\s*:\s*([\d.]+)(px|r?em)|width\s*([<>])=?\s*([\d.]+)(\w+)"
)
_STATE_OR_PSEUDO_ELEMENT = re.compile(
    r"::|:(?:before|after|hover|focus|active|target|first-l)|no-?js"
)

_Rank = tuple[bool, bool, tuple[int, int, int], int]
"""A declaration's place in the cascade: important, inline, specificity, order."""
_Property = Literal["display", "visibility", "faint"]
"""`faint` stands for all the other ways: no size, no opacity, or a place off the screen."""


class _Effect(NamedTuple):
    property: _Property
    hides: bool
    is_important: bool


class _StyleRule(NamedTuple):
    selector: str
    specificity: tuple[int, int, int]
    effects: tuple[_Effect, ...]


def mark_hidden(parser: LexborHTMLParser, html: str, linked: Sequence[str] = ()) -> None:
    """Mark what styles hide. `linked` are the texts of the style sheets that the page links to."""
    styles = parser.css("style") if "<style" in html or "<STYLE" in html else []
    sheets = [
        style.text()
        for style in styles
        if applies_to_screen(style.attributes.get("media") or "")
        and not (style.parent and style.parent.tag == "noscript")
    ]
    cascade = _Cascade(parser)
    for node in parser.css(_BY_CLASS):
        if _classes_hide(node.attributes.get("class") or ""):
            cascade.add(node, [_Effect("display", True, False)], (0, 1, 0), order=-1)
    cascade.apply([rule for sheet in (*linked, *sheets) for rule in _parse_rules(sheet)])
    if any(sign in html for sign in _FAINT_STYLES):
        for node in parser.css("span[style], i[style], b[style], small[style], font[style]"):
            cascade.add(node, [], (0, 0, 0), order=0)
    unrendered = parser.css(f"[{_UNRENDERED}]") if _UNRENDERED in html else []
    for node in unrendered:
        del node.attrs[_UNRENDERED]
    hide([*cascade.hidden(), *unrendered])


def hide(nodes: Iterable[LexborNode]) -> bool:
    """Mark as hidden those that hold a short text. True if any was not marked yet."""
    new = [
        node
        for node in nodes
        if "hidden" not in node.attributes
        and "href" not in node.attributes  # a hidden link still gives its item a URL
        and 0 < len(node.text(strip=True)) <= _LONGEST_HIDDEN
        and not _is_revealed(node)
    ]
    for node in new:
        node.attrs["hidden"] = ""
    return bool(new)


def find_hiding_selectors(
    parser: LexborHTMLParser, html: str, linked: Sequence[str], items: Sequence[LexborNode]
) -> list[str]:
    """The selectors in the linked sheets that hide all that they match within the items."""
    mark_hidden(parser, html, linked)
    inside = {node.mem_id for item in items for node in islice(item.traverse(), 1, None)}
    present, found = _names_in(parser), []
    for rule in (rule for sheet in linked for rule in _parse_rules(sheet) if _hides(rule)):
        if present >= _names_needed(rule.selector):
            held = (node for node in _matches(parser, rule.selector) if node.mem_id in inside)
            states = {"hidden" in node.attributes for node in held if node.text(strip=True)}
            if states == {True}:
                found.append(rule.selector)
    return list(dict.fromkeys(found))


class _Cascade:
    """For each element that some rule would hide, the declarations that win."""

    def __init__(self, parser: LexborHTMLParser) -> None:
        self._parser = parser
        self._nodes: dict[int, LexborNode] = {}
        self._winners: dict[int, dict[str, tuple[_Rank, bool]]] = {}

    def apply(self, rules: list[_StyleRule]) -> None:
        if not self._nodes and not any(map(_hides, rules)):
            return
        present = _names_in(self._parser) if len(rules) > 20 else None
        usable = [
            (order, rule)
            for order, rule in enumerate(rules)
            if present is None or present >= _names_needed(rule.selector)
        ][:_MAX_RULES]
        for order, rule in sorted(usable, key=lambda pair: not _hides(pair[1])):
            if not (_hides(rule) or self._nodes):
                break
            for node in _matches(self._parser, rule.selector):
                if _hides(rule) or node.mem_id in self._nodes:
                    self.add(node, rule.effects, rule.specificity, order)

    def add(
        self,
        node: LexborNode,
        effects: Iterable[_Effect],
        specificity: tuple[int, int, int],
        order: int,
    ) -> None:
        self._nodes[node.mem_id] = node
        winners = self._winners.setdefault(node.mem_id, {})
        inline = _parse_effects(node.attributes.get("style") or "")
        for is_inline_style, group in ((False, effects), (True, inline)):
            for effect in group:
                entry = ((effect.is_important, is_inline_style, specificity, order), effect.hides)
                winners[effect.property] = max(entry, winners.get(effect.property, entry))

    def hidden(self) -> Iterator[LexborNode]:
        for key, winners in self._winners.items():
            ways = {name for name, (_, hides) in winners.items() if hides}
            if ways - {"faint"} or (ways and _is_beside_shown_text(self._nodes[key])):
                yield self._nodes[key]


def _matches(parser: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return parser.css(selector)
    except SelectolaxError:  # a browser, too, passes over a selector that it does not know
        return []


def _hides(rule: _StyleRule) -> bool:
    return any(effect.hides for effect in rule.effects)


def _names_in(parser: LexborHTMLParser) -> set[str]:
    attributes = (node.attributes for node in parser.css("[class], [id]"))
    return set(" ".join(f"{a.get('class') or ''} {a.get('id') or ''}" for a in attributes).split())


@lru_cache(maxsize=16384)
def _names_needed(selector: str) -> frozenset[str]:
    """Classes and ids without which the selector matches nothing."""
    return frozenset(() if "\\" in selector else _NAME.findall(_ARGUMENTS.sub("", selector)))


@lru_cache(maxsize=4096)
def _classes_hide(classes: str) -> bool:
    """By the conventions of CSS frameworks, where the class for the widest screen counts."""
    names = classes.split()
    sized = [found for name in names if (found := _DESKTOP_CLASS.fullmatch(name))]
    if sized:
        return max(sized, key=lambda found: _BREAKPOINTS.index(found[1]))[2] in ("none", "hidden")
    return not any(map(_SHOWING_CLASS.match, names))


def _is_revealed(node: LexborNode) -> bool:
    """Whether a click or a script is bound to show it."""
    attributes = node.attributes
    is_cloaked = any(name.endswith("cloak") for name in attributes)
    is_page = node.tag in ("html", "body", "main") or node.css_first("h1") is not None
    return is_cloaked or is_page or is_panel(attributes)


def _is_beside_shown_text(node: LexborNode) -> bool:
    """Faint text that stands alone is the label of a picture, or about to fade in."""
    if node.parent is None or not is_inline(node.tag or "") or any(node.iter()):
        return False
    for other in islice(node.parent.iter(include_text=True), _MAX_SIBLINGS):
        attributes = other.attributes if other.is_element_node else {}
        is_decoration = attributes.get("aria-hidden") == "true" or is_hidden(attributes)
        is_alike = other.tag == node.tag and attributes == node.attributes
        if not (is_decoration or is_alike) and any(map(str.isalnum, other.text() or "")):
            return True
    return False


@lru_cache(maxsize=64)
def _parse_rules(sheet: str) -> tuple[_StyleRule, ...]:
    """In the sheet's order. Rules for print, small screens and the pointer are left out."""
    rules = []
    conditions: list[bool] = []
    for block in _BLOCK.finditer(_COMMENT.sub("", sheet)):
        prelude, declarations = block[1].rpartition(";")[2].strip(), block[2]
        if block[3]:
            is_media = prelude.startswith("@media") and applies_to_screen(prelude[6:])
            conditions.append(is_media or prelude.startswith("@layer"))
        elif declarations is None:
            del conditions[-1:]
        elif all(conditions) and prelude[:1] != "@" and _RELEVANT.search(declarations):
            effects = _parse_effects(declarations)
            rules += [
                _StyleRule(selector, _specificity(selector), effects)
                for selector in (split_selectors(prelude) if effects else ())
                if selector and not _STATE_OR_PSEUDO_ELEMENT.search(selector)
            ]
    return tuple(rules)


@lru_cache(maxsize=4096)
def _parse_effects(declarations: str) -> tuple[_Effect, ...]:
    found = _DECLARATION.findall(declarations.lower())
    values = {name: value.strip() for name, value, _ in found}
    important = {name for name, _, mark in found if mark}
    effects = []
    if "display" in values:
        effects.append(_Effect("display", values["display"] == "none", "display" in important))
    if "visibility" in values:
        hides = values["visibility"] in ("hidden", "collapse")
        effects.append(_Effect("visibility", hides, "visibility" in important))
    if _is_faint(values):
        effects.append(_Effect("faint", True, False))
    return tuple(effects)


def applies_to_screen(media: str) -> bool:
    return any(map(_query_holds, media.lower().split(",")))


def _query_holds(query: str) -> bool:
    if re.search(r"print|speech|\bnot\b|\((?!\s*(?:min-|max-)?width)", query):
        return False
    for found in _WIDTH_TEST.finditer(query):
        side, size, unit = filter(None, found.groups())
        if not re.fullmatch(r"\d*\.?\d+", size):
            return False
        width = float(size) * (1 if unit == "px" else 16)
        fits = width <= _SCREEN_WIDTH if side in ("min", ">") else width >= _SCREEN_WIDTH
        if not fits:
            return False
    return True


def _is_faint(values: dict[str, str]) -> bool:
    def is_zero(name: str) -> bool:
        return _ZERO.fullmatch(values.get(name, "")) is not None

    will_appear = any(name.startswith(("transition", "animation", "transform")) for name in values)
    is_cropped = values.get("overflow") == "hidden" and (
        is_zero("height") or is_zero("width") or values.get("height") == "1px"
    )
    is_far_off = any(_FAR_OFF.fullmatch(values.get(n, "")) for n in ("left", "top", "text-indent"))
    is_clear = values.get("color") == "transparent" and "background-clip" not in " ".join(values)
    is_gone = is_zero("opacity") or is_zero("font-size") or is_cropped or is_far_off or is_clear
    return is_gone and not will_appear


def _specificity(selector: str) -> tuple[int, int, int]:
    plain = re.sub(r"\[[^\]]*\]", ".a", selector)
    classes = len(re.findall(r"\.|:(?!not|is|where|has)", plain))
    return plain.count("#"), classes, len(re.findall(r"(?:^|[\s>+~(])[a-zA-Z]", plain))
