"""Describes the words that only one of two names has: how rare they are, and where they stand."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.matching.arrays import Flags, Floats, Ints, numbered
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import Aligner, Alignment, Side
from gleanery.matching.compare.signals import Signal
from gleanery.matching.compare.spelling import are_in_use, english_words
from gleanery.matching.values.variants import ROMAN
from gleanery.matching.words import LEGAL_FORMS, PLACE_PARTS, PURPOSES, SORTS, salience, words_of

_BREAK = re.compile(r"([(\[][^)\]]*[)\]]?|[,|:;@]|\s[-\u2013\u2014/]\s)")
_MAIN, _BRACKETED, _TRAILING = range(3)
_FAR = 1000
_SHORT_NAME = 3  # words; in a longer title one other word is more often a slip
_NO_WORD, _NOT_ONE_WORD = -1, -2
_ENDING = re.compile(r"(?<=...)(?:ies|y|e?s|e|[eo]rs?|res?)$")  # plurals, and adviser or advisor


class Unmatched(NamedTuple):
    """For each pair of names, from 0 to 1. Rarity is 1 for a word that no other name has."""

    lesser: Floats
    """The rarity of the rarest unmatched word, in the name where that is less."""
    greater: Floats
    fewer: Floats
    """The number of unmatched words in the name that has fewer, on a scale that flattens."""
    more: Floats
    inside: Floats
    """The rarity of the rarest unmatched word between shared words."""
    before: Floats
    after: Floats
    bracketed: Floats
    trailing: Floats
    """The same for a word that a comma, colon or dash sets off."""
    main: Floats
    """As `lesser`, leaving out what is bracketed or set off."""
    one_first: Floats
    """Whether one name's first word is unmatched."""
    both_first: Floats
    lookalike: Floats
    """Whether two words that are spelt nearly alike are both in use."""
    letter: Floats
    """Whether each has a lone letter that the other lacks, as Hall A and Hall B do."""
    number: Floats
    """Whether just one has a number that the other lacks."""
    sort: Floats
    legal_form: Floats
    purpose: Floats
    """Whether one name is of something for the other."""
    other_word: Floats
    """Whether short names differ only in two real words, as sodium nitrite and nitrate do."""
    place_part: Floats
    """Whether a short name is the other with a word such as North or Beach."""

    @property
    def is_one_word(self) -> Flags:
        """Whether the names differ by one added word and nothing else."""
        return np.asarray((self.fewer == 0) & np.isclose(self.more, _flatten(np.ones(1))))


class UnmatchedWords:
    def __init__(self, table: Table, aligner: Aligner, *, personal: bool) -> None:
        vocabulary, self._holders = aligner.vocabulary, aligner.holders
        self._spellings, self._lengths = aligner.spellings, aligner.spellings.lengths
        self._numeric = aligner.spellings.numeric | np.array([w in ROMAN for w in vocabulary], bool)
        self._rarity = (aligner.weights / table.surprise).astype(np.float32)
        self._telling = np.array([salience(word) == 1 for word in vocabulary], bool)
        self._letter = np.array([len(w) == 1 and "a" <= w <= "z" for w in vocabulary], bool)
        self._sort, self._legal, self._purpose = (
            np.array([word in listed for word in vocabulary], bool)
            for listed in (SORTS, LEGAL_FORMS, PURPOSES)
        )
        self._place_part = np.array([word in PLACE_PARTS for word in vocabulary], bool)
        self._stems = numbered(_ENDING.sub("", word) for word in vocabulary)[1]
        real = set() if personal else english_words(vocabulary)
        # In a job's title a short word or a note in brackets names the job: "Nurse (ICU)".
        self._is_of_jobs = table.is_of_jobs
        self._is_real = np.array([self._is_of_jobs or w in real for w in vocabulary], bool)
        self._is_real &= ~self._numeric & (self._lengths >= 3 - self._is_of_jobs)
        counts = np.array([len(words) for words in aligner.words], np.int64)
        starts = np.cumsum(counts) - counts
        self._sections = np.zeros(counts.sum(), np.int8)
        for text, start, count in zip(aligner.texts, starts, counts, strict=True):
            if not personal and _BREAK.search(text):
                sections = _sections(text)[:count]
                self._sections[start : start + len(sections)] = sections

    def describe(self, alignment: Alignment) -> Unmatched:
        x, y = self._describe_side(alignment.left), self._describe_side(alignment.right)
        both = (alignment.left.counts > 0) & (alignment.right.counts > 0)

        def least(key: str) -> Floats:
            return np.minimum(x[key], y[key])

        def most(key: str) -> Floats:
            return np.maximum(x[key], y[key]) * both

        return Unmatched(
            least("rarest"),
            most("rarest"),
            least("count"),
            most("count"),
            most("inside"),
            most("before"),
            most("after"),
            most("bracketed"),
            most("trailing"),
            least("main"),
            most("first") - least("first"),
            least("first"),
            most("lookalike"),
            least("letter"),
            most("number") - least("number"),
            least("sort"),
            least("legal form"),
            most("purpose") - least("purpose"),
            *self._describe_odd_words(alignment),
        )

    def _describe_odd_words(self, alignment: Alignment) -> tuple[Floats, Floats]:
        """`other_word` and `place_part`."""
        x, y = self._find_odd_word(alignment.left), self._find_odd_word(alignment.right)
        other_word, place_part = np.zeros((2, len(x)), np.float32)
        at = np.flatnonzero((x >= 0) & (y >= 0))
        p, q = x[at], y[at]
        is_cut_short = np.abs(self._lengths[p] - self._lengths[q]) >= 3
        is_cut_short &= self._spellings.likeness(p, q) > 0
        is_real = self._is_real[p] & self._is_real[q]
        other_word[at] = is_real & (self._stems[p] != self._stems[q]) & ~is_cut_short
        for own, other in ((x, y), (y, x)):
            at = np.flatnonzero((own >= 0) & (other == _NO_WORD))
            place_part[at] = self._place_part[own[at]]
        return other_word, place_part

    def _find_odd_word(self, side: Side) -> Ints:
        """For each short name, its one word that the other lacks or spells differently."""
        size, telling = len(side.counts), self._telling[side.word]
        odd = telling & (side.match < 1)
        is_main = (self._sections[side.at] == _MAIN) | self._is_of_jobs
        count = np.bincount(side.pair, odd, size)
        words = np.where(count == 0, _NO_WORD, _NOT_ONE_WORD)
        words[side.pair[odd & is_main]] = side.word[odd & is_main]
        is_short = np.bincount(side.pair, telling, size) <= _SHORT_NAME
        return np.where(is_short & (count <= 1) & (side.counts > 0), words, _NOT_ONE_WORD)

    def _describe_side(self, side: Side) -> dict[str, Floats]:
        size, lacking = len(side.counts), side.match == 0
        places = np.arange(len(side.word)) - side.starts[side.pair]
        telling = self._telling[side.word]

        def first_place(chosen: Flags) -> Ints:
            result = np.full(size, _FAR)
            np.minimum.at(result, side.pair[chosen], places[chosen])
            return result

        shared = ~lacking & (telling | self._sort[side.word])
        first, last = first_place(shared), np.full(size, -1)
        np.maximum.at(last, side.pair[shared], places[shared])
        pair, word, place = side.pair[lacking], side.word[lacking], places[lacking]
        section = self._sections[side.at[lacking]]
        tells = telling[lacking]
        rarity = self._rarity[word] * tells

        def rarest(chosen: Flags) -> Floats:
            result = np.zeros(size, np.float32)
            np.maximum.at(result, pair, rarity * chosen)
            return result

        def any_of(pairs: Ints) -> Floats:
            result = np.zeros(size, np.float32)
            result[pairs] = 1
            return result

        main = section == _MAIN
        placed = main & (last[pair] >= 0)
        purpose = first_place(self._purpose[side.word] & (places > 0))
        count = _flatten(np.bincount(pair, tells, size))
        return {
            "rarest": rarest(tells),
            "count": count,
            "inside": rarest(placed & (place > first[pair]) & (place < last[pair])),
            "before": rarest(placed & (place < first[pair])),
            "after": rarest(placed & (place > last[pair])),
            "bracketed": rarest(section == _BRACKETED),
            "trailing": rarest(section == _TRAILING),
            "main": rarest(main),
            "first": any_of(pair[place == first_place(telling)[pair]]),
            "lookalike": any_of(self._lookalikes(side)),
            "letter": any_of(pair[self._letter[word]]),
            "number": any_of(pair[self._numeric[word]]),
            "sort": any_of(pair[self._sort[word]]),
            "legal form": any_of(pair[self._legal[word]]),
            "purpose": ((purpose < first) & (first < _FAR)).astype(np.float32),
        }

    def _lookalikes(self, side: Side) -> Ints:
        """The pairs in which a word is matched to another that is about as long and as frequent."""
        at = np.flatnonzero(side.partner >= 0)
        words = np.stack([side.word[at], side.partner[at]])
        holders, lengths = np.sort(self._holders[words], 0), np.sort(self._lengths[words], 0)
        in_use = are_in_use(*holders)
        return np.asarray(side.pair[at[in_use & (lengths[0] >= np.maximum(lengths[1] - 2, 3))]])


def _flatten(counts: NDArray[Any]) -> Floats:
    return np.asarray(np.log1p(counts.clip(max=8)) / np.log(9), np.float32)


def _sections(text: str) -> list[int]:
    """For each word, whether it is in the main part, in brackets or after a break."""
    result: list[int] = []
    section = _MAIN
    for place, part in enumerate(_BREAK.split(text)):
        if place % 2 == 0:
            result += [section] * len(words_of(part))
        elif part[0] in "([":
            result += [_BRACKETED] * len(words_of(part))
        elif result:
            section = _TRAILING
    return result


def unmatched_word_signals(found: Unmatched, noun: str, *, personal: bool) -> list[Signal]:
    signals = [
        Signal("label unmatched lesser", found.lesser, -0.05),
        Signal("label unmatched greater", found.greater, -0.05),
        Signal("label unmatched fewer", found.fewer, -0.05),
        Signal("label unmatched more", found.more, -0.05),
        Signal("label lookalike", found.lookalike, -0.05 if personal else -0.5),
    ]
    if personal:
        return signals
    extra = f"a word that only one {noun} has"
    return [
        *signals,
        Signal("label word inside", found.inside, -1.0, extra),
        Signal("label sole word inside", found.inside * found.is_one_word, -3.5, extra),
        Signal("label word before", found.before, -0.3, extra),
        Signal("label word after", found.after, -0.05, extra),
        Signal("label word bracketed", found.bracketed, -0.05),
        Signal("label word trailing", found.trailing, -0.05),
        Signal("label main conflict", found.main, -0.05),
        Signal("label first word extra", found.one_first, -0.05),
        Signal("label first words differ", found.both_first, -0.05),
        Signal("label letter differs", found.letter, -1.0, f"different letters in {noun}"),
        Signal("label number in one", found.number, -0.05),
        Signal("label sort differs", found.sort, -0.05),
        Signal("label legal form differs", found.legal_form, -0.05),
        Signal("label for the other", found.purpose, -2.0, "one is an accessory"),
        Signal("label other word", found.other_word, -1.0, f"another word in {noun}", doubts=True),
        Signal("label place part", found.place_part, -1.0, extra, doubts=True),
    ]
