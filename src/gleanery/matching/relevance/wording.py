"""The words by which a link and a topic are compared."""

import re
from typing import NamedTuple
from urllib.parse import unquote

DEFAULT_TOPIC = (
    "AI safety and alignment: research, evaluations, organisations and policy aimed at keeping "
    "advanced AI systems controllable, honest and free of catastrophic risk."
)

_MOST_FACETS = 12
_MOST_ADDRESS_WORDS = 20
_ADDRESS = re.compile(r"(?:\w+://)?(?:([^/?#]*)\.)?[^/?#]*([^?#]*)")
_SAYS_NOTHING = frozenset(
    """www com org net co io github gitlab sourceforge html htm php aspx index status watch abs pdf
    projects wiki en""".split()
)


class Topic(NamedTuple):
    whole: str
    head: str
    """What stands before a colon, or else the whole."""
    facets: list[str]
    """The things listed after it."""

    @classmethod
    def of(cls, sentence: str) -> "Topic":
        head, _, rest = sentence.partition(":")
        facets = filter(None, (part.strip(" .") for part in re.split(r"[,;]| and ", rest)))
        return cls(sentence, head.strip() or sentence, list(facets)[:_MOST_FACETS])


def link_wording(url: str, text: str, context: str) -> str:
    said = context if text in context else f"{text}: {context}" if context else text
    return f"{said} {_address_words(url)}".strip()


def _address_words(url: str) -> str:
    found = _ADDRESS.match(url)
    assert found is not None  # every part is optional
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", f"{found[1] or ''} {unquote(found[2])}")
    words = [w for w in re.findall(r"[^\W\d_]{2,}", spaced) if w.lower() not in _SAYS_NOTHING]
    return " ".join(words[:_MOST_ADDRESS_WORDS])
