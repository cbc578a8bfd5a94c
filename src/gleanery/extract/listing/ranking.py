"""Chooses the main list among the page's groups of like elements.

A group scores by its items' information: text that stands in the same place in most of them, and
differs from one to the next. A menu's items say little, and prose has no common places.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from math import exp, sqrt
from weakref import WeakKeyDictionary

from gleanery.core.stopping import raise_if_stopped
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.listing.choices import Choice, is_close, log_of
from gleanery.extract.listing.groups import Group, build_group, find_like_elements, sample_evenly
from gleanery.extract.listing.nesting import complete_group, find_item_level
from gleanery.extract.listing.placement import ListPlacement
from gleanery.extract.listing.slots import link_prefix
from gleanery.extract.listing.table_rows import find_header_texts, find_row_label
from gleanery.extract.weights import Features, LinearModel
from gleanery.html.boilerplate import in_article
from gleanery.html.text import is_inline
from gleanery.html.tree import HEADINGS, Element, Item, Tree, split_words

_MODEL = LinearModel.load(__package__, "list_weights.toml")
_ITEM_WORDS = words_in(load_toml(__package__, "words.toml")["item"])
_PRICE = re.compile(r"[$£€¥₹₽円]|\d ?(?:kr|zł|CHF|EUR|USD)\b")
_SHORTLIST = 120
_MIN_SCORE = 5.0
_INSPECTED_ITEMS = 4
_INSPECTED_ELEMENTS = 60
_DESCRIBED: WeakKeyDictionary[Tree, list[tuple[Group, dict[str, float]]]] = WeakKeyDictionary()
"""Kept as long as the page is, since each example that is tried on it ranks its groups again."""


def choose_group(tree: Tree, known_titles: Collection[str]) -> Choice[Group] | None:
    """The page's main list. `known_titles` are those that its structured data lists."""
    ranked = rank_groups(describe_groups(tree, known_titles))
    if not ranked or (ranked[0].score < _MIN_SCORE and not _is_table_with_header(ranked[0])):
        return None
    best = find_item_level(tree, ranked[0], ranked)
    for other in ranked[1:]:
        if other.score < _MIN_SCORE or not is_close("list", ranked[0].log_odds, other.log_odds):
            break
        if are_apart(best, other) and are_apart(
            best, whole := find_item_level(tree, other, ranked)
        ):
            return Choice(best, whole)
    return Choice(best)


def find_likely_groups(tree: Tree, limit: int) -> list[Group]:
    """The groups that come nearest to being the main list."""
    return [complete_group(tree, group) for group in rank_groups(describe_groups(tree))[:limit]]


def describe_groups(tree: Tree, known_titles: Collection[str] = ()) -> list[tuple[Group, Features]]:
    """The groups that could be the main list, each with its features."""
    if tree not in _DESCRIBED:
        _DESCRIBED[tree] = _describe_markup(tree)
    return [  # copies, since ranking writes scores into them
        (replace(group), own | {"in_structured_data": _titled_share(tree, group, known_titles)})
        for group, own in _DESCRIBED[tree]
    ]


def _describe_markup(tree: Tree) -> list[tuple[Group, dict[str, float]]]:
    placement = ListPlacement(tree)

    def rough_score(heads: list[Element]) -> float:
        text = sum(min(head.length, 600) for head in heads)
        return sqrt(len(heads) * text) * placement.weigh(heads)

    described = []
    for heads in sorted(find_like_elements(tree), key=rough_score, reverse=True)[:_SHORTLIST]:
        raise_if_stopped()
        weights = list(map(placement.weight_of, heads))
        least = 0.55 * sorted(weights)[len(weights) // 2]  # the same cards may also fill a sidebar
        group = build_group(tree, [h for h, w in zip(heads, weights, strict=True) if w >= least])
        if len(group.items) > 1:
            features = _measure_text(tree, group) | _inspect_items(tree, group)
            described.append((group, features | placement.describe(group)))
    return described


def rank_groups(
    described: list[tuple[Group, Features]], model: LinearModel = _MODEL
) -> list[Group]:
    """The groups with their scores, best first."""
    for group, features in described:
        group.log_odds = model.log_odds(features)
        # On this scale a group that says twice as much scores twice as high, whatever the fit.
        group.score = exp(group.log_odds / model.weights["information"])
    groups = (group for group, _ in described)
    return sorted(groups, key=lambda group: (-round(group.log_odds, 9), group.items[0][0].depth))


def are_apart(a: Group, b: Group) -> bool:
    """Whether they are two lists, and not two ways to divide the same part of the page."""
    a_starts, b_starts = a.items[0][0].index, b.items[0][0].index
    return a.items[-1][-1].end < b_starts or b.items[-1][-1].end < a_starts


# Features. A quantity counts by its logarithm, so that its weight is a power.


def _titled_share(tree: Tree, group: Group, known_titles: Collection[str]) -> float:
    sample = sample_evenly(group.items) if known_titles else []
    titled = sum(any(x.value in known_titles for x in tree.leaves_of(item)) for item in sample)
    return titled / max(1, len(sample))


def _measure_text(tree: Tree, group: Group) -> dict[str, float]:
    items = group.items
    distinct_items = sum(
        len({tuple(leaf.value for leaf in tree.leaves_of(item)[:8]) for item in day})
        for day in group.days or [items]
    )
    leaves_inside = sum(item[-1].last_leaf - item[0].first_leaf for item in items)
    leaves_spanned = max(1, items[-1][-1].last_leaf - items[0][0].first_leaf)
    return {
        "size": log_of(distinct_items),
        "only_two": len(items) == 2,
        "information": log_of(group.information),
        "coherence": log_of(group.coherence),
        "several_fields": log_of(min(1.0, 0.25 + 0.375 * max(0.0, group.field_count - 1))),
        "links": log_of(0.6 + 0.4 * group.linked_share),
        "same_classes": log_of(group.class_agreement),
        "contiguity": log_of(min(1.0, 1.1 * leaves_inside / leaves_spanned)),
        "menu": group.is_menu_like and not _is_table_with_header(group),
    }


def _inspect_items(tree: Tree, group: Group) -> dict[str, float]:
    items = group.items
    head = items[len(items) // 2][0]
    sample = sample_evenly(items, _INSPECTED_ITEMS)
    contents = [tree.elements[h.index : h.index + _INSPECTED_ELEMENTS] for h, *_ in sample]
    contents = [
        [e for e in c if e.index <= i[-1].end] for c, i in zip(contents, sample, strict=True)
    ]
    is_bare = group.field_count < 1.5 and group.linked_share < 0.5 and head.tag not in ("li", "tr")
    is_prose = 2 * sum(_is_paragraph(tree, item[0]) for item in sample) >= len(sample)
    is_plain_text = is_bare or is_prose
    is_unmarked = head.tag not in ("li", "tr", "div", "dt") and not head.marks
    is_named = head.tag == "article" or "itemtype" in head.attributes
    is_named = is_named or not _ITEM_WORDS.isdisjoint(split_words(head.get("class")[:200]))
    are_records = group.field_count >= 1.8
    return {
        "has_heading": any(e.tag in HEADINGS for e in tree.within(head)[:_INSPECTED_ELEMENTS]),
        "named_as_item": are_records and is_named,
        "like_links": are_records and group.linked_share > 0.7 and _have_like_links(contents),
        "column_headers": _is_table_with_header(group),
        "mixed_headers": len({find_header_texts(i[0]) for i in (*sample, items[-1])} - {()}) > 1,
        "labelled_rows": _are_labelled_rows(tree, group),
        "unlinked_prose": sum(_measure_unlinked_prose(tree, item) for item in sample) / len(sample),
        "prices": are_records and all(_has_price(tree, item) for item in sample),
        "forms": all(any(map(_is_form_field, inner)) for inner in contents)
        and not group.linked_share,
        "starts_late": len(items[0]) > 1 and _starts_late(items[0]),
        "part_of_article": not is_plain_text and is_unmarked and in_article(head),
        "links_in_prose": bool(is_inline(head.tag) and head.parent and head.parent.own_text),
        "plain_text": is_plain_text,
    }


def _have_like_links(contents: list[list[Element]]) -> bool:
    """Whether each item leads to a page in one folder, such as `/jobs/`."""
    folders = Counter(
        folder for inner in contents for folder in {link_prefix(e) for e in inner if e.link is e}
    )
    return any(folder and count == len(contents) for folder, count in folders.items())


def _is_form_field(element: Element) -> bool:
    is_input = element.tag == "input" and element.get("type") in ("text", "email", "password")
    return is_input or element.tag in ("select", "textarea")


def _is_paragraph(tree: Tree, element: Element) -> bool:
    """Whether the element is running text, and not an entry that opens with a name."""
    if element.tag != "p" or element.marks or element.length < 60 or not element.own_text:
        return False
    opening = tree.leaves[element.first_leaf].holder
    return opening is element and not any(child.tag == "br" for child in element.children)


def _starts_late(first: Item) -> bool:
    """Whether the first item's run of siblings really begins one element earlier."""
    head, last = first[0], first[-1]
    before = [e for e in head.siblings if e.nth == head.nth - 1]
    return any(e.length and e.tag == last.tag and e.marks[:1] == last.marks[:1] for e in before)


def _is_table_with_header(group: Group) -> bool:
    """Column headers make rows a list, however little their values vary."""
    return bool(find_header_texts(group.items[0][0]))


def _are_labelled_rows(tree: Tree, group: Group) -> bool:
    """Whether each row is a label and a value, so that together they describe an item."""
    head, sample = group.items[0][0], sample_evenly(group.heads, 2 * _INSPECTED_ITEMS)
    openings = [tree.leaves[one.first_leaf].value for one in sample if one.leaf_count > 1]
    if len(set(openings)) > 1 and sum(text.endswith(":") for text in openings) == len(sample):
        return True
    label = find_row_label(head)
    if not label or _is_table_with_header(group) or head.parent is group.items[-1][0].parent:
        return False
    labels = [find_row_label(item[0]) for item in group.items[:60]]
    return all(labels) and len(set(labels)) <= 0.6 * len(labels)


def _measure_unlinked_prose(tree: Tree, item: Item) -> float:
    """The share of its text that is long runs, if no link names it. Answers and reviews are so."""
    leaves = tree.leaves_of(item)[:_INSPECTED_ELEMENTS]
    links = (leaf.holder.link for leaf in leaves if leaf.holder.link)
    if any(link.first_leaf == item[0].first_leaf or not _is_in_prose(link) for link in links):
        return 0.0
    lengths = [leaf.length for leaf in leaves]
    return sum(length for length in lengths if length > 100) / max(1, sum(lengths))


def _is_in_prose(link: Element) -> bool:
    return link.parent is not None and link.parent.own_text and link.parent.length > 100


def _has_price(tree: Tree, item: Item) -> bool:
    texts = (
        leaf.value for leaf in tree.leaves_of(item)[:_INSPECTED_ELEMENTS] if 0 < leaf.length < 25
    )
    return any(map(_PRICE.search, texts))
