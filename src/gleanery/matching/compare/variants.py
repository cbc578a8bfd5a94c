"""Finds and compares the traits that mark a variant in a name: size, colour, edition and so on."""

import re
from collections.abc import Collection, Iterator
from math import log
from typing import NamedTuple

import numpy as np

from gleanery.core.word_lists import words_in
from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints, ItemLists, flags_at
from gleanery.matching.columns.column import Column
from gleanery.matching.compare.alignment import Aligner, Alignment
from gleanery.matching.compare.signals import Signal
from gleanery.matching.words import (
    LEGAL_FORMS,
    NUMERALS,
    first_synonyms,
    plain,
    salience,
    word_lists,
    words_of,
)

Trait = tuple[str, str, float | str]
"""A kind, such as size; a scale, such as mass; and a value. A float is an amount's logarithm."""

_LISTS = word_lists("variant_words.toml")
_UNITS = {
    unit: (measure, factor)
    for measure, units in _LISTS["units"].items()
    for names, factor in units.items()
    for unit in names.split()
}
_NUMBERED = {word: scale for scale, words in _LISTS["numbered"].items() for word in words.split()}
_EXTRAS = words_in(_LISTS["extras"])
ROMAN = {"i": "1", "v": "5", "x": "10", "xi": "11", "xii": "12", "xiii": "13", "xiv": "14"}
_LETTER_SIZES = {"s": "small", "m": "medium", "l": "large"}

_TOKEN = re.compile(r"\d+(?:\.\d+)+|[^\W_]+|[+&]")
_AMOUNT = r"\d{1,7}(?:[.,]\d{1,3})?"
_MEASURE = re.compile(
    rf"(?<![\w.])(?:(?P<times>{_AMOUNT}(?: ?[x×] ?{_AMOUNT})?) ?[x×] ?)?"
    rf"(?P<amount>[1-9]/[1-9]\d?|\.\d{{1,3}}|{_AMOUNT})"
    r"(?P<gap>[ -]?)(?P<unit>fl\.? ?oz|er[ -]pack|[a-z]+\b(?!/s)|\"|''|”|′′)"
)
_INCHES = re.compile(rf"({_AMOUNT}) ?(?:\"|''|”)")
_WHOLE_PART = re.compile(r"\b(\d\d?) $")
_PACK_OF = re.compile(r"\b(?:pack|set|box|case|lot|paquete) (?:of|de) (\d{1,4})\b")
_LETTER_SIZE = re.compile(r"[ (/]([sml])(?=[),]|$| [-/] )|\b(?:size|taille|talla)\W{1,2}([sml])\b")
_NUMBER_SIZE = re.compile(r"\b(?:size|sz|gr|grosse|taille|talla|eu)\W{1,2}(\d{1,3}(?:[.,]5)?)\b")
_EPISODE = re.compile(r"\bs(\d\d?) ?e(\d{1,3})\b")
_ATTACHED = re.compile(r"\b(v|vol|mk|pt|gen|cd|no|op|ep)(?=\d|i{2,3}\b)")
_ORDINAL = re.compile(r"(\d{1,3})(?:st|nd|rd|th|e|eme)?")
_SEQUEL = re.compile(r"(?:[^\s\d]+ ){1,7}?(\d\d?|[ivx]{1,4})(?=$| ?[:(\[,]| - )")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_DIGIT = re.compile(r"\d")

_MAX_TRAITS = 12
_MAX_TEXT = 300
_OFTEN_UNSAID = {
    ("edition", "1"),
    ("opposite", "new"),
    ("version", "hardcover"),
    ("version", "paperback"),
}
_LEGAL_FORM, _SOME_FIRMS = ("tier", "", "se"), 0.1  # among firms, SE is no special edition
_ROUNDING = 0.011  # 55 inches are sold as 139 cm and as 140 cm

_FOR = words_in(_LISTS["meant_for"])


def _read_words() -> dict[str, list[Trait]]:
    lists = [
        ("tier", "", _LISTS["tiers"]),
        ("version", "", _LISTS["versions"]),
        ("notice", "", _LISTS["notices"]),
        ("accessory", "", _LISTS["accessories"]),
        ("colour", "", _LISTS["colours"]),
        ("size", "clothing", _LISTS["clothing_sizes"]),
        *(("opposite", scale, words) for scale, words in _LISTS["opposites"].items()),
    ]
    traits: dict[str, list[Trait]] = {}
    for kind, scale, words in lists:
        for word, meaning in first_synonyms(words).items():
            traits.setdefault(word, []).append((kind, scale, meaning))
    return traits


_WORDS = _read_words()


def read_traits(text: str) -> list[Trait]:
    text = plain(text)
    traits: list[Trait] = []
    if _DIGIT.search(text):
        text, traits = split_off_sizes(text)
        text = _EPISODE.sub(r"season \1 episode \2", text)
    tokens = _TOKEN.findall(_ATTACHED.sub(r"\1 ", text.replace("'", "").replace("#", " no ")))
    traits += _listed(tokens)
    traits += _numbered(tokens)
    if (size := _LETTER_SIZE.search(text)) and len(tokens) > 1:
        traits.append(("size", "clothing", _LETTER_SIZES[size[1] or size[2]]))
    if re.search(r"\w\+(?!\w)", text):
        traits.append(("tier", "", "plus"))
    if not any(kind == "edition" for kind, _, _ in traits):
        sequel = _SEQUEL.match(text)
        if sequel and (number := _number(sequel[1])):
            traits.append(("edition", "any", number))
    return list(dict.fromkeys(traits))


def kinds_of(text: str, words: list[str]) -> list[str]:
    """For each word of a name, the kind of trait that it helps to spell, or ""."""
    kinds = [_WORDS[word][0][0] if word in _WORDS else "" for word in words]
    inches = _INCHES.findall(text)
    for place, word in enumerate(words):
        if word in _UNITS:
            start = place
            while start > max(place - 2, 0) and words[start - 1][0].isdecimal():
                start -= 1
            if start < place:
                kinds[start : place + 1] = ["size"] * (place + 1 - start)
        elif word == "x" or word in inches:
            kinds[place] = "size"
        if word in _NUMBERED and not kinds[place]:
            count = 1 + bool(_number("".join(words[place + 1 : place + 2])))
            kinds[place : place + count] = ["edition"] * count
    return kinds


def without_traits(text: str, kinds: Collection[str]) -> str:
    """A name without what spells a trait of these kinds. The rest stays as it is written."""
    parts = [(part, words_of(part)) for part in text.split()]
    spelt = iter(kinds_of(plain(text), [word for _, words in parts for word in words]))
    kept = []
    for part, words in parts:
        rest = [word for word in words if next(spelt) not in kinds]
        kept += [part] if rest == words else rest
    return " ".join(kept)


def split_off_sizes(text: str) -> tuple[str, list[Trait]]:
    """A plain text without its amounts, and the sizes that they state."""
    traits: list[Trait] = []

    def take(found: re.Match[str]) -> str:
        unit = re.sub(r"[ .-]", "", found["unit"]) if found["unit"][0].isalpha() else "inch"
        is_word = unit == "in" and found["gap"] and re.match(r"[ -]\w", text[found.end() :])
        if unit not in _UNITS or is_word or not (amount := _amount(found["amount"])):
            return found[0]
        measure, factor = _UNITS[unit]
        if measure == "bytes" and amount % 1024 == 0:
            amount *= 1000 / 1024
        is_exact = measure in ("bytes", "count")
        value = f"{amount * factor:g}" if is_exact else log(amount * factor)
        traits.append(("size", measure, value))
        # Some exports lose their punctuation, so "20 2 mp" may be 20.2.
        whole = _WHOLE_PART.search(text, max(found.start() - 4, 0), found.start())
        if whole and len(found["amount"]) == 1 and not is_exact:
            traits.append(("size", measure, log((int(whole[1]) + amount / 10) * factor)))
        for times in filter(None, map(_amount, re.findall(_AMOUNT, found["times"] or ""))):
            if measure == "length":
                traits.append(("size", measure, log(times * factor)))
            else:
                traits.append(("size", "count", f"{times:g}"))
        return " ; "

    text = _MEASURE.sub(take, text)
    for pattern, scale in ((_PACK_OF, "count"), (_NUMBER_SIZE, "number")):
        if numbers := pattern.findall(text):
            traits += [("size", scale, f"{_amount(number):g}") for number in numbers]
            text = pattern.sub(" ; ", text)
    return text, traits


def _amount(text: str) -> float:
    above, _, below = text.partition("/")
    is_grouped = re.fullmatch(r"[1-9]\d{0,2},\d{3}", above)
    return float(above.replace(",", "" if is_grouped else ".")) / int(below or 1)


def _listed(tokens: list[str]) -> Iterator[Trait]:
    included = False
    for before, token in zip(["", *tokens], tokens, strict=False):
        included = included or token in _EXTRAS or token in "+&"
        word = "xl" if token == "large" and before in ("x", "extra") else token
        for trait in _WORDS.get(word, ()):
            if not (included and trait[0] == "accessory"):
                yield trait


def _numbered(tokens: list[str]) -> Iterator[Trait]:
    for place, token in enumerate(tokens):
        if len(token) == 4 and _YEAR.fullmatch(token):
            yield "year", "", token
        elif scale := _NUMBERED.get(token):
            before = tokens[place - 1] if place else ""
            after = "".join(tokens[place + 1 : place + 2])
            number = "" if _YEAR.fullmatch(after) else _number(after)
            is_ordinal = not before.isdecimal() and before not in ROMAN
            if scale in ("edition", "generation", "season") and (is_ordinal or not number):
                number = _number(before) or number
            if number:
                yield "edition", scale, number
                yield "edition", "any", number


def _number(token: str) -> str:
    """One spelling of a numeral, ordinal or version; or "" for any other word."""
    if ordinal := _ORDINAL.fullmatch(token):
        return str(int(ordinal[1]))
    if token.replace(".", "").isdecimal():
        return re.sub(r"(?:\.0)+$", "", token)
    return NUMERALS.get(token) or ROMAN.get(token, "")


class _Kind(NamedTuple):
    """The weights and reasons of a conflict, and of a value that only one name has."""

    differs: float
    differs_reason: str
    in_one: float = -0.05
    in_one_reason: str = ""


_KINDS = {
    "size": _Kind(-4.0, "different size"),
    "colour": _Kind(-4.0, "different colour"),
    "edition": _Kind(-4.0, "different edition or part", -3.5, "only one is numbered"),
    "year": _Kind(-2.0, "different year"),
    "tier": _Kind(-4.0, "different tier", -3.0, "different tier"),
    "version": _Kind(-3.0, "different version", -2.0, "different version"),
    "notice": _Kind(-3.0, "one is a notice on the other", -3.0, "one is a notice on the other"),
    "accessory": _Kind(-1.0, "different accessory", -0.5, "one is an accessory"),
    "opposite": _Kind(-4.0, "opposite words", -0.3),
}
_BITS = {kind: 1 << place for place, kind in enumerate([*_KINDS, "number", "for", "other"])}


class Contrast(NamedTuple):
    differs: Flags
    """On one scale, each has a value that the other lacks."""
    in_one: Flags
    agrees: Flags


class VariantComparer:
    def __init__(self, column: Column) -> None:
        cells, self._cell_of = column.distinct
        lists = [read_traits(text[:_MAX_TEXT])[:_MAX_TRAITS] for text in column.texts]
        if column.share(lambda value: not LEGAL_FORMS.isdisjoint(words_of(value))) >= _SOME_FIRMS:
            lists = [[trait for trait in found if trait != _LEGAL_FORM] for found in lists]
        traits = [trait for found in lists for trait in found]
        self._lists = ItemLists(lists)
        self._filled = np.array([bool(cell) for cell in cells], bool)
        scales, numbers = arrays.factorize(trait[:2] for trait in traits)
        self._bits = 1 << numbers
        self._masks = {
            kind: sum(1 << n for n, scale in enumerate(scales) if scale[0] == kind)
            for kind in _KINDS
        }
        values = [value for _, _, value in traits]
        codes = zip(values, arrays.factorize(values)[1].tolist(), strict=True)
        self._values = np.array([v if isinstance(v, float) else code for v, code in codes])
        self._telling = np.array([(k, value) not in _OFTEN_UNSAID for k, _, value in traits], bool)
        self._any_edition = sum(1 << n for n, s in enumerate(scales) if s == ("edition", "any"))

    def contrast(self, a: Ints, b: Ints) -> dict[str, Contrast]:
        x, y = self._cell_of[a], self._cell_of[b]
        counts = self._lists.counts
        some = np.flatnonzero((counts[x] + counts[y] > 0) & self._filled[x] & self._filled[y])
        differing, lone, shared = scales = np.zeros((3, len(a)), np.int64)
        scales[:, some] = self._scales(x[some], y[some])
        result = {}
        for kind, mask in self._masks.items():
            differs = differing & mask != 0
            in_one = lone & (self._any_edition if kind == "edition" else mask) != 0
            result[kind] = Contrast(differs, in_one & ~differs, (shared & mask != 0) & ~differs)
        return result

    def _scales(self, x: Ints, y: Ints) -> tuple[Ints, Ints, Ints]:
        """Bit sets of the scales where both have an unmatched value, either has, or they agree."""
        (left_pair, left), (right_pair, right) = self._lists.items(x), self._lists.items(y)
        i, j = self._lists.crossed(x, y)
        equal = self._bits[left[i]] == self._bits[right[j]]
        equal &= np.abs(self._values[left[i]] - self._values[right[j]]) < _ROUNDING

        def scales_of(pair: Ints, items: Ints, chosen: Flags) -> Ints:
            result = np.zeros(len(x), np.int64)
            np.bitwise_or.at(result, pair[chosen], self._bits[items[chosen]])
            return result

        left_only, right_only = ~flags_at(i[equal], len(left)), ~flags_at(j[equal], len(right))
        return (
            scales_of(left_pair, left, left_only) & scales_of(right_pair, right, right_only),
            scales_of(left_pair, left, left_only & self._telling[left])
            | scales_of(right_pair, right, right_only & self._telling[right]),
            scales_of(left_pair, left, ~left_only),
        )


class NameTraits(NamedTuple):
    contrasts: dict[str, Contrast]
    left: Ints
    """For each pair, a bit for each kind of word that the first name has and the other lacks."""
    right: Ints


class NameVariants(VariantComparer):
    """Also matches the words in which two names give one trait differently: 1 TB and 1000 GB."""

    def __init__(self, column: Column, aligner: Aligner) -> None:
        super().__init__(column)
        places = {kind: place for place, kind in enumerate(_KINDS)}
        kinds = (kind for found in map(kinds_of, aligner.texts, aligner.words) for kind in found)
        self._kinds = np.fromiter((places.get(kind, -1) for kind in kinds), np.int64)
        self._other_bits = np.array([*map(_bit_of_other, aligner.vocabulary)], np.int64)

    def match(self, a: Ints, b: Ints, alignment: Alignment) -> NameTraits:
        """Marks those words as matched in the alignment."""
        contrasts = self.contrast(a, b)
        alike = np.array([found.agrees & ~found.in_one for found in contrasts.values()])
        unmatched = np.zeros((2, len(a)), np.int64)
        for found, side in zip(unmatched, (alignment.left, alignment.right), strict=True):
            kinds = self._kinds[side.at]
            side.match[(kinds >= 0) & alike[kinds, side.pair]] = 1
            bits = np.where(kinds < 0, self._other_bits[side.word], 1 << kinds.clip(0))
            np.bitwise_or.at(found, side.pair, bits * (side.match == 0))
        return NameTraits(contrasts, *unmatched)


def _bit_of_other(word: str) -> int:
    if word.isdecimal() and len(word) <= 4:  # a longer one is more often a shop's own code
        return _BITS["number"]
    if word in _FOR:
        return _BITS["for"]
    return _BITS["other"] if salience(word) == 1 else 0


def variant_signals(
    traits: NameTraits, unmatched_number: Flags, same_words: Flags, *, of_works: bool
) -> list[Signal]:
    """A signal that ends in "is all" says that the names differ in that and nothing else."""
    contrasts, left, right = traits
    either = left | right
    only_traits = either & (_BITS["other"] | _BITS["number"]) == 0
    numbers = (left == _BITS["number"]) & (right == _BITS["number"])
    signals = [Signal("label number is all", numbers, -2.0, "different number", separates=True)]
    for name, found in contrasts.items():
        kind = _KINDS[name]
        # A number that ends one name may stand in the middle of the other.
        in_one = found.in_one & unmatched_number if name == "edition" else found.in_one
        if name == "tier":  # "Air" is none where the other name has "Airlines", but "+" is one
            in_one = in_one & ((either != 0) | same_words)
        signals += [
            Signal(f"label {name} differs", found.differs, kind.differs, kind.differs_reason),
            Signal(f"label {name} in one", in_one, kind.in_one, kind.in_one_reason),
        ]
        if name != "year":
            # A shop may leave out a colour or "cartridge", but hardly "Pro" or "case for".
            is_stated = name in ("tier", "version", "notice")
            tells = either & _BITS["for"] != 0 if name == "accessory" else is_stated
            is_all = only_traits & (found.differs | in_one & tells)
            reason = kind.in_one_reason if name in ("tier", "accessory") else kind.differs_reason
            signals.append(Signal(f"label {name} is all", is_all, -3.5, reason, separates=True))
        if name == "notice" or (name == "edition" and of_works):  # whatever else the titles say
            is_other = found.differs | in_one & (name == "notice")
            signals.append(Signal(f"label {name} is another", is_other, -0.5, doubts=True))
        if name in ("size", "colour", "edition", "year"):
            signals.append(Signal(f"label {name} agrees", found.agrees, 0.05))
    return signals
