"""Infers the type and format of a column from all of its cells.

Cells are tallied into `ColumnEvidence`, which grows page by page and can be stored. A `Format` is
decided from the tally, and only then is any cell converted.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from babel.numbers import get_currency_precision

from gleanery.core.values.context import Context, Culture, DateOrder, DecimalMark
from gleanery.core.values.currencies import (
    SHORT_MINOR_UNITS,
    currency_code,
    home_culture,
    is_minor,
    share_currency,
)
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import (
    BESIDE_GRADES,
    UNIT_WORD,
    Number,
    NumberCell,
    is_code,
    scan_number,
)

FieldType = Literal["string", "number", "date", "url", "currency"]
Value = str | Number | None

FOR_MACHINES = "for machines"
"""In a tally: the cells come from markup, which has a decimal point in every language."""
AS_DATA = "as data"
"""In a tally: the cells are a table's or an API's, where a word among numbers is a value."""
PLACEHOLDERS = frozenset("- -- – — ? n/a n.a. na nan nat null none unknown tba tbc tbd".split())
"""What a table has in place of a value."""

_FREE = re.compile(
    r"free(?: entry| admission)?|eintritt frei|entrée libre|gratis|"
    r"grátis|gratuite?|gratuito|kostenlos|бесплатно|無料|免費|免费",
    re.I,
)
_PERIODS = {
    "hour": "hour", "hr": "hour", "day": "day", "nigh": "night", "week": "week", "pw": "week",
    "mont": "month", "mo": "month", "pcm": "month", "year": "year", "yr": "year", "annu": "year",
}  # fmt: skip
# The carats of gold, the resolutions of screens and the lengths of races.
_GRADE = re.compile(r"(?<![\d.,])(?:[245689]|1[048]|2[124])[Kk]\b")
_VERSION = re.compile(r"\d\d?(?:\.([1-3]?\d))?")
_MAX_TALLY_KEYS = 80
_MAX_PLACEHOLDERS = 4
# The share of cells with digits that must fit. Prices and dates tolerate more: some are ranges.
_MIN_SHARE = {"money": 0.75, "number": 0.95, "date": 0.75}


@dataclass(frozen=True, slots=True)
class Format:
    """How to read every cell of one column."""

    type: FieldType = "string"
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    """None where no cell needs it, or none shows it."""
    unit: str | None = None
    """The words that accompany each number. For prices, the usual sign if some are in cents."""
    money: bool = False
    relative: bool = False
    accounting: bool = False
    """Whether brackets mean minus, as they do where only some numbers have them."""

    def convert(self, text: str, context: Context) -> Value:
        """The cell's value, or None if it does not hold one of this type."""
        if self.type == "date":
            return self._convert_date(text, context)
        if self.type not in ("number", "currency"):
            return text
        number = scan_number(text, context.culture)
        if number is None:
            return 0 if self.money and _FREE.fullmatch(text) else None
        if self.type == "currency":
            return self._currency(number.sign, context.culture) if number.sign else None
        value = number.value(self.decimal or ".") if self._admits(number, context.culture) else None
        return -value if value and self.accounting and number.bracketed else value

    def _convert_date(self, text: str, context: Context) -> str | None:
        day = scan_date(text, context.culture.language, context.culture.territory)
        if day is None:
            return None
        usual: DateOrder = context.culture.date_order if day.ambiguous else "dmy"
        return day.iso(self.date_order or context.date_order or usual, context.now)

    def _admits(self, number: NumberCell, culture: Culture) -> bool:
        if number.sign and is_minor(number.sign):
            return self.money and self._currency(number.sign, culture) is not None
        return number.may_be_price if self.money else self.unit in (None, number.unit)

    def _currency(self, sign: str, culture: Culture) -> str | None:
        """Cents are those of the column's currency. None for a misfit: `5p` among euros."""
        if not (is_minor(sign) and self.unit):
            return currency_code(sign, culture)
        if share_currency(sign, self.unit):
            return currency_code(self.unit, culture)
        return None if sign in SHORT_MINOR_UNITS else currency_code(sign, culture)


class ColumnEvidence(Counter[str]):
    """A tally of what a column's cells could be. Its keys are stored in checkpoints."""

    @classmethod
    def of(cls, texts: Iterable[str], context: Context) -> Self:
        evidence = cls()
        for text in texts:
            evidence.observe(text, context)
        return evidence

    def observe(self, text: str, context: Context) -> None:
        self["cells"] += 1
        culture = context.culture
        number = scan_number(text, culture)
        is_price = number and number.sign
        day = None if is_price else scan_date(text, culture.language, culture.territory)
        if day:
            self["date"] += 1
            self["yearless"] += day.yearless
            self["relative"] += day.ago is not None
            self["dotted"] += day.dotted
            self["ambiguous"] += day.ambiguous
            self["dmy"] += bool(day.day_first and not day.month_first)
            self["mdy"] += bool(day.month_first and not day.day_first)
            self._tally(f"label:{day.label}")
        elif number:
            self["."] += number.with_comma is None
            self[","] += number.with_point is None
            self["number"] += 1
            self["bracketed"] += number.bracketed
            self["no price"] += not number.may_be_price
            self._tally(f"unit:{number.unit}")
            self._observe_price(number)
            self._observe_name(text, number)
        elif re.search(r"\d", text):
            self["code" if is_code(text) else "misfit"] += 1
        else:
            self["wordy"] += 1
            self._tally(f"word:{text[:40].lower()}")

    def decide(self, context: Context, known: Format | None = None) -> Format:
        """The format that fits the column. `known` settles what the cells leave open."""
        known = known or Format()
        if not self["cells"] or (self["wordy"] == self["cells"] and self._may_be_blank(known)):
            return known
        if self._fits("date", self["date"]) and self._reads_as_dates():
            return self.as_type("date", context, known)
        if self["code"] or (self["money"] and len(self.periods) > 1) or self._are_names(known):
            return Format()
        if self["money"] * 2 > self["number"]:
            fits = self._fits("money", self["number"] - self["no price"])
            fits = fits and self._are_prices(context, known) and bool(self.price_mark(context))
        else:
            fits = self._fits("number", self._commonest("unit:")[1])
        return self.as_type("number", context, known) if fits else Format()

    def as_type(self, type: FieldType, context: Context, known: Format) -> Format:
        """The format of a column whose type is already chosen."""
        if type == "date":
            relative = self["relative"] > 0
            return Format("date", date_order=self._date_order(context, known), relative=relative)
        if type != "number":
            return Format(type)
        money = self["money"] * 2 > self["number"] and self._are_prices(context, known)
        major = self["minor"] and self._commonest("sign:")[0]
        unit = (major or None) if money else self._commonest("unit:")[0]
        shown = self.price_mark(context) if money else self._shown_mark()
        decimal = shown or known.decimal or context.culture.decimal_mark
        accounting = 0 < self["bracketed"] < self["number"]
        return Format("number", decimal, unit=unit, money=money, accounting=accounting)

    @property
    def periods(self) -> set[str]:
        """The stretches of time that the column's prices are for, such as `day` and `year`."""
        words = {word for unit, _ in self._with_prefix("unit:") for word in unit.split()}
        return {_PERIODS[word] for word in words if word in _PERIODS}

    def price_mark(self, context: Context) -> DecimalMark | None:
        """The decimal mark of a column of prices, or None if they can be read two ways."""
        if shown := self._shown_mark():
            return shown
        marks: list[DecimalMark] = [mark for mark in (".", ",") if self[f"three after {mark}"]]
        if not marks or self[FOR_MACHINES]:
            return "."
        return self._guess_mark(marks[0], context.culture) if len(marks) == 1 else None

    def _shown_mark(self) -> DecimalMark | None:
        """The decimal mark that the digits alone prove in most cells."""
        if self["."] == self[","]:
            return None
        return "." if self["."] > self[","] else ","

    def _guess_mark(self, mark: DecimalMark, culture: Culture) -> DecimalMark | None:
        """The decimal mark of prices like `£1.245`, in which three digits always follow `mark`.

        None if the page and the currency disagree, and the digits do not settle it. The page's
        language is not enough, since many pages declare English whatever they are in.
        """
        other: DecimalMark = "," if mark == "." else "."
        sign = self._commonest("sign:")[0]
        code = currency_code(sign, culture) if sign else ""
        on_page = _is_usual_mark(mark, culture)
        at_home = self._mark_of_currency(code, culture)
        if self["three and a scale"]:
            if not on_page:
                return other
            return None if at_home == other else mark
        digits = get_currency_precision(code) if code.isupper() else 2
        if digits == 3:
            return mark if mark in (".", at_home) else other
        if digits == 0 or not on_page:
            return other
        if self["three ending in 0"] == self[f"three after {mark}"] or self["hundreds"]:
            # They look like thousands: all end in 0, or they stand among prices in the hundreds.
            is_guessed = sign == "$" and not (culture.territory or culture.currencies)
            return other if at_home != mark or is_guessed else None
        if at_home == mark:
            return mark
        return other if at_home == other and not culture.territory else None

    def _mark_of_currency(self, code: str, culture: Culture) -> DecimalMark | None:
        """The decimal mark of those who use the currency."""
        if code == culture.local_currency:
            return culture.decimal_mark
        if home := home_culture(code):
            return home.decimal_mark
        sign_follows = self["sign follows"] * 2 > self["money"]
        return "," if sign_follows or culture.decimal_mark == "," else None

    def _observe_price(self, number: NumberCell) -> None:
        if number.sign:
            self["money"] += 1
            self["sign follows"] += number.sign_follows
            if is_minor(number.sign):
                self["minor"] += 1
                self["short minor"] += number.sign in SHORT_MINOR_UNITS
                self["few pence"] += number.sign == "p" and len(number.digits) < 3
            else:
                self._tally(f"sign:{number.sign}")
        readings = {number.with_point, number.with_comma}
        if len(readings) == 2 and None not in readings:
            self[f"three after {number.digits[-4]}"] += 1
            self["three ending in 0"] += number.digits.endswith("0")
            self["three and a scale"] += number.scaled
        is_in_hundreds = len(number.digits) == 3 and number.digits.isdigit()
        self["hundreds"] += is_in_hundreds and not number.scaled

    def _observe_name(self, text: str, number: NumberCell) -> None:
        if version := _VERSION.fullmatch(text):
            minor = version[1] or ""
            self["version"] += 1
            self["short version"] += len(minor) == 1
            self["round version"] += minor in ("10", "20", "30")
        elif not number.sign and _GRADE.search(text):
            words = UNIT_WORD.findall(_GRADE.sub("", text).lower())
            self["grade"] += not words or not BESIDE_GRADES.isdisjoint(words)

    def _are_names(self, known: Format) -> bool:
        """Whether the numbers only name things: `14K` and `18K`, or `3.9` and `3.10`."""
        if self["grade"] == self["number"] > 0:
            return known.type != "number"
        has_both_lengths = self["short version"] > 0 and self["round version"] > 0
        return self["version"] == self["number"] and has_both_lengths

    def _are_prices(self, context: Context, known: Format) -> bool:
        """`45p` may be pages and `12 ct` a count, unless other cells or the page say otherwise."""
        culture = context.culture
        is_british = "GBP" in (culture.local_currency, *culture.currencies)
        are_pence = is_british and self["few pence"] == self["money"]
        return self["short minor"] < self["money"] or are_pence or known.money

    def _tally(self, key: str) -> None:
        self[key if key in self or len(self) < _MAX_TALLY_KEYS else "overflow"] += 1

    def _with_prefix(self, prefix: str) -> list[tuple[str, int]]:
        return [(key[len(prefix) :], n) for key, n in self.most_common() if key.startswith(prefix)]

    def _commonest(self, prefix: str) -> tuple[str, int]:
        return next(iter(self._with_prefix(prefix)), ("", 0))

    def _may_be_blank(self, known: Format) -> bool:
        return known.type != "string" and len(self._with_prefix("word:")) <= 1

    def _fits(self, kind: str, fitting: int) -> bool:
        """Whether enough cells fit, taking a few recurring words ("n/a") for missing values."""
        if self[AS_DATA]:
            blank = sum(n for word, n in self._with_prefix("word:") if word in PLACEHOLDERS)
            return fitting > 0 and fitting == self["cells"] - blank
        few_words = len(self._with_prefix("word:")) <= _MAX_PLACEHOLDERS and not self["overflow"]
        placeholders = self["wordy"] if few_words else 0
        if kind != "money" and placeholders > 3 * fitting:
            return False
        return fitting > 0 and fitting >= _MIN_SHARE[kind] * (self["cells"] - placeholders)

    def _reads_as_dates(self) -> bool:
        # Words that vary beside a date are data, such as an author, and typing would lose them.
        labelled_alike = sum(n for _, n in self._with_prefix("label:")[:3]) >= 0.9 * self["date"]
        varied = len(self._with_prefix("label:")) > max(1, self["date"] // 3)
        contradicts = min(self["dmy"], self["mdy"]) > 0.05 * self["date"]
        return labelled_alike and not varied and not contradicts and self["yearless"] < self["date"]

    def _date_order(self, context: Context, known: Format) -> DateOrder | None:
        if self["dmy"] or self["mdy"]:
            return "dmy" if self["dmy"] >= self["mdy"] else "mdy"
        if context.date_order:
            return None
        return known.date_order or ("dmy" if self["dotted"] else None)


def _is_usual_mark(mark: DecimalMark, culture: Culture) -> bool:
    """English on a German domain has commas in its thousands, so the language must agree."""
    return culture.decimal_mark == mark and mark in (".", Culture(culture.language).decimal_mark)


def read_number(text: str, context: Context) -> Number | None:
    """The number in a text that has no column to be read with."""
    value = ColumnEvidence.of([text], context).decide(context).convert(text, context)
    return None if isinstance(value, str) else value
