"""Tells the price that is asked from an item's other amounts: a former price, a saving, postage."""

import re
from dataclasses import replace
from itertools import pairwise, permutations
from math import nan

from gleanery.core.values.columns import Format
from gleanery.core.values.currencies import ANY_SIGN
from gleanery.core.values.numbers import is_bare_price, looks_like_price, scan_number
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.cells import INSTALMENT, escape_pattern
from gleanery.extract.listing.columns import FORMER_PRICE_PAIRS, ListColumn
from gleanery.extract.listing.plan import LEADING_TEXT, OWN_TEXT
from gleanery.extract.listing.price_wording import (
    BEFORE_FORMER_PRICE,
    LONGEST_CAPTIONED,
    QUALIFIER,
    QUALIFIERS,
    read_caption,
)
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import split_words

_WORDS = load_toml(__package__, "words.toml")
_FORMER_WORDS = words_in(_WORDS["former_price"])
_SIDE_AMOUNTS = {name: words_in(words) for name, words in _WORDS["side_amount"].items()}
_CURRENT_WORDS = words_in(_WORDS["current_price"])
_FORMER_LABEL = phrase_pattern(BEFORE_FORMER_PRICE, whole_words=True)
_OPENS_AS_FORMER = re.compile(rf"\W*{_FORMER_LABEL}", re.I)
_PER_MEASURE = re.compile(
    r"(?:/|\b(?:per|pro|par|je) )\s?\d*\s?(?:k?g|m?l|lit\w+|oz|lb|m²)(?!\w)", re.I
)
_QUALIFIERS = "|".join(map(escape_pattern, sorted(QUALIFIERS, reverse=True)))
_DIGITS = r"\d(?:[\d.,]*\d)?"
_CLASS_LEVELS = 5
_MAX_PRICES = 6
_LONGEST_TWO_PRICES = 70


def is_former_price(column: ListColumn) -> bool:
    styles = (element.get("style") + element.get("class") for element in column.slot.elements)
    is_struck = column.is_within(*STRUCK_TAGS) or all("line-through" in style for style in styles)
    is_labelled = all(_OPENS_AS_FORMER.match(f"{column.label} {text}") for text in column.texts)
    if column.former or is_struck or is_labelled:
        return True
    # The nearest name decides: a wrapper's may only say that there is a former price too.
    for words in (split_words(column.label), *column.near_class_words(_CLASS_LEVELS)):
        if _FORMER_WORDS.intersection(words) or FORMER_PRICE_PAIRS.intersection(pairwise(words)):
            return "has" not in words and "with" not in words
        if not _CURRENT_WORDS.isdisjoint(words):
            break
    return False


def holds_former_amounts(column: ListColumn) -> bool:
    """True also where they stay text, because some are ranges."""
    is_money = column.length <= 40 and not column.is_url and all(map(ANY_SIGN.search, column.texts))
    return is_money and is_former_price(column)


def name_side_amount(column: ListColumn) -> str:
    """`saving`, `shipping` or `unit_price`, if the column's amounts are that. Otherwise empty."""
    if column.is_url or column.length > 40:
        return ""
    amounts = list(filter(ANY_SIGN.search, column.texts))
    if not amounts:
        return ""
    # The other items may say "Free delivery" or "Collection only".
    others = (text for text in column.texts if not ANY_SIGN.search(text))
    if 2 * sum(not read_caption(text) for text in others) > len(column.texts):
        return ""
    if all(map(_PER_MEASURE.search, amounts)):
        return "unit_price"
    shown = set.intersection(*(set(re.findall(r"\w+", text.lower())) for text in amounts))
    # "$9 + shipping" is a price, and "+ $4 shipping" is not.
    if not all(re.match(r"[+(]|[^\W\d]", text) or read_caption(text) for text in amounts):
        shown -= _SIDE_AMOUNTS["shipping"]
    classes = column.class_words[0] if column.slot.depth else ()
    for words in ({*shown, *split_words(column.label)}, set(classes)):
        if words & _CURRENT_WORDS:
            break
        if name := next((name for name, own in _SIDE_AMOUNTS.items() if own & words), ""):
            return name
    return ""


def split_reduced_prices(column: ListColumn) -> list[ListColumn]:
    """The price and the former one, where some texts have both, as "Was $9 Now $7" does."""
    if column.is_url or column.pattern or column.length > _LONGEST_TWO_PRICES:
        return [column]
    reduced = next((t for t in column.texts if re.search(_FORMER_LABEL, t, re.I)), "")
    sign = ANY_SIGN.search(reduced)
    if sign is None:
        return [column]
    mark = re.escape(sign[0])
    is_sign_first = not re.search(r"\d ?$", reduced[: sign.start()])
    amount = rf"{mark} ?{_DIGITS}" if is_sign_first else rf"{_DIGITS} ?{mark}"
    label = re.search(rf"({_FORMER_LABEL})\W{{0,3}}?{amount}", reduced, re.I)
    if label is None or len(re.findall(amount, reduced)) < 2:
        return [column]
    former = rf"(?i:{re.escape(label[1])})\W{{0,3}}?"
    current = column.cut(rf"^(?:\W*{former}{amount})?\D*?({amount})")
    has_few_words = all(len(re.findall(r"[^\W\d]+", text)) <= 6 for text in column.texts)
    if not has_few_words or len(current.values) < len(column.values):
        return [column]
    return [current, replace(column.cut(rf"{former}({amount})"), former="old_price")]


def split_off_wording(column: ListColumn) -> list[ListColumn]:
    """The amounts without words such as "Offers over", which would keep them from being numbers."""
    if column.is_url or column.pattern or column.length > LONGEST_CAPTIONED + 10:
        return [column]
    if any(QUALIFIER.match(text) and looks_like_price(text) for text in column.texts):
        note = column.cut(rf"(?i)^({_QUALIFIERS})", label="price note")
        return [column.cut(rf"(?i)^(?:(?:{_QUALIFIERS})[: ]*)?(.*)"), note]
    captions = {text: read_caption(text) for text in column.texts if ANY_SIGN.search(text)}
    culture = column.context.culture
    unread = {c for text, c in captions.items() if c and not scan_number(text, culture)}
    if len(unread) != 1 or 2 * len(captions) < len(set(column.texts)):
        return [column]
    ((kind, words),) = unread
    if not all(caption and caption.kind == kind for caption in captions.values()):
        return [column]
    caption = escape_pattern(words)
    amounts = column.cut(rf"^(?:{caption}[.: ]*)?(.*?)(?: {caption})?$", label=words)
    return [replace(amounts, former=column.former or "old_price") if kind == "former" else amounts]


def mark_unlabelled_former_prices(columns: list[ListColumn], item_count: int) -> None:
    """Where some items show two bare amounts in place of one, the higher is no longer asked."""
    partial = (c for c in columns if len(c.values) < item_count and not (c.is_url or c.header))
    prices = [c for c in partial if any(map(ANY_SIGN.search, c.texts)) and c.holds_prices][
        :_MAX_PRICES
    ]
    for high, low in permutations(prices, 2):
        are_paired = high.values.keys() == low.values.keys() and not is_former_price(low)
        has_others = any(c.values.keys().isdisjoint(low.values) for c in prices)
        if are_paired and has_others and not is_former_price(high) and _is_bare_pair(high, low):
            if not (name_side_amount(low) or name_side_amount(high) or _are_range(low, high)):
                high.former = "old_price"


def _are_range(low: ListColumn, high: ListColumn) -> bool:
    """Whether a dash or a word stands between the lower amount and the higher after it."""
    holder = low.slot.elements[0].parent
    after = holder.text.partition(low.texts[0])[2] if holder else ""
    between, found, _ = after.partition(high.texts[0])
    return bool(found and between.strip())


def combine_prices(columns: list[ListColumn]) -> list[ListColumn]:
    """Where only some items have a special price, the others' regular price is their price."""
    prices = [c for c in columns if c.holds_prices and not name_side_amount(c)]
    unstruck = [column for column in prices if not column.is_within(*STRUCK_TAGS)]
    for special, regular in permutations(unstruck[:_MAX_PRICES], 2):
        if is_former_price(special) or not (alike := _read_like(special, regular)):
            continue
        replaced: dict[ListColumn, list[ListColumn]] = {}
        if not regular.values.keys() <= special.values.keys():
            if _is_regular_price(regular, special):
                former = (
                    regular
                    if is_former_price(regular)
                    else replace(regular, former="regular_price")
                )
                replaced = {special: [alike.merge(regular)], regular: [former]}
            elif alike is not special and regular.values.keys().isdisjoint(special.values):
                replaced = {special: [alike.merge(regular)], regular: []}
        elif not is_former_price(regular) and _is_reduced_from(regular, special):
            replaced = {regular: [replace(regular, former="old_price")]}
        if replaced:
            return [part for column in columns for part in replaced.get(column, [column])]
    return columns


def _read_like(column: ListColumn, other: ListColumn) -> ListColumn | None:
    """The column, read as the other is, so that one field can take both. None if it cannot be."""
    if (column.attribute, column.pattern) == (other.attribute, other.pattern):
        return column
    is_bare = not (column.attribute or column.pattern or column.slot.children)
    if is_bare and other.attribute in (LEADING_TEXT, OWN_TEXT) and not other.pattern:
        return replace(column, attribute=other.attribute)
    return None


def _is_reduced_from(former: ListColumn, price: ListColumn) -> bool:
    """Where both are in every item, only a name tells them from the ends of a range."""
    is_partial = len(former.values) < len(price.values)
    return (is_partial or _is_named_current(price)) and _is_regular_price(former, price)


def _is_named_current(column: ListColumn) -> bool:
    names = (split_words(column.label), *column.near_class_words(_CLASS_LEVELS))
    return not all(map(_CURRENT_WORDS.isdisjoint, names))


def _is_regular_price(regular: ListColumn, special: ListColumn) -> bool:
    """By its own name, or because the other is always lower and can only be a special price."""
    if is_former_price(regular):
        return True
    if _is_named_current(special) and not (_is_named_current(regular) or regular.header):
        return _is_lower(special, regular)
    return len(regular.values) != len(special.values) and _is_bare_pair(regular, special)


def _is_bare_pair(high: ListColumn, low: ListColumn) -> bool:
    """Whether two amounts stand side by side with no word, and one is always somewhat lower."""
    are_bare = not any(map(str.isalpha, high.label + low.label)) and all(
        is_bare_price(text, high.context.culture) for text in (*high.texts, *low.texts)
    )
    is_alone = high.slot.parent is low.slot.parent and len(high.slot.lineage) > 2
    return are_bare and is_alone and _is_lower(low, high) and not _is_lower(low, high, 0.3)


def _is_lower(low: ListColumn, high: ListColumn, factor: float = 1.0) -> bool:
    """Whether it is below `factor` times the other in each item that has both, and some do."""

    def amount(column: ListColumn, item: int) -> float:
        value = column.format.convert(column.values[item][0], column.context)
        return value if isinstance(value, int | float) else nan

    currency = Format("currency")
    currencies = {currency.convert(column.texts[0], column.context) for column in (low, high)}
    if len(currencies - {None}) > 1:  # one is the other, converted
        return False
    shared = low.values.keys() & high.values.keys()
    return bool(shared) and all(amount(low, n) < factor * amount(high, n) for n in shared)


def name_side_amounts(columns: list[ListColumn]) -> dict[ListColumn, str]:
    """The name of each column of amounts that stands beside the price."""
    names = {column: name for column in columns if (name := name_side_amount(column))}
    prices = [c for c in columns if c.holds_prices and c not in names and not is_former_price(c)]
    if not prices:  # loose goods have only a price by weight
        return {column: name for column, name in names.items() if name == "saving"}
    for column, other in permutations(prices[:_MAX_PRICES], 2):
        is_monthly = all(map(INSTALMENT.search, column.texts))
        if is_monthly and _is_lower(column, other, 0.1) and len(other.values) >= len(column.values):
            names[column] = "instalment"
    return names
