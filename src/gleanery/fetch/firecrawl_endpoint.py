"""Where Firecrawl is, and what of the user's may be handed to it."""

import os
import re
from dataclasses import dataclass, field

from gleanery.core.errors import UsageError
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, resolve, split_login
from gleanery.fetch.options import HARMLESS_HEADERS, Access

_HOSTED = "https://api.firecrawl.dev"


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(repr=False)


def endpoint_of(settings: Settings) -> Endpoint:
    """No message here shows a value, since a key may have been put in either setting."""
    key = (settings.firecrawl_key or os.environ.get("FIRECRAWL_API_KEY", "")).strip()
    if not key and not settings.firecrawl_url:
        raise UsageError(
            "The firecrawl engine needs a key: set GLEANERY_FIRECRAWL_KEY or FIRECRAWL_API_KEY. "
            "For a Firecrawl that you host, set GLEANERY_FIRECRAWL_URL."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError("The Firecrawl key holds a space or a character that cannot be sent.")
    typed = settings.firecrawl_url or _HOSTED
    base = resolve(typed, typed)
    if base is None or not is_web(base) or split_login(base)[1] or re.search(r"[?#]", base):
        raise UsageError(
            "firecrawl_url must be an http or https URL with no login and no query, "
            "such as http://localhost:3002."
        )
    return Endpoint(re.sub(r"(?:/v2(?:/scrape)?)?/*$", "", base) + "/v2/scrape", key or None)


def refuse_credentials(access: Access) -> None:
    """Credentials go only to their own origin, and Firecrawl is another."""
    private = [f"the header {name}" for name in access.headers if name not in HARMLESS_HEADERS]
    if private := private + ["cookies"] * bool(access.cookies):
        raise UsageError(
            f"The firecrawl engine would hand {' and '.join(private)} to a third party, so it "
            f"takes no login, no cookies and no header but {' and '.join(HARMLESS_HEADERS)}. "
            "Use --engine browser for this site."
        )
