"""Which crawls are their user's alone, and what must not leave them."""

import hashlib
import json

from gleanery.core.notices import Notice
from gleanery.core.urls.secrets import Redactions, find_secrets, redactions_for
from gleanery.fetch.options import Access

# These say how a page is wanted. Any other header may say who is asking.
_PREFERENCE_HEADERS = ("User-Agent", "Accept", "Accept-Language", "Cache-Control", "Pragma", "Dnt")

NOT_SHARED = Notice(
    "This crawl used your credentials, so only you can see it, and its entities were not sent to "
    "review, which every user sees.",
    "crawl_private",
)


def has_credentials(url: str, access: Access) -> bool:
    return bool(find_secrets(url) or access.cookies or _credential_headers(access))


def secrets_of(url: str, access: Access) -> Redactions:
    """What a site may repeat in its pages and links, and other users must not read."""
    words = [word for value in _credential_headers(access) for word in value.split()]
    return find_secrets(url) | redactions_for([*words, *access.cookies.values()])


def credentials_mark(url: str, access: Access) -> str | None:
    """Equal for crawls that send the same headers, cookies and keys."""
    keys = sorted(find_secrets(url))
    if not (access.headers or access.cookies or keys):
        return None
    given = json.dumps([access.headers, access.cookies, *keys], sort_keys=True)
    return hashlib.sha256(given.encode()).hexdigest()[:16]


def _credential_headers(access: Access) -> list[str]:
    return [value for name, value in access.headers.items() if name not in _PREFERENCE_HEADERS]
