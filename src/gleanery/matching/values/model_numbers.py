"""Finds the model numbers in a name: whole ones such as KX-410B, and numbers with their letters."""

import re
from typing import NamedTuple

from gleanery.matching.values.variants import without_measures
from gleanery.matching.words import PARTICLES, plain

_PUNCTUATION = re.compile(r"[\W_]+")
_MEASURE = re.compile(
    r"[\dx]+(?:st|nd|rd|th|s|[kmgt]b|[kmg]?hz|[cm]m|in|inch|ft|foot|w|watts?|v|p|i|x|mp|oz|lbs?|ml"
    r"|k?g|pack|pk|disc|bit|port|way|channel|cup|piece|mah|dpi|rpm)"
)
_NUMBER = re.compile(
    r"(?:(?<![a-z])([a-z]+)([ -]?))?(?<![\d.$])(\d+(?:\.\d+)?)(?=([a-z]*)[ -]?([a-z]*))"
)
_DIGIT = re.compile(r"\d")


class Designation(NamedTuple):
    """A number with the letters around it, as in H2, "dsc w 55" or 4500X."""

    prefix: str
    digits: str
    suffix: str
    next_word: str
    is_code: bool
    """The prefix is joined to it or is very short, and so is no ordinary word."""

    @property
    def is_short(self) -> bool:
        """As T14s and the 7a of "Pixel 7a" are."""
        has_long_prefix = self.is_code and len(self.prefix) > 1
        return not has_long_prefix and len(self.digits) <= 3 and len(self.suffix) <= 1


def find_models(text: str) -> list[str]:
    if not _DIGIT.search(text):
        return []
    found = []
    for chunk in re.split(r"[\s,;()]+", plain(text)):
        if chunk.isalpha():
            continue
        model = _PUNCTUATION.sub("", chunk)
        digits = sum(map(str.isdecimal, model))
        if digits == len(model):
            if digits >= 5 and not re.search(r"\d{4}\W\d", chunk):
                found.append(model)
        elif digits and len(model) >= 4 and not _MEASURE.fullmatch(model):
            found.append(model)
    return list(dict.fromkeys(found))


def find_designations(text: str) -> list[Designation]:
    if not _DIGIT.search(text):
        return []
    found = []
    for prefix, gap, digits, suffix, after in _NUMBER.findall(without_measures(plain(text))):
        if gap == " " and prefix in PARTICLES:
            prefix = ""
        if suffix not in ("st", "nd", "rd", "th") and (prefix or len(digits) >= 3):
            is_code = bool(prefix) and (gap != " " or len(prefix) <= 2)
            number = digits.removesuffix(".0").lstrip("0")
            found.append(Designation(prefix, number, suffix, after, is_code))
    return list(dict.fromkeys(found))


def squeeze(text: str) -> str:
    """The text's letters and digits, in which to look for a model however it is punctuated."""
    return _PUNCTUATION.sub("", plain(text))
