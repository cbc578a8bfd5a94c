"""The pieces that a text with a number is made of."""

import re

from gleanery.core.values.words import any_of, load_words

_LISTS = load_words("number_words")

# With the vowel marks of India and South-East Asia, which `\w` leaves out.
WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0980-\u0eff])*"
WORDS = re.compile(rf"{WORD}|[%％‰°′″]|(?<=^ )['\"’”]")
NEXT_WORD = re.compile(rf" ?({WORD}॰?)\.?")
INITIALS = re.compile(r" ?[A-Za-z]\. ?[A-Za-z]\b")  # the Dutch `k.k.` is no thousand
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")
TOKEN = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
RATE = re.compile(rf"[/／].*|\b(?:{any_of(_LISTS['joining']['rate'].split())})\b.*", re.I)
PARTITIVE = re.compile(rf" (?:{any_of(_LISTS['joining']['partitive'].split())})")
BESIDE_PRICES = frozenset(" ".join(_LISTS["beside_prices"].values()).split())
BESIDE_GRADES = frozenset(" ".join(_LISTS["beside_grades"].values()).split())
