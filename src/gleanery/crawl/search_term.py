"""A search term: words, "quoted phrases" and OR, and how well a link matches it."""

import re
from urllib.parse import unquote_plus

from gleanery.core.errors import UsageError
from gleanery.core.text import fold_words
from gleanery.crawl.urls import path_and_query

_CONTEXT_WEIGHT, _TITLE_WEIGHT, _INFIX_SCORE = 0.5, 0.1, 0.6


class SearchTerm:
    def __init__(self, text: str) -> None:
        typed = re.sub("[“”„]", '"', text)
        if typed.count('"') % 2:
            raise UsageError(f"The search term {text!r} has a quotation mark that is not closed.")
        groups: list[list[str]] = [[]]
        for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', typed):
            if word in ("OR", "|"):
                groups.append([])
            elif word != "AND" and (term := _normalise(phrase or word).strip()):
                groups[-1].append(term.removesuffix("s") if len(term) > 4 else term)
        self._groups = [group for group in groups if group]
        if not self._groups:
            raise UsageError(f"The search term {text!r} has no words.")

    def score(self, url: str, text: str = "", context: str = "", title: str = "") -> float:
        """From 0 to 1. `context` is the text beside the link, and `title` that of its page."""
        own = f"{_normalise(unquote_plus(path_and_query(url)))}|{_normalise(text)}"
        texts = (own, _normalise(context), _normalise(title))
        places = list(zip(texts, (1.0, _CONTEXT_WEIGHT, _TITLE_WEIGHT), strict=True))

        def best(term: str) -> float:
            return max(weight * _score_term(term, place) for place, weight in places)

        return max(sum(map(best, group)) / len(group) for group in self._groups)


def _normalise(text: str) -> str:
    """The folded words, each after a space, so that the start of a word can be matched."""
    return " " + " ".join(fold_words(text))


def _score_term(term: str, text: str) -> float:
    """Compounds, and scripts without spaces, have the term inside a longer word."""
    if f" {term}" in text:
        return 1.0
    return _INFIX_SCORE if term in text and (len(term) > 5 or not term.isascii()) else 0.0
