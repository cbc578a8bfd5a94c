"""Finds the listing's items again: the elements that hold the most of what is remembered."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from math import gcd

from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.groups import MAX_SPAN
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.ranking import likely_groups
from gleanery.extract.listing.selectors import item_selector
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.recognition import Contents, recognise
from gleanery.extract.repair.sheet import MAX_ITEMS, Sheet
from gleanery.extract.repair.trials import Sought
from gleanery.html.css import split_selectors
from gleanery.html.document import Document
from gleanery.html.tree import Element

_MAX_GROUPS = 16


class ItemSearch:
    def __init__(
        self,
        documents: Sequence[Document],
        plan: ListPlan,
        memory: Memory,
        context: Context,
        *,
        chosen_by_user: bool,
    ) -> None:
        self._documents = documents
        self._plan = plan
        self._memory = memory
        self._context = context
        self._chosen_by_user = chosen_by_user
        self._stored = self._sheet(plan)

    def choices(self) -> list[Sheet]:
        """The likeliest first."""
        stored = self._stored
        if self._chosen_by_user and len(stored.known) > 1:
            return [stored]  # they may have chosen some of a list's items
        is_short = stored.is_short and stored.has_new_markup
        first = [*self._main, stored] if is_short else [stored, *self._main]
        sheets = self._distinct([*first, *self._groups(), *self._around_known_values()])
        fullest = max(sheets, key=lambda sheet: sheet.coverage, default=stored)
        sheets = self._distinct([*sheets, *self._spanned(stored), *self._spanned(fullest)])
        most = max((sheet.coverage for sheet in sheets), default=0)
        best = [sheet for sheet in sheets if sheet.coverage >= 0.97 * most]
        if most and max(len(sheet.known) for sheet in best) > 1 and _is_whole(best[0]):
            return best
        # With no old row to go by, only the page's main list can stand in for the stored one.
        return self._distinct([stored] if self._chosen_by_user else first)

    def without(self, sheet: Sheet, unwanted: Collection[int], *, by_class: bool) -> Sheet | None:
        """The sheet less some items, if a selector can leave just those out.

        With `by_class`, the markup must set them apart: an odd row may just be odd data.
        """
        heads = [head for number, head in enumerate(_heads(sheet)) if number not in unwanted]
        if not unwanted or len(heads) < max(2, sheet.page_one / 2):
            return None
        narrower = self._of_heads(sheet.plan, heads)
        if by_class and re.search(r":(?:has|first|nth)", narrower.plan.item_selector):
            return None
        return narrower if len(narrower) == len(sheet) - len(unwanted) else None

    def overlooked(self, sheet: Sheet, sought: Sequence[Sought]) -> list[Element]:
        """The elements among page one's items that have a row's values, yet are no item."""
        document, heads = self._documents[0], _heads(sheet)
        if self._chosen_by_user or len(heads) < 2 or sheet.page_one >= MAX_ITEMS:
            return []
        parts = document.tree.elements_of([p for r in sheet.rows[: len(heads)] for p in r.parts])
        root = next(e for e in heads[0].ancestors() if e.contains(parts[-1]))
        holders = {e for part in parts for e in part.ancestors() if root.contains(e)}
        taken = holders | set(parts)
        others = [c for holder in holders for c in holder.children if c not in taken and c.length]
        usual = [one for one in sought if one.fill >= 0.9]
        found = []
        for element in sorted(others, key=lambda other: other.index)[:MAX_ITEMS]:
            contents = Contents.of(document, Row({}, [element.node]))
            fitting = sum(any(o.shape.fit(text) >= 0.6 for text in contents.values) for o in usual)
            repeats = recognise([contents], self._memory, self._plan.fields).values()
            is_repeat = any(cells in sheet.known.values() for cells in repeats)
            if fitting >= max(2, 0.8 * len(usual)) and not is_repeat:
                found.append(element)
        return found

    def with_more(self, sheet: Sheet, more: Sequence[Element]) -> Sheet | None:
        """The sheet with these items too, if a selector can take in just those."""
        heads = sorted([*_heads(sheet), *more], key=lambda head: head.index)
        extra = item_selector(self._documents[0], list(more))
        both = replace(sheet.plan, item_selector=f"{sheet.plan.item_selector}, {extra}")
        wider = (self._of_heads(sheet.plan, heads), self._sheet(both))
        return next((one for one in wider if _heads(one) == heads), None)

    def _sheet(self, plan: ListPlan) -> Sheet:
        return Sheet(self._documents, plan, self._memory)

    def _of_heads(self, plan: ListPlan, heads: list[Element]) -> Sheet:
        selector = item_selector(self._documents[0], heads)
        return self._sheet(replace(plan, item_selector=selector))

    @cached_property
    def _main(self) -> list[Sheet]:
        main = learn_list(self._documents[0], self._context)
        return [self._sheet(replace(main, fields=self._plan.fields, constants=()))] if main else []

    def _groups(self) -> Iterator[Sheet]:
        document = self._documents[0]
        for group in likely_groups(document.tree, _MAX_GROUPS):
            selector = item_selector(document, [item[0] for item in group.items])
            span = max(map(len, group.items))
            yield self._sheet(replace(self._plan, item_selector=selector, item_span=span))

    def _around_known_values(self) -> Iterator[Sheet]:
        """The children of the elements under which old values are most spread out."""
        tree = self._documents[0].tree
        counts = Counter(text for cells in self._memory.rows for text in map(str, cells.values()))
        spread: defaultdict[Element, set[Element]] = defaultdict(set)
        for leaf in tree.leaves:
            if counts[leaf.value] == 1 and leaf.length > 3:
                for child, parent in pairwise((leaf.holder, *leaf.holder.ancestors())):
                    spread[parent].add(child)
        for parent in sorted(spread, key=lambda holder: -len(spread[holder]))[:2]:
            if len(spread[parent]) > 2:
                heads = [child for child in parent.children if child.length]
                yield self._of_heads(replace(self._plan, item_span=1), heads)

    def _spanned(self, sheet: Sheet) -> Iterator[Sheet]:
        """Runs of siblings, where the known rows stand at even distances with more between."""
        heads = _heads(sheet)
        known = [heads[number] for number in sheet.known if number < len(heads)]
        if len(known) < 3 or len({head.parent for head in known}) > 1:
            return
        selector, span = sheet.plan.item_selector, gcd(*(h.nth - known[0].nth for h in known))
        yield self._sheet(replace(sheet.plan, item_span=min(MAX_SPAN, max(span, 3))))
        for back in (
            range(span) if 1 < span <= MAX_SPAN and len(split_selectors(selector)) == 1 else ()
        ):
            every = f"{selector}:nth-child({span}n+{(known[0].nth - back) % span})"
            yield self._sheet(replace(sheet.plan, item_selector=every, item_span=span))

    def _distinct(self, sheets: Sequence[Sheet]) -> list[Sheet]:
        found: dict[object, Sheet] = {}
        for sheet in filter(self._may_be_the_list, sheets):
            key = tuple(tuple(part.mem_id for part in row.parts) for row in sheet.rows)
            if key not in found or sheet is self._stored:
                found[key] = sheet
        return list(found.values())

    def _may_be_the_list(self, sheet: Sheet) -> bool:
        before, count = min(self._memory.page_one, MAX_ITEMS), sheet.page_one
        if sheet is self._stored or not count:
            return count > 0
        if self._chosen_by_user and count > 1.5 * before:
            return False
        return count >= before / 3 or len(sheet.known) > count / 2 > 1


def _heads(sheet: Sheet) -> list[Element]:
    document, numbers = sheet.pages[0]
    return document.tree.elements_of([part for n in numbers for part in sheet.rows[n].parts[:1]])


def _is_whole(sheet: Sheet) -> bool:
    """Whether known rows show most of what they had, as a box of older headlines does not."""
    return sheet.coverage >= 0.4 * sum(map(len, sheet.known.values()))
