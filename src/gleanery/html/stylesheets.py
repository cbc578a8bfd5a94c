"""The rules of a style sheet that decide whether an element shows on a desktop screen."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from gleanery.html.css import alternatives

SCREEN_WIDTH = 1280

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
_NOT_AT_REST = re.compile(r"::|:(?:before|after|hover|focus|active|target|first-l)|no-?js")

Property = Literal["display", "visibility", "faint"]
"""`faint` stands for all the other ways: no size, no opacity, or a place off the screen."""


class Effect(NamedTuple):
    property: Property
    hides: bool
    is_important: bool


class Rule(NamedTuple):
    selector: str
    specificity: tuple[int, int, int]
    effects: tuple[Effect, ...]


@lru_cache(maxsize=64)
def rules_of(sheet: str) -> tuple[Rule, ...]:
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
            effects = effects_of(declarations)
            rules += [
                Rule(selector, _specificity(selector), effects)
                for selector in (alternatives(prelude) if effects else ())
                if selector and not _NOT_AT_REST.search(selector)
            ]
    return tuple(rules)


@lru_cache(maxsize=4096)
def effects_of(declarations: str) -> tuple[Effect, ...]:
    found = _DECLARATION.findall(declarations.lower())
    values = {name: value.strip() for name, value, _ in found}
    important = {name for name, _, mark in found if mark}
    effects = []
    if "display" in values:
        effects.append(Effect("display", values["display"] == "none", "display" in important))
    if "visibility" in values:
        hides = values["visibility"] in ("hidden", "collapse")
        effects.append(Effect("visibility", hides, "visibility" in important))
    if _is_faint(values):
        effects.append(Effect("faint", True, False))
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
        if width > SCREEN_WIDTH if side in ("min", ">") else width < SCREEN_WIDTH:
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
