"""Keeps the API keys, tokens and passwords in a URL out of files, messages and shared data.

There are two ways. `without_secrets` swaps well-known parameters for environment variables, which
`with_secrets` fills in again. `find_secrets` and `redact` hide values for good, in text that other
users will see. A miss there is a leak, so they also take what only looks like a secret.
"""

import html
import os
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from gleanery.core.errors import UsageError

# Only variables of this prefix are filled in, or a stranger's file could send off any secret.
_PREFIX = "GLEANERY_SECRET_"
_PLACEHOLDER = re.compile(rf"\$\{{({_PREFIX}\w+)\}}")
_SECRET = re.compile(
    r"(?<=[?&;])(?:(?P<vague>key|auth|sig|sid|session)=[^&#\s]{12,}"
    r"|(?P<name>[\w.-]{0,30}?(?:(?:api|access)[-_]?key|token|secret|passw(?:or)?d|signature"
    r"|(?:access|pass)[-_]?code|sess(?:ion)?[-_]?id))=(?!\{page\})[^&#\s]+)",
    re.IGNORECASE,
)

HIDDEN = "HIDDEN"

Redactions = dict[str, str]
"""Each way to write a secret, with the text to show in its place."""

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
_SECRET_FOLDER = re.compile(r"key|token|secret|private|auth|access|share|invite", re.I)
_RUN = re.compile(r"[A-Za-z0-9]+")
_SHORTEST_VAGUE, _SHORTEST_RANDOM, _SHORTEST_IN_PATH, _LONGEST_WORD = 6, 12, 25, 20


def without_secrets(url: str) -> str:
    def placeholder(found: re.Match[str]) -> str:
        name = found["name"] or found["vague"]
        variable = _PREFIX + re.sub(r"\W", "_", name).upper()
        return f"{name}=${{{variable}}}"

    return _SECRET.sub(placeholder, url)


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def with_secrets(url: str) -> str:
    def value(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            raise UsageError(f"It needs the environment variable {found[1]}, which is not set.")
        return quote(unquote(os.environ[found[1]]), safe="=")

    return _PLACEHOLDER.sub(value, url)


def find_secrets(url: str, *, named_only: bool = False) -> Redactions:
    """The secrets in a URL. With `named_only`, not those that merely look random."""
    found: Redactions = {}
    for name, value in _PARAMETER.findall(url):
        is_random = not named_only and not _ID_NAME.fullmatch(name) and _looks_random(value)
        if is_random or _is_named_secret(name, value):
            found |= {f"{name}={value}": f"{name}={HIDDEN}"} | redactions_for([value])
    return found if named_only else found | redactions_for(_secrets_in_path(url))


def redactions_for(values: Iterable[str]) -> Redactions:
    """The ways to write each value, except one so plain that it could be a word of the text."""
    forms: list[str] = []
    for value in filter(_is_distinctive, values):
        plain = unquote(value)
        forms += [value, plain, quote(plain), quote(plain, safe=""), html.escape(plain)]
    return dict.fromkeys(forms, HIDDEN)


def redact(text: str, redactions: Mapping[str, str]) -> str:
    for secret in sorted(redactions, key=len, reverse=True):
        text = text.replace(secret, redactions[secret])
    return text


def _is_named_secret(name: str, value: str) -> bool:
    pair = f"?{name}={value}"
    if without_secrets(pair) != pair or _PASSWORD_NAME.fullmatch(unquote(name)):
        return True
    if _INVITE_NAME.fullmatch(name):
        return not _SWITCH.fullmatch(value)
    is_code = len(value) >= _SHORTEST_VAGUE and bool(re.search(r"\d", value))
    return bool(_VAGUE_NAME.fullmatch(name)) and (is_code or len(value) >= _SHORTEST_RANDOM)


def _secrets_in_path(url: str) -> list[str]:
    path = re.split(r"[?#]", url.partition("://")[2])[0]
    segments = _SEGMENT.findall(path)
    return [
        segment
        for folder, segment in zip(["", *segments], segments, strict=False)
        if _looks_random(segment)
        and (
            (len(segment) >= _SHORTEST_IN_PATH and segment.isalnum())
            or _SECRET_FOLDER.search(folder)
            or _SECRET_FOLDER.match(segment)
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
