"""Finds the listing's items again: the elements that hold the most of what is remembered."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import gcd

from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import Row, elements_of_rows, heads_of_rows
from gleanery.extract.listing.groups import MAX_SPAN
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.ranking import find_likely_groups
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.sample import MAX_ITEMS, ItemContents, ItemSample, recognise_rows
from gleanery.extract.repair.targets import TargetField
from gleanery.html.css import split_selectors
from gleanery.html.document import Document
from gleanery.html.tree import Element

_MAX_GROUPS = 16


class ItemSearch:
    def __init__(
        self, documents: Sequence[Document], plan: ListPlan, memory: Memory, *, chosen_by_user: bool
    ) -> None:
        """If the item selector was `chosen_by_user`, it may name only some of a list's items."""
        self._documents = documents
        self._first = documents[0]
        self._plan = plan
        self._memory = memory
        self._chosen_by_user = chosen_by_user
        self._stored = self._sample(plan)

    def find_choices(self, context: Context) -> list[ItemSample]:
        """The sets of elements that may be the items, the likeliest first."""
        stored = self._stored
        if self._chosen_by_user and len(stored.known) > 1:
            return [stored]
        main = list(self._from_main_list(context))
        obvious = [*main, stored] if stored.is_short and stored.has_new_markup else [stored, *main]
        samples = self._keep_plausible([*obvious, *self._from_groups(), *self._from_old_values()])
        fullest = max(samples, key=lambda sample: sample.coverage, default=stored)
        samples = self._keep_plausible([*samples, *self._as_runs(stored), *self._as_runs(fullest)])
        most = max((sample.coverage for sample in samples), default=0)
        best = [sample for sample in samples if sample.coverage >= 0.97 * most]
        if most and any(len(sample.known) > 1 for sample in best) and _shows_whole_rows(best[0]):
            return best
        # With no old row to go by, only the page's main list can stand in for the stored one.
        return self._keep_plausible([stored] if self._chosen_by_user else obvious)

    def narrow(
        self, sample: ItemSample, unwanted: Collection[int], *, by_class: bool
    ) -> ItemSample | None:
        """The sample less some items, if a selector can leave just those out.

        With `by_class`, the markup must set them apart: an odd row may just be odd data.
        """
        heads = [head for number, head in enumerate(_heads(sample)) if number not in unwanted]
        if not unwanted or len(heads) < max(2, len(sample.first_rows) / 2):
            return None
        narrower = self._sample_of(sample.plan, heads)
        if by_class and re.search(r":(?:has|first|nth)", narrower.plan.item_selector):
            return None
        return narrower if len(narrower) == len(sample) - len(unwanted) else None

    def widen(self, sample: ItemSample, more: list[Element]) -> ItemSample | None:
        """The sample with these items too, if a selector can take in just those."""
        heads = sorted([*_heads(sample), *more], key=lambda head: head.index)
        both = f"{sample.plan.item_selector}, {write_item_selector(self._first, more)}"
        plan = replace(sample.plan, item_selector=both)
        wider = (self._sample_of(plan, heads), self._sample(plan))
        return next((one for one in wider if _heads(one) == heads), None)

    def find_missed(self, sample: ItemSample, targets: Sequence[TargetField]) -> list[Element]:
        """The elements among page one's items that have a new row's values, yet are no item."""
        if self._chosen_by_user or not 2 <= len(_heads(sample)) < MAX_ITEMS:
            return []
        usual = [target.profile for target in targets if target.fill >= 0.9]

        def is_new_row(element: Element) -> bool:
            contents = ItemContents.of(self._first, Row({}, [element.node]))
            fitting = sum(any(p.fit(text) >= 0.6 for text in contents.values) for p in usual)
            rows = recognise_rows([contents], self._memory, self._plan.fields).values()
            is_repeat = any(cells in sample.known.values() for cells in rows)
            return fitting >= max(2, 0.8 * len(usual)) and not is_repeat

        between = _elements_among(elements_of_rows(self._first, sample.first_rows))
        return [element for element in between[:MAX_ITEMS] if is_new_row(element)]

    def _sample(self, plan: ListPlan) -> ItemSample:
        return ItemSample(self._documents, plan, self._memory)

    def _sample_of(self, plan: ListPlan, heads: list[Element]) -> ItemSample:
        return self._sample(replace(plan, item_selector=write_item_selector(self._first, heads)))

    def _from_main_list(self, context: Context) -> Iterator[ItemSample]:
        if main := learn_list(self._first, context):
            yield self._sample(replace(main, fields=self._plan.fields, constants=()))

    def _from_groups(self) -> Iterator[ItemSample]:
        for group in find_likely_groups(self._first.tree, _MAX_GROUPS):
            span = max(map(len, group.items))
            yield self._sample_of(replace(self._plan, item_span=span), group.heads)

    def _from_old_values(self) -> Iterator[ItemSample]:
        """The children of the elements under which old values are most spread out."""
        counts = Counter(text for cells in self._memory.rows for text in map(str, cells.values()))
        branches: defaultdict[Element, set[Element]] = defaultdict(set)
        for leaf in self._first.tree.leaves:
            if counts[leaf.value] == 1 and leaf.length > 3:
                for child, parent in pairwise((leaf.holder, *leaf.holder.ancestors())):
                    branches[parent].add(child)
        for parent in sorted(branches, key=lambda holder: -len(branches[holder]))[:2]:
            if len(branches[parent]) > 2:
                heads = [child for child in parent.children if child.length]
                yield self._sample_of(replace(self._plan, item_span=1), heads)

    def _as_runs(self, sample: ItemSample) -> Iterator[ItemSample]:
        """Runs of siblings, where the known rows stand at even distances with more between."""
        heads = _heads(sample)
        known = [heads[number] for number in sample.known if number < len(heads)]
        if len(known) < 3 or len({head.parent for head in known}) > 1:
            return
        selector, span = sample.plan.item_selector, gcd(*(h.nth - known[0].nth for h in known))
        yield self._sample(replace(sample.plan, item_span=min(MAX_SPAN, max(span, 3))))
        if 1 < span <= MAX_SPAN and len(split_selectors(selector)) == 1:
            for back in range(span):
                every = f"{selector}:nth-child({span}n+{(known[0].nth - back) % span})"
                yield self._sample(replace(sample.plan, item_selector=every, item_span=span))

    def _keep_plausible(self, samples: Sequence[ItemSample]) -> list[ItemSample]:
        """Those with a fitting number of items, each set of elements once."""
        found: dict[object, ItemSample] = {}
        for sample in filter(self._has_plausible_size, samples):
            key = tuple(tuple(part.mem_id for part in row.parts) for row in sample.rows)
            if key not in found or sample is self._stored:
                found[key] = sample
        return list(found.values())

    def _has_plausible_size(self, sample: ItemSample) -> bool:
        before, count = min(self._memory.page_one, MAX_ITEMS), len(sample.first_rows)
        if sample is self._stored or not count:
            return count > 0
        if self._chosen_by_user and count > 1.5 * before:
            return False
        return count >= before / 3 or len(sample.known) > count / 2 > 1


def _heads(sample: ItemSample) -> list[Element]:
    return heads_of_rows(sample.first_page, sample.first_rows)


def _elements_among(parts: list[Element]) -> list[Element]:
    """The other elements with text under the parts' common ancestor, in the page's order."""
    root = next(e for e in parts[0].ancestors() if e.contains(parts[-1]))
    holders = {e for part in parts for e in part.ancestors() if root.contains(e)}
    others = {child for holder in holders for child in holder.children if child.length}
    return sorted(others.difference(holders, parts), key=lambda element: element.index)


def _shows_whole_rows(sample: ItemSample) -> bool:
    """Whether known rows show most of what they had, as a box of older headlines does not."""
    return sample.coverage >= 0.4 * sum(map(len, sample.known.values()))
