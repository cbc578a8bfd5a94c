"""Gives each remembered column the reading that is beyond doubt its own, or none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.repair.memory import texts_of
from gleanery.extract.repair.proofreading import has_wrong_row
from gleanery.extract.repair.sheet import Reading, nested_rows, shared_rows
from gleanery.extract.repair.symptoms import still_holds
from gleanery.extract.repair.trials import NAMED, Sought, Trial
from gleanery.extract.repair.unions import pieced_together, with_gaps_filled

MARGIN = 0.4
"""How far a choice must score above any other."""
_SHORTLIST = 24
_MAX_RETRIES = 4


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
            trials = [trial for trial in trials if trial.score]
            self._trials[one.name] = [*trials, *pieced_together(trials)]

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
            if moved := self._with_new_addresses(one):
                self._result.chosen[one.name] = moved
            elif any(t.likeness >= 0.8 and not t.is_refuted for t in self._options(one)[:3]):
                self._result.doubtful.add(one.name)
        chosen = self._result.chosen
        for name, trial in list(chosen.items()):
            taken = [other.reading for other in chosen.values()]
            is_stored = self._is_stored(trial)
            chosen[name] = with_gaps_filled(trial, self._trials[name], taken, is_stored=is_stored)
        for name in [name for name in chosen if name not in kept]:
            self._proofread(name)
        return self._result

    def _stays(self, stored: Trial) -> bool:
        if not still_holds(stored, self._sought, self._readings):
            return False
        if not (self._redesigned or stored.reading.sheet.has_new_markup):
            return True
        is_named_as_before = stored.is_in_its_place or ":contains" in stored.reading.field.selector
        is_full = stored.reading.count >= 0.9 * stored.sought.fill * len(stored.reading.cells)
        is_sound = not stored.is_refuted and not stored.displaced(self._readings)
        return is_named_as_before and is_sound and (is_full or not self._redesigned)

    def _is_stored(self, trial: Trial) -> bool:
        return trial is self._stored[trial.sought.name]

    def _score(self, trial: Trial) -> float:
        score = trial.score + _sturdiness(trial.reading.field.selector)
        return score + self._is_stored(trial) * (0.01 if self._redesigned else MARGIN + 0.1)

    def _options(self, sought: Sought) -> list[Trial]:
        """The column's trials, best first, less those that read what another column has."""
        trials = [self._stored[sought.name], *self._trials[sought.name]]
        ranked = sorted((t for t in trials if t.score), key=lambda t: -round(self._score(t), 2))
        return [trial for trial in ranked[: 4 * _SHORTLIST] if not self._is_taken(trial)][
            :_SHORTLIST
        ]

    def _is_taken(self, trial: Trial) -> bool:
        """Old values may claim another column's place, unless that column never left it."""
        return any(
            (trial.agreement < 0.85 or (self._is_stored(other) and other.is_in_its_place))
            and shared_rows(trial.reading, other.reading) > trial.reading.count / 2
            and not trial.sought.was_one_with(name)
            for name, other in self._result.chosen.items()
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

    def _with_new_addresses(self, sought: Sought) -> Trial | None:
        """The title's link, or an item's only picture, is what it was whatever its address."""
        attribute, chosen = sought.field.attribute, self._result.chosen
        trials = [t for t in self._options(sought) if t.reading.field.attribute == attribute]
        roles = Roles.of([one.field for one in self._sought])
        if sought.name == roles.link and roles.title in chosen:
            title = chosen[roles.title].reading
            trials = [t for t in trials if len(nested_rows(t.reading, title)) == title.count]
        elif attribute != "src":
            return None
        if not (trials and sought.is_usual) or any(not _is_variant(t, trials[0]) for t in trials):
            return None
        reading = trials[0].reading
        is_own = len(set(reading.texts)) > 0.8 * sought.shape.variety * reading.count
        return (
            trials[0]
            if is_own and reading.count >= 0.8 * sought.fill * len(reading.cells)
            else None
        )

    def _proofread(self, name: str) -> None:
        """Where a choice is wrong in some row, another way to the same place may not be."""
        chosen = self._result.chosen
        first = chosen.pop(name)
        options = self._options(first.sought)
        alike = (t for t in options if _is_variant(t, first) and t.score > first.score - MARGIN)
        for trial in (first, *islice(alike, _MAX_RETRIES)):
            chosen[name] = trial
            if not self._misreads(name):
                return
        del chosen[name]
        self._result.doubtful.add(name)

    def _misreads(self, name: str) -> bool:
        trial = self._result.chosen[name]
        others = [other for other in self._result.chosen.values() if other is not trial]
        if not trial.sought.values:
            return False
        if self._is_stored(trial) and not self._redesigned:
            displaced = trial.displaced([other.reading for other in others])
            return len(displaced) > max(1, len(trial.credits) / 3)
        return has_wrong_row(trial, others)


def _sturdiness(selector: str) -> float:
    """Of selectors that agree on the known rows, a class is likeliest to be right in the rest."""
    plain = re.sub(r"'[^']*'|:not\([^)]*\)", "", selector)
    if re.search(r"(?:\.[\w-]+|\])$", plain):
        return 0.25
    return 0.15 if "." in plain and ":nth" not in plain else 0.1 if ":contains" in plain else 0.0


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
