"""From every value in the markup to the columns that a person would want."""

import re
from dataclasses import replace
from itertools import pairwise

from gleanery.core.entities.status import read_notice
from gleanery.extract.listing.columns import Column
from gleanery.extract.listing.naming import is_former_price, name_in_markup
from gleanery.extract.listing.slots import link_shape
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import HEADINGS, Element, Item, is_styling

_CONTROL = re.compile(
    r"cart|basket|wishlist|compare|share|social|facebook|twitter|vote|login|btn|button|"
    r"sr-only|screen-?reader|visually-?hidden|tooltip|action",
    re.I,
)
_DECORATION = re.compile(r"icon|sprite|arrow|star|rating|bullet|smil|emoji|flag|button|btn", re.I)
_INTRODUCTION = re.compile(r"(?:[:：]|\b(?:by|von|par|por|door|at|in|on|from))$", re.I)
_FACTS = "author artist brand company location venue category availability status year".split()
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|zip|mp3)\b|^mailto:|^tel:", re.I)


def merge_variants(columns: list[Column]) -> list[Column]:
    """Join columns that are one field in different markup, such as a price and a sale price."""
    merged: dict[int, Column] = {}
    for position, column in sorted(enumerate(columns), key=lambda pair: -len(pair[1].values)):
        twin = next((at for at, kept in merged.items() if _are_variants(kept, column)), None)
        if twin is None:
            merged[position] = column
        else:
            merged[twin] = joined(merged[twin], column)
    return [merged[position] for position in sorted(merged)]


def with_fallback_price(columns: list[Column]) -> list[Column]:
    """Where only some items have a special price, the others' regular price is their price."""
    prices = [column for column in columns if column.holds_prices]
    regular = next((c for c in prices if is_former_price(c) and not c.within(*STRUCK_TAGS)), None)
    current = next((c for c in prices if not is_former_price(c)), None)
    if regular is None or current is None or regular.values.keys() <= current.values.keys():
        return columns
    return [joined(current, regular) if column is current else column for column in columns]


def joined(column: Column, other: Column) -> Column:
    both = replace(column, slots=column.slots + other.slots, values=other.values | column.values)
    both.name = column.name
    return both


def attach_labels(columns: list[Column], items: list[Item]) -> None:
    """Give each column its table header, or the constant text that stands beside it."""
    headers = _headers(items)
    for column in columns:
        cell = next(
            (s for s in column.slot.lineage() if s.tag in ("td", "th") and s.depth == 1), None
        )
        if cell and cell.parent and cell.parent.elements[0] in (item[0] for item in items):
            column.header = headers.get(cell.elements[0].nth, "")
    texts = [column for column in columns if not column.is_url and column.attribute != "alt"]
    for before, after in pairwise(texts):
        if _is_label(before) and not after.label and _are_adjacent(before, after):
            opening = before.texts[0]
            if _INTRODUCTION.search(opening) or before.within("dt", "th", "label"):
                after.label = opening
        elif _is_label(after) and before.format.type == "number" and not before.label:
            if _are_adjacent(before, after) and not _INTRODUCTION.search(after.texts[0]):
                before.label = after.texts[0]


def is_constant(column: Column, item_count: int) -> bool:
    """Whether the column says the same throughout, with no sign that it is data all the same."""
    if column.variety > 0 or _calls_events_off(column):
        return False
    if column.is_url or _INTRODUCTION.search(column.texts[0]) or _is_hidden(column):
        return True
    if column.format.type == "date" or column.holds_prices or column.label:
        return False
    if column.header:
        return column.within("a") or column.attribute is not None
    if column.attribute is not None:
        return True
    is_badge = len(column.values) < 0.8 * item_count and column.slot.marks and column.length < 30
    return not (name_in_markup(column, 1) in _FACTS or (is_badge and not column.within("a")))


def is_noise(column: Column, item_count: int, title: Column | None) -> bool:
    """Whether the column is a control, a decoration or too rare to be a field."""
    if not any(map(str.isalnum, "".join(column.texts))):
        return True
    if _calls_events_off(column):
        return False
    if not column.header and _is_label(column) and _is_introduction(column.texts[0]):
        return True
    if len(column.values) < min(item_count, max(2, 0.15 * item_count)):
        if not (column.header or column.label or column.holds_prices or name_in_markup(column, 1)):
            return True
    names = " ".join(
        mark for slot in column.slot.lineage()[:2] if slot.depth for mark in slot.marks
    )
    if column.attribute == "src":
        small = column.slot.share(lambda e: re.fullmatch(r"[12]?\d|3[0-2]", e.get("width"))) > 0.5
        is_stock = column.variety < 0.3 and item_count > 6 and not _goes_with(column, title)
        return small or bool(_DECORATION.search(names)) or is_stock
    if _is_hidden(column) and column.length < 30 and column.variety < 0.5:
        return True
    if column.attribute == "alt":
        return column.format.type != "number"
    return bool(_CONTROL.search(names)) and column.format.type in ("string", "url")


def _goes_with(image: Column, title: Column | None) -> bool:
    """Whether each picture belongs to one title, as the poster of a film that is shown often."""
    if title is None:
        return False
    pairs = {(held[0], *title.values.get(item, ())) for item, held in image.values.items()}
    return len(pairs) == len({pair[0] for pair in pairs}) > 1


def _calls_events_off(column: Column) -> bool:
    """However few items have a notice such as "Cancelled", their rows are wrong without it."""
    if column.attribute is not None or _is_hidden(column):
        return False
    return all(map(read_notice, column.texts[:5]))


def without_echoes(columns: list[Column], keep: list[Column]) -> list[Column]:
    """Drop each column that repeats another, and each link that stands beside no kept text."""
    kept = list(keep)
    for column in sorted(columns, key=lambda c: (c.slot.elements[0].hidden, -len(c.values))):
        if column not in kept and not any(_repeats(column, other) for other in kept):
            kept.append(column)
    return [
        column
        for column in columns
        if column in kept
        and (column in keep or column.attribute != "href" or _earns_place(column, kept))
    ]


def _earns_place(link: Column, columns: list[Column]) -> bool:
    if link.header or all(_DOCUMENT.search(url) for url in link.texts):
        return True
    texts = [c for c in columns if c.slot is link.slot and c.attribute is None and c.variety]
    return bool(texts) and not link.multiple and all(c.format.type == "string" for c in texts)


def _repeats(column: Column, other: Column) -> bool:
    if column.header != other.header and not column.is_url:
        return False
    if column.label != other.label and column.format.type == "number" and not column.format.money:
        return False
    same = sum(_bare(other.values.get(item)) == _bare(held) for item, held in column.values.items())
    return same >= (1 if column.format.type == "number" else 0.9) * len(column.values)


def _bare(values: list[str] | None) -> list[str]:
    return [value.partition("#")[0] if "://" in value else value for value in values or ()]


def _is_introduction(text: str) -> bool:
    """Whether the text only announces a value, as `By` and `Price:` do."""
    return (
        len(text.split()) <= 3
        and _INTRODUCTION.search(text) is not None
        and not re.search(r"\d", text)
    )


def _is_hidden(column: Column) -> bool:
    return (
        all(e.hidden for e in column.slot.elements)
        and not column.slot.lineage()[-1].elements[0].hidden
    )


def _is_label(column: Column) -> bool:
    return column.length <= 30 and len({text.lower().rstrip("s") for text in column.texts}) == 1


def _are_adjacent(before: Column, after: Column) -> bool:
    shared = before.values.keys() & after.values.keys()
    near = any(slot in after.slot.lineage()[:4] for slot in before.slot.lineage()[:2])
    spanned = before.slot.parent is None and after.slot.parent is None
    return (near or spanned) and len(shared) >= 0.8 * max(len(before.values), len(after.values))


def _are_variants(a: Column, b: Column) -> bool:
    if a.attribute != b.attribute or a.pattern != b.pattern or a.values.keys() & b.values.keys():
        return False
    if a.header != b.header or a.within(*STRUCK_TAGS) != b.within(*STRUCK_TAGS):
        return False
    if a.holds_prices and b.holds_prices:
        return is_former_price(a) == is_former_price(b)
    if a.format.type != b.format.type or a.label != b.label:
        return False
    if a.attribute == "src" or (a.within(*HEADINGS) and b.within(*HEADINGS)):
        return True
    if any(not is_styling(mark) for mark in set(a.slot.marks) & set(b.slot.marks)):
        return True
    if a.slot.tag != b.slot.tag:
        return False
    if a.slot.tag == "a":
        return link_shape(a.slot.elements[0]) == link_shape(b.slot.elements[0]) != ""
    holders = [next((s.marks for s in c.slot.lineage() if s.marks and s.depth), []) for c in (a, b)]
    return bool(set(holders[0]) & set(holders[1])) and a.slot.parent is not b.slot.parent


def _headers(items: list[Item]) -> dict[int, str]:
    """The table's column headers by position, if the items are its rows."""
    row = items[0][0]
    table = next((element for element in row.ancestors() if element.tag == "table"), None)
    if row.tag != "tr" or table is None:
        return {}
    above = [r for section in table.children for r in section.children if r.index < row.index]
    found = [r for r in above if len(r.children) == len(row.children) and _is_header(r)]
    if not found:
        return {}
    headers = {cell.nth: _header_text(cell) for cell in found[-1].children}
    if len(found) > 1 and len(set(headers.values())) < len(headers):  # headers in two tiers
        upper = {cell.nth: _header_text(cell) for cell in found[-2].children}
        return {n: " ".join(dict.fromkeys((upper.get(n, ""), text))) for n, text in headers.items()}
    return headers


def _is_header(row: Element) -> bool:
    """Whether the row names columns: by its tags, or as short words that are not data."""
    worded = [cell for cell in row.children if cell.length]
    if row.is_header_row or (row.parent and row.parent.tag == "thead"):
        return bool(worded)
    wordy = all(cell.length <= 40 and not re.search(r"\d\d", cell.text) for cell in worded)
    return wordy and len(worded) * 2 >= len(row.children)


def _header_text(cell: Element) -> str:
    return cell.text or cell.get("title") or cell.get("aria-label")
