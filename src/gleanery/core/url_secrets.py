"""Keeps the keys in a URL out of recipe files and messages."""

import os
import re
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


def without_secrets(url: str) -> str:
    def placeholder(found: re.Match[str]) -> str:
        name = found["name"] or found["vague"]
        variable = _PREFIX + re.sub(r"\W", "_", name).upper()
        return f"{name}=${{{variable}}}"

    return _SECRET.sub(placeholder, url)


def names_a_secret(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def with_secrets(url: str) -> str:
    def value(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            raise UsageError(f"It needs the environment variable {found[1]}, which is not set.")
        return quote(unquote(os.environ[found[1]]), safe="=")

    return _PLACEHOLDER.sub(value, url)
