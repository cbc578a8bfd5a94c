"""Finds the text that style rules hide, and gives its elements the `hidden` attribute."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from gleanery.html.stylesheets import Effect, Rule, applies_to_screen, effects_of, rules_of
from gleanery.html.text import is_hidden, is_inline, is_panel

UNRENDERED = "data-gleanery-unrendered"
"""The attribute by which the browser's snapshot tells that it did not display an element."""

_LONGEST_HIDDEN = 400
"""Longer text is content that a script or a click reveals, such as a tab or the whole page."""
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

_Rank = tuple[bool, bool, tuple[int, int, int], int]
"""A declaration's place in the cascade: important, inline, specificity, order."""


def mark_hidden(parser: LexborHTMLParser, html: str, linked: Sequence[str] = ()) -> None:
    """`linked` are the texts of the style sheets that the page links to."""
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
            cascade.note(node, [Effect("display", True, False)], (0, 1, 0), order=-1)
    cascade.apply([rule for sheet in (*linked, *sheets) for rule in rules_of(sheet)])
    if any(sign in html for sign in _FAINT_STYLES):
        for node in parser.css("span[style], i[style], b[style], small[style], font[style]"):
            cascade.note(node, [], (0, 0, 0), order=0)
    unrendered = parser.css(f"[{UNRENDERED}]") if UNRENDERED in html else []
    for node in unrendered:
        del node.attrs[UNRENDERED]
    hide([*cascade.hidden(), *unrendered])


def hide(nodes: Iterable[LexborNode]) -> bool:
    """Mark those that hold a short text. True if any was not marked yet."""
    new = [
        node
        for node in nodes
        if "hidden" not in node.attributes
        and "href" not in node.attributes  # its address still tells which page an item has
        and 0 < len(node.text(strip=True)) <= _LONGEST_HIDDEN
        and not _is_revealed(node)
    ]
    for node in new:
        node.attrs["hidden"] = ""
    return bool(new)


def hiding_selectors(
    parser: LexborHTMLParser, html: str, linked: Sequence[str], items: Sequence[LexborNode]
) -> list[str]:
    """The selectors in the linked sheets that hide all that they match within the items."""
    mark_hidden(parser, html, linked)
    inside = {node.mem_id for item in items for node in islice(item.traverse(), 1, None)}
    present, found = _names_in(parser), []
    for rule in (rule for sheet in linked for rule in rules_of(sheet) if _hides(rule)):
        if present >= _names_needed(rule.selector):
            held = (node for node in _matches(parser, rule.selector) if node.mem_id in inside)
            states = {"hidden" in node.attributes for node in held if node.text(strip=True)}
            found += [rule.selector] * (states == {True})
    return list(dict.fromkeys(found))


class _Cascade:
    """For each element that some rule would hide, the declarations that win."""

    def __init__(self, parser: LexborHTMLParser) -> None:
        self._parser = parser
        self._nodes: dict[int, LexborNode] = {}
        self._winners: dict[int, dict[str, tuple[_Rank, bool]]] = {}

    def apply(self, rules: list[Rule]) -> None:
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
                    self.note(node, rule.effects, rule.specificity, order)

    def note(
        self,
        node: LexborNode,
        effects: Iterable[Effect],
        specificity: tuple[int, int, int],
        order: int,
    ) -> None:
        self._nodes[node.mem_id] = node
        winners = self._winners.setdefault(node.mem_id, {})
        inline = effects_of(node.attributes.get("style") or "")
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


def _hides(rule: Rule) -> bool:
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
