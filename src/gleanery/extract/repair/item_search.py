"""Finds the listing's items again: the elements that hold the most of what is remembered."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import gcd

from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import Row, elements_of_rows
from gleanery.extract.listing.groups import MAX_SPAN
from gleanery.extract.listing.ranking import find_likely_groups
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.extract.repair.sample import MAX_ITEMS, ItemContents, ItemSample, recognise_rows
from gleanery.extract.repair.targets import TargetField
from gleanery.html.css import split_selectors
from gleanery.html.tree import Element

_MAX_GROUPS = 16


def find_choices(stored: ItemSample, context: Context, chosen_by_user: bool) -> list[ItemSample]:
    """The sets of elements that may be the items, the likeliest first.

    If the stored item selector was `chosen_by_user`, it may name only some of a list's items.
    """
    if chosen_by_user and len(stored.known) > 1:
        return [stored]

    def keep_plausible(*samples: ItemSample) -> list[ItemSample]:
        """Those with a fitting number of items, each set of elements once."""
        found: dict[object, ItemSample] = {}
        for sample in samples:
            key = tuple(tuple(part.mem_id for part in row.parts) for row in sample.rows)
            if sample is stored and sample.first_rows:
                found[key] = sample
            elif _has_plausible_size(sample, chosen_by_user):
                found.setdefault(key, sample)
        return list(found.values())

    main = _from_main_list(stored, context)
    obvious = [*main, stored] if stored.is_short and stored.has_new_markup else [stored, *main]
    groups = find_likely_groups(stored.first_page.tree, _MAX_GROUPS)
    likely = [stored.with_heads(group.heads, span=max(map(len, group.items))) for group in groups]
    samples = keep_plausible(*obvious, *likely, *_from_old_values(stored))
    fullest = max(samples, key=lambda sample: sample.coverage, default=stored)
    samples = keep_plausible(*samples, *_as_runs(stored), *_as_runs(fullest))
    if best := _keep_best_known(samples):
        return best
    # With no old row to go by, only the page's main list can stand in for the stored one.
    return keep_plausible(stored) if chosen_by_user else keep_plausible(*obvious)


def _has_plausible_size(sample: ItemSample, chosen_by_user: bool) -> bool:
    before, count = min(sample.memory.page_one, MAX_ITEMS), len(sample.first_rows)
    if not count or (chosen_by_user and count > 1.5 * before):
        return False
    return count >= before / 3 or len(sample.known) > count / 2 > 1


def _keep_best_known(samples: list[ItemSample]) -> list[ItemSample]:
    """Those that hold the most of the old rows. None, if that is too little to go by."""
    most = max((sample.coverage for sample in samples), default=0)
    best = [sample for sample in samples if sample.coverage >= 0.97 * most]
    if not most or all(len(sample.known) <= 1 for sample in best):
        return []
    # Known rows show most of what they had. A box of older headlines does not.
    return best if best[0].coverage >= 0.4 * sum(map(len, best[0].known.values())) else []


def _from_main_list(stored: ItemSample, context: Context) -> list[ItemSample]:
    if not (main := learn_list(stored.first_page, context)):
        return []
    plan = replace(main, fields=stored.plan.fields, constants=())
    return [ItemSample(stored.documents, plan, stored.memory)]


def _from_old_values(stored: ItemSample) -> Iterator[ItemSample]:
    """The children of the elements under which old values are most spread out."""
    counts = Counter(text for cells in stored.memory.rows for text in map(str, cells.values()))
    branches: defaultdict[Element, set[Element]] = defaultdict(set)
    for leaf in stored.first_page.tree.leaves:
        if counts[leaf.value] == 1 and leaf.length > 3:
            for child, parent in pairwise(leaf.holder.with_ancestors()):
                branches[parent].add(child)
    for parent in sorted(branches, key=lambda holder: -len(branches[holder]))[:2]:
        if len(branches[parent]) > 2:
            yield stored.with_heads([child for child in parent.children if child.length], span=1)


def _as_runs(sample: ItemSample) -> Iterator[ItemSample]:
    """Runs of siblings, where the known rows stand at even distances with more between."""
    known = [sample.heads[number] for number in sample.known if number < len(sample.heads)]
    if len(known) < 3 or len({head.parent for head in known}) > 1:
        return
    selector, span = sample.plan.item_selector, gcd(*(h.nth - known[0].nth for h in known))
    yield sample.with_items(selector, min(MAX_SPAN, max(span, 3)))
    if 1 < span <= MAX_SPAN and len(split_selectors(selector)) == 1:
        for back in range(span):
            every = f"{selector}:nth-child({span}n+{(known[0].nth - back) % span})"
            yield sample.with_items(every, span)


def remove_items(
    sample: ItemSample, unwanted: Collection[int], *, by_class: bool
) -> ItemSample | None:
    """The sample less some items, if a selector can leave just those out.

    With `by_class`, the markup must set them apart: an odd row may just be odd data.
    """
    heads = [head for number, head in enumerate(sample.heads) if number not in unwanted]
    if not unwanted or len(heads) < max(2, len(sample.first_rows) / 2):
        return None
    narrower = sample.with_heads(heads)
    if by_class and re.search(r":(?:has|first|nth)", narrower.plan.item_selector):
        return None
    return narrower if len(narrower) == len(sample) - len(unwanted) else None


def add_items(sample: ItemSample, more: list[Element]) -> ItemSample | None:
    """The sample with these items too, if a selector can take in just those."""
    heads = sorted([*sample.heads, *more], key=lambda head: head.index)
    both = f"{sample.plan.item_selector}, {write_item_selector(sample.first_page, more)}"
    wider = (sample.with_heads(heads), sample.with_items(both))
    return next((one for one in wider if one.heads == heads), None)


def find_missed_items(sample: ItemSample, targets: Sequence[TargetField]) -> list[Element]:
    """The elements among page one's items that have a new row's values, yet are no item."""
    if not 2 <= len(sample.heads) < MAX_ITEMS:
        return []
    usual = [target.profile for target in targets if target.fill >= 0.9]

    def is_new_row(element: Element) -> bool:
        contents = ItemContents.of(sample.first_page, Row({}, [element.node]))
        fitting = sum(any(p.fit(text) >= 0.6 for text in contents.values) for p in usual)
        rows = recognise_rows([contents], sample.memory, sample.plan.fields).values()
        is_repeat = any(cells in sample.known.values() for cells in rows)
        return fitting >= max(2, 0.8 * len(usual)) and not is_repeat

    between = _elements_among(elements_of_rows(sample.first_page, sample.first_rows))
    return [element for element in between[:MAX_ITEMS] if is_new_row(element)]


def _elements_among(parts: list[Element]) -> list[Element]:
    """The other elements with text under the parts' common ancestor, in the page's order."""
    root = next(e for e in parts[0].ancestors() if e.contains(parts[-1]))
    holders = {e for part in parts for e in part.ancestors() if root.contains(e)}
    others = {child for holder in holders for child in holder.children if child.length}
    return sorted(others.difference(holders, parts), key=lambda element: element.index)
