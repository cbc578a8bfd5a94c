"""Finds the words by which two names differ, where no slip, spelling or short form explains it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.alignment import Aligner, Alignment, Side
from gleanery.matching.compare.near_words import NearWords
from gleanery.matching.compare.signals import Signal
from gleanery.matching.words import (
    OFFSHOOTS,
    PARENTS,
    PLACE_PARTS,
    SMALL_WORDS,
    SORTS,
    salience,
    words_of,
)

_BREAK = re.compile(r"([(\[][^)\]]*[)\]]?|[,|:;@]|\s[-\u2013\u2014/]\s)")
MAIN, BRACKETED, TRAILING = range(3)
_INNER_BRACKETS = re.compile(r"(?<=\w )\(([^()]*)\)(?= \w)")  # Housing (Scotland) Act
_YEAR = re.compile(r"1[89]\d\d|20[0-3]\d")

LONGEST, MOST_CHANGES = 16, 8
"""The counts of words at which the signals "label size" and "label changes" reach 1."""

_SHORT_TITLE = 2  # words
_USUAL_ENDING = 0.6  # of the names, as "School" is in a list of schools


def find_sections(texts: Sequence[str], aligner: Aligner) -> Ints:
    """For each word of each text, whether it is in the main part, in brackets or after a break."""
    counts, starts = aligner.word_lists.counts, aligner.word_lists.starts
    found = np.zeros(counts.sum(), np.int8)
    for text, start, count in zip(texts, starts, counts, strict=False):
        if _BREAK.search(text):
            sections = _sections(text)[:count]
            found[start : start + len(sections)] = sections
    return found


def _sections(text: str) -> list[int]:
    result: list[int] = []
    section = MAIN
    for place, part in enumerate(_BREAK.split(text)):
        if place % 2 == 0:
            result += [section] * len(words_of(part))
        elif part[0] in "([":
            result += [BRACKETED] * len(words_of(part))
        elif result:
            section = TRAILING
    return result


class WordChanges:
    def __init__(self, table: Table, aligner: Aligner, *, personal: bool) -> None:
        self._personal, self._is_of_works = personal, table.is_of_works
        self._near = NearWords(aligner, personal=personal)
        self._telling = aligner.which(_is_telling)
        if personal:
            return
        self._letter = aligner.which(_is_letter)
        self._sort = aligner.which(lambda word: word in SORTS)
        self._offshoot = aligner.which(lambda word: word in OFFSHOOTS)
        self._parent = aligner.which(lambda word: word in PARENTS)
        self._place_part = aligner.which(lambda word: word in PLACE_PARTS)
        self._year = aligner.which(lambda word: bool(_YEAR.fullmatch(word)))
        lasts = [aligner.index_of[words[-1]] for words in aligner.words if words]
        endings = np.bincount(lasts, minlength=len(aligner.vocabulary))
        self._usual_ending = endings >= max(3, _USUAL_ENDING * len(lasts))
        texts = [_INNER_BRACKETS.sub(r"\1", text) for text in aligner.texts]
        self._sections = find_sections(texts, aligner)

    def compare(self, alignment: Alignment, noun: str) -> list[Signal]:
        left, right = alignment.left, alignment.right
        both = (left.counts > 0) & (right.counts > 0)
        other, added = f"another word in {noun}", f"a word that only one {noun} has"
        length = np.maximum(*(_count(side, self._telling[side.word]) for side in (left, right)))
        shared = _count(left, self._telling[left.word] & (left.match > 0))
        near = self._count_near_words(left, length, shared >= length / 2)
        if self._personal:
            return [Signal("label other name", near > 0, -0.5, other, doubts=True)]
        (x, x_aside), (y, y_aside) = map(self._count_lacking, (left, right))
        is_replaced = (x + x_aside > 0) & (y + y_aside > 0) & (x + y > 0)
        is_replaced |= self._both_lack(alignment, self._letter, most=1)  # not S.A. and N.V.
        is_replaced |= self._both_lack(alignment, self._sort, most=2)
        is_replaced |= near > 0
        is_added = both & ~is_replaced & (x + y > 0)
        asides_differ = (x_aside > 0) & (y_aside > 0) & ~is_replaced
        subtitled = both & (self._has_subtitle(left) | self._has_subtitle(right))
        changes = both * (np.maximum(x + x_aside, y + y_aside) + near)
        signals = [
            Signal("label word replaced", is_replaced, -0.3, other),
            Signal("label word added", is_added, -0.3, added),
            Signal("label asides differ", asides_differ, -0.1),
            Signal("label subtitle added", subtitled & self._is_of_works, -0.05),
            Signal("label near word", near > 0, -0.7, other),
            Signal("label changes", changes.clip(max=MOST_CHANGES) / MOST_CHANGES, -0.05),
            Signal("label size", length.clip(max=LONGEST) / LONGEST, 0.01),
        ]
        return [replace(signal, is_fixed=True) for signal in signals]

    def _count_near_words(self, side: Side, length: Ints, wanted: Flags) -> Ints:
        """The words that were matched to a look-alike, and yet are other words."""
        at = np.flatnonzero((side.partner >= 0) & wanted[side.pair])
        at = at[self._telling[side.word[at]] | self._telling[side.partner[at]]]
        pair, word, partner = side.pair[at], side.word[at], side.partner[at]
        distinct = self._near.are_distinct(word, partner)
        if self._is_of_works:  # Alien and Aliens
            is_plural = self._near.singulars[word] == self._near.singulars[partner]
            distinct |= is_plural & (length[pair] <= _SHORT_TITLE)
        return np.bincount(pair[distinct], minlength=len(side.counts))

    def _count_lacking(self, side: Side) -> tuple[Ints, Ints]:
        """The telling words that the other name lacks: in the main part, and beside it."""
        word, lacking = side.word, side.match == 0
        is_last = np.arange(len(word)) == (side.starts + side.counts - 1)[side.pair]
        tells = self._telling[word] & ~(is_last & self._usual_ending[word]) | self._offshoot[word]
        tells |= self._sort[word] & (_count(side, self._parent[word]) > 0)[side.pair]
        is_lone_letter = self._letter[word] & (_count(side, self._letter[word]) == 1)[side.pair]
        tells |= is_last & is_lone_letter  # Rocky V, but not Halden S.A.
        own = lacking & tells
        is_main = (self._sections[side.at] == MAIN) & ~self._year[word]
        is_main |= self._offshoot[word]
        is_main |= self._place_part[word] & (_count(side, own) == 1)[side.pair]  # Oakfield (North)
        return _count(side, own & is_main), _count(side, own & ~is_main)

    def _has_subtitle(self, side: Side) -> Flags:
        """Whether it has words after a colon, dash or comma that the other name lacks."""
        is_trailing = (self._sections[side.at] == TRAILING) & ~self._year[side.word]
        return _count(side, is_trailing & self._telling[side.word] & (side.match == 0)) > 0

    def _both_lack(self, alignment: Alignment, words: Flags, *, most: int) -> Flags:
        x, y = (_count(side, (side.match == 0) & words[side.word]) for side in alignment[:2])
        return np.asarray((np.minimum(x, y) > 0) & (np.maximum(x, y) <= most))


def _is_letter(word: str) -> bool:
    return len(word) == 1 and "a" <= word <= "z"


def _is_telling(word: str) -> bool:
    return salience(word) == 1 and not _is_letter(word) and word not in SMALL_WORDS


def _count(side: Side, chosen: Flags) -> Ints:
    return np.bincount(side.pair[chosen], minlength=len(side.counts))
