"""Names columns by their headers, labels, markup and values."""

import re
import unicodedata
from collections import Counter

from gleanery.core.text import WORD
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.class_names import find_class_names
from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.listing.prices import holds_former_amounts, is_former_price, name_side_amounts
from gleanery.extract.listing.slots import link_prefix
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import split_words

_WORDS = load_toml(__package__, "words.toml")
COMMON_FIELDS: dict[str, str] = {
    word: name for name, others in _WORDS["fields"].items() for word in (name, *words_in(others))
}
"""The common name of a field, such as `author`, by each word that stands for it."""
FORMER_PRICE_WORDS = words_in(_WORDS["former_price"])
LAYOUT_WORDS = words_in(_WORDS["layout"])
BY_WORDS = words_in(_WORDS["by"])
PREPOSITIONS = words_in(_WORDS["preposition"])
_REVIEW_WORDS = words_in(_WORDS["review_count"])
_COUNT_FIELDS = ("comments", "replies", "reviews", "views", "votes", "points")
_RATING_UNIT = re.compile("star|ster|étoi|estr|stel|rate")
_MAX_NAME_WORDS = 5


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
    values.sort(key=lambda c: (bool(c.stated), not c.header, -round(len(c.values) ** 0.5)))
    prices = [column for column in values if column.holds_prices and not is_former_price(column)]
    side_amounts = name_side_amounts(values)
    for column in values:
        names = _suggest_names(column)
        if column in side_amounts and not column.header:
            names = [side_amounts[column]]
        elif not (column.header or column.holds_prices) and _is_no_price(column, prices):
            names = ["price_note" if name == "price" else name for name in names]
        if _is_beside_current_price(column, others):
            names = [f"old_{names[0]}"]
        column.name = _take_name(names, taken)
    free = [column for column in values if not column.header and column not in side_amounts]
    _name_first_price_and_date(free, taken)
    for column in links:
        near = column.slot.lineage[:2]
        texts = (c for c in columns if c.name and not c.is_url and c.slot in near)
        subject = next((text.name for text in texts), _slug(column.header) or "other")
        column.name = _take_name([f"{subject}_link"], taken)


def _is_no_price(column: ListColumn, prices: list[ListColumn]) -> bool:
    """Whether the texts are remarks, though a label or a class may call them the price."""
    with_digits = sum(any(map(str.isdigit, text)) for text in column.texts) / len(column.texts)
    if column.format.type != "string":
        return False
    return column.length > 50 or (with_digits < 0.5 and (bool(prices) or column.length > 20))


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
    if column.stated:
        return [column.stated]
    kind = column.format.type
    names = _names_from_caption(column)
    if kind == "number" and not column.header and find_common_name(column, 1) == "rating":
        names.insert(0, "reviews" if _counts_reviews(column) else "rating")
    is_struck_number = kind == "number" and column.is_within(*STRUCK_TAGS)
    is_struck_price = is_struck_number and find_common_name(column) == "price"
    if column.holds_prices or is_struck_price or holds_former_amounts(column):
        own = column.former or ("old_price" if is_former_price(column) else "price")
        names.insert(1 if column.header else 0, own)
    else:
        names.append(_name_from_format(column))
    names += [_plausible_common_name(column), _name_from_text(column)]
    if link := column.slot.elements[0].link:  # a URL such as /category/oils says what it is
        names += [COMMON_FIELDS.get(word, "") for word in split_words(link_prefix(link))]
    names += _names_from_classes(column)
    fallback = "text" if kind == "string" else kind
    return [*filter(None, names), "tags" if column.multiple else fallback]


def _counts_reviews(column: ListColumn) -> bool:
    """Whether numbers that are classed with a rating say how many gave it: "(213)"."""
    if column.attribute or any(re.search(r"\d[.,]\d\d?(?!\d)|/", text) for text in column.texts):
        return False
    words = {word for text in column.texts for word in WORD.findall(text.lower())}
    is_named = words & _REVIEW_WORDS or {"count", "num", "total"}.intersection(
        column.class_words[0]
    )
    return bool(is_named) or all(text[0] == "(" for text in column.texts)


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
