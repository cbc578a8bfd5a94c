"""The currencies that a page gives its prices in microdata, RDFa, JSON-LD and meta tags."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_ELEMENTS = (
    "[itemprop$=currency i], [property$=currency i], meta[name$=':currency' i], "
    "meta[name=currency i]"
)
_IN_JSON = re.compile(r'"(?:price|salary)?currency"\s*:\s*"\s*([a-z]{3})\s*"', re.I)


def currencies_in_page(parser: LexborHTMLParser) -> tuple[str, ...]:
    scripts = parser.css("script[type*='ld+json' i]")
    codes = {code.upper() for script in scripts for code in _IN_JSON.findall(script.text())}
    return tuple(sorted(codes | currencies_within(parser)))


def currencies_within(holder: LexborHTMLParser | LexborNode) -> set[str]:
    texts = (node.attributes.get("content") or node.text() for node in holder.css(_ELEMENTS))
    return {code for text in texts if re.fullmatch("[A-Z]{3}", code := text.strip().upper())}
