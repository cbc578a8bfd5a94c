"""What a text looks like, whether or not it is understood. This keeps a price in one piece."""

from gleanery.core.values.context import Culture
from gleanery.core.values.currencies import (
    ANY_SIGN,
    SHORT_MINOR_UNITS,
    SIGN_AFTER,
    SIGN_BEFORE,
    is_minor,
    match_minor_unit,
)
from gleanery.core.values.number_text import (
    NEXT_WORD,
    TOKEN,
    UNSPACED,
    WORDS,
)
from gleanery.core.values.numbers import scan_number
from gleanery.core.values.scales import is_abbreviation, power_of

_LONGEST_ENDING = 24


def looks_like_price(text: str) -> bool:
    """Whether it is one number with a currency and a few words, understood or not."""
    if len(text) > 80 or len(tokens := list(TOKEN.finditer(text))) != 1:
        return False
    before, after = text[: tokens[0].start()], text[tokens[0].end() :]
    word = NEXT_WORD.match(after)
    scale_end = word.end() if word and power_of(word[1], Culture()) is not None else 0
    has_sign = SIGN_BEFORE.search(before) or any(
        SIGN_AFTER.match(after, at) for at in (0, scale_end)
    )
    return bool(has_sign) and len(WORDS.findall(text)) <= 6


def is_bare_price(text: str, culture: Culture) -> bool:
    """Whether it is a price with no words but those of its amount, understood or not."""
    if number := scan_number(text, culture):
        return bool(number.sign and not number.unit)
    words = WORDS.findall(ANY_SIGN.sub(" ", text)) if looks_like_price(text) else None
    return words is not None and all(power_of(word, culture) is not None for word in words)


def ends_amount(text: str, culture: Culture) -> bool:
    """Whether the text is only what changes the size of a number before it: `mil`, `万円`, `¢`."""
    if len(text) > _LONGEST_ENDING or not (text[0].isalpha() or is_minor(text[0])):
        return False
    if minor := match_minor_unit(text, culture):
        return minor.end() == len(text) and minor[1].lower() not in SHORT_MINOR_UNITS
    if is_abbreviation(text):  # an `M` by itself may be a size
        return text in ("k", "K", "bn")
    if number := scan_number(f"1{text}", culture):
        has_counter = len(text) < 4 and UNSPACED.match(text)  # as in `万人`
        return number.scaled and bool(has_counter or not number.unit)
    return text.islower() and power_of(text, culture) is not None
