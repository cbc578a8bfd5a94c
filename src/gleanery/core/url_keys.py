"""Finds the keys that an address carries, and hides them in text that other users will see.

`url_secrets` swaps well-known keys for variables that can be filled in again. This goes further,
since a key that is missed here is a leak: it also takes what only looks like one.
"""

import html
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from gleanery.core.url_secrets import without_secrets

HIDDEN = "HIDDEN"

Replacements = dict[str, str]
"""Each form of a key, with the text to show in its place."""

_PARAMETER = re.compile(r"[?&;#]([^=&;#?]+)=([^&;#]+)")
_PASSWORD_NAME = re.compile(
    r"(?:.*[-_.\[])?(?:pw|pwd|pass|passphrase|jwt|otp|pin|passwort|kennwort|zugangscode"
    r"|(?:access|pass|pin|invite|invitation|auth|authori[sz]ation|login|secret|security|unlock"
    r"|verification|activation|guest|member|share|presale|preview)[-_.]?(?:code|pin|pass))\]?",
    re.I,
)
_VAGUE_NAME = re.compile(
    r".*(?:key|auth\w*|sig|hmac|access|credentials?|ticket|invite|invitation)\]?|code", re.I
)
_INVITE_NAME = re.compile(r"invite|invitation", re.I)
_SWITCH = re.compile(r"[01]|true|false|yes|no|on|off", re.I)
_ID_NAME = re.compile(r"(?:.*[-_])?(?i:uu|gu)?(?i:id)|.*[a-z]I[dD]")
_SEGMENT = re.compile(r"/([^/]+)(?=/|$)")
_KEY_FOLDER = re.compile(r"key|token|secret|private|auth|access|share|invite", re.I)
_RUN = re.compile(r"[A-Za-z0-9]+")
_SHORTEST_VAGUE, _SHORTEST_RANDOM, _SHORTEST_PATH_KEY, _LONGEST_WORD = 6, 12, 25, 20


def keys_in(url: str, *, named_only: bool = False) -> Replacements:
    """The keys in an address. With `named_only`, not those that merely look random."""
    found: Replacements = {}
    for name, value in _PARAMETER.findall(url):
        looks_like_key = not named_only and not _ID_NAME.fullmatch(name) and _looks_random(value)
        if looks_like_key or _is_named_key(name, value):
            found |= {f"{name}={value}": f"{name}={HIDDEN}"} | token_forms([value])
    return found if named_only else found | token_forms(_path_keys(url))


def token_forms(values: Iterable[str]) -> Replacements:
    """The ways to write each value, except one so plain that it could be a word of the text."""
    forms: list[str] = []
    for value in filter(_is_distinctive, values):
        plain = unquote(value)
        forms += [value, plain, quote(plain), quote(plain, safe=""), html.escape(plain)]
    return dict.fromkeys(forms, HIDDEN)


def hide_keys(text: str, keys: Mapping[str, str]) -> str:
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, keys[key])
    return text


def _is_named_key(name: str, value: str) -> bool:
    pair = f"?{name}={value}"
    if without_secrets(pair) != pair or _PASSWORD_NAME.fullmatch(unquote(name)):
        return True
    if _INVITE_NAME.fullmatch(name):
        return not _SWITCH.fullmatch(value)
    is_code = len(value) >= _SHORTEST_VAGUE and bool(re.search(r"\d", value))
    return bool(_VAGUE_NAME.fullmatch(name)) and (is_code or len(value) >= _SHORTEST_RANDOM)


def _path_keys(url: str) -> list[str]:
    path = re.split(r"[?#]", url.partition("://")[2])[0]
    segments = _SEGMENT.findall(path)
    return [
        segment
        for folder, segment in zip(["", *segments], segments, strict=False)
        if _looks_random(segment)
        and (
            (len(segment) >= _SHORTEST_PATH_KEY and segment.isalnum())
            or _KEY_FOLDER.search(folder)
            or _KEY_FOLDER.match(segment)
        )
    ]


def _looks_random(value: str) -> bool:
    """Whether letters and digits, or the two cases, alternate as they do in no word or date."""
    for run in _RUN.findall(unquote(value)):
        is_mixed = len(re.findall(r"\d+", run)) >= 2 and len(re.findall(r"\D", run)) >= 3
        is_scrambled = len(re.findall(r"[a-z][A-Z]", run)) >= 4
        if len(run) >= _SHORTEST_RANDOM and (is_mixed or is_scrambled):
            return True
    return False


def _is_distinctive(value: str) -> bool:
    has_both = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    return len(value) >= (8 if has_both else _LONGEST_WORD)
