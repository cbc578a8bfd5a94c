"""Checks a stored plan against today's pages, and repairs it or says what is lost.

`ListRepair` does so at the start of a run. `PageMonitor` does so for each later page.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context
from gleanery.extract.listing.cells import is_other_price
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.typed_rows import cell_name
from gleanery.extract.repair import item_search
from gleanery.extract.repair.assignment import Assigner, Assignment
from gleanery.extract.repair.candidates import read_candidates
from gleanery.extract.repair.memory import Memory, fingerprint_rows
from gleanery.extract.repair.sample import MAX_ITEMS, FieldReading, ItemSample
from gleanery.extract.repair.scoring import (
    CandidateScore,
    describe_fault,
    find_non_items,
    has_shifted,
    may_have_changed,
    score_fields,
)
from gleanery.extract.repair.targets import TargetField
from gleanery.html.document import Document

_MAX_ITEM_CHOICES = 3
_MAX_FRUITLESS_REPAIRS = 20
_MAX_HEADERS = 400


@dataclass
class RepairOutcome:
    plan: ListPlan
    repaired: dict[str, str] = field(default_factory=dict)
    """By field, what was wrong with it."""
    lost: dict[str, str] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    """Those of the lost fields of which the items show no trace."""
    unseen: list[str] = field(default_factory=list)
    """Rare fields that these pages gave no chance to find again."""
    items_lost: bool = False
    non_items: list[int] = field(default_factory=list)
    """The numbers of the item selector's matches that are like no remembered row."""
    redesigned: bool = False

    @property
    def failed(self) -> bool:
        return self.items_lost or bool(self.lost)


@dataclass
class ListRepair:
    plan: ListPlan
    memory: Memory
    context: Context
    needed: Collection[str]
    """The fields that are worth stopping for. Others are dropped once lost."""
    chosen_by_user: bool = False
    """Whether the user wrote the item selector."""

    def __post_init__(self) -> None:
        read = (one for one in self.plan.fields if one.type != "currency")
        self._targets = [TargetField(one, self.memory, self.context) for one in read]

    def run(self, first: Document, later_pages: Callable[[], Sequence[Document]]) -> RepairOutcome:
        """`later_pages` is called only if page one raises a doubt."""
        plan, memory = self.plan, self.memory
        sample = ItemSample([first], plan, memory)
        if sample.rows and self._is_unchanged(sample):
            return RepairOutcome(plan)
        sample = sample.shorten()
        self._skip_fields_of_later_items(sample)
        if not memory.rows:
            return self._check_without_memory(sample)
        if sample.rows and not may_have_changed(sample, score_fields(sample, self._targets)):
            return RepairOutcome(plan)
        stored = ItemSample([first, *later_pages()], plan, memory)
        choices = item_search.find_choices(stored, self.context, self.chosen_by_user)
        failures = []
        for choice in choices[:_MAX_ITEM_CHOICES]:
            outcome = self._repair_items_and_fields(choice)
            if not outcome.failed:
                return outcome
            failures.append(outcome)
        no_items = RepairOutcome(plan, items_lost=True)
        return min(failures, key=lambda one: (one.items_lost, len(one.lost)), default=no_items)

    def _is_unchanged(self, sample: ItemSample) -> bool:
        """Uneven rows can look like damage, but not if the last good run had just these."""
        rows = extract(sample.first_page, self.plan)
        is_same = fingerprint_rows(rows) == self.memory.fingerprint
        return is_same and not (sample.has_new_markup or sample.new_neighbours)

    def _skip_fields_of_later_items(self, sample: ItemSample) -> None:
        """Leave unchecked the fields that are empty here because only later items had them."""
        is_long = self.memory.page_one > MAX_ITEMS
        early = {name for cells in self.memory.rows for name in cells}
        fields = (target.field for target in self._targets)
        if later := [one for one in fields if one.late or (is_long and one.name not in early)]:
            absent = {reading.field.name for reading in sample.read(later) if not reading.count}
            self._targets = [target for target in self._targets if target.name not in absent]

    def _check_without_memory(self, sample: ItemSample) -> RepairOutcome:
        outcome = RepairOutcome(self.plan, items_lost=not sample.rows)
        for own in score_fields(sample, self._targets) if sample.rows else ():
            is_broken = not own.keeps_type if own.reading.count else own.target.is_usual
            if is_broken and own.target.name in self.needed:
                outcome.lost[own.target.name] = describe_fault(own)
        return outcome

    def _repair_items_and_fields(self, sample: ItemSample) -> RepairOutcome:
        """Repair the fields, after removing what is no item and adding items that were missed."""
        outcome = self._repair_fields(sample)
        is_as_before = sample.plan == self.plan and not sample.has_new_markup
        narrower = item_search.remove_items(sample, outcome.non_items, by_class=is_as_before)
        if narrower and not (better := self._repair_fields(narrower)).failed:
            sample, outcome = narrower, better
        if outcome.failed or self.chosen_by_user:
            return outcome
        missed = item_search.find_missed_items(sample, self._targets)
        if is_as_before:
            missed = [element for element in missed if element in sample.new_neighbours]
        if missed:
            if wider := item_search.add_items(sample, missed):
                return self._repair_fields(wider)
            outcome.items_lost = True
        return outcome

    def _repair_fields(self, sample: ItemSample) -> RepairOutcome:
        sample = sample.shorten()
        old, new = self.plan, sample.plan
        items_moved = new.item_selector != old.item_selector or new.item_span != old.item_span
        candidates = read_candidates(sample, self._targets, self.context)
        stored = score_fields(sample, self._targets)
        result = _assign(sample, stored, candidates, items_moved)
        if any(target.field.is_json_ld for target in self._targets):
            # JSON-LD is joined by title and link, so it can be judged only once those are repaired.
            fields = [self._apply(target.field, result) for target in self._targets]
            joined = score_fields(sample, self._targets, fields)
            result = _assign(sample, joined, candidates, items_moved)
        return self._build_outcome(sample, stored, result, items_moved)

    def _build_outcome(
        self, sample: ItemSample, stored: list[CandidateScore], result: Assignment, moved: bool
    ) -> RepairOutcome:
        fields = {f.name: self._apply(f, result) for f in self.plan.fields if f.type != "currency"}
        changed = (own for own in stored if fields[own.target.name] != own.target.field)
        outcome = RepairOutcome(sample.plan, {c.target.name: describe_fault(c) for c in changed})
        outcome.redesigned = moved or bool(outcome.repaired)
        for own in stored:
            name = own.target.name
            if name in result.chosen:
                continue
            if name in self.needed:
                _record_missing(outcome, own, is_doubtful=name in result.doubtful)
            elif _is_lost(own, name in result.doubtful, outcome.redesigned):
                del fields[name]
        outcome.plan = replace(sample.plan, fields=_with_currencies(fields, self.plan))
        kept = [t for t in self._targets if t.name in fields and t.name not in outcome.lost]
        scores = score_fields(sample, kept, [fields[target.name] for target in kept])
        outcome.non_items = find_non_items(sample, scores)
        is_mixed = bool(outcome.non_items) and (moved or sample.has_new_markup)
        outcome.items_lost = not result.chosen or (is_mixed and not outcome.lost)
        return outcome

    def _apply(self, field: Field, result: Assignment) -> Field:
        """The field as the assignment reads it."""
        if field.name not in result.chosen:
            return field
        reading = result.chosen[field.name].reading
        new = reading.field
        moved = replace(field, selector=new.selector, attribute=new.attribute, pattern=new.pattern)
        if moved == field:
            return field
        evidence = ColumnEvidence.of(reading.texts, self.context)
        return moved.with_format(evidence.as_type(field.type, self.context, field.format))


def _assign(
    sample: ItemSample, stored: list[CandidateScore], candidates: list[FieldReading], moved: bool
) -> Assignment:
    """Trust the stored selectors at first. If some fail in new markup, start again and do not."""
    assigner = Assigner(stored, candidates)
    result = assigner.assign(redesigned=moved or has_shifted(stored))
    replaced = [choice for choice in result.chosen.values() if choice not in stored]
    are_all_kept = not replaced and len(result.chosen) == len(stored)
    is_new_design = sample.has_new_markup or any(choice.target.is_usual for choice in replaced)
    if is_new_design and not (moved or are_all_kept):
        return assigner.assign(redesigned=True)
    return result


def _record_missing(outcome: RepairOutcome, stored: CandidateScore, *, is_doubtful: bool) -> None:
    name = stored.target.name
    if _is_lost(stored, is_doubtful, outcome.redesigned):
        outcome.lost[name] = describe_fault(stored)
        if not (stored.reading.count or is_doubtful or stored.count_displaced()):
            outcome.absent.add(name)
    elif outcome.redesigned:
        outcome.unseen.append(name)


def _is_lost(stored: CandidateScore, is_doubtful: bool, redesigned: bool) -> bool:
    """Whether a field that nothing reads is broken, and not merely empty for now."""
    target, sample = stored.target, stored.reading.sample
    if stored.reading.count or stored.count_displaced():
        return True
    if redesigned or sample.has_new_markup or not target.values:
        return target.is_usual or (redesigned and (is_doubtful or stored.compared > 1))
    chance_of_none = (1 - target.fill) ** len(sample)
    return target.fill >= 0.7 and chance_of_none < 0.01


def _with_currencies(repaired: dict[str, Field], plan: ListPlan) -> tuple[Field, ...]:
    """The repaired fields in the plan's order, each price followed by its currency."""
    pairs = ((old, repaired[cell_name(old)]) for old in plan.fields if cell_name(old) in repaired)
    return tuple(
        replace(old, selector=new.selector) if old.type == "currency" else new for old, new in pairs
    )


class FirstPageLayout(NamedTuple):
    headers: tuple[str, ...]
    size: int


class CheckedPage(NamedTuple):
    rows: list[Row]
    outcome: RepairOutcome | None = None
    """What a closer look found, if the page was repaired or is past repair."""


@dataclass
class PageMonitor:
    """Checks each later page cheaply, and reads one that has changed by a plan of its own.

    A site may roll a redesign out page by page, or serve some pages from an older cache.
    """

    plan: ListPlan
    memory: Memory
    context: Context
    needed: Collection[str]
    chosen_by_user: bool
    first: FirstPageLayout

    def __post_init__(self) -> None:
        self._plans = {self.first.headers: self.plan}
        """By a page's table headers, the plan that read the last such page."""
        self._fruitless = 0
        fields = (one for one in self.plan.fields if one.name in self.needed)
        targets = [TargetField(one, self.memory, self.context) for one in fields]
        self._steady = [target for target in targets if target.is_steady]
        self._prices = [target for target in targets if target.is_current_price]

    def read(self, document: Document, rows: list[Row], *, is_last: bool) -> CheckedPage:
        """`rows` are what the run's plan read on the page."""
        headers = read_table_headers(document)
        if plan := self._plans.get(headers):
            known = rows if plan is self.plan else extract(document, plan)
            is_full = known and (is_last or len(known) >= self.first.size)
            if is_full and all(map(self._looks_right, known)):
                return CheckedPage(known)
            if self._fruitless >= _MAX_FRUITLESS_REPAIRS:  # its data is just uneven
                return CheckedPage(rows)
        repair = ListRepair(self.plan, self.memory, self.context, self.needed, self.chosen_by_user)
        outcome = repair.run(document, lambda: ())
        # Page one has the field, so rows that show nothing like it simply have no value.
        outcome.lost = {n: how for n, how in outcome.lost.items() if n not in outcome.absent}
        if outcome.failed:
            return CheckedPage(rows, outcome)
        if not outcome.redesigned:
            self._plans[headers] = self.plan
            self._fruitless += 1
            return CheckedPage(rows)
        self._plans[headers] = outcome.plan
        return CheckedPage(extract(document, outcome.plan), outcome)

    def _looks_right(self, row: Row) -> bool:
        for target in self._steady:
            cell = row.cells.get(target.name)
            if cell is None or (isinstance(cell, str) and not target.profile.accepts(cell)):
                return False
        for target in self._prices:
            node, cell = row.nodes.get(target.name), row.cells.get(target.name)
            if node is not None and isinstance(cell, str) and is_other_price(node, cell):
                return False
        return True


def read_table_headers(document: Document) -> tuple[str, ...]:
    if not (document.mentions(b"<th") or document.mentions(b"columnheader")):
        return ()
    cells = document.parser.css(
        "thead th, thead td, tr:not(:has(td)) > th:not(:only-child), [role=columnheader]"
    )
    return tuple(cell.text(strip=True) for cell in cells[:_MAX_HEADERS])
