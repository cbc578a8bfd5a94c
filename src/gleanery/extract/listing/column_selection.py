"""Selects, from every value in the items' markup, the columns that a person would want."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from gleanery.core.entities.status import read_notice
from gleanery.core.limits import MAX_FIELDS, MAX_TABLE_FIELDS
from gleanery.core.word_lists import phrase_pattern
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.item_links import choose_link
from gleanery.extract.listing.naming import (
    BY_WORDS,
    COMMON_FIELDS,
    PREPOSITIONS,
    find_common_name,
    name_columns,
)
from gleanery.extract.listing.plan import OWN_TEXT
from gleanery.extract.listing.price_wording import BEFORE_FORMER_PRICE
from gleanery.extract.listing.prices import (
    combine_prices,
    holds_former_amounts,
    is_former_price,
    mark_unlabelled_former_prices,
    name_side_amount,
    split_off_wording,
    split_reduced_prices,
)
from gleanery.extract.listing.slots import align_items, link_prefix
from gleanery.extract.listing.titles import are_different, choose_title
from gleanery.extract.weights import keep_best
from gleanery.html.aria import cells_in, read_column_headers
from gleanery.html.text import STRUCK_TAGS, is_inline
from gleanery.html.tree import HEADINGS, Element, Item, is_styling

_MAX_CANDIDATES = 400
_MAX_CONSTANTS = 6
_CONTROL_NAME = re.compile(
    r"cart|basket|wishlist|compare|share|social|facebook|twitter|vote|login|btn|button|"
    r"sr-only|screen-?reader|visually-?hidden|tooltip|action",
    re.I,
)
_DECORATION_NAME = re.compile(
    r"icon|sprite|arrow|star|rating|bullet|smil|emoji|flag|button|btn", re.I
)
_ICON_WIDTH = re.compile(r"[12]?\d|3[0-2]")
_LABEL_END = re.compile(rf"(?:[:：]|\b{phrase_pattern(BY_WORDS | PREPOSITIONS)})$", re.I)
_FACTS = "author artist brand company location venue category availability status year".split()
"""Common fields that are data even if every item on a page has the same value."""
_DOCUMENT_URL = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|zip|mp3)\b|^mailto:|^tel:", re.I)


class SelectedColumns(NamedTuple):
    varied: list[ListColumn]
    """Title and link first."""
    constants: list[ListColumn]
    other_title: ListColumn | None
    """A column that is nearly as likely to be the title."""


def find_columns(finder: ColumnFinder, items: dict[int, Item]) -> list[ListColumn]:
    """Every column of the items, with its header and label."""
    found = keep_best(finder.find(align_items(items)), _MAX_CANDIDATES, lambda c: len(c.values))
    found = [column for column in found if not _is_in_own_header(column)]
    _attach_headers(found, list(items.values()))
    _attach_labels(found)
    found = [part for column in found for part in split_reduced_prices(column)]
    mark_unlabelled_former_prices(found, len(items))
    return [part for column in merge_variants(found) for part in split_off_wording(column)]


def select_columns(
    finder: ColumnFinder,
    items: dict[int, Item],
    known_titles: Collection[str] = (),
    *,
    keep_rare: bool = False,
) -> SelectedColumns:
    """The useful columns, named. `known_titles` are those that the page's structured data lists."""
    count = len(items)
    found = find_columns(finder, items)
    titles = choose_title(finder.document, found, count, known_titles)
    title = finder.read_whole(titles.best) if titles else None
    link = choose_link(found, title, count, finder.document.url)
    main = [column for column in (title, link) if column is not None]
    varied: list[ListColumn] = []
    constants: list[ListColumn] = []
    for column in found:
        has_class_or_line = bool(column.slot.marks) or not is_inline(column.slot.tag)
        one_item_will_do = keep_rare and column.attribute is None and has_class_or_line
        if column in main or _is_noise(column, 1 if one_item_will_do else count, title):
            continue
        if not _is_constant(column, count):
            varied.append(column)
        elif column.slot.marks and column.attribute is None and not column.is_within("a"):
            constants.append(column)
    varied = _drop_duplicates(varied, main)
    limit = MAX_TABLE_FIELDS if any(column.header for column in main + varied) else MAX_FIELDS
    columns = main + keep_best(varied, limit - 2, lambda c: len(c.values))
    constants = constants[:_MAX_CONSTANTS]
    name_columns(columns + constants, title, link)
    # What an attribute states is a field only where no text shows it.
    columns = [column for column in columns if column.stated in ("", column.name)]
    other = titles.runner_up if titles else None
    is_rival = title and other and are_different(title, other)  # it may be a piece of the whole
    return SelectedColumns(columns, constants, other if is_rival else None)


# Headers and labels


def _attach_headers(columns: list[ListColumn], items: list[Item]) -> None:
    heads = {item[0] for item in items}
    headers = _read_headers(items[0][0])
    for column in (column for column in columns if column.slot.depth):
        *_, cell, row = column.slot.lineage
        if cell.tag in ("td", "th") and row.elements[0] in heads:
            column.header = headers.get(cell.elements[0].nth, "")
        elif own := next((slot for slot in column.slot.lineage if slot.tag == "td"), None):
            _attach_own_caption(column, own.elements[0])
    _attach_grid_headers([column for column in columns if not column.header])


def _is_in_own_header(column: ListColumn) -> bool:
    """Whether it is a column's header in a table that each item has of its own."""
    rows = (slot.elements[0] for slot in column.slot.lineage[:-1] if slot.tag == "tr")
    return column.variety == 0 and any(len(r.children) > 1 and r.is_header_row for r in rows)


def _attach_own_caption(column: ListColumn, cell: Element) -> None:
    """For a cell of the item's own table: the label that opens its row, or else its header."""
    row = cell.parent
    if row is None or column.multiple:
        return
    label = next((slot.label for slot in column.slot.lineage if slot.tag == "tr"), "")
    if label and cell.nth == 2:
        column.label = label
    elif not label and len(row.children) > 1:
        column.header = _read_headers(row, by_tags=True).get(cell.nth, "")


def _attach_grid_headers(columns: list[ListColumn]) -> None:
    """By ARIA roles, for the columns in the cells of a grid's rows."""
    by_cell: dict[Element, str] = {}
    for column in columns:
        holders = column.slot.elements[0].with_ancestors(column.slot.depth)
        cell = next((holder for holder in holders if holder.is_grid_cell), None)
        row = next((holder for holder in holders if holder.get("role") == "row"), None)
        if cell and row and cell not in by_cell:
            headers = read_column_headers(row)
            by_cell |= {one: headers.get(index, "") for index, one in cells_in(row).items()}
        column.header = by_cell.get(cell, "") if cell else ""


def _read_headers(row: Element, *, by_tags: bool = False) -> dict[int, str]:
    """The column headers by position, if the element is a table's row."""
    table = next((element for element in row.ancestors() if element.tag == "table"), None)
    if row.tag != "tr" or table is None:
        return {}
    above = [r for section in table.children for r in section.children if r.index < row.index]
    tiers = [
        {cell.nth: cell.text or cell.get("title") or cell.get("aria-label") for cell in r.children}
        for r in above
        if len(r.children) == len(row.children) and (r.is_header_row if by_tags else _is_header(r))
    ]
    headers = tiers[-1] if tiers else {}
    if len(tiers) > 1 and len(set(headers.values())) < len(headers):  # the tier above tells apart
        return {n: " ".join(dict.fromkeys((tiers[-2].get(n, ""), t))) for n, t in headers.items()}
    return headers


def _is_header(row: Element) -> bool:
    """Whether the row names columns: by its tags, or as short words that are not data."""
    filled = [cell for cell in row.children if cell.length]
    if row.is_header_row or (row.parent and row.parent.tag == "thead"):
        return bool(filled)
    are_words = all(cell.length <= 40 and not re.search(r"\d\d", cell.text) for cell in filled)
    return are_words and len(filled) * 2 >= len(row.children)


def _attach_labels(columns: list[ListColumn]) -> None:
    """Label each column with the constant text before it, or a number with that after it."""
    texts = [c for c in columns if not (c.is_url or c.stated) and c.attribute != "alt"]
    for before, after in pairwise(texts):
        if _is_label(before) and not after.label and _are_adjacent(before, after):
            if _introduces_value(before.texts[0]) or before.is_within("dt", "th", "label"):
                after.label = before.texts[0]
        elif _is_label(after) and before.format.type == "number" and not before.label:
            is_value = before.holds_prices and any(map(str.isdigit, after.texts[0]))  # "Save 20%"
            if _are_adjacent(before, after) and not (is_value or _introduces_value(after.texts[0])):
                before.label = after.texts[0]


def _introduces_value(text: str) -> bool:
    return bool(_LABEL_END.search(text)) or text.lower() in BEFORE_FORMER_PRICE


def _is_label(column: ListColumn) -> bool:
    return column.length <= 30 and len({text.lower().rstrip("s") for text in column.texts}) == 1


def _are_adjacent(before: ListColumn, after: ListColumn) -> bool:
    shared = before.values.keys() & after.values.keys()
    are_near = any(slot in after.slot.lineage[:4] for slot in before.slot.lineage[:2])
    are_spanned = before.slot.parent is None and after.slot.parent is None
    most = max(len(before.values), len(after.values))
    return (are_near or are_spanned) and len(shared) >= 0.8 * most


# One field in different markup


def merge_variants(columns: list[ListColumn]) -> list[ListColumn]:
    """Join columns that are one field in different markup, such as a price and a sale price."""
    merged: dict[int, ListColumn] = {}
    for position, column in sorted(enumerate(columns), key=lambda pair: -len(pair[1].values)):
        twin = next((at for at, kept in merged.items() if _are_variants(kept, column)), None)
        if twin is None:
            merged[position] = column
        else:
            merged[twin] = merged[twin].merge(column)
    return combine_prices([merged[position] for position in sorted(merged)])


def _are_variants(a: ListColumn, b: ListColumn) -> bool:
    if (a.attribute, a.pattern, a.header) != (b.attribute, b.pattern, b.header):
        return False
    if a.values.keys() & b.values.keys() or a.is_within(*STRUCK_TAGS) != b.is_within(*STRUCK_TAGS):
        return False
    if a.holds_prices and b.holds_prices:
        return (is_former_price(a), name_side_amount(a)) == (
            is_former_price(b),
            name_side_amount(b),
        )
    return a.format.type == b.format.type and a.label == b.label and _have_like_markup(a, b)


def _have_like_markup(a: ListColumn, b: ListColumn) -> bool:
    if a.attribute == "src" or (a.is_within(*HEADINGS) and b.is_within(*HEADINGS)):
        return True
    if not all(map(is_styling, set(a.slot.marks) & set(b.slot.marks))):
        return True
    if a.slot.tag != b.slot.tag:
        return False
    if a.slot.tag == "a":
        return link_prefix(a.slot.elements[0]) == link_prefix(b.slot.elements[0]) != ""
    nearest = [next((s.marks for s in c.slot.lineage if s.marks and s.depth), []) for c in (a, b)]
    return bool(set(nearest[0]) & set(nearest[1])) and a.slot.parent is not b.slot.parent


# Columns to leave out


def _is_noise(column: ListColumn, item_count: int, title: ListColumn | None) -> bool:
    """Whether the column is a label, a control, a decoration or too rare to be a field."""
    if not any(map(str.isalnum, "".join(column.texts))):
        return True
    if _is_event_notice(column):
        return False
    if _only_announces_value(column) or _is_too_rare(column, item_count):
        return True
    # A whole card may be styled as a button.
    holders = (
        slot
        for slot in column.slot.lineage[1:2]
        if slot.elements[0].link is None or slot.elements[0].leaf_count <= 2
    )
    near = (slot for slot in (column.slot, *holders) if slot.depth)
    names = " ".join(mark for slot in near for mark in slot.marks)
    if column.attribute == "src":
        return bool(_DECORATION_NAME.search(names)) or _is_stock_image(column, item_count, title)
    if _is_hidden(column) and column.length < 30 and column.variety < 0.5:
        return True
    if column.attribute == "alt" and not column.stated:
        return column.format.type != "number"
    is_control = bool(_CONTROL_NAME.search(names)) and column.format.type in ("string", "url")
    return is_control and not holds_former_amounts(column)  # "compare" names both


def _only_announces_value(column: ListColumn) -> bool:
    """Whether the column only introduces the next value, as `By` and `Price:` do."""
    text = column.texts[0]
    is_short = len(text.split()) <= 3 and not re.search(r"\d", text)
    if column.header or not is_short:
        return False
    if not _is_label(column):  # "Started by" in some items, and "Last reply by" in others
        return all(one.lower().rpartition(" ")[2] in BY_WORDS for one in column.texts)
    names_price = COMMON_FIELDS.get(text.lower().rpartition(" ")[2]) == "price"
    return _introduces_value(text) or (names_price and "label" in column.class_words[0])


def _is_too_rare(column: ListColumn, item_count: int) -> bool:
    if len(column.values) >= min(item_count, max(2, 0.15 * item_count)):
        return False
    return not (column.header or column.label or column.holds_prices or find_common_name(column, 1))


def _is_stock_image(image: ListColumn, item_count: int, title: ListColumn | None) -> bool:
    """Whether it is an icon, or one of a few pictures that many items share."""
    if image.slot.share(lambda element: _ICON_WIDTH.fullmatch(element.get("width"))) > 0.5:
        return True
    if image.variety >= 0.3 or item_count <= 6:
        return False
    if title is None:
        return True
    # A film that is shown often repeats its poster, but always with the same title.
    pairs = {(held[0], *title.values.get(item, ())) for item, held in image.values.items()}
    pictures = {pair[0] for pair in pairs}
    return len(pictures) == 1 or len(pictures) < len(pairs)


def _is_constant(column: ListColumn, item_count: int) -> bool:
    """Whether the column has one value throughout, with no sign that it is data all the same."""
    if column.variety > 0 or _is_event_notice(column):
        return False
    if column.is_url or _LABEL_END.search(column.texts[0]) or _is_hidden(column):
        return True
    if column.label.rstrip(":： ") == column.texts[0]:  # the cell that labels its row
        return True
    if column.format.type == "date" or column.holds_prices or column.label:
        return False
    if column.attribute not in (None, OWN_TEXT):
        return True
    if column.header:
        return column.is_within("a")
    is_badge = len(column.values) < 0.8 * item_count and column.slot.marks and column.length < 30
    return not (find_common_name(column, 1) in _FACTS or (is_badge and not column.is_within("a")))


def _is_event_notice(column: ListColumn) -> bool:
    """However few items have a notice such as "Cancelled", their rows are wrong without it."""
    if column.attribute is not None or _is_hidden(column):
        return False
    return all(map(read_notice, column.texts[:5]))


def _is_hidden(column: ListColumn) -> bool:
    """Whether it is hidden within items that show."""
    head = column.slot.lineage[-1].elements[0]
    return all(element.hidden for element in column.slot.elements) and not head.hidden


def _drop_duplicates(columns: list[ListColumn], main: list[ListColumn]) -> list[ListColumn]:
    """Drop each column that repeats another, and each link that stands beside no kept text."""
    kept = list(main)
    for column in sorted(
        columns, key=lambda c: (bool(c.stated), c.slot.elements[0].hidden, -len(c.values))
    ):
        if not any(_repeats(column, other) for other in kept):
            kept.append(column)
    distinct = (column for column in columns if column in kept)
    return [c for c in distinct if c.attribute != "href" or _is_useful_link(c, kept)]


def _repeats(column: ListColumn, other: ListColumn) -> bool:
    if column.header != other.header and not column.is_url:
        return False
    is_number = column.format.type == "number"
    if column.label != other.label and is_number and not column.format.money:
        return False
    same = sum(
        _drop_fragments(other.values.get(item, [])) == _drop_fragments(held)
        for item, held in column.values.items()
    )
    return same >= (1 if is_number else 0.9) * len(column.values)


def _drop_fragments(values: list[str]) -> list[str]:
    return [value.partition("#")[0] if "://" in value else value for value in values]


def _is_useful_link(link: ListColumn, columns: list[ListColumn]) -> bool:
    if link.header or all(map(_DOCUMENT_URL.search, link.texts)):
        return True
    texts = [c for c in columns if c.slot is link.slot and c.attribute is None and c.variety]
    return bool(texts) and not link.multiple and all(c.format.type == "string" for c in texts)
