"""The number of items or pages that a listing says it has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice

from gleanery.core.values.currencies import ANY_SIGN
from gleanery.html.regions import PAGER_NAME
from gleanery.html.tree import Element, Tree

_N = r"(\d{1,3}(?:[,. '’]\d{3})+|\d{1,9})(?!\d|[.,]\d| ?[+%kKM]\W|\+)"
_OF = r"(?:of|out of|von|sur|de|di|su|van|z|из|з|av|af|/)(?: (?:insgesamt|a total of|total))?"
_RANGE = re.compile(rf"{_N} ?(?:[-–—]|to|bis|à|a|al|tot|do) ?{_N} (?:\w+ ){{0,2}}?{_OF} {_N}", re.I)
_SHOWN = re.compile(rf"(?<![\d.,]){_N} (?:\w+ )?{_OF} {_N}", re.I)
_PAGES = re.compile(
    rf"(?:page|seite|página|pagina|strona|страница|sida|side):? {_N} ?{_OF} ?{_N}|共 ?{_N} ?[页頁]",
    re.I,
)
_IN_PAGES = re.compile(r" (?:in|on) \d+ pages\b", re.IGNORECASE)
_NOUNS = """results items products entries rows records listings matches hits jobs events articles
    ergebnisse treffer artikel einträge produkte résultats produits resultados productos produtos
    risultati prodotti resultaten producten wyników produktów результат\\w* товар\\w*"""
_COUNT = re.compile(
    rf"(?<![\d.,$€£-]){_N} (?:\w+ )?(?:{'|'.join(_NOUNS.split())})\b"
    rf"|(?:{'|'.join(_NOUNS.split())}|total|found) ?[:(] ?{_N}\)?$"
    rf"|[共全총] ?{_N} ?[条條筆件项項건개]",
    re.I,
)
_ANY_NOUN = re.compile(rf"{_N} ([^\W\d]{{3,}})(?: (?:found|in total|total))?\.?")
_OPENING = re.compile(
    r"(?:^|[^\w\s]|\b(?:all|alle|are|of|total|found|showing|displaying|returned|has|matched|wurden"
    r"|insgesamt|hay|a|найдено|всего))\s*$",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(r"count|total|result|summary", re.I)
_ROUNDED = (
    r"about|approx|around|over|more than|at least|up to|etwa|ungefähr|über|environ|plus de|más de"
    r"|около|более|約|约|약"
)
_NOT_EXACT = re.compile(
    rf"{_ROUNDED}|~|\bper\b|\bpro\b|\bpar\b|\bpor\b|\ba page|/ ?page|cart|basket|selected|\bmore\b"
    r"|\bnew\b|pages\b|\btop\b",
    re.I,
)
_NUMBER = re.compile(rf"(?<![\d.,]){_N}")
_NO_COUNT = re.compile(rf"\d[:%+]|{ANY_SIGN.pattern}|{_ROUNDED}", re.IGNORECASE)
_FEWEST_FOR_BARE_RANGE = 5
_NEAR_LEAVES = 60


@dataclass(frozen=True, slots=True)
class Stated:
    """What the page says. `first` is the place of the page's first item among them all."""

    items: int | None = None
    pages: int | None = None
    first: int | None = None
    wording: str = ""


def stated_totals(tree: Tree, items: list[Element], shown: int, title: str) -> Stated:
    """The totals in the text around a list of `shown` items. Rounded ones are passed over."""
    if not items:
        return Stated()
    exact = counted = Stated()
    pages = None
    for element, text in _captions(tree, items):
        if found := _PAGES.search(text):
            pages = pages or _number(found[2] or found[3])
            text = text.replace(found[0], " ").strip()
        text = _IN_PAGES.sub("", text)
        total = 0
        found = _RANGE.search(text)
        if span := tuple(map(_number, found.groups())) if found else _bare_range(text, shown):
            first, last, of = span
            fits = abs(last - first + 1 - shown) <= max(1, shown // 5) or last == shown
            if fits and not exact.items:
                exact = Stated(of, first=first, wording=text)
        elif not _NOT_EXACT.search(text):
            found = _SHOWN.search(text)
            is_ours = found and _number(found[1]) == shown
            total = _number(found[2]) if found and is_ours else _count(element, text, title.lower())
        if total >= shown and not counted.items:
            counted = Stated(total, wording=text)
    return replace(exact if exact.items else counted, pages=pages)


def _number(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))


def _bare_range(text: str, shown: int) -> tuple[int, ...] | None:
    """First, last and total in any language: of three numbers, two span exactly this page."""
    numbers = [_number(digits) for digits in _NUMBER.findall(text)]
    if len(numbers) != 3 or shown < _FEWEST_FOR_BARE_RANGE or _NO_COUNT.search(text):
        return None
    for first, last, total in (numbers, [*numbers[1:], numbers[0]]):
        is_page = last - first + 1 == shown and (first - 1) % shown == 0
        if is_page and total >= last and not 1900 < total < 2100:
            return first, last, total
    return None


def _count(element: Element, text: str, subject: str) -> int:
    """The number of a line like "163 results". Any noun will do if it is the page's subject."""
    found = _COUNT.search(text)
    if found and found[1] and not _OPENING.search(text[: found.start()]):
        return 0  # "Election 2024 results", "Buy 20 items"
    if found is None and (counted := _ANY_NOUN.fullmatch(text)):
        names = " ".join(holder.names for holder in (element, *islice(element.ancestors(), 1)))
        is_year = 1900 < _number(counted[1]) < 2100
        is_subject = counted[2].lower().rstrip("s") in subject and not is_year
        if is_subject or _COUNTER_NAME.search(names) or PAGER_NAME.search(names):
            found = counted
    return _number(next(filter(None, found.groups()))) if found else 0


def _captions(tree: Tree, items: list[Element]) -> Iterator[tuple[Element, str]]:
    """Short lines with digits just before and after the list, nearest first."""
    start, end = min(e.first_leaf for e in items), max(e.last_leaf for e in items)
    before = tree.leaves[max(0, start - _NEAR_LEAVES) : start][::-1]
    after = tree.leaves[end : end + _NEAR_LEAVES]
    near = [*enumerate(before), *enumerate(after)]
    for _, leaf in sorted(near, key=lambda pair: pair[0]):
        holder = leaf.holder
        if not leaf.length or holder.link or holder.hidden or not re.search(r"\d", leaf.value):
            continue
        if any(e.tag in ("label", "button", "aside") for e in (holder, *holder.ancestors())):
            continue
        while not _has_words(holder) and holder.parent and holder.parent.length < 120:
            holder = holder.parent
        has_links = any(inner.link for inner in tree.within(holder)[:40])
        if holder.length < 120 and not has_links:
            yield holder, holder.text
        elif holder.length < 120:
            leaves = tree.leaves[holder.first_leaf : holder.last_leaf]
            for _, between_links in groupby(leaves, key=lambda one: bool(one.holder.link)):
                run = list(between_links)
                if any(one is leaf for one in run):
                    yield holder, _joined([one.value for one in run])
        elif leaf.length < 120:
            yield holder, leaf.value


def _joined(texts: list[str]) -> str:
    """The texts as one line, without any page number that would run into the count after it."""
    pairs = zip(texts, [*texts[1:], ""], strict=True)
    return " ".join(text for text, after in pairs if not (text.isdigit() and after[:1].isdigit()))


def _has_words(element: Element) -> bool:
    return any(map(str.isalpha, element.text))
