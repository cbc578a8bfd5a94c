"""An item's title and link: which columns they are, and which fields they became."""

import re
from collections.abc import Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple

from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.listing.plan import Field
from gleanery.extract.weights import multiply_factors, sum_weights
from gleanery.html.tree import HEADINGS, Element, split_words

_WORDS = load_toml(__package__, "words.toml")
_TITLE_WORDS = words_in(_WORDS["title"])
_NOT_TITLE_WORDS = words_in(_WORDS["not_title"])
_PROSE_WORDS = words_in(_WORDS["prose"])
_URL_TEXT = re.compile(r"(?:https?://|www\.)\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/\S*)?")
_SIDE_LINK = re.compile(
    r"/(?:authors?|users?|members?|profiles?|tags?|categor\w+)\b|^mailto:", re.I
)
_MIN_TITLE_SCORE = 0.02
# A title's score starts at 1, and gains these weights for the signs in its markup.
_SIGN_WEIGHTS = {
    "linked": 1.5,
    "heading": 2.0,
    "heading_level": -0.15,
    "bold": 0.3,
    "class_says_title": 1.5,
    "class_says_only_name": 1.0,
    "caption_names_title": 2.5,
    "caption_is_title": 1.5,
}
# The score is then multiplied by the factor of each doubt that applies.
_DOUBT_FACTORS = {
    "named_as_other_title": 0.6,
    "named_as_other_field": 0.35,
    "named_as_prose": 0.5,
    "typed_but_named": 0.5,
    "typed": 0.01,
    "urls": 0.3,
    "multiple_or_hidden": 0.4,
    "alt_text": 0.25,
}


class Roles(NamedTuple):
    """The name of the field that has each role, which survives a renaming."""

    title: str = "title"
    link: str = "link"

    @classmethod
    def of(cls, fields: Sequence[Field]) -> "Roles":
        """By a field's `role`, else by its name. A role that no field has is the empty name."""
        title, link = (_find_field(fields, role) for role in cls._fields)
        link = link or next((field for field in fields if field.unique), None)
        if not (title and link):
            title, link = _guess_fields(fields, title, link)
        return cls(title.name if title else "", link.name if link else "")

    def role_of(self, name: str) -> str | None:
        return next((role for role, own in self._asdict().items() if own == name), None)


def _find_field(fields: Sequence[Field], role: str) -> Field | None:
    declared = (field for field in fields if field.role == role)
    named = (field for field in fields if field.name == role and not field.role)
    return next(declared, None) or next(named, None)


def _guess_fields(
    fields: Sequence[Field], title: Field | None, link: Field | None
) -> tuple[Field | None, Field | None]:
    """Among fields written by hand: a text and a URL of one element, such as `h3` and `h3 a`."""
    free = [field for field in fields if not (field.role or field.multiple)]
    texts = [title] if title else [f for f in free if f.type == "string"][:1]
    urls = [link] if link else [f for f in free if f.attribute == "href"]
    for text, url in product(texts, urls):
        outer, inner = sorted((text.selector, url.selector), key=len)
        is_nested = inner == outer or inner.startswith((f"{outer} ", f"{outer}>"))
        if url.type == "url" and not text.attribute and is_nested:
            return text, url
    return title, link


def choose_title(columns: list[ListColumn], item_count: int) -> ListColumn | None:
    """The column that scores best as a title. An earlier one has a small advantage."""
    texts = (column for column in columns if not column.is_url and column.variety > 0)
    scores = {
        column: _score_title(column, item_count) / (1 + 0.06 * position) ** 0.8
        for position, column in enumerate(texts)
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > _MIN_TITLE_SCORE else None


def _score_title(column: ListColumn, item_count: int) -> float:
    signs = _find_title_signs(column)
    letters = sum(map(str.isalpha, "".join(column.texts))) / sum(map(len, column.texts))
    needs_letters = column.format.type == "string" and not signs["caption_names_title"]
    features = {
        "markup": 1 + sum_weights(_SIGN_WEIGHTS, **signs),
        "filled": (len(column.values) / item_count) ** 2,
        "varied": 0.3 + 0.7 * column.variety,
        "not_too_short": min(1.0, 0.25 + column.length / 30),
        "not_too_long": min(1.0, 150 / column.length) ** 0.7,
        "has_letters": max(0.15, letters) if needs_letters and letters < 0.5 else 1.0,
    }
    doubts = _find_title_doubts(column, signs)
    return float(prod(features.values())) * multiply_factors(_DOUBT_FACTORS, doubts)


def _find_title_signs(column: ListColumn) -> dict[str, float]:
    levels = [HEADINGS.index(slot.tag) for slot in column.slot.lineage() if slot.tag in HEADINGS]
    in_classes = _TITLE_WORDS.intersection(chain(*column.near_class_words()))
    caption = _caption_words(column)
    return {
        "linked": _own_link_share(column),
        "heading": bool(levels),
        "heading_level": levels[0] if levels else 0,
        "bold": column.is_within("b", "strong", "th", "dt"),
        "class_says_title": bool(in_classes - {"name"}),
        "class_says_only_name": in_classes == {"name"},
        "caption_names_title": bool(caption & _TITLE_WORDS),
        "caption_is_title": "title" in caption,
    }


def _find_title_doubts(column: ListColumn, signs: dict[str, float]) -> dict[str, object]:
    near = [set(words) for words in column.near_class_words()]
    nearest = next((words for words in near if words & (_TITLE_WORDS | _NOT_TITLE_WORDS)), set())
    is_other = (nearest | _caption_words(column)) & _NOT_TITLE_WORDS
    is_prose = near[0].union(split_words(column.header)) & _PROSE_WORDS
    is_typed = column.format.type != "string"
    is_named = signs["caption_names_title"] or signs["heading"]
    return {
        "named_as_other_title": is_other and "title" in nearest,
        "named_as_other_field": is_other and "title" not in nearest,
        "named_as_prose": is_prose and not (is_other or signs["heading"] or signs["linked"]),
        "typed_but_named": is_typed and is_named,
        "typed": is_typed and not is_named,
        "urls": sum(bool(_URL_TEXT.fullmatch(t)) for t in column.texts) > len(column.texts) / 2,
        "multiple_or_hidden": column.multiple or column.slot.share(lambda e: e.hidden) > 0.5,
        "alt_text": column.attribute == "alt",
    }


def _caption_words(column: ListColumn) -> set[str]:
    return set(re.findall(r"\w+", f"{column.header} {column.label}".lower()))


def _own_link_share(column: ListColumn) -> float:
    """The share of values with a link of their own. Links to authors or tags count for little."""
    slot = column.slot
    links = [element.link for element in slot.elements if element.link]
    links = links or [e for child in slot.children if child.tag == "a" for e in child.elements]
    targets = {link.get("href") for link in links}
    share = min(1.0, len(targets) / len(slot.elements))
    return share * 0.2 if all(map(_SIDE_LINK.search, targets)) else share


def choose_link(
    columns: list[ListColumn], title: ListColumn | None, item_count: int
) -> ListColumn | None:
    """The title's link, or else the one that most items have of their own and repeat most."""
    links = [c for c in columns if c.attribute == "href" and not c.multiple]
    if title is not None:
        counts = {link: _count_linked_titles(link, title) for link in links}
        best = max(links, key=counts.__getitem__, default=None)
        if best and counts[best] >= 0.5 * len(title.members):
            return best

    def is_items_own(link: ListColumn) -> bool:
        is_varied = link.variety >= (0.5 if link.header else 0.9)
        is_side_link = all(map(_SIDE_LINK.search, link.texts))
        return len(link.values) >= 0.5 * item_count and is_varied and not is_side_link

    def score(link: ListColumn) -> float:
        copies = sum(other.values == link.values for other in links)
        return round(link.variety * len(link.values) / item_count, 1) * copies

    return max(filter(is_items_own, links), key=score, default=None)


def _count_linked_titles(link: ListColumn, title: ListColumn) -> int:
    def is_linked(anchor: Element, text: Element) -> bool:
        is_most_of_it = anchor.length * 2 >= text.length or text.tag in HEADINGS
        return anchor.contains(text) or (text.contains(anchor) and is_most_of_it)

    titles = title.members
    return sum(is_linked(held[0], titles[n][0]) for n, held in link.members.items() if n in titles)
