"""A search term: words, "quoted phrases" and OR, and how well a link answers it."""

import re
import unicodedata
from urllib.parse import unquote_plus

from gleanery.core.errors import UsageError
from gleanery.core.text import WORD, fold
from gleanery.crawl.addresses import path_and_query

_AROUND, _TITLE, _WITHIN_A_WORD = 0.5, 0.1, 0.6


class SearchTerm:
    def __init__(self, text: str) -> None:
        typed = re.sub("[“”„]", '"', text)
        if typed.count('"') % 2:
            raise UsageError(f"The search term {text!r} has a quotation mark that is not closed.")
        groups: list[list[str]] = [[]]
        for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', typed):
            if word in ("OR", "|"):
                groups.append([])
            elif word != "AND" and (term := _plain(phrase or word).strip()):
                groups[-1].append(term.removesuffix("s") if len(term) > 4 else term)
        self._groups = [group for group in groups if group]
        if not self._groups:
            raise UsageError(f"The search term {text!r} has no words.")

    def score(self, url: str, text: str = "", around: str = "", title: str = "") -> float:
        """From 0 to 1. `around` is the text beside the link, and `title` that of its page."""
        own = f"{_plain(unquote_plus(path_and_query(url)))}|{_plain(text)}"
        places = ((own, 1.0), (_plain(around), _AROUND), (_plain(title), _TITLE))
        return max(
            sum(max(weight * _fit(term, place) for place, weight in places) for term in group)
            / len(group)
            for group in self._groups
        )


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", fold(text))
    bare = "".join(c for c in letters if not unicodedata.combining(c))
    return " " + " ".join(WORD.findall(bare))


def _fit(term: str, text: str) -> float:
    """Compounds, and scripts without spaces, have the term inside a longer word."""
    if f" {term}" in text:
        return 1.0
    return _WITHIN_A_WORD if term in text and (len(term) > 5 or not term.isascii()) else 0.0
