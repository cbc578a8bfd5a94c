"""A list's columns as fields: their values in a common form, and as tokens to compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from gleanery.matching import keys
from gleanery.matching.columns import Column
from gleanery.matching.kinds import infer_kind, numbers_rows
from gleanery.matching.points import with_points
from gleanery.matching.topics import with_topic
from gleanery.matching.words import words_of

Form = Literal["words", "email", "url", "phone", "date", "year", "clock", "number", "code", "id"]
Tokens = frozenset[str]

_FORMS: dict[str, Form] = {
    "email": "email", "url": "url", "phone": "phone", "date": "date", "year": "year",
    "clock": "clock", "number": "number", "code": "code",
}  # fmt: skip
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
    _tokens: dict[str, Tokens] = field(default_factory=dict)

    def tokens(self, row: int) -> Tokens:
        text = self.texts[row]
        if text not in self._tokens:
            self._tokens[text] = frozenset(_tokens_of(text, self.form) if text else ())
        return self._tokens[text]


def read_fields(owner: int, columns: Sequence[Column]) -> list[Field]:
    fields = []
    for column in columns:
        name = column.name
        if (points := with_points([column])[0]).kind == "point":
            for half, header in enumerate(("latitude", "longitude")):
                texts = [cell[half] if cell else "" for cell in points.cells]
                fields.append(Field(owner, (name,), header, "number", texts))
            continue
        form = _form_of(column)
        if form == "words" and (sexes := with_topic(column)).topic == "sex" and sexes.values:
            fields.append(Field(owner, (name,), "sex", form, [" ".join(c) for c in sexes.cells]))
            continue
        texts = [", ".join(cell) for cell in column.cells]
        if form == "number" and _has_decimal_commas(column.sample):
            texts = [text.replace(".", "").replace(",", ".") for text in texts]
        fields.append(Field(owner, (name,), name, form, texts))
    return fields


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
    if form == "phone" or (form == "code" and text.isdecimal() and len(text) > _LOCAL_DIGITS):
        digits = keys.phone_key(text)[-_LOCAL_DIGITS:]
        return [digits] if digits else []
    if form == "number" and (number := keys.number_of(text)) is not None:
        return [str(int(number)) if number.is_integer() else f"{number:.5g}"]
    return [word.lstrip("0") or "0" for word in words_of(text[:400])[:_MAX_TOKENS]]
