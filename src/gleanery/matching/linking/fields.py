"""A list's columns as fields: their values in a common form, and as tokens to compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from gleanery.matching import keys
from gleanery.matching.columns import Column
from gleanery.matching.kinds import infer_kind, numbers_rows
from gleanery.matching.linking.topics import topic_of
from gleanery.matching.points import with_points
from gleanery.matching.topics import with_topic
from gleanery.matching.words import words_of

Form = Literal["words", "email", "url", "phone", "date", "year", "clock", "number", "code", "id"]
Tokens = frozenset[str]

_FORMS: dict[str, Form] = {
    "email": "email", "url": "url", "phone": "phone", "date": "date", "year": "year",
    "clock": "clock", "number": "number", "code": "code",
}  # fmt: skip
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_LONG_NUMBER = re.compile(r"\d{8,}|(?:\d[ -]?){10,}")
_LOCAL_DIGITS = 7  # of a phone number, whatever codes are written before them
_LONG_ID = 8  # two lists do not give out an id of this length twice by chance
_MAX_TOKENS = 40


@dataclass(eq=False)
class Field:
    """Usually one column. A date may be made of three, and a point is read as two fields."""

    owner: int
    """The number of its list."""
    columns: tuple[str, ...]
    header: str
    form: Form
    texts: list[str]
    """One for each row of its list."""
    place: int = 0
    """Among its list's columns."""
    prefixes: Tokens = frozenset()
    """What all of its codes have, such as the K of K1042."""
    repeats: tuple[str, ...] = ()
    """The columns of its list that were set aside, since they hold only parts of it."""
    _tokens: dict[str, Tokens] = field(default_factory=dict)

    def tokens(self, row: int) -> Tokens:
        text = self.texts[row]
        if text not in self._tokens:
            self._tokens[text] = frozenset(_tokens_of(text, self.form) if text else ())
            self._tokens[text] -= self.prefixes
        return self._tokens[text]


def read_fields(owner: int, columns: Sequence[Column]) -> list[Field]:
    fields = [
        replace(one, place=place)
        for place, column in enumerate(columns)
        for one in _read_column(owner, column)
    ]
    _mark_name_parts(fields)
    return fields


def _read_column(owner: int, column: Column) -> list[Field]:
    name = column.name
    if (points := with_points([column])[0]).kind == "point":
        return [
            Field(owner, (name,), header, "number", [c[half] if c else "" for c in points.cells])
            for half, header in enumerate(("latitude", "longitude"))
        ]
    form = _form_of(column)
    if form == "words" and (sexes := with_topic(column)).topic == "sex" and sexes.values:
        return [Field(owner, (name,), "sex", form, [" ".join(cell) for cell in sexes.cells])]
    texts = [", ".join(cell) for cell in column.cells]
    if form == "number" and _has_decimal_commas(column.sample):
        texts = [text.replace(".", "").replace(",", ".") for text in texts]
    prefixes: Tokens = frozenset()
    if form == "code" and len(set(column.sample)) > 2:
        prefixes = frozenset.intersection(*(frozenset(words_of(v)) for v in column.sample))
    return [Field(owner, (name,), name, form, texts, prefixes=prefixes)]


def _mark_name_parts(fields: Sequence[Field]) -> None:
    """Beside "Vorname", "Name" is the family name. Beside "apellido", "nombre" is the given."""
    topics = [topic_of(one.header) for one in fields]
    for present, missing in (("given", "family"), ("family", "given")):
        if present in topics and missing not in topics:
            at = topics.index(present)
            for one in fields[max(at - 1, 0) : at + 2]:
                is_short = sum(text.count(" ") for text in one.texts) < 0.6 * len(one.texts)
                is_varied = len(set(one.texts)) >= min(len(one.texts) * 0.7, 15)  # not a Dr or Prof
                if topic_of(one.header) == "label" and is_short and is_varied:
                    one.header = f"{missing} name"
                    return


def _form_of(column: Column) -> Form:
    """By the values alone where they can tell, since a header may mislead."""
    values, hinted = column.values, column.hints
    unheaded = replace(column, name="", cells=[(value,) for value in column.sample])
    form = _FORMS.get(infer_kind(unheaded), "words")
    headed = infer_kind(replace(unheaded, name=column.name))
    if headed == "phone" and form != "date":
        return "phone"
    if form in ("year", "date") and headed in ("code", "number") and "".join(values).isdecimal():
        form = "code"
    if form in ("email", "url", "date", "clock") or (form == "phone" and "id" not in hinted):
        return form
    is_postcode = "postcode" in hinted
    if not is_postcode and (numbers_rows("", values, 1) or (form != "year" and _rise(values))):
        return "id"
    is_worded = form == "words" and " " in "".join(column.sample)
    if "id" in hinted and not is_worded and numbers_rows(column.name, values, 1):
        return "code" if min(map(len, values)) >= _LONG_ID else "id"
    return form


def _rise(values: Sequence[str]) -> bool:
    """Row numbers still rise after some rows were taken out."""
    if len(values) < 6 or not all(v.isdecimal() and len(v) < _LONG_ID for v in values):
        return False
    return all(int(a) < int(b) for a, b in pairwise(values))


def _has_decimal_commas(sample: Sequence[str]) -> bool:
    commas = sum(bool(re.search(r"\d,(?:\d\d?|\d{4,})(?![\d.,])", value)) for value in sample)
    points = sum(bool(re.search(r"\d\.(?:\d\d?|\d{4,})(?![\d.,])", value)) for value in sample)
    return commas > 0 and not points


def read_number(text: str) -> float | None:
    """Most numbers are plain, and quick to read."""
    return float(text) if _PLAIN_NUMBER.fullmatch(text) else keys.number_of(text)


def _tokens_of(text: str, form: Form) -> list[str]:
    if form == "email":
        return re.findall(r"[^\s,;:<>]+@[^\s,;<>]+", text.lower())
    if form == "url":
        return [part for part in keys.site_and_page(text) or () if part]
    if form == "date":
        return [text[:10], text[:4]]
    if form == "clock":
        moment = keys.clock_of(text)
        return [f"minute {moment.minute}"] if moment else []
    if form == "id":
        return [keys.code_key(text)]
    if form == "phone" or (form == "code" and _LONG_NUMBER.fullmatch(text)):
        digits = keys.phone_key(text)[-_LOCAL_DIGITS:]
        return [digits] if digits else []
    if form == "number" and (number := read_number(text)) is not None:
        return [str(int(number)) if number.is_integer() else f"{number:.5g}"]
    return [word.lstrip("0") or "0" for word in words_of(text[:400])[:_MAX_TOKENS]]
