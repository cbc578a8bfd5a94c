"""The works of a BibTeX file, each by its URL, its DOI or its arXiv number."""

import re
from collections.abc import Iterator

from gleanery.core.urls.in_text import find_urls
from gleanery.files.url_lists.entries import Entry

BIBTEX_ENTRY = re.compile(r"^[ \t]*@(?!string|comment|preamble)\w+ ?\{([^\s,]*),", re.I | re.M)

_FIELD = re.compile(r"\b(url|doi|eprint|howpublished|journal|note)\s*=\s*[{\"]([^\n\"]*)", re.I)
_ORDER = ("url", "doi", "eprint", "howpublished", "journal", "note")


def entries_of_bibtex(text: str, name: str) -> Iterator[Entry]:
    """A work with no address is given by its key, and so is reported."""
    parts = BIBTEX_ENTRY.split(text)
    for key, body in zip(parts[1::2], parts[2::2], strict=True):
        unescaped = re.sub(r"\\(?=[_%&#~])|\\url\{", "", body).replace("}", "\n")
        fields = {field.lower(): value for field, value in _FIELD.findall(unescaped)}
        fields["eprint"] = f"arXiv:{fields.get('eprint')}"
        found = (one.url for field in _ORDER for one in find_urls(fields.get(field, "")))
        yield Entry(next(found, f"@{key}"), f"entry {key} of {name}")
