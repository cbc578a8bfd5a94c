"""Decides what a table's dates mean: which event or payment a row is, or only when it was seen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from gleanery.matching.columns.column import Column, Role
from gleanery.matching.columns.headers import other_words
from gleanery.matching.values import keys
from gleanery.matching.values.keys import UNKNOWN, Moment
from gleanery.matching.words import FORMALITIES, words_of

_RESPELT = 1.15  # ways of writing for each name
_RECENT = 2015
_LATEST_USUAL_BIRTH = 1998


def mark_event_dates(columns: list[Column]) -> list[Column]:
    """In a table of events or payments, one date, time and venue say which one is meant."""
    dates = [c for c in columns if c.kind == "date" and c.role == "detail"]
    chosen = [column for column in dates if _is_occasion(column, columns)]
    if not chosen:
        return [_as_birth_or_visit(c, columns) if c.kind == "date" else c for c in columns]
    day = max(chosen, key=lambda c: ("upkeep" not in c.hints, c.filled > 0.5, "start" in c.hints))
    clocks = [c for c in columns if c.kind == "clock" and not c.hints & {"loose", "upkeep"}]
    roles: dict[str, Role] = {column.name: "occasion" for column in (day, *clocks[:1])}
    identifies = _is_amount if _is_of_payments(day, columns) else _is_venue
    if identity := next(filter(identifies, columns), None):
        roles[identity.name] = "identity"
    return [replace(column, role=roles.get(column.name, column.role)) for column in columns]


def _is_amount(column: Column) -> bool:
    return column.kind == "number" and "amount" in column.hints


def _is_venue(column: Column) -> bool:
    is_text = (column.role, column.kind) == ("detail", "text")
    return is_text and "venue" in column.hints and not column.hints & {"sort", "region", "country"}


def _is_occasion(column: Column, columns: Sequence[Column]) -> bool:
    if column.hints & {"loose", "changing", "visit"}:
        return False
    moments = [moment for value in column.sample if (moment := keys.moment_of(value))]
    if sum(moment.day == UNKNOWN for moment in moments) > len(moments) / 2:
        return False
    if _is_of_payments(column, columns):
        return True
    hinted = {hint for other in columns for hint in other.hints}
    if "upkeep" in column.hints or any(other.role == "life" for other in columns):
        return False
    if "event" in hinted and not other_words(column.name, "when", "start", "event", "unnamed"):
        return "work" not in hinted or "event" in column.hints or "venue" in hinted
    if _is_of_people(columns) or hinted & {"work", "job", "brand", "visit"}:
        return False
    return _has_start_times(moments, columns) or _is_day_of_event(column, moments, columns)


def _has_start_times(moments: Sequence[Moment], columns: Sequence[Column]) -> bool:
    """Events start at round times, which timestamps do not."""
    times = [moment.minute for moment in moments if moment.minute != UNKNOWN]
    are_round = sum(minute % 5 == 0 for minute in times) > 0.7 * len(times) > 0
    return are_round or any(c.kind == "clock" and "start" in c.hints for c in columns)


def _is_day_of_event(column: Column, moments: Sequence[Moment], columns: Sequence[Column]) -> bool:
    """For a bare "date" with no time, in a table that is not plainly of events."""
    hinted = {hint for other in columns for hint in other.hints}
    if not column.hints or other_words(column.name, "when", "start"):
        return False
    has_venue = any("venue" in other.hints and other.kind == "text" for other in columns)
    if _has_contacts(columns) and not has_venue:
        return False
    if "amount" in hinted and _is_of_parties(columns):
        return False
    is_recent = sum(not UNKNOWN < m.year < _RECENT for m in moments) >= len(moments) / 2
    return is_recent or has_venue or "start" in hinted


def _is_of_payments(date: Column, columns: Sequence[Column]) -> bool:
    """A list of customers with their addresses is about customers, whatever they bought."""
    if "upkeep" not in date.hints and other_words(date.name, "when", "payment", "unnamed"):
        return False
    is_headed = any("payment" in c.hints and "changing" not in c.hints for c in columns)
    has_amount = any(map(_is_amount, columns))
    if _has_contacts(columns) or any(column.role == "life" for column in columns):
        return False
    if _is_of_parties(columns) and not _is_keyed_by_payment(columns):
        return False
    if "upkeep" in date.hints:
        return is_headed and has_amount
    return has_amount or "payment" in date.hints


def _is_keyed_by_payment(columns: Sequence[Column]) -> bool:
    """Whether an invoice's or order's number comes before the name, and so is what rows are of.

    If no number repeats while the names are written in many ways, the names are what repeats.
    """
    for column in takewhile(lambda one: one.role != "label", columns):
        is_number = column.kind == "code" or column.hints & {"id", "number"}
        if "payment" in column.hints and is_number and column.variety > 0.5:
            return len(column.tally) < len(column.values) or not _has_respelt_names(columns)
    return False


def _has_respelt_names(columns: Sequence[Column]) -> bool:
    written = {name for column in columns if column.role == "label" for name in column.tally}
    distinct = {frozenset(words_of(name)) - FORMALITIES for name in written}
    return len(written) > _RESPELT * len(distinct)


def _is_of_people(columns: Sequence[Column]) -> bool:
    return any(column.kind == "person" and column.role == "label" for column in columns)


def _is_of_parties(columns: Sequence[Column]) -> bool:
    """Payments to named suppliers may be read as a list of suppliers, which a veto would forbid."""
    is_party = any(c.role == "label" and c.hints & {"party", "person"} for c in columns)
    return is_party or _is_of_people(columns)


def _has_contacts(columns: Sequence[Column]) -> bool:
    return any(column.kind in ("email", "phone", "address") for column in columns)


def _as_birth_or_visit(column: Column, columns: Sequence[Column]) -> Column:
    """A firm or a customer has many inspections and purchases, but was founded or born once."""
    if column.role != "detail" or "fixed" in column.hints:
        return column
    is_unexplained = column.hints <= {"date", "when"}
    if _is_of_people(columns) and is_unexplained and all(c.role != "life" for c in columns):
        years = sorted(moment.year for value in column.sample if (moment := keys.moment_of(value)))
        early, middle = years[len(years) // 10], years[len(years) // 2]
        if early > 0 and middle < _LATEST_USUAL_BIRTH and years[-1] - early >= 20:
            return replace(column, role="life")
    is_visit = (
        column.hints & {"visit", "payment"} or _is_of_people(columns) or _has_contacts(columns)
    )
    return replace(column, topic="volatile") if is_visit else column
