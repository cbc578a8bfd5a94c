"""Currency signs and their ISO 4217 codes."""

import re

from gleanery.core.values.context import Culture

_CODES = """AED ARS AUD BDT BGN BRL BYN CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HRK HUF IDR ILS
    INR ISK JPY KES KRW KZT MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD
    THB TRY TWD UAH USD VND ZAR""".split()
_SIGNS = {
    "€": "EUR", "euro": "EUR", "euros": "EUR", "Euro": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW",
    "₽": "RUB", "руб": "RUB", "рублей": "RUB", "грн": "UAH", "₴": "UAH", "zł": "PLN", "Kč": "CZK",
    "Ft": "HUF", "lei": "RON", "Lei": "RON", "лв": "BGN", "₺": "TRY", "TL": "TRY", "₪": "ILS",
    "฿": "THB", "₫": "VND", "₱": "PHP", "₦": "NGN", "₸": "KZT", "Rp": "IDR", "RM": "MYR",
    "円": "JPY", "원": "KRW", "US$": "USD", "US $": "USD", "R$": "BRL", "C$": "CAD", "CA$": "CAD",
    "CDN$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD",
    "NT$": "TWD", "MX$": "MXN", "Fr.": "CHF", "SFr": "CHF",
    **{code: code for code in _CODES},
}  # fmt: skip
# Signs that several countries use. The None entry holds where the page names none of them.
_YEN: dict[str | None, str] = {"CN": "CNY", "zh": "CNY", None: "JPY"}
_SHARED: dict[str, dict[str | None, str]] = {
    "$": {
        "CA": "CAD", "AU": "AUD", "NZ": "NZD", "MX": "MXN", "AR": "ARS", "CL": "CLP", "CO": "COP",
        "SG": "SGD", "HK": "HKD", "TW": "TWD", None: "USD",
    },
    "¥": _YEN,
    "￥": _YEN,
    "元": {"TW": "TWD", "HK": "HKD", None: "CNY"},
    "kr": {
        "SE": "SEK", "sv": "SEK", "NO": "NOK", "no": "NOK", "nb": "NOK", "DK": "DKK", "da": "DKK",
        "IS": "ISK", "is": "ISK", None: "kr",
    },
    "Rs": {"IN": "INR", "PK": "PKR", "LK": "LKR", "NP": "NPR", None: "Rs"},
}  # fmt: skip
_ANY = "|".join(map(re.escape, sorted([*_SIGNS, *_SHARED], key=len, reverse=True)))
_SIGN = rf"(?:(?<![A-Za-zА-я])|(?=[$€£¥]))({_ANY})"
ANY_SIGN = re.compile(rf"{_SIGN}(?![A-Za-zА-я])")
SIGN_BEFORE = re.compile(rf"{_SIGN}\.?\s?$")
SIGN_AFTER = re.compile(rf"(?:[,.]?[-–]+)?\s?({_ANY})(?![A-Za-zА-я])\.?")


def currency_code(sign: str, culture: Culture) -> str:
    """The ISO code of a sign, or the sign itself where the page does not settle it."""
    if sign in _SIGNS:
        return _SIGNS[sign]
    users = _SHARED[sign]
    return users.get(culture.territory or "") or users.get(culture.language) or users[None]
