"""Says what each column is about: its topic, what its dates mean, and whether it is a row id."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from gleanery.matching.columns.column import Column, ColumnKind, Role, Topic
from gleanery.matching.columns.headers import header_terms, is_unnamed, other_words
from gleanery.matching.columns.kinds import numbers_rows
from gleanery.matching.values import keys
from gleanery.matching.values.keys import UNKNOWN, Moment
from gleanery.matching.words import FORMALITIES, VALUE_WORDS, plain, words_of

_TOPICS: dict[str, Topic] = {
    **dict.fromkeys(("address", "house", "postcode", "latitude", "longitude"), "place"),
    **dict.fromkeys(("variant", "article", "model"), "variant"),
    **dict.fromkeys(("volatile", "price"), "volatile"),
    "area": "area",
}
_POSTCODE = re.compile(
    r"(?i)[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"
    r"|\d{5}-\d{3,4}|\d{4} (?-i:[A-Z]{2})"
)
_HOUSE_NUMBER = re.compile(r"\d{1,5} ?[A-Za-z]?")
_HOUSE_PART = re.compile(r"\d|\b\w\b")
_FEW_DIGITS = re.compile(r"\d{4,5}")
_REGION = re.compile(r"(?:[^\d,]{3,30}, )?[A-Z]{2}")
_MONEY = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b")
_CENTS = re.compile(r"\d[.,]\d\d$")
_SIZE = re.compile(r"(?i)[\d.,]+ ?(?:[kmgt][bo]|[mc]?l|(?:fl ?)?oz|pack|pk|pcs|ct|mg|mah)")

_UUID = re.compile(r"(?i)\{?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\}?|[\da-f]{24,}")
_SECONDS = re.compile(r"\d:\d\d:(?!00)\d\d")
# Under these headers, 1 2 3 4 are true values, and a number of its own is the thing's.
_OF_THE_THING = frozenset(
    """variant article model house postcode address age phone life year price amount measure
    volatile""".split()
)
_ENOUGH_ROWS = 20

_RESPELT = 1.15  # ways of writing for each name
_REPEATED, _STOCKED = 1.3, 2.5  # rows for each name
_RECENT = 2015
_LATEST_USUAL_BIRTH = 1998


def assign_topics(columns: Sequence[Column]) -> list[Column]:
    """Gives each column a topic. Unheaded columns beside a street are the rest of its address."""
    found = [assign_topic(column) for column in columns]
    for street in [at for at, column in enumerate(found) if column.kind == "address"]:
        has_numbers = found[street].share(re.compile(r"\d").search) >= 0.5
        has_town = False
        for at in (street - 1, *range(street + 1, min(street + 5, len(found)))):
            column = found[at]
            if at < 0 or column.role != "detail" or column.hints:
                continue
            is_short = column.share(_HOUSE_NUMBER.fullmatch) >= 0.8
            is_house = is_short and abs(at - street) == 1 and not has_numbers
            is_postcode = column.kind == "code" and column.share(_FEW_DIGITS.fullmatch) >= 0.8
            if column.topic == "other" and (is_house or (is_postcode and at > street)):
                found[at] = replace(column, kind="code", topic="place")
            elif street < at <= street + 2 and not has_town and _may_be_towns(column):
                found[at], has_town = replace(column, topic="area"), True
    return found


def _may_be_towns(column: Column) -> bool:
    is_short = column.share(lambda value: value.count(" ") <= 1 and len(value) > 3) >= 0.8
    return column.kind == "text" and column.topic == "other" and is_short


def assign_topic(column: Column) -> Column:
    if column.role == "label" or column.topic != "other":
        return column
    if sexes := sexes_in(column):
        return replace(column.rewritten(lambda v: sexes.get(v, "")), kind="text", topic="sex")
    return replace(column, topic=_topic(column))


def _topic(column: Column) -> Topic:
    if column.kind in ("email", "phone", "url"):
        return "contact"
    if column.kind in ("address", "point"):
        return "place"
    if column.kind in ("date", "clock", "long_text") or column.role in ("life", "occasion"):
        is_latest = column.kind == "date" and "changing" in column.hints
        return "volatile" if is_latest else "other"
    if "sex" in column.hints:
        return "sex"
    if column.hints & {"price", "changing"}:
        return "volatile"
    if column.kind == "text" and column.hints & {"maker", "brand", "employer"}:
        return "maker"
    # The last word says most: "address city" is a city, and "state rank" a rank.
    for _, hinted in reversed(header_terms(column.name)):
        if topics := [topic for hint, topic in _TOPICS.items() if hint in hinted]:
            is_unit_of_sale = "house" in hinted and column.share(_HOUSE_PART.search) < 0.3
            return "other" if is_unit_of_sale else topics[0]
    return _topic_of_values(column)


def _topic_of_values(column: Column) -> Topic:
    if column.share(_SIZE.fullmatch) >= 0.6:
        return "variant"
    if column.share(_POSTCODE.fullmatch) >= 0.6:
        return "place"
    if column.kind == "number":
        return "volatile" if column.share(_MONEY.search) >= 0.5 else "other"
    if any(_share_in(column, VALUE_WORDS[name]) >= 0.7 for name in ("colour", "size")):
        return "variant"
    if not column.hints and column.share(_REGION.fullmatch) >= 0.9:
        return "area"
    if "venue" in column.hints and column.kind != "code":
        return "place" if column.role == "identity" else "area" if _is_location(column) else "other"
    return "other"


def _share_in(column: Column, words: frozenset[str]) -> float:
    return column.share(lambda value: plain(value) in words)


def _is_location(column: Column) -> bool:
    """A bare "location" is a town, as in a list of jobs. A "venue" may be a journal."""
    return "event" not in column.hints and "label" not in column.hints


def sexes_in(column: Column) -> dict[str, str]:
    """For a column of sexes, or of titles such as Mr and Mrs, the sex that each stands for."""
    if column.kind != "text" or len(column.tally) > 40:
        return {}
    bare = {value: re.sub(r"\W", "", plain(value)) for value in column.tally}
    spelt = set(bare.values())
    meanings = {
        word: sex
        for sex in ("male", "female")
        for word in VALUE_WORDS[sex] | VALUE_WORDS[f"{sex}_title"]
    }
    if "h" in spelt and "f" not in spelt:
        meanings["m"] = "female"  # hombre and mujer
    if "sra" in spelt:
        meanings["sr"] = "male"
    found = {value: meanings[word] for value, word in bare.items() if word in meanings}
    if "sex" in column.hints:
        unsaid = ("u", "o")
        return {v: found.get(v, v) for v in bare if bare[v] not in unsaid} if found else {}
    known_share = column.share(lambda value: value in found or bare[value] in VALUE_WORDS["title"])
    is_titled = not spelt.isdisjoint(VALUE_WORDS["male_title"] | VALUE_WORDS["female_title"])
    is_both = len(set(found.values())) == 2 and not column.hints & {"variant", "middle"}
    return found if known_share >= 0.9 and (is_titled or is_both) else {}


def mark_unexplained_variants(columns: Sequence[Column]) -> list[Column]:
    """Marks the codes and figures that tell rows of one name apart, under headers that say nothing.

    In a list of goods or devices they are sizes and serial numbers. In a list of people or places,
    or one whose names are written in many ways, they are more often each row's own id or balance.
    """
    label = next((column for column in columns if column.role == "label"), None)
    if label is None or label.kind == "person":
        return list(columns)
    if len(label.tally) - _count_names(label.tally) > len(label.values) - len(label.tally):
        return list(columns)  # a name is more often respelt than repeated
    rows_of_a_name = len(label.values) / max(len(label.tally), 1)
    if _has_contacts(columns) and rows_of_a_name < _STOCKED:
        return list(columns)
    found = []
    for column in columns:
        is_open = column.role == "detail" and not column.hints
        is_id = column is columns[0] and rows_of_a_name < _REPEATED
        if is_open and not is_id and _may_be_variant(assign_topic(column)):
            column = replace(column, topic="variant")
        found.append(column)
    return found


def _may_be_variant(column: Column) -> bool:
    if column.topic != "other":
        return False
    if column.kind == "code":
        is_counter = numbers_rows("", column.values, 1) and column.share(str.isdecimal) > 0.5
        return not is_counter and column.share(_UUID.fullmatch) < 0.7
    if column.kind != "number" or not is_unnamed(column.name):
        return False
    return column.share(_CENTS.search) < 0.6 and not numbers_rows("", column.values, 1)


def drop_row_ids(columns: Sequence[Column], sources: int) -> list[Column]:
    """Drops row ids. An id that sometimes repeats is kept, and counts only where it agrees."""
    kept = []
    for column in columns:
        is_first = column is columns[0]
        if (
            column.role != "detail"
            or column.kind in ("point", "email")
            or column.topic == "variant"
        ):
            kept.append(column)
        elif not _is_upkeep(column) and not _counts_rows(column, sources, is_first=is_first):
            repeats = len(column.values) - len(column.tally)
            if repeats > max(1, 0.1 * len(column.values)) or not _is_id(column):
                kept.append(column)
            elif repeats:
                kind: ColumnKind = "url" if column.kind == "url" else "code"
                kept.append(replace(column, kind=kind, per_row=True))
    return kept


def _is_upkeep(column: Column) -> bool:
    """Whether it is about the record, as "created at" is and "registered address" is not."""
    if "upkeep" not in column.hints or column.hints & {"address", "postcode", "area", "phone"}:
        return False
    is_author = other_words(column.name, "upkeep")[-1:] == ("by",)
    return is_author or column.kind in ("date", "year", "clock", "number", "code")


def _counts_rows(column: Column, sources: int, *, is_first: bool) -> bool:
    if column.hints & _OF_THE_THING or column.kind == "phone":
        return False
    is_headed = is_first or column.hints & {"id", "number"}
    if column.kind == "number" and not is_headed and len(column.cells) < _ENOUGH_ROWS:
        return False  # four flats may well have one, two, three and four rooms
    return numbers_rows(column.name if _is_short(column) else "", column.values, sources)


def _is_short(column: Column) -> bool:
    return column.share(lambda value: " " in value) < 0.5


def _is_id(column: Column) -> bool:
    if column.kind == "url":
        return _are_pages_of_few_sites(column)
    if column.kind == "date":
        return column.share(_SECONDS.search) > 0.7
    if column.share(_UUID.fullmatch) > 0.7:
        return True
    if column.hints & _OF_THE_THING or column.kind == "phone" or not _is_short(column):
        return False
    is_serial = "number" in column.hints and column.share(lambda value: len(value) >= 4) > 0.5
    if "id" in column.hints or (is_serial and "code" not in column.hints):
        return "official" not in column.hints
    is_long = len(column.cells) >= _ENOUGH_ROWS and column.filled == 1
    is_unique = len(column.tally) == len(column.cells)
    return column.kind == "code" and not column.hints and is_long and is_unique


def _are_pages_of_few_sites(column: Column) -> bool:
    """True of the links in a scraped listing, but not of a column with each firm's own site."""
    pages = [found[1] for value in column.sample if (found := keys.site_and_page(value))]
    hosts = Counter(page.partition("/")[0] for page in pages)
    is_deep = sum("/" in page or "?" in page for page in pages) >= 0.9 * len(pages)
    return is_deep and len(hosts) <= max(2, len(pages) / 5) and len(hosts) < len(pages)


def mark_event_dates(columns: list[Column]) -> list[Column]:
    """Marks the date, time and venue that identify an event, or a payment's date and amount."""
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
    """Whether each row is a payment. If it has contact details, it is a customer instead."""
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
    """Whether an invoice or order number comes before the name, so that each row is a payment.

    Not if no number repeats and the names are written in many ways: then it is a list of names.
    """
    for column in takewhile(lambda one: one.role != "label", columns):
        is_number = column.kind == "code" or column.hints & {"id", "number"}
        if "payment" in column.hints and is_number and column.variety > 0.5:
            return len(column.tally) < len(column.values) or not _has_respelt_names(columns)
    return False


def _has_respelt_names(columns: Sequence[Column]) -> bool:
    written = {name for column in columns if column.role == "label" for name in column.tally}
    return len(written) > _RESPELT * _count_names(written)


def _count_names(written: Iterable[str]) -> int:
    return len({frozenset(words_of(name)) - FORMALITIES for name in written})


def _is_of_people(columns: Sequence[Column]) -> bool:
    return any(column.kind == "person" and column.role == "label" for column in columns)


def _is_of_parties(columns: Sequence[Column]) -> bool:
    """Whether the names are of people, suppliers or customers, whose rows a date must not part."""
    is_party = any(c.role == "label" and c.hints & {"party", "person"} for c in columns)
    return is_party or _is_of_people(columns)


def _has_contacts(columns: Sequence[Column]) -> bool:
    return any(column.kind in ("email", "phone", "address") for column in columns)


def _as_birth_or_visit(column: Column, columns: Sequence[Column]) -> Column:
    """Marks a date as a birth, which is fixed, or as a visit or purchase, which may differ."""
    if column.role != "detail" or "fixed" in column.hints:
        return column
    is_unexplained = column.hints <= {"date", "when"}
    if _is_of_people(columns) and is_unexplained and all(c.role != "life" for c in columns):
        years = sorted(moment.year for value in column.sample if (moment := keys.moment_of(value)))
        early, middle = years[len(years) // 10], years[len(years) // 2]
        if early > 0 and middle < _LATEST_USUAL_BIRTH and years[-1] - early >= 20:
            return replace(column, role="life")
    if column.hints & {"visit", "payment"} or _is_of_people(columns) or _has_contacts(columns):
        return replace(column, topic="volatile")
    return column
