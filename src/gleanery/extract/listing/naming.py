"""Names columns by their headers, labels, markup and values, and chooses the title and link."""

import re
import unicodedata
from collections import Counter
from itertools import chain
from math import prod

from gleanery.core.text import WORD
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.class_names import find_class_names
from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.listing.slots import link_prefix
from gleanery.extract.weights import multiply_factors, sum_weights
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import HEADINGS, Element, split_words

_WORDS = load_toml(__package__, "words.toml")
COMMON_FIELDS: dict[str, str] = {
    word: name for name, others in _WORDS["fields"].items() for word in (name, *words_in(others))
}
"""The common name of a field, such as `author`, by each word that stands for it."""
FORMER_PRICE_WORDS = words_in(_WORDS["former_price"])
LAYOUT_WORDS = words_in(_WORDS["layout"])
BY_WORDS = words_in(_WORDS["by"])
PREPOSITIONS = words_in(_WORDS["preposition"])
_COUNT_FIELDS = ("comments", "replies", "reviews", "views", "votes", "points")
_RATING_UNIT = re.compile("star|ster|étoi|estr|stel|rate")
_MAX_NAME_WORDS = 5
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


def name_columns(
    columns: list[ListColumn], title: ListColumn | None, link: ListColumn | None
) -> None:
    """Give each column a distinct name. Of two that want one name, the fuller gets it."""
    taken: Counter[str] = Counter(["title", "link", "currency"])
    for column, name in ((title, "title"), (link, "link")):
        if column is not None:
            column.name = name
    others = [column for column in columns if column not in (title, link)]
    links = [column for column in others if column.attribute == "href"]
    values = [column for column in others if column.attribute != "href"]
    values.sort(key=lambda column: (not column.header, -round(len(column.values) ** 0.5)))
    for column in values:
        names = _suggest_names(column)
        if _is_beside_current_price(column, others):
            names = [f"old_{names[0]}"]
        column.name = _take_name(names, taken)
    _name_first_price_and_date([column for column in values if not column.header], taken)
    for column in links:
        near = column.slot.lineage[:2]
        texts = (c for c in columns if c.name and not c.is_url and c.slot in near)
        subject = next((text.name for text in texts), _slug(column.header) or "other")
        column.name = _take_name([f"{subject}_link"], taken)


def _name_first_price_and_date(columns: list[ListColumn], taken: Counter[str]) -> None:
    """See that a listing with prices has a `price`, and one with dates a `date`."""
    prices = [c for c in columns if c.holds_prices and not is_former_price(c)]
    dates = [c for c in columns if c.format.type == "date"]
    for name, fitting in (("price", prices), ("date", dates)):
        if fitting and not taken[name]:
            fitting[0].name = _take_name([name], taken)


def _take_name(names: list[str], taken: Counter[str]) -> str:
    """The first free name, or else the first with a number. The last counts only if alone."""
    specific = names[:-1] or names
    name = next((name for name in specific if not taken[name]), specific[0])
    taken[name] += 1
    return name if taken[name] == 1 else _take_name([f"{name}_{taken[name]}"], taken)


def _suggest_names(column: ListColumn) -> list[str]:
    """Names that would suit the column, best first."""
    if column.attribute == "src":
        return ["images" if column.multiple else "image", *_names_from_classes(column)]
    kind = column.format.type
    names = _names_from_caption(column)
    if kind == "number" and not column.header and find_common_name(column, 1) == "rating":
        names.insert(0, "rating")
    if column.holds_prices:
        names.insert(1 if column.header else 0, "old_price" if is_former_price(column) else "price")
    else:
        names.append(_name_from_format(column))
    names += [_plausible_common_name(column), _name_from_text(column)]
    if link := column.slot.elements[0].link:  # a URL such as /category/oils says what it is
        names += [COMMON_FIELDS.get(word, "") for word in split_words(link_prefix(link))]
    names += _names_from_classes(column)
    fallback = "text" if kind == "string" else kind
    return [*filter(None, names), "tags" if column.multiple else fallback]


def _names_from_caption(column: ListColumn) -> list[str]:
    label = _slug(column.label)
    if column.header:
        return [_slug(column.header), label]
    if label.rpartition("_")[2] in BY_WORDS:
        return ["author"]
    return [] if label in PREPOSITIONS else [COMMON_FIELDS.get(label, ""), label]


def _name_from_format(column: ListColumn) -> str:
    if _RATING_UNIT.search(column.format.unit or ""):
        return "rating"
    if column.format.type == "date":
        return "date"
    if not column.format.unit:
        return ""
    units = Counter(_slug(re.sub(r"[\d.,]+[kKM]?", "", text)) for text in column.texts)
    return max(units, key=lambda unit: (unit.endswith("s"), units[unit]))


def _name_from_text(column: ListColumn) -> str:
    if column.format.type != "string" or column.multiple:
        return ""
    if all(re.match(r"https?://|www\.", text) for text in column.texts):
        return "display_url"
    return "description" if column.length >= 60 else ""


def _plausible_common_name(column: ListColumn) -> str:
    """The common name in the column's classes, unless its values contradict it."""
    name = find_common_name(column)
    is_no_count = name in _COUNT_FIELDS and column.format.type != "number"
    is_no_price = name == "price" and column.length >= 25
    return "" if is_no_count or is_no_price else name


def find_common_name(column: ListColumn, levels: int = 3) -> str:
    """The common field that the element's classes, or those of a near holder, name. Or empty."""
    for words in column.near_class_words(levels):
        if words[:2] == ("views", "field"):  # Drupal's prefix for every field
            words = words[2:]
        for word in reversed(words):
            if word in COMMON_FIELDS:
                return COMMON_FIELDS[word]
    return ""


def _names_from_classes(column: ListColumn) -> list[str]:
    slots = column.slot.lineage[: min(3, column.slot.depth)]
    return [name for slot in slots for name in find_class_names(slot)]


def is_former_price(column: ListColumn) -> bool:
    styles = (element.get("style") + element.get("class") for element in column.slot.elements)
    is_struck = column.is_within(*STRUCK_TAGS) or all("line-through" in style for style in styles)
    words = [*column.class_words[:3], split_words(column.label)]
    return is_struck or any(map(FORMER_PRICE_WORDS.intersection, words))


def _is_beside_current_price(column: ListColumn, columns: list[ListColumn]) -> bool:
    """Whether it is a former price in a table, whose header names the price that is asked now."""

    def holds_amounts(one: ListColumn) -> bool:
        # A table may state its currency once, in the header.
        return one.holds_prices or one.format.type == "number"

    if not (column.header and holds_amounts(column) and is_former_price(column)):
        return False
    says_price = COMMON_FIELDS.get(_slug(column.header)) == "price"
    beside = (c for c in columns if c.header == column.header or (says_price and c.holds_prices))
    return any(holds_amounts(other) and not is_former_price(other) for other in beside)


def _slug(text: str) -> str:
    words = WORD.findall(unicodedata.normalize("NFKC", text.replace("%", " percent ")))
    return "_".join(words[:_MAX_NAME_WORDS]).lower()


# The title and the link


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
    levels = [HEADINGS.index(slot.tag) for slot in column.slot.lineage if slot.tag in HEADINGS]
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
