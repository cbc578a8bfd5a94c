"""Recognises the headings within a list, above all those of days."""

import re
from functools import lru_cache
from itertools import chain, takewhile

from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.dates.words import NAMED_DAYS, vocabularies
from gleanery.html.tree import HEADINGS, Element, Item, Tree

LONGEST_HEADING = 120
_HEADING_TAGS = frozenset((*HEADINGS, "dt", "caption", "legend", "summary"))
_HEADING_NAME = re.compile(
    r"head(?:er|ing)|divider|separator|sticky|(?<![a-z])(?:day|month)(?![a-z])"
    r"|(?:group|section|category|date)[-_]*(?:title|name|label|head|row|bar)",
    re.IGNORECASE,
)
_DAY_LIKE = re.compile(
    r"^(?=.{5,40}$)(?:[^\W\d]+[.,]* ?){0,3}\d{1,4}(?:[-./年月 ,]|st|nd|rd|th|$)(?!.*[$€£])"
)
_DAY_AND_MONTH = re.compile(
    r"(?:[^\W\d]+[.,]* ?)?\d\d?(?:\.\d\d?\.|/\d\d?|[月월] ?\d\d?[日일])(?: ?\(?[^\W\d]+\)?)?"
)
_DAY_NUMBER = re.compile(r"\d\d?(?:st|nd|rd|th|er)?")
_LONGEST_DAY = 60
_MAX_LEAVES_BETWEEN = 16


def is_heading_like(element: Element) -> bool:
    """Whether the markup makes the element the heading of what follows it."""
    if not 0 < element.length <= LONGEST_HEADING:
        return False
    if element.tag == "tr" and (element.is_header_row or len(element.children) == 1):
        return True
    inner = [child for child in element.children if child.length]
    is_named = element.tag in _HEADING_TAGS or _HEADING_NAME.search(element.names) is not None
    return is_named or (bool(inner) and inner[0].tag in HEADINGS)


def looks_like_day(text: str) -> bool:
    """A quick test by shape alone: a few words, then a number that is no price."""
    return _DAY_LIKE.search(text) is not None


@lru_cache(maxsize=4096)
def is_day_heading(text: str) -> bool:
    """Whether a heading is a date, with or without its year, or a weekday, in any language."""
    if not 0 < len(text) <= _LONGEST_DAY:
        return False
    if _DAY_AND_MONTH.fullmatch(text) or scan_date(text, "en"):
        return True
    words = {word for word in re.findall(r"\w+", text.lower()) if not _DAY_NUMBER.fullmatch(word)}
    if not 0 < len(words) <= 2:
        return False
    return words <= NAMED_DAYS.keys() or any(words <= v.weekdays for v in vocabularies("en"))


def split_recurring_items(tree: Tree, items: list[Item]) -> list[list[Item]]:
    """The items by the day that they stand under, if some recur on another day. Else empty."""
    if len(items) < 4 or items[0][0].last_leaf == items[0][0].first_leaf:
        return []
    days: list[list[Item]] = [[]]
    end = max(0, items[0][0].first_leaf - _MAX_LEAVES_BETWEEN)
    headings, remarks = [], []
    for item in items:
        if item[0].first_leaf - end > _MAX_LEAVES_BETWEEN:
            return []
        between = tree.leaves[end : item[0].first_leaf]
        named = [_find_day_around(leaf.holder, item[0]) for leaf in between]
        if heading := next(filter(None, reversed(named)), None):
            others = (leaf.value for leaf, day in zip(between, named, strict=True) if not day)
            remarks.append(re.sub(r"[\W\d]", "", "".join(others)))
            headings.append(heading)
            days.append([])
        days[-1].append(item)
        end = item[-1].last_leaf
    days = [day for day in days if day]
    if len(days) < 2 or len(set(headings)) < len(headings):
        return []
    # Where each date comes with words of its own, the dates belong to cards and these are tags.
    if len(set(remarks[1:]) - {""}) > max(1, len(days) / 2):
        return []
    names = [{_longest_text(tree, item) for item in day} for day in days]
    return days if len(set().union(*names)) < sum(map(len, names)) else []


def _find_day_around(element: Element, head: Element) -> str | None:
    """The day that the element names, alone or with its neighbours outside of the item."""
    around = takewhile(
        lambda e: e.length <= _LONGEST_DAY and not e.contains(head),
        chain([element], element.ancestors()),
    )
    return next((e.text for e in reversed(list(around)) if is_day_heading(e.text)), None)


def _longest_text(tree: Tree, item: Item) -> str:
    return max((leaf.value for leaf in tree.leaves_of(item) if leaf.length), key=len, default="")
