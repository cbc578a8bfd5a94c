"""Says what a column is about, and drops those that are only about the row, such as ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gleanery.matching.columns.column import Column, ColumnKind, Topic
from gleanery.matching.columns.headers import header_terms, other_words
from gleanery.matching.columns.kinds import numbers_rows
from gleanery.matching.values import keys
from gleanery.matching.words import VALUE_WORDS, plain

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
_SIZE = re.compile(r"(?i)[\d.,]+ ?(?:[kmgt][bo]|[mc]?l|(?:fl ?)?oz|pack|pk|pcs|ct|mg|mah)")

_UUID = re.compile(r"(?i)\{?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\}?|[\da-f]{24,}")
_SECONDS = re.compile(r"\d:\d\d:(?!00)\d\d")
# Under these headers, 1 2 3 4 are true values, and a number of its own is the thing's.
_OF_THE_THING = frozenset(
    """variant article model house postcode address age phone life year price amount measure
    volatile""".split()
)
_ENOUGH_ROWS = 20


def assign_topics(columns: Sequence[Column]) -> list[Column]:
    """With no header to go by, what stands beside a street is the rest of its address."""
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
    is_known = (
        column.share(lambda value: value in found or bare[value] in VALUE_WORDS["title"]) >= 0.9
    )
    is_titled = not spelt.isdisjoint(VALUE_WORDS["male_title"] | VALUE_WORDS["female_title"])
    is_both = len(set(found.values())) == 2 and not column.hints & {"variant", "middle"}
    return found if is_known and (is_titled or is_both) else {}


def drop_row_ids(columns: Sequence[Column], sources: int) -> list[Column]:
    """An id that never repeats is dropped. One that now and then does is kept for when it does."""
    kept = []
    for column in columns:
        if column.role != "detail" or column.kind in ("point", "email"):
            kept.append(column)
        elif not _is_upkeep(column) and not _counts_rows(
            column, sources, is_first=column is columns[0]
        ):
            repeats = len(column.values) - len(column.tally)
            if repeats > max(1, 0.1 * len(column.values)) or not _is_id(column):
                kept.append(column)
            elif repeats:
                kind: ColumnKind = "url" if column.kind == "url" else "code"
                kept.append(replace(column, kind=kind, per_row=True))
    return kept


def _is_upkeep(column: Column) -> bool:
    """Such as "created at" and "updated by", but not "registered address"."""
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
    return (
        column.kind == "code"
        and not column.hints
        and is_long
        and len(column.tally) == len(column.cells)
    )


def _are_pages_of_few_sites(column: Column) -> bool:
    """As the links of a scraped listing are. Each firm's own site is no id."""
    pages = [found[1] for value in column.sample if (found := keys.site_and_page(value))]
    hosts = Counter(page.partition("/")[0] for page in pages)
    is_deep = sum("/" in page or "?" in page for page in pages) >= 0.9 * len(pages)
    return is_deep and len(hosts) <= max(2, len(pages) / 5) and len(hosts) < len(pages)
