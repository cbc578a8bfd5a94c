"""Holds a stored plan against today's pages, and mends it or says what is lost."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from gleanery.core.values.columns import Evidence
from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field, ListPlan
from gleanery.extract.listing.typed import cell_name
from gleanery.extract.repair.assignment import Assigner, Assignment
from gleanery.extract.repair.candidates import readings
from gleanery.extract.repair.item_search import ItemSearch
from gleanery.extract.repair.memory import Memory, fingerprint_of
from gleanery.extract.repair.sheet import MAX_ITEMS, Sheet
from gleanery.extract.repair.symptoms import complaint, has_shifted, needs_a_look, strays
from gleanery.extract.repair.trials import Sought, Trial
from gleanery.html.document import Document

_MAX_TRIES = 3


@dataclass
class Outcome:
    plan: ListPlan
    repaired: dict[str, str] = field(default_factory=dict)
    """By column, what was wrong with it."""
    lost: dict[str, str] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    """Those of the lost columns of which the items show no trace."""
    unseen: list[str] = field(default_factory=list)
    """Rare columns that these pages gave no chance to find again."""
    items_lost: bool = False
    strays: list[int] = field(default_factory=list)
    redesigned: bool = False

    @property
    def failed(self) -> bool:
        return self.items_lost or bool(self.lost)


class Repair:
    def __init__(
        self,
        plan: ListPlan,
        memory: Memory,
        context: Context,
        needed: Collection[str],
        *,
        chosen_by_user: bool = False,
    ) -> None:
        """Only a `needed` column is worth stopping for. Others are dropped once lost."""
        self._plan = plan
        self._memory = memory
        self._context = context
        self._needed = needed
        self._chosen_by_user = chosen_by_user
        self._fields = [field for field in plan.fields if field.type != "currency"]
        self._sought = [Sought(field, memory, context) for field in self._fields]

    def run(self, first: Document, later_pages: Callable[[], Sequence[Document]]) -> Outcome:
        """`later_pages` is called only if page one raises a doubt."""
        sheet = Sheet([first], self._plan, self._memory)
        if sheet.rows and self._is_unchanged(sheet):
            return Outcome(self._plan)
        short = sheet.shortened()
        self._pass_over_later_columns(short)
        if not self._memory.rows:
            return self._without_memory(short)
        if sheet.rows and not needs_a_look(short, self._sought, short.read(self._fields)):
            return Outcome(self._plan)
        failure = None
        search = ItemSearch(
            [first, *later_pages()],
            self._plan,
            self._memory,
            self._context,
            chosen_by_user=self._chosen_by_user,
        )
        for choice in search.choices()[:_MAX_TRIES]:
            outcome = self._on_all_items(search, choice)
            if not outcome.failed:
                return outcome
            if failure is None or _gravity(outcome) < _gravity(failure):
                failure = outcome
        return failure or Outcome(self._plan, items_lost=True)

    def _is_unchanged(self, sheet: Sheet) -> bool:
        """Uneven rows can look like damage, but not if the last good run had just these."""
        rows = extract(sheet.pages[0][0], self._plan)
        is_same = fingerprint_of(rows) == self._memory.fingerprint
        return is_same and not (sheet.has_new_markup or sheet.newcomers)

    def _pass_over_later_columns(self, sheet: Sheet) -> None:
        """A column that only later items had cannot be missed, nor mended, among these."""
        is_long = self._memory.page_one > MAX_ITEMS
        early = {name for cells in self._memory.rows for name in cells}
        later = [f for f in self._fields if f.late or (is_long and f.name not in early)]
        absent = {one.field.name for one in sheet.read(later) if not one.count} if later else ()
        self._fields = [field for field in self._fields if field.name not in absent]
        self._sought = [one for one in self._sought if one.name not in absent]

    def _without_memory(self, sheet: Sheet) -> Outcome:
        pairs = zip(self._sought, sheet.read(self._fields), strict=True)
        trials = [Trial(one, reading, ()) for one, reading in pairs]
        lost = {
            trial.sought.name: complaint(trial)
            for trial in trials
            if trial.sought.name in self._needed
            and (not trial.keeps_kind if trial.reading.count else trial.sought.is_usual)
        }
        return Outcome(self._plan, lost=lost if sheet.rows else {}, items_lost=not sheet.rows)

    def _on_all_items(self, search: ItemSearch, sheet: Sheet) -> Outcome:
        """The outcome on these items, less strangers among them and plus any that they miss."""
        outcome = self._on(sheet)
        is_as_before = sheet.plan == self._plan and not sheet.has_new_markup
        narrower = search.without(sheet, outcome.strays, by_class=is_as_before)
        if narrower and not (better := self._on(narrower)).failed:
            sheet, outcome = narrower, better
        if outcome.failed:
            return outcome
        more = search.overlooked(sheet, self._sought)
        if more := [element for element in more if not is_as_before or element in sheet.newcomers]:
            if wider := search.with_more(sheet, more):
                return self._on(wider)
            outcome.items_lost = True
        return outcome

    def _on(self, sheet: Sheet) -> Outcome:
        plan, sheet = sheet.plan, sheet.shortened()
        moved = (plan.item_selector, plan.item_span) != (
            self._plan.item_selector,
            self._plan.item_span,
        )
        found = readings(sheet, self._sought, self._context)
        fields = self._fields
        for _ in range(2):  # JSON-LD is joined by title and link, so those must be mended first
            stored = sheet.read(fields)
            assigner = Assigner(self._sought, stored, found)
            is_shifted = has_shifted(self._sought, stored)
            result = assigner.assign(redesigned=moved or is_shifted)
            kept = {t.sought.name for t in result.chosen.values() if t.reading in stored}
            has_moved = any(t.sought.is_usual for n, t in result.chosen.items() if n not in kept)
            if not moved and len(kept) < len(fields) and (has_moved or sheet.has_new_markup):
                result = assigner.assign(redesigned=True)
            if not any((f.attribute or "").startswith(JSON_LD_PREFIX) for f in fields):
                break
            fields = [self._mended(field, result) for field in self._fields]
        return self._outcome(sheet, result, moved=moved)

    def _outcome(self, sheet: Sheet, result: Assignment, *, moved: bool) -> Outcome:
        outcome = Outcome(sheet.plan)
        mended = {
            f.name: self._mended(f, result) for f in self._plan.fields if f.type != "currency"
        }
        before = zip(self._sought, sheet.read(self._fields), strict=True)
        stored = [Trial(one, reading, ()) for one, reading in before]
        changed = [t for t in stored if mended[t.sought.name] != t.sought.field]
        outcome.redesigned = moved or bool(changed)
        for trial in changed:
            outcome.repaired[trial.sought.name] = complaint(trial)
        for trial in (t for t in stored if t.sought.name not in result.chosen):
            name = trial.sought.name
            if not self._is_lost(trial, name in result.doubtful, outcome.redesigned):
                outcome.unseen += [name] * (outcome.redesigned and name in self._needed)
            elif name in self._needed:
                outcome.lost[name] = complaint(trial)
                if not (trial.reading.count or name in result.doubtful or trial.displaced(())):
                    outcome.absent.add(name)
            else:
                del mended[name]
        fields = tuple(
            replace(field, selector=mended[cell_name(field)].selector)
            if field.type == "currency"
            else mended[field.name]
            for field in self._plan.fields
            if cell_name(field) in mended
        )
        outcome.plan = replace(sheet.plan, fields=fields)
        kept = [one for one in self._sought if one.name in mended and one.name not in outcome.lost]
        outcome.strays = strays(sheet, kept, sheet.read([mended[one.name] for one in kept]))
        is_mixed = bool(outcome.strays) and (moved or sheet.has_new_markup)
        outcome.items_lost = not result.chosen or (is_mixed and not outcome.lost)
        return outcome

    @staticmethod
    def _is_lost(stored: Trial, doubtful: bool, redesigned: bool) -> bool:
        """Whether a column that nothing reads is broken, and not merely empty for now."""
        sought, sheet = stored.sought, stored.reading.sheet
        if stored.reading.count or stored.displaced(()):
            return True
        if redesigned or sheet.has_new_markup or not sought.values:
            return sought.is_usual or (redesigned and (doubtful or len(stored.credits) > 1))
        return sought.fill >= 0.7 and (1 - sought.fill) ** len(sheet) < 0.01

    def _mended(self, field: Field, result: Assignment) -> Field:
        if field.name not in result.chosen:
            return field
        reading = result.chosen[field.name].reading
        source = {
            part: getattr(reading.field, part) for part in ("selector", "attribute", "pattern")
        }
        mended = replace(field, **source)
        if mended == field:
            return field
        evidence = Evidence.of(reading.texts, self._context)
        return mended.with_format(evidence.as_type(field.type, self._context, field.format))


def _gravity(outcome: Outcome) -> tuple[bool, int]:
    return outcome.items_lost, len(outcome.lost)
