"""Tells two words that look alike from one word with a slip, another spelling or a short form."""

import re

import numpy as np
from rapidfuzz.distance import OSA

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.compare.alignment import Aligner
from gleanery.matching.dictionaries import LANGUAGES, are_words, find_languages
from gleanery.matching.words import SHORT_FORMS, plain

_DOTTED = re.compile(r"([^\W\d_]+)\.(?=.)")
_PLURAL = re.compile(r"(?<=...)(?:ies|y|e?s|e|(?<=u)x)$")
_DOUBLED = re.compile(r"(.)\1")
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in {
        r"(?<=...)(?:our|or|re)(?=s?$)": "er",
        r"(?<=...)our": "or",
        r"(?<=..[iy])s(?=e|ing|ation)": "z",
        r"(?<=..og)ue": "",
        r"(?<=[aou])e(?=..)": "",
        r"(?<=..en)c(?=es?$)": "s",
        r"(?<=gram)me": "",
        r"ph": "f",
        r"gh(?=u)": "g",
        r"c(?=[aoulrt])": "k",
        r"(?<=.)y(?=.)": "i",
    }.items()
]

_SHORT_WORD, _LONG_WORD = 5, 8  # letters
_ENGLISH = 1 << LANGUAGES.index("en")


def _standard_spelling(word: str) -> str:
    """One form for colour and color, or centre and center."""
    for pattern, spelling in _SPELLINGS:
        word = pattern.sub(spelling, word)
    return word


class NearWords:
    def __init__(self, aligner: Aligner, *, personal: bool) -> None:
        self._words, self._spellings = aligner.vocabulary, aligner.spellings
        self._personal = personal
        dotted = () if personal else _DOTTED.findall(plain("\n".join(aligner.texts)))
        self._short_forms = SHORT_FORMS.union(dotted)
        self._languages = np.full(len(self._words), -1)
        self._judged: dict[tuple[int, int], bool] = {}
        self.singulars = arrays.factorize(_PLURAL.sub("", word) for word in self._words)[1]

    def are_distinct(self, a: Ints, b: Ints) -> Flags:
        """For pairs of word numbers. A word and its plural are one."""
        x, y, places = arrays.distinct_pairs(a, b)
        new = np.unique(np.append(x, y))
        new = new[self._languages[new] < 0]  # so a table with no near words loads no dictionary
        spelt = [self._words[word] for word in new.tolist()]
        self._languages[new] = find_languages(spelt, compounds=not self._personal)
        distinct = (self.singulars[x] != self.singulars[y]) & ~self._spellings.are_forms(x, y)
        if self._personal:  # given names have rules of their own
            distinct &= self._languages[x] & self._languages[y] != 0
            distinct &= ~(self._spellings.known[x] | self._spellings.known[y])
        pairs = list(zip(x[distinct].tolist(), y[distinct].tolist(), strict=True))
        self._judged |= {pair: self._judge(*pair) for pair in pairs if pair not in self._judged}
        distinct[distinct] = [self._judged[pair] for pair in pairs]
        return np.asarray(distinct[places])

    def _judge(self, a: int, b: int) -> bool:
        a, b = sorted((a, b), key=lambda word: len(self._words[word]))
        short, long = self._words[a], self._words[b]
        languages = self._languages[a], self._languages[b]
        edits = OSA.distance(short, long)
        if len(short) == 1 or _standard_spelling(short) == _standard_spelling(long):
            return False
        is_compound = languages[0] and len(short) > _SHORT_WORD and len(long) - len(short) > 3
        is_word = bool(languages[0] & languages[1] or is_compound)
        if self._is_short_form(short, long, is_word=is_word):
            return False
        is_doubled = _DOUBLED.sub(r"\1", short) == _DOUBLED.sub(r"\1", long)
        if languages[0] & languages[1]:  # the dictionaries hold some common misspellings
            return not (is_doubled and len(long) >= _LONG_WORD)
        if is_doubled or not (short + long).isascii():
            return False
        is_one_real = bool(languages[0]) != bool(languages[1])
        if edits > 1:  # prednisone and prednisolone
            is_misspelt = is_one_real and (languages[0] | languages[1]) & _ENGLISH
            return short in long or not (is_misspelt and edits == 2 and len(long) >= _LONG_WORD)
        # Few slip on the first letter, and nothing shows which of two unknown words is the slip.
        is_replaced = len(short) == len(long) and sorted(short) != sorted(long)
        is_first = short[0] != long[0]
        if is_one_real:
            return is_replaced and (is_first or len(long) <= _SHORT_WORD)
        return is_replaced or is_first

    def _is_short_form(self, short: str, long: str, *, is_word: bool) -> bool:
        letters = iter(long)
        if short[0] != long[0] or not all(letter in letters for letter in short):
            return False
        if short in self._short_forms:
            return True
        if not long.startswith(short):
            return not is_word and len(short) <= _SHORT_WORD
        if not is_word:
            return True
        rest = long.removeprefix(short)  # JavaScript is not Java written out
        return len(short) <= _SHORT_WORD and len(rest) > 3 and not are_words([rest], "en")[0]
