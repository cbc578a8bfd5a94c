"""Whether `£1.245` has three decimals or is in the thousands, where no cell of its column tells."""

from typing import NamedTuple

from babel.numbers import get_currency_precision

from gleanery.core.values.context import Culture, DecimalMark
from gleanery.core.values.currencies import currency_code, home_culture


class OpenPrices(NamedTuple):
    """A column of prices in which every mark has three digits after it."""

    mark: DecimalMark
    sign: str | None
    sign_follows: bool
    scaled: bool
    """Whether they have words of scale or are in cents."""
    look_like_thousands: bool
    """Whether they all end in 0, or stand among whole prices in the hundreds."""


def decimal_mark_of(prices: OpenPrices, culture: Culture) -> DecimalMark | None:
    """None where the page and the currency disagree, and the digits do not settle it.

    The page's language is not enough, since many pages declare English whatever they are in.
    """
    mark = prices.mark
    other: DecimalMark = "," if mark == "." else "."
    code = currency_code(prices.sign, culture) if prices.sign else ""
    # English on a German domain has commas in its thousands.
    on_page = culture.decimal_mark == mark and mark in (".", Culture(culture.language).decimal_mark)
    at_home = _mark_at_home(code, prices, culture)
    if prices.scaled:
        return None if on_page and at_home == other else mark if on_page else other
    digits = get_currency_precision(code) if code.isupper() else 2
    if digits == 3:
        return mark if mark in (".", at_home) else other
    if digits == 0 or not on_page:
        return other
    if at_home == mark:
        is_guessed = prices.sign == "$" and not (culture.territory or culture.currencies)
        return mark if not prices.look_like_thousands else other if is_guessed else None
    is_foreign = at_home == other and not culture.territory
    return other if is_foreign or prices.look_like_thousands else None


def _mark_at_home(code: str, prices: OpenPrices, culture: Culture) -> DecimalMark | None:
    """The decimal mark of those who use the currency."""
    if code == culture.local_currency:
        return culture.decimal_mark
    if home := home_culture(code):
        return home.decimal_mark
    return "," if prices.sign_follows or culture.decimal_mark == "," else None
