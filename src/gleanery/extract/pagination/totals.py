"""Reads the number of items or pages that a listing says it has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from gleanery.core.values.currencies import ANY_SIGN
from gleanery.core.word_lists import phrase_pattern
from gleanery.extract.pagination.controls import PAGER_WORDS
from gleanery.html.aria import stated_row_count
from gleanery.html.boilerplate import PAGER_NAME
from gleanery.html.tree import Element, Leaf, Tree

_ANY = {name: phrase_pattern(words) for name, words in PAGER_WORDS.items()}
_N = r"(\d{1,3}(?:[,. '’]\d{3})+|\d{1,9})(?!\d|[.,]\d| ?[+%kKM]\W|\+)"
_OF = rf"(?:{_ANY['of']}|/)(?: {_ANY['in_total']})?"
_ITEMS = rf"(?:{_ANY['items']}|{_ANY['item_stems']}\w*)"
_NUMBER = re.compile(rf"(?<![\d.,]){_N}")
# "1-20 of 163", "20 of 163", "Page 1 of 9" and "163 results".
_RANGE = re.compile(rf"{_N} ?(?:[-–—]|{_ANY['to']}) ?{_N} (?:\w+ ){{0,2}}?{_OF} {_N}", re.I)
_SHOWN_OF_TOTAL = re.compile(rf"(?<![\d.,]){_N} (?:\w+ )?{_OF} {_N}", re.I)
_PAGES = re.compile(rf"{_ANY['one_page']}:? {_N} ?{_OF} ?{_N}|共 ?{_N} ?[页頁]", re.I)
_COUNT = re.compile(
    rf"(?<![\d.,$€£-]){_N} (?:\w+ )?{_ITEMS}\b"
    rf"|(?:{_ITEMS}|total|found) ?[:(] ?{_N}\)?$"
    rf"|[共全총] ?{_N} ?[条條筆件项項건개]",
    re.I,
)
_COUNT_OF_ANY_NOUN = re.compile(rf"{_N} ([^\W\d]{{3,}})(?: (?:found|in total|total))?\.?")
_BEFORE_COUNT = re.compile(rf"(?:^|[^\w\s]|\b{_ANY['before_count']})\s*$", re.I)
_IN_PAGES = re.compile(r" (?:in|on) \d+ pages\b", re.I)
_COUNTER_NAME = re.compile(r"count|total|result|summary", re.I)
_NOT_A_TOTAL = re.compile(
    rf"{_ANY['rounded']}|~|\b(?:per|pro|par|por|more|new|top)\b|\ba page|/ ?page|pages\b"
    r"|cart|basket|selected",
    re.I,
)
_NOT_A_RANGE = re.compile(rf"\d[:%+]|{ANY_SIGN.pattern}|{_ANY['rounded']}", re.I)
_FEWEST_FOR_BARE_RANGE = 5
_NEAR_LEAVES = 60
_LONGEST_CAPTION = 120


@dataclass(frozen=True, slots=True)
class StatedTotals:
    """What the page says. `first` is the place of the page's first item among them all."""

    items: int | None = None
    pages: int | None = None
    first: int | None = None
    wording: str = ""


def find_stated_totals(tree: Tree, items: list[Element], shown: int, title: str) -> StatedTotals:
    """The totals in the text around a list of `shown` items. Rounded ones are passed over."""
    if not items:
        return StatedTotals()
    from_range = from_count = StatedTotals()
    pages = None
    for element, text in _find_captions(tree, items):
        if found := _PAGES.search(text):
            pages = pages or _parse_number(found[2] or found[3])
            text = text.replace(found[0], " ").strip()
        text = _IN_PAGES.sub("", text)
        if span := _parse_range(text, shown):
            first, last, total = span
            is_this_page = abs(last - first + 1 - shown) <= max(1, shown // 5) or last == shown
            if is_this_page and not from_range.items:
                from_range = StatedTotals(total, first=first, wording=text)
        elif not from_count.items and (total := _parse_count(element, text, shown, title)) >= shown:
            from_count = StatedTotals(total, wording=text)
    by_grid = stated_row_count(items) or 0
    if by_grid > max(shown, from_count.items or 0):
        from_count = StatedTotals(by_grid, wording=f"{by_grid:,} rows")
    return replace(from_range if from_range.items else from_count, pages=pages)


def _parse_number(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))


def _parse_range(text: str, shown: int) -> tuple[int, ...] | None:
    """First, last and total. In an unknown language: of three numbers, two span this very page."""
    if found := _RANGE.search(text):
        return tuple(map(_parse_number, found.groups()))
    numbers = [_parse_number(digits) for digits in _NUMBER.findall(text)]
    if len(numbers) != 3 or shown < _FEWEST_FOR_BARE_RANGE or _NOT_A_RANGE.search(text):
        return None
    for first, last, total in (numbers, [*numbers[1:], numbers[0]]):
        is_page = last - first + 1 == shown and (first - 1) % shown == 0
        if is_page and total >= last and not 1900 < total < 2100:
            return first, last, total
    return None


def _parse_count(element: Element, text: str, shown: int, title: str) -> int:
    """The total in a line like "163 results", or 0. Any noun in the page's title will do."""
    if _NOT_A_TOTAL.search(text):
        return 0
    if (found := _SHOWN_OF_TOTAL.search(text)) and _parse_number(found[1]) == shown:
        return _parse_number(found[2])
    if found := _COUNT.search(text):
        if found[1] and not _BEFORE_COUNT.search(text[: found.start()]):
            return 0  # "Election 2024 results", "Buy 20 items"
        return _parse_number(next(filter(None, found.groups())))
    if not (found := _COUNT_OF_ANY_NOUN.fullmatch(text)):
        return 0
    total = _parse_number(found[1])
    names = " ".join(holder.names for holder in element.with_ancestors(1))
    is_subject = found[2].lower().rstrip("s") in title.lower() and not 1900 < total < 2100
    return total if is_subject or _COUNTER_NAME.search(names) or PAGER_NAME.search(names) else 0


def _find_captions(tree: Tree, items: list[Element]) -> Iterator[tuple[Element, str]]:
    """Short lines with digits just before and after the list, nearest first."""
    start, end = min(e.first_leaf for e in items), max(e.last_leaf for e in items)
    before = tree.leaves[max(0, start - _NEAR_LEAVES) : start][::-1]
    after = tree.leaves[end : end + _NEAR_LEAVES]
    for _, leaf in sorted([*enumerate(before), *enumerate(after)], key=lambda pair: pair[0]):
        holder = leaf.holder
        if not leaf.length or holder.link or holder.hidden or not re.search(r"\d", leaf.value):
            continue
        if not any(e.tag in ("label", "button", "aside") for e in holder.with_ancestors()):
            if leaf.length < _LONGEST_CAPTION:
                yield _find_line(tree, leaf)


def _find_line(tree: Tree, leaf: Leaf) -> tuple[Element, str]:
    """The smallest element with words around the text, and its text between the nearest links."""
    holder = leaf.holder
    for parent in holder.ancestors():
        if any(map(str.isalpha, holder.text)) or parent.length >= _LONGEST_CAPTION:
            break
        holder = parent
    if holder.length >= _LONGEST_CAPTION:
        return holder, leaf.value
    if not any(inner.link for inner in tree.within(holder)[:40]):
        return holder, holder.text
    runs = groupby(tree.leaves_of((holder,)), key=lambda one: bool(one.holder.link))
    run = next(run for run in (list(run) for _, run in runs) if any(x is leaf for x in run))
    # A page number would run into the count after it.
    pairs = pairwise([*(one.value for one in run), ""])
    return holder, " ".join(a for a, b in pairs if not (a.isdigit() and b[:1].isdigit()))
