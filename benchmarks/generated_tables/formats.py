"""How one system exports its rows: headers, case, and the form of dates, phones and money."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from random import Random

from .vocabulary import LANGUAGES, read_lists

# Numbers are made with ten digits; French and Spanish ones have nine.
PHONES = {
    "en": ["({}) {}-{}", "{}-{}-{}", "{}{}{}", "+1 {} {} {}", "{}.{}.{}"],
    "de": ["0{} {}{}", "0{}/{}{}", "+49 {} {}{}", "(0{}) {}-{}"],
    "fr": ["0{} {:.2} {}", "0{}{:.2}{}", "+33 {} {:.2} {}"],
    "es": ["{} {:.2} {}", "{}{:.2}{}", "+34 {} {:.2} {}"],
}
DATES = {
    "en": ["%Y-%m-%d", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y"],
    "de": ["%d.%m.%Y", "%Y-%m-%d"],
    "fr": ["%d/%m/%Y", "%Y-%m-%d"],
    "es": ["%d/%m/%Y", "%d-%m-%Y", "%Y-%m-%d"],
}
CASES: list[Callable[[str], str]] = [str, str.upper, str.lower]
TRUTHS = [("Yes", "No"), ("Y", "N"), ("1", "0"), ("true", "false"), ("x", "")]


def draw_date(rng: Random, year: int, years: int = 1) -> date:
    return date(year, 1, 1) + timedelta(rng.randrange(365 * years))


class Style:
    """The habits of one source. Values come in as ISO dates, bare digits and plain decimals."""

    def __init__(self, rng: Random, language: str) -> None:
        self.case = rng.choices(CASES, [15, 3, 2])[0]
        self.phone = rng.choice(PHONES[language])
        self.date = rng.choice(DATES[language])
        self.money = rng.choice(["{}", "${}", "{} USD"] if language == "en" else ["{}", "{} €"])
        self.decimal_mark = "." if language == "en" else rng.choice(".,")
        self.truths = rng.choice(TRUTHS)
        self.blank = rng.choices(["", "N/A", "-", "NULL"], [30, 1, 1, 1])[0]

    def write(self, column: str, value: str) -> str:
        if not value:
            return self.blank
        if column.endswith(("phone", "mobile", "fax")):
            return self.phone.format(value[:3], value[3:6], value[6:])
        if column in ("price", "amount"):
            return self.money.format(value.replace(".", self.decimal_mark))
        if value in ("True", "False"):
            return self.truths[value == "False"]
        if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return date.fromisoformat(value).strftime(self.date)
        return value if column.endswith(("website", "url")) else self.case(value)


def choose_headers(rng: Random, columns: Sequence[str], language: str) -> list[str]:
    """A header for each column: clear, in the table's language, cryptic or only a number."""
    manner = rng.choices(["clear", "snake", "cryptic", "numbered"], [10, 5, 2, 3])[0]
    if manner == "numbered":
        pattern = rng.choice(["col{}", "Field {}", "V{}"])
        return [pattern.format(n + 1) for n in range(len(columns))]
    translated = language != "en" and rng.random() < 0.8
    headers: list[str] = []
    for column in columns:
        header = column.replace("_", " ").title()
        if known := read_lists("headers").get(column):
            header = known[LANGUAGES.index(language) - 1] if translated else rng.choice(known[3:])
        if manner == "snake":
            header = re.sub(r"\W+", "_", header.lower())
        elif manner == "cryptic":
            header = re.sub(r"\B[AEIOU]|\W", "", header.upper())[:6]
        headers.append(f"{header}_{len(headers)}" if header in headers else header)
    return headers
