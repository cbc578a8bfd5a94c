"""Names of months and weekdays, and phrases like "3 hours ago", from CLDR and `words.toml`."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any, Literal, NamedTuple

from babel import Locale
from babel.dates import format_timedelta

from gleanery.core.word_lists import load_toml, words_in

LANGUAGES = """en de fr es it pt nl pl ru uk cs sv da nb fi tr ro hu el id sk hr sl bg ca et lv lt
    ja zh zh_Hant ko ar he hi vi""".split()
Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]
UNIT_SECONDS: dict[Unit, int] = {
    "second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800,
    "month": 2_592_000, "year": 31_536_000,
}  # fmt: skip
_WORDS = load_toml(__package__, "words.toml")
FILLERS = words_in(_WORDS["fillers"])
NAMED_DAYS = {
    word: days_ahead
    for name, days_ahead in (("yesterday", -1), ("today", 0), ("tomorrow", 1))
    for word in sorted(words_in(_WORDS[name]))
}
TO = (
    r"(?:[-–—−‒‑~～〜－→>至]{1,2}|(?:to|until|till?|through|thru|bis(?: zum)?|au|à|al?"
    r"|hasta(?: el)?|até|às|ao|alle|fino al|t/m|tot(?: en met)?|do|až)(?![a-z]))"
)
AND = r"(?:[,&+]|(?:, ?)?(?:and|und|u\.|et|y|e|en|och|og|ja|i)(?![a-z]))"
_WIDELY_READ = ("en", "de", "fr", "es", "it", "pt", "nl")
_WORD = re.compile(r"([^\W\d_]{2,})")
_ORDINAL = re.compile(r"\d(st|nd|rd|th|er|ème|e|º|°|ª)(?![^\W\d_])")
_MIDNIGHT = re.compile(r"midnight(?![^\W\d_])")
_TUESDAY = re.compile(r"mar(?<![^\n]mar)(?<!\n\d\nmar)(?<!\n\d\d\nmar)(?=\.?[ \n]\d\d?(?![\dh:]))")
_NUMBER_OR_MONTH = re.compile(r"[\dM](?:(?<=M)M*|\d*)")
_REPLACEMENTS = {"noon": "12pm", "midday": "12pm  "}
"""Each is as long as the word that it replaces, so that offsets hold."""
_BEFORE_END_TIME = re.compile(rf"(?:\d ?[ap]\.?m\.?|:\d\d|noon|midday) ?{TO} ?$")


class Vocabulary(NamedTuple):
    months: dict[str, int]
    weekdays: frozenset[str]


def vocabularies(language: str) -> Iterator[Vocabulary]:
    """The page's language first, since `listopad` is a different month in Czech and Croatian."""
    return map(_load_vocabulary, _languages_to_try(language))


def relative_unit(phrase: str, language: str) -> tuple[Unit, int] | None:
    """The unit and direction of a phrase whose number is written `#`."""
    key = _phrase_key(phrase)
    meanings = (_relative_phrases(name).get(key) for name in _languages_to_try(language))
    return next(filter(None, meanings), None)


def _languages_to_try(language: str) -> list[str]:
    return [language, *LANGUAGES] if language in LANGUAGES else LANGUAGES


def _cldr_names(
    names: Any, widths: tuple[str, ...] = ("wide", "abbreviated")
) -> list[tuple[int, str]]:
    """Each form of a locale's months or weekdays, in lower case, with its number."""
    forms = (names[use][width] for use in ("format", "stand-alone") for width in widths)
    return [(number, name.lower()) for form in forms for number, name in form.items()]


@cache
def _load_vocabulary(language: str) -> Vocabulary:
    locale = Locale.parse(language)
    months = {name.rstrip(".").split()[-1]: number for number, name in _cldr_names(locale.months)}
    if language == "en":  # which is tried on every page
        months |= _WORDS["months"]
    else:  # sites clip month names to three letters, whatever CLDR prescribes
        clipped = {name[:3]: number for name, number in months.items()}
        clashes = {name[:3] for name, number in months.items() if clipped[name[:3]] != number}
        months = {name: n for name, n in clipped.items() if name not in clashes} | months
    weekdays = (word for _, name in _cldr_names(locale.days) for word in re.findall(r"\w+", name))
    return Vocabulary(months, frozenset(weekdays))


@cache
def _relative_phrases(language: str) -> dict[str, tuple[Unit, int]]:
    locale = Locale.parse(language)
    phrases: dict[str, tuple[Unit, int]] = {}
    for width in ("long", "short", "narrow"):
        for unit, seconds in UNIT_SECONDS.items():
            for count in (-1, -2, -5, -20, 1, 2, 5):  # enough for every plural form
                text = format_timedelta(
                    timedelta(seconds=count * seconds),
                    granularity=unit,
                    threshold=float("inf"),
                    add_direction=True,
                    format=width,
                    locale=locale,
                )
                if re.search(r"\d", text) and text[0] not in "+-−":
                    key = _phrase_key(re.sub(r"\d+", "#", text))
                    phrases.setdefault(key, (unit, 1 if count > 0 else -1))
    if language == "en":
        phrases |= {"#minsago": ("minute", -1), "#hrsago": ("hour", -1), "#yrsago": ("year", -1)}
        phrases |= {"#secsago": ("second", -1), "#wksago": ("week", -1)}
    return phrases


def _phrase_key(phrase: str) -> str:
    return re.sub(r"[\s.]", "", phrase.lower())


def detect_language(text: str, declared: str) -> str:
    """The text's language. Templates often declare English, whatever is written in them."""
    declared = {"no": "nb", "nn": "nb"}.get(declared, declared)
    words = Counter(text[:30_000].lower().split())
    common = _WORDS["common_words"]
    counts = {name: sum(words[word] for word in common[name].split()) for name in common}
    best = max(counts, key=counts.__getitem__)
    is_known = declared in counts or declared not in LANGUAGES
    return best if is_known and counts[best] > 2 * counts.get(declared, 0) + 2 else declared


class MaskedText:
    """A text in lower case, masked so that short patterns can find dates in any language.

    Each letter of a month is M, and of a weekday W. What has been read becomes D for a day and T
    for a time. Offsets are those of the original. `mar` is Tuesday only at the start of a line.
    """

    def __init__(self, text: str, language: str) -> None:
        self.language = language
        self.lower = text.replace("İ", "i").lower()
        self._months, self._weekdays, masks = _names_in_text(language)
        plain = _MIDNIGHT.sub(_replace_midnight, self.lower.replace("-feira", " " * 6))
        parts = _WORD.split(_ORDINAL.sub(lambda found: found[0][0].ljust(len(found[0])), plain))
        parts[1::2] = map(masks.get, parts[1::2], parts[1::2])
        self.text = "".join(parts)
        if self._weekdays.get("mar") is not None:  # and such a language puts no day after a month
            self.mask([found.span() for found in _TUESDAY.finditer(self.lower)], "W")
        self._starts = [found.start() for found in _NUMBER_OR_MONTH.finditer(self.text)]

    def search(self, pattern: re.Pattern[str], at: int) -> re.Match[str] | None:
        """The next match that opens with a number or a month. Trying only those places is quick."""
        text, starts = self.text, self._starts
        for index in range(bisect_left(starts, at), len(starts)):
            if found := pattern.match(text, starts[index]):
                return found
        return None

    def month(self, span: tuple[int, int]) -> int:
        return self._months[self.lower[span[0] : span[1]]]

    def weekday(self, span: tuple[int, int]) -> int | None:
        """Monday is 0."""
        return self._weekdays.get(self.lower[span[0] : span[1]])

    def mask(self, spans: list[tuple[int, int]], mark: str) -> None:
        """Hide what has been read from later patterns. The spans must be in order."""
        parts, at = [], 0
        for start, end in spans:
            parts += [self.text[at:start], mark * (end - start)]
            at = end
        self.text = "".join(parts) + self.text[at:]

    def before(self, at: int, length: int = 40) -> str:
        """The masked text before an offset. The start of the text counts as a line break."""
        return ("\n" if at <= length else "") + self.text[max(0, at - length) : at]


def is_doubtful_month(word: str, language: str) -> bool:
    """Whether it is a foreign abbreviation that may as well be a word, as the Czech `pro` is."""
    return len(word) == 3 and word.isascii() and word not in _names_in_text(language)[0]


def _replace_midnight(word: re.Match[str]) -> str:
    """It is a time at the end of a range. Elsewhere it is more often part of a name."""
    is_end = _BEFORE_END_TIME.search(word.string, max(0, word.start() - 16), word.start())
    return "12:00 am" if is_end else word[0]


@cache
def _names_in_text(language: str) -> tuple[dict[str, int], dict[str, int], dict[str, str]]:
    """The months and the weekdays that count in running text, and the mask of each word.

    Most abbreviations count only in English and in the page's language, since `set` and `out` are
    months in Portuguese.
    """
    months, weekdays = {}, {}
    own = ("en", language) if language in LANGUAGES else ("en",)
    unmistakable = words_in(_WORDS["unmistakable_months"])
    for name in (*_WIDELY_READ, *own):
        for word, number in _load_vocabulary(name).months.items():
            if word.isalpha() and (name in own or len(word) > 3 or word in unmistakable):
                months[word] = number
        widths = ("wide", "abbreviated", "short") if name in own else ("wide",)
        for number, day in _cldr_names(Locale.parse(name).days, widths):
            weekdays[re.split(r"[-. ]", day)[0]] = number
        weekdays |= _WORDS["weekdays"].get(name, {}) if name in own else {}
    masks = {w: "W" * len(w) for w in weekdays} | {m: "M" * len(m) for m in months}
    return months, weekdays, masks | _REPLACEMENTS
