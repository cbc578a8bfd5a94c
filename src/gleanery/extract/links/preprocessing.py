"""Estimates a page's size in a language model's tokens, before and after its markup is cut."""

import math
import re

from gleanery.html.document import Document

_BYTES_A_TOKEN = 4
_CUT = re.compile(
    r"<(script|style|svg|noscript|template)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(?:meta|link|source)\b[^<>]*>|data:[\w/+.-]+;base64,[\w+/=]+",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTES = re.compile(r"(<\w[\w-]*+)\s[^<>]*+>")
_HREF = re.compile(r"\shref\s*=\s*(?:\"[^\"]*\"|'[^']*'|[^\s>]+)", re.IGNORECASE)

TokenStats = dict[str, int | float]


def page_token_stats(document: Document) -> TokenStats:
    """Scripts, styles, embedded pictures, and all attributes but `href` are cut."""
    bare = _ATTRIBUTES.sub(
        lambda tag: f"{tag[1]}{''.join(_HREF.findall(tag[0])[:1])}>", _CUT.sub("", document.html)
    )
    return token_stats(_size(document.html), " ".join(bare.split()))


def token_stats(size: int, kept: str) -> TokenStats:
    """`size` is that of the whole, in bytes."""
    before = math.ceil(size / _BYTES_A_TOKEN)
    after = min(math.ceil(_size(kept) / _BYTES_A_TOKEN), before)
    return {
        "tokens_before": before,
        "tokens_after": after,
        "tokens_saved": before - after,
        "reduction_pct": round(100 * (before - after) / max(before, 1), 1),
    }


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
