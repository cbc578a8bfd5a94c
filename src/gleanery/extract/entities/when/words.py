"""Marks the names of months and weekdays in a text, so that short patterns can find dates."""

import re
from collections import Counter
from functools import cache

from babel import Locale

from gleanery.core.values.date_words import LANGUAGES, vocabularies

TO = (
    r"(?:[-–—−‒‑~～→>]{1,2}|(?:to|until|till?|through|thru|bis(?: zum)?|au|à|al?|hasta(?: el)?"
    r"|até|às|ao|alle|fino al|t/m|tot(?: en met)?|do|až)(?![a-z]))"
)
AND = r"(?:[,&+]|(?:, ?)?(?:and|und|u\.|et|y|e|en|och|og|ja|i)(?![a-z]))"

_WIDELY_READ = ("en", "de", "fr", "es", "it", "pt", "nl")
_PLAIN_ABBREVIATIONS = frozenset("okt dez mai mär mrt mei déc fév avr aoû ene abr dic fev".split())
_SPARE_WEEKDAYS = {
    "en": {"tues": 1, "weds": 2, "thur": 3, "thurs": 3},
    "de": {"don": 3, "fre": 4, "sam": 5, "sonnabend": 5, "son": 6},
}
_SPARE_MONTHS = {"fevrier": 2, "aout": 8, "decembre": 12, "maerz": 3, "febr": 2, "marco": 3}
_COMMON_WORDS = {
    "en": "the and with from for of",
    "de": "und der die das mit uhr für von",
    "fr": "les des et du pour avec une",
    "es": "el los las y del con para",
    "it": "il di della che per con ore",
    "pt": "não uma com para ao às dos em",
    "nl": "het een van voor met uur",
    "sv": "och att för är till på",
    "da": "og til af på med ikke",
    "nb": "og til av på med ikke",
    "fi": "ja klo että sekä myös",
    "pl": "się na oraz dla jest godz",
    "cs": "se na pro je ve od",
}
_WORD = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|ème|e|º|°|ª)(?![^\W\d_])|-feira|[^\W\d_]{2,}")
_SPELLINGS = {"-feira": " " * 6, "noon": "12pm", "midday": "12pm  "}
_UNTIL = re.compile(rf"(?:\d ?[ap]\.?m\.?|:\d\d|noon|midday) ?{TO} ?$")
_ORDINALS = frozenset("st nd rd th er ème e º ° ª".split())


def language_of(text: str, declared: str) -> str:
    """The text's language. Templates often declare English, whatever is written in them."""
    declared = {"no": "nb", "nn": "nb"}.get(declared, declared)
    words = Counter(text[:30_000].lower().split())
    counts = {name: sum(words[w] for w in some.split()) for name, some in _COMMON_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    is_known = declared in counts or declared not in LANGUAGES
    return best if is_known and counts[best] > 2 * counts.get(declared, 0) + 2 else declared


class Shape:
    """A text in lower case, with each letter of a month as M and of a weekday as W.

    Offsets are those of the text. `mar`, which is March or Tuesday, is marked as a month.
    """

    def __init__(self, text: str, language: str) -> None:
        self.language = language
        self.lower = text.replace("İ", "i").lower()
        self._months, self._weekdays, marks = _names(language)
        self.text = _WORD.sub(lambda word: _marked(word, marks), self.lower)

    def month(self, span: tuple[int, int]) -> int:
        return self._months[self.lower[span[0] : span[1]]]

    def weekday(self, span: tuple[int, int]) -> int | None:
        """Monday is 0."""
        return self._weekdays.get(self.lower[span[0] : span[1]])

    def mask(self, spans: list[tuple[int, int]], mark: str) -> None:
        """Put what has been read out of the way of later patterns. The spans are in order."""
        parts, at = [], 0
        for start, end in spans:
            parts += [self.text[at:start], mark * (end - start)]
            at = end
        self.text = "".join(parts) + self.text[at:]

    def before(self, at: int, length: int = 40) -> str:
        return ("\n" if at <= length else "") + self.text[max(0, at - length) : at]


def _marked(word: re.Match[str], marks: dict[str, str]) -> str:
    if word[0] == "midnight" and _UNTIL.search(
        word.string, max(0, word.start() - 16), word.start()
    ):
        return "12:00 am"  # elsewhere it is more often part of a name
    is_ordinal = word[0] in _ORDINALS and word.string[word.start() - 1 : word.start()].isdigit()
    return " " * len(word[0]) if is_ordinal else marks.get(word[0], word[0])


@cache
def _names(language: str) -> tuple[dict[str, int], dict[str, int], dict[str, str]]:
    """Abbreviations count only in English and the page's language: `set` and `out` are months."""
    months, weekdays = dict(_SPARE_MONTHS), {}
    own = ("en", language) if language in LANGUAGES else ("en",)
    for name in (*_WIDELY_READ, *own):
        for word, number in next(vocabularies(name)).months.items():
            if word.isalpha() and (name in own or len(word) > 3 or word in _PLAIN_ABBREVIATIONS):
                months[word] = number
        days = Locale.parse(name).days
        for width in ("wide", "abbreviated", "short") if name in own else ("wide",):
            for use in ("format", "stand-alone"):
                for number, day in days[use][width].items():
                    weekdays[re.split(r"[-. ]", day.lower())[0]] = number
    weekdays |= _SPARE_WEEKDAYS["en"] | _SPARE_WEEKDAYS.get(language, {})
    marks = {w: "W" * len(w) for w in weekdays} | {m: "M" * len(m) for m in months}
    return months, weekdays, marks | _SPELLINGS
