"""Reads from a name what marks its variant: sizes, colours, editions, tiers and the like."""

import re
from collections.abc import Collection, Iterator
from math import log

from gleanery.core.word_lists import words_in
from gleanery.matching.words import NUMERALS, first_synonyms, plain, word_lists, words_of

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


def _read_words() -> dict[str, list[Trait]]:
    lists = [
        ("tier", "", _LISTS["tiers"]),
        ("version", "", _LISTS["versions"]),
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
        text = _take_sizes(text, traits)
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


def without_measures(text: str) -> str:
    """A plain text without its amounts, whose numbers are no model numbers."""
    return _take_sizes(text, [])


def _take_sizes(text: str, traits: list[Trait]) -> str:
    """Add the text's sizes to `traits`, and return the rest of it."""

    def take(found: re.Match[str]) -> str:
        unit = re.sub(r"[ .-]", "", found["unit"]) if found["unit"][0].isalpha() else "inch"
        is_word = unit == "in" and found["gap"] and re.match(r"[ -]\w", text[found.end() :])
        if unit not in _UNITS or is_word or not (amount := _amount(found["amount"])):
            return found[0]
        measure, factor = _UNITS[unit]
        if measure == "bytes" and amount % 1024 == 0:
            amount *= 1000 / 1024
        is_exact = measure in ("bytes", "count")
        traits.append(
            ("size", measure, f"{amount * factor:g}" if is_exact else log(amount * factor))
        )
        # Some exports lose their punctuation, so "20 2 mp" may be 20.2.
        whole = _WHOLE_PART.search(text, max(found.start() - 4, 0), found.start())
        if whole and len(found["amount"]) == 1 and not is_exact:
            traits.append(("size", measure, log((int(whole[1]) + amount / 10) * factor)))
        for times in filter(None, map(_amount, re.findall(_AMOUNT, found["times"] or ""))):
            is_side = measure == "length"
            traits.append(
                ("size", measure, log(times * factor))
                if is_side
                else ("size", "count", f"{times:g}")
            )
        return " ; "

    text = _MEASURE.sub(take, text)
    for pattern, scale in ((_PACK_OF, "count"), (_NUMBER_SIZE, "number")):
        if numbers := pattern.findall(text):
            traits += [("size", scale, f"{_amount(number):g}") for number in numbers]
            text = pattern.sub(" ; ", text)
    return text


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
            before, after = (
                tokens[place - 1] if place else "",
                "".join(tokens[place + 1 : place + 2]),
            )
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
