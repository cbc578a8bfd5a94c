"""Pages that only send their reader on."""

import re

from gleanery.core.urls import is_web
from gleanery.html.document import Document

_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


def refresh_target(document: Document) -> str | None:
    """Where a page that is only a redirect sends its reader."""
    if len(document.html) > 5000 or not document.mentions(b"refresh"):
        return None
    meta = document.parser.css_first("meta[http-equiv=refresh i]:not(noscript *)")
    found = meta and _REFRESH.match(meta.attributes.get("content") or "")
    target = document.link(found[1]) if found else None
    return target if target and is_web(target) and target != document.url else None
