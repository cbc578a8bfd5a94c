"""Reads a list's columns: their topic, their form, their tokens, and their dates in one format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise, product
from typing import Literal, cast, get_args

from gleanery.core.text import fold_key
from gleanery.matching.columns.column import Column, sample_of
from gleanery.matching.columns.headers import hints, other_words
from gleanery.matching.columns.kinds import infer_kind, numbers_rows
from gleanery.matching.columns.topics import assign_topic
from gleanery.matching.values import keys
from gleanery.matching.values.coordinates import join_coordinates
from gleanery.matching.values.dates import DAY_ZERO, RUN_TOGETHER
from gleanery.matching.values.keys import UNKNOWN
from gleanery.matching.words import words_of

# A header with several hints is about the first of them: "company phone" is a phone.
_TOPICS = """email url phone latitude longitude postcode house city region country sex life age
upkeep given middle family suffix price amount article id code duration year address brand
model variant employer person parent venue thing label start when prose""".split()
NAME_PARTS = frozenset({"given", "middle", "family"})
NAMES = frozenset({"label", "thing", "person", "employer"})
PLACES = frozenset({"house", "postcode", "city", "region", "country"})
_RELATED = [
    *({"label", other} for other in ("thing", "person", "employer", "venue")),
    *({"when", other} for other in ("start", "year")),
    {"thing", "employer"},
    {"model", "article"},
]

Form = Literal["words", "email", "url", "phone", "date", "year", "clock", "number", "code", "id"]
Tokens = frozenset[str]

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")
_LONG_NUMBER = re.compile(r"\d{8,}|(?:\d[ -]?){10,}")
_LOCAL_DIGITS = 7  # of a phone number, whatever codes are written before them
_LONG_ID = 8  # two lists do not give out an id of this length twice by chance
_MAX_TOKENS = 40

_FULL_YEAR = re.compile(r"\d{4}")
_DAY_COUNT = re.compile(r"[1-4]\d{4}")


@lru_cache(maxsize=4096)
def topic_of(header: str) -> str | None:
    hinted = hints(header)
    if hinted >= {"thing", "prose"}:
        return "prose"
    return next((topic for topic in _TOPICS if topic in hinted), None)


def header_likeness(first: str, second: str) -> float:
    """1 for the same header, less for one of the same meaning, and least for a part of it."""
    a, b = fold_key(first), fold_key(second)
    if _is_placeholder(a) or _is_placeholder(b):
        return 0
    if a == b:
        return 1
    topics = topic_of(first), topic_of(second)
    is_within = min(len(a), len(b)) >= 3 and (a in b or b in a)
    if topics[0] and topics[0] == topics[1]:
        return 0.8 if is_within else 0.7
    if set(topics) in _RELATED:
        return 0.6
    if set(topics) & {"given", "family"} and set(topics) & {"label", "person"}:
        return 0.5
    return 0.5 if is_within and not all(topics) else 0


def _is_placeholder(header: str) -> bool:
    stem = header.rstrip("0123456789")
    return stem != header and stem in ("", "c", "f", "v", "x", "col", "column", "field", "unnamed")


@dataclass(eq=False)
class ListField:
    """Usually one column. A date may be made of three, and a point is read as two fields."""

    owner: int
    """The number of its list."""
    columns: tuple[str, ...]
    header: str
    form: Form
    texts: list[str]
    """One for each row of its list."""
    place: int = 0
    """Its index among its list's columns."""
    prefixes: Tokens = frozenset()
    """The tokens that all of its codes share, such as the K of K1042."""
    repeats: tuple[str, ...] = ()
    """The columns of its list that were set aside, since they hold only parts of it."""

    def __post_init__(self) -> None:
        self._tokens: dict[str, Tokens] = {"": frozenset()}

    def tokens(self, row: int) -> Tokens:
        text = self.texts[row]
        if text not in self._tokens:
            self._tokens[text] = frozenset(_tokens_of(text, self.form)) - self.prefixes
        return self._tokens[text]


def read_fields(owner: int, columns: Sequence[Column]) -> list[ListField]:
    fields = [
        replace(one, place=place)
        for place, column in enumerate(columns)
        for one in _read_column(owner, column)
    ]
    _mark_name_parts(fields)
    return fields


def _read_column(owner: int, column: Column) -> list[ListField]:
    name = column.name
    if (points := join_coordinates([column])[0]).kind == "point":
        halves = [[cell[half] if cell else "" for cell in points.cells] for half in (0, 1)]
        headed = zip(("latitude", "longitude"), halves, strict=True)
        return [ListField(owner, (name,), header, "number", texts) for header, texts in headed]
    form = _form_of(column)
    if form == "words" and (sexes := assign_topic(column)).topic == "sex" and sexes.values:
        return [ListField(owner, (name,), "sex", form, [" ".join(cell) for cell in sexes.cells])]
    texts = [", ".join(cell) for cell in column.cells]
    if form == "number" and _has_decimal_commas(column.sample):
        texts = [text.replace(".", "").replace(",", ".") for text in texts]
    prefixes: Tokens = frozenset()
    if form == "code" and len(set(column.sample)) > 2:
        prefixes = frozenset.intersection(*(frozenset(words_of(v)) for v in column.sample))
    return [ListField(owner, (name,), name, form, texts, prefixes=prefixes)]


def _mark_name_parts(fields: Sequence[ListField]) -> None:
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
    kind = infer_kind(unheaded)
    form = cast(Form, kind) if kind in get_args(Form) else "words"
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
    """Whether they are ascending numbers, as row numbers are even after some rows were deleted."""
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


def unify_dates(lists: Sequence[list[ListField]]) -> None:
    """Rewrites the date fields as ISO dates, and joins a day, a month and a year into one."""
    if any(field.form == "date" for fields in lists for field in fields):
        for field in (f for fields in lists for f in fields if f.form in ("code", "number")):
            _read_numbers_as_dates(field)
    dated = [field for fields in lists for field in fields if field.form == "date"]
    known = {field: _read(sample_of(field.texts) + field.texts[:2000], True, 0) for field in dated}
    known |= {f: f.texts[:2000] for fields in lists for f in fields if f.form == "year"}

    def elsewhere(owner: int) -> set[str]:
        return {text[:10] for f in known if f.owner != owner for text in known[f] if text}

    for field in dated:
        field.texts = _best_reading(field.texts, elsewhere(field.owner))
    for owner, fields in enumerate(lists):
        if any(field.owner != owner for field in dated):
            _join_date_parts(fields, elsewhere(owner))


def with_clock(day: str, clock: str) -> str:
    moment = keys.clock_of(clock)
    if moment is None or not re.fullmatch(r"\d{4}-\d\d-\d\d", day):
        return day
    return f"{day}T{moment.minute // 60:02}:{moment.minute % 60:02}"


def _read_numbers_as_dates(field: ListField) -> None:
    """Such as 24121980, or a spreadsheet's count of days under a header that says it is a date."""
    values = sample_of([text for text in field.texts if text])

    def mostly(pattern: re.Pattern[str]) -> bool:
        return sum(bool(pattern.fullmatch(value)) for value in values) >= 0.9 * len(values)

    is_hinted = bool(hints(field.header) & {"when", "life", "start", "loose"})
    if mostly(RUN_TOGETHER) and (is_hinted or len(set(values)) >= 5):
        field.texts = [RUN_TOGETHER.sub(r"\1/\2/\3", text) for text in field.texts]
    elif is_hinted and mostly(_DAY_COUNT):
        field.texts = [
            str(DAY_ZERO + timedelta(int(text))) if _DAY_COUNT.fullmatch(text) else ""
            for text in field.texts
        ]
    else:
        return
    field.form, field.prefixes = "date", frozenset()


def _best_reading(texts: Sequence[str], others: Collection[str]) -> list[str]:
    """ISO dates. Day or month comes first as the column shows, or else as fits the other lists."""
    lead = 0
    for text in set(texts):
        if found := re.search(r"(?<![\d./-])(\d\d?)[./-] ?(\d\d?)[./-] ?\d\d", text):
            lead += (int(found[1]) > 12) - (int(found[2]) > 12)
    years = [int(text[:4]) for text in others if _FULL_YEAR.match(text)]
    latest = max(years, default=0)
    if lead:
        return _read(texts, lead > 0, latest)
    trials = {order: _read(texts[:2000], order, latest) for order in (True, False)}
    day_first = max(trials, key=lambda order: sum(text[:10] in others for text in trials[order]))
    return _read(texts, day_first, latest)


def _read(texts: Sequence[str], day_first: bool, latest: int) -> list[str]:
    written = {text: _iso(text, day_first, latest) for text in set(texts)}
    return [written[text] for text in texts]


def _iso(text: str, day_first: bool, latest: int) -> str:
    """A year of two digits is put in the century of the `latest` year known."""
    if not text or re.match(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d(?!.*[mM]))", text):
        return text
    moment = keys.moment_of(text, day_first=day_first)
    if moment is None or UNKNOWN in (moment.year, moment.month):
        return text
    year = moment.year
    if latest and str(year) not in text and year > latest + 10:
        year -= 100
    if moment.day == UNKNOWN:
        return f"{year:04}-{moment.month:02}"
    day = f"{year:04}-{moment.month:02}-{moment.day:02}"
    if moment.minute == UNKNOWN:
        return day
    return f"{day}T{moment.minute // 60:02}:{moment.minute % 60:02}"


def _join_date_parts(fields: list[ListField], others: Collection[str]) -> None:
    years = [field for field in fields if field.form == "year"]
    numbers = {field: found for field in fields if years and (found := _day_numbers(field))}
    months = [field for field in numbers if max(numbers[field]) <= 12]
    trials = []
    for parts in product(years, months, numbers):
        year, month, day = parts
        if month is day or (len(day.texts) > 30 and max(numbers[day]) <= 12):
            continue
        texts = list(map(_date_of_parts, year.texts, numbers[month], numbers[day]))
        places = [fields.index(part) for part in parts]
        spread = max(places) - min(places)
        known = sum(text in others for text in texts)
        if known or spread == 2:
            headed = ("month" in hints(month.header)) + ("day" in hints(day.header))
            trials.append((headed, known, -spread, parts, texts))
    if trials:
        *_, parts, texts = max(trials, key=lambda trial: trial[:3])
        columns = tuple(field.header for field in fields if field in parts)
        header = " ".join([*other_words(parts[0].header, "year", "when"), "date"])
        joined = ListField(parts[0].owner, columns, header, "date", texts, parts[0].place)
        fields[fields.index(parts[0])] = joined
        fields[:] = [field for field in fields if field not in parts]
        _join_date_parts(fields, others)


def _date_of_parts(year: str, month: int, day: int) -> str:
    return f"{year}-{month:02}-{day:02}" if year.isdecimal() and month and day else year


def _day_numbers(field: ListField) -> list[int]:
    """The field's days or months, with 0 for a blank. Empty if it holds anything else."""
    numbers = {"": 0}
    for text in field.texts:
        if text not in numbers:
            if text.isdecimal() and len(text) <= 2 and int(text) <= 31:
                numbers[text] = int(text)
            elif text.rstrip(".").isalpha() and (moment := keys.moment_of(f"1 {text} 2000")):
                numbers[text] = moment.month
            else:
                return []
    return [numbers[text] for text in field.texts]
