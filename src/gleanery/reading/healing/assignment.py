"""Gives each remembered column the reading that is beyond doubt its own, or none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gleanery.reading.healing.memory import texts_of
from gleanery.reading.healing.proofreading import has_wrong_row
from gleanery.reading.healing.sheet import Reading, nested_rows, shared_rows
from gleanery.reading.healing.symptoms import still_holds
from gleanery.reading.healing.trials import NAMED, Sought, Trial

MARGIN = 0.4
"""How far a choice must score above any other."""
_SHORTLIST = 24
_BY_NAME = re.compile(r"(?:\.[\w-]+|\]|:contains\([^()]*\)(?: \+ \w+)?)$")


@dataclass
class Assignment:
    chosen: dict[str, Trial] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)
    """Columns that some reading might be, where none can be trusted."""


class Assigner:
    def __init__(
        self, sought: Sequence[Sought], stored: Sequence[Reading], readings: Sequence[Reading]
    ) -> None:
        self._sought = sought
        self._readings = stored
        self._stored = {
            one.name: Trial(one, own, sought) for one, own in zip(sought, stored, strict=True)
        }
        self._trials: dict[str, list[Trial]] = {}
        for one in sought:
            alike = (r for r in readings if one.values and r.field.multiple == one.field.multiple)
            trials = [Trial(one, reading, sought) for reading in alike]
            self._trials[one.name] = [trial for trial in trials if trial.score]

    def assign(self, *, redesigned: bool) -> Assignment:
        """Unless the page is `redesigned`, a stored selector has the benefit of the doubt."""
        self._redesigned = redesigned
        kept = {name: trial for name, trial in self._stored.items() if self._stays(trial)}
        self._result = Assignment(dict(kept))
        waiting = [one for one in self._sought if one.name not in kept]
        while waiting:
            options = {one.name: self._options(one) for one in waiting}
            leads = {one.name: self._lead(options, one.name) for one in waiting}
            sure = [one for one in waiting if self._is_sure(options[one.name], leads[one.name])]
            if not sure:
                break
            surest = max(sure, key=lambda one: (options[one.name][0].is_proven, leads[one.name]))
            self._result.chosen[surest.name] = options[surest.name][0]
            waiting.remove(surest)
        for one in waiting:
            if any(t.likeness >= 0.8 and not t.is_refuted for t in self._options(one)[:3]):
                self._result.doubtful.add(one.name)
        for name in list(self._result.chosen):
            self._fill_gaps(name)
        for name in [n for n in self._result.chosen if n not in kept and self._misreads(n)]:
            del self._result.chosen[name]
            self._result.doubtful.add(name)
        return self._result

    def _stays(self, stored: Trial) -> bool:
        if not still_holds(stored, self._sought, self._readings):
            return False
        if not (self._redesigned or stored.reading.sheet.has_new_markup):
            return True
        before, now = stored.sought.place, stored.reading.place
        is_named_as_before = before == now and bool(now.caption or now.marks)
        is_full = stored.reading.count >= 0.9 * stored.sought.fill * len(stored.reading.cells)
        is_sound = not stored.is_refuted and not stored.displaced(self._readings)
        return is_named_as_before and is_sound and (is_full or not self._redesigned)

    def _is_stored(self, trial: Trial) -> bool:
        return trial is self._stored[trial.sought.name]

    def _score(self, trial: Trial) -> float:
        """A selector that names its element is likelier to be right in the rows that are new."""
        score = trial.score + 0.15 * bool(_BY_NAME.search(trial.reading.field.selector))
        return score + self._is_stored(trial) * (0.01 if self._redesigned else MARGIN + 0.1)

    def _options(self, sought: Sought) -> list[Trial]:
        """The column's trials, best first, less those that read what another column has."""
        trials = [self._stored[sought.name], *self._trials[sought.name]]
        ranked = sorted((t for t in trials if t.score), key=lambda t: -round(self._score(t), 2))
        return [
            trial
            for trial in ranked[: 4 * _SHORTLIST]
            if trial.agreement >= 0.85 or not self._is_taken(trial.reading, sought)
        ][:_SHORTLIST]

    def _is_taken(self, reading: Reading, sought: Sought) -> bool:
        return any(
            shared_rows(reading, trial.reading) > reading.count / 2
            and not sought.was_one_with(name)
            for name, trial in self._result.chosen.items()
        )

    def _lead(self, options: dict[str, list[Trial]], name: str) -> float:
        """How much worse things would fit if the column took any other place than its best."""
        if not options[name]:
            return 0.0
        best, *rest = options[name]
        rival = next((t for t in rest if not _is_variant(t, best)), None)
        lead = self._score(best) - (self._score(rival) if rival else 0.0)
        for other, theirs in options.items():
            if other != name and theirs and not best.sought.was_one_with(other):
                claim = next((t for t in theirs if _is_variant(t, best)), None)
                if claim is theirs[0]:
                    lead = min(lead, self._score(best) - self._score(theirs[0]))
        return lead

    def _is_sure(self, options: list[Trial], lead: float) -> bool:
        if not options:
            return False
        best = options[0]
        if not best.sought.values:  # a field just written into the recipe: the user's word holds
            return True
        if best.is_proven:
            return lead >= MARGIN / 2 or best.matches == len(best.credits) > 3
        if self._is_stored(best) and not self._redesigned:
            return lead > 0 and not (best.is_renamed or best.is_refuted) and best.likeness >= 0.4
        if not (self._redesigned or best.sought.is_usual or best.reading.sheet.has_new_markup):
            # A rare column is often just empty. Only its very words show that it has moved.
            return all(map(best.sought.shape.has, best.reading.texts)) and best.likeness > 0.9
        is_named = best.naming >= NAMED
        enough = 0.6 if is_named else 0.8
        is_plausible = best.likeness >= enough and not best.is_refuted and best.naming >= 0
        return is_plausible and lead >= MARGIN and (is_named or not best.is_renamed)

    def _fill_gaps(self, name: str) -> None:
        """Add a selector for the items that hold the value in markup of their own."""
        trial = self._result.chosen[name]
        sought, reading = trial.sought, trial.reading
        is_plain = sought.field.type in ("string", "url") and self._is_stored(trial)
        is_expected = sought.fill >= 0.98 and len(sought.values) >= 8 and not is_plain
        for other in self._trials[name]:
            filler = other.reading
            rows = [n for n, cell in enumerate(filler.cells) if cell is not None]
            if any(reading.cells[n] is not None for n in rows) or other.likeness < 0.85:
                continue
            known = [other.credits[n] for n in rows if n in other.credits]
            is_confirmed = bool(known) and min(known) >= 0.9
            is_free = not any(shared_rows(filler, t.reading) for t in self._result.chosen.values())
            if not (is_free and (is_confirmed or is_expected)):
                continue
            selector = f"{reading.field.selector}, {filler.field.selector}"
            (both,) = reading.sheet.read([replace(reading.field, selector=selector)])
            if both.cells == [a or b for a, b in zip(reading.cells, filler.cells, strict=True)]:
                reading = both
                self._result.chosen[name] = Trial(sought, both, self._sought)

    def _misreads(self, name: str) -> bool:
        trial = self._result.chosen[name]
        others = [other for other in self._result.chosen.values() if other is not trial]
        if not trial.sought.values:
            return False
        if self._is_stored(trial) and not self._redesigned:
            displaced = trial.displaced([other.reading for other in others])
            return len(displaced) > max(1, len(trial.credits) / 3)
        return has_wrong_row(trial, others)


def _is_variant(a: Trial, b: Trial) -> bool:
    """Whether two trials are of one place, however each reaches it, or of the same values."""
    first, second = a.reading, b.reading
    least = min(first.count, second.count)
    if first.cells == second.cells and a.sought.field.type != "number":
        return True
    if a.sought.field.multiple:
        rows = zip(map(texts_of, first.cells), map(texts_of, second.cells), strict=True)
        if sum(bool(set(x) & set(y)) for x, y in rows) > 0.9 * least:
            return True
    if a.sought.field.type == "date" and not (first.field.pattern or second.field.pattern):
        return len(nested_rows(first, second)) > least / 2  # `datetime` words a date its own way
    return shared_rows(first, second) > least / 2
