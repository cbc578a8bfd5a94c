"""Reads a column of dates or times, using the whole column where one cell is ambiguous."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from gleanery.core.values.dates.calendars import full_year
from gleanery.matching.arrays import Ints
from gleanery.matching.columns.column import Cell, Column, merge_columns
from gleanery.matching.columns.headers import other_words
from gleanery.matching.values import keys
from gleanery.matching.values.keys import UNKNOWN, Moment

SHORT_YEAR = re.compile(r"['’]?(\d\d)")
DAY_NUMBER = re.compile(r"[1-6]\d{4}(?:\.\d+)?")
"""A date as a spreadsheet counts it."""

DAY_ZERO = date(1899, 12, 30)
RUN_TOGETHER = re.compile(r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$")

_DAY = 1440
_WIDEST_OFFSET = 14 * 60
_MAX_OFFSETS = 3
_MAX_NAMESAKES = 20

_SMALL = re.compile(r"(\d\d?)(?:\.0)?")


def read_moments(column: Column) -> list[Moment]:
    """The moment in each of the column's different cells."""
    day_first = column.kind == "date" and _day_comes_first(column)
    cells = column.distinct[0]
    moments = [_read(cell[0], column, day_first) if cell else Moment() for cell in cells]
    if column.role == "life":
        now = datetime.now(UTC).year  # "3/4/55" is no birth in 2055
        moments = [m._replace(year=m.year - 100) if now < m.year < 2069 else m for m in moments]
    return moments


def _read(text: str, column: Column, day_first: bool) -> Moment:
    if column.kind == "clock":
        return keys.clock_of(text) or keys.year_of(text) or Moment()
    if column.kind == "year":
        short = SHORT_YEAR.fullmatch(text)
        return Moment(full_year(short[1])) if short else keys.year_of(text) or Moment()
    if DAY_NUMBER.fullmatch(text):
        day = DAY_ZERO + timedelta(int(float(text)))
        return Moment(day.year, day.month, day.day, round(float(text) % 1 * _DAY) or UNKNOWN)
    return keys.moment_of(text, day_first=day_first) or keys.year_of(text) or Moment()


def _day_comes_first(column: Column) -> bool:
    lead = 0
    for value in column.sample:
        if (moment := keys.moment_of(value)) and moment.day > 12:
            lead += value.startswith(str(moment.day))
            lead -= value.lstrip("0").startswith((f"{moment.month}/", f"{moment.month}-"))
    return lead >= 0


def local_offsets(column: Column, moments: Sequence[Moment], names: Ints) -> list[int]:
    """How many minutes local times may be ahead of those in UTC, likeliest first."""
    offsets = [_offset(moment) for moment in moments]
    if 0 not in offsets:
        return []
    votes = Counter(offset for offset in offsets if offset)
    if not votes:
        votes = _gaps_between_namesakes(moments, column.distinct[1], names)
    ranked = sorted(votes, key=lambda offset: (-votes[offset], offset))[:_MAX_OFFSETS]
    # Summer time is an hour off. Any other zone has to be nearly as common as the first.
    kept = [
        offset
        for offset in ranked
        if votes[offset] * (10 if abs(offset - ranked[0]) == 60 else 2) > votes[ranked[0]]
    ]
    return [offset for offset in kept if offset]


def in_zone(moment: Moment, offset: int) -> Moment:
    """A time in UTC as the clocks of a zone show it. Any other stays as it is."""
    if _offset(moment) != 0:
        return moment
    days, minute = divmod(moment.instant + offset, _DAY)
    day = date.fromordinal(min(max(days - 1, 1), date.max.toordinal()))
    return Moment(day.year, day.month, day.day, minute, moment.instant)


def _wall_minutes(moment: Moment) -> int | None:
    if not (moment.year > 0 and 1 <= moment.month <= 12 and moment.day > 0):
        return None
    days = date(moment.year, moment.month, 1).toordinal() + moment.day
    return days * _DAY + max(moment.minute, 0)


def _offset(moment: Moment) -> int | None:
    wall = None if moment.instant == UNKNOWN else _wall_minutes(moment)
    return None if wall is None else wall - moment.instant


def _gaps_between_namesakes(moments: Sequence[Moment], which: Ints, names: Ints) -> Counter[int]:
    """For each gap between a local time and one in UTC, the number of names that show it."""
    listed = defaultdict(set)
    for name, cell in zip(names.tolist(), which.tolist(), strict=True):
        listed[name].add(moments[cell])
    votes: Counter[int] = Counter()
    for group in listed.values():
        if 1 < len(group) <= _MAX_NAMESAKES:
            local = [_wall_minutes(m) for m in group if m.instant == UNKNOWN != m.minute]
            instants = [m.instant for m in group if m.instant != UNKNOWN]
            gaps = {wall - instant for wall in local if wall for instant in instants}
            votes.update(gap for gap in gaps if abs(gap) <= _WIDEST_OFFSET and not gap % 30)
    return votes


def separate_date_digits(column: Column) -> Column:
    """03142020 under a date's header is 03/14/2020."""
    if not column.hints & {"date", "life"} or column.share(RUN_TOGETHER.fullmatch) < 0.9:
        return column
    return column.rewritten(lambda value: RUN_TOGETHER.sub(r"\1/\2/\3", value))


def join_date_parts(columns: list[Column]) -> list[Column]:
    for year in [column for column in columns if column.kind == "year"]:
        owner = other_words(year.name, "year", "when")
        month, day = (_part(columns, hint, owner) for hint in ("month", "day"))
        if month and day:
            cells = list(map(_date, year.cells, month.cells, day.cells))
            whole = Column(" ".join([*owner, "date"]), "date", year.role, cells)
            columns = merge_columns(columns, [year, month, day], whole)
    return columns


def _part(columns: list[Column], hint: str, owner: tuple[str, ...]) -> Column | None:
    """The column of months or days that goes with the year of this owner, such as "birth"."""
    for column in columns:
        # "Birth day" is read as the one word "birthday".
        owners = (owner, ()) if "life" in column.hints else (owner,)
        is_headed = hint in column.hints and other_words(column.name, hint, "when") in owners
        if is_headed and column.share(_SMALL.fullmatch) >= 0.7:
            return column
    return None


def _date(year: Cell, month: Cell, day: Cell) -> Cell:
    """An ISO date with as many parts as are given: 2020, 2020-03 or 2020-03-14."""
    moment = keys.year_of(year[0]) if year else None
    if moment is None:
        return year
    parts = [f"{moment.year:04}", _small_number(month), _small_number(day)]
    return ("-".join(parts[: parts.index("")] if "" in parts else parts),)


def _small_number(cell: Cell) -> str:
    found = _SMALL.fullmatch(cell[0]) if cell else None
    return f"{int(found[1]):02}" if found and int(found[1]) else ""
