"""Gives each remembered field the reading that is beyond doubt its own, or none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, islice

from gleanery.extract.listing.plan import Roles, texts_of
from gleanery.extract.repair.sample import FieldReading
from gleanery.extract.repair.scoring import CandidateScore, has_wrong_row, still_holds
from gleanery.extract.repair.targets import TargetField

_MARGIN = 0.4
"""How far a choice must score above any other."""
# What a selector gains over others that score the same on the known rows.
_BONUSES = {
    "stored": _MARGIN + 0.1,
    "stored_before_redesign": 0.01,
    "ends_in_class": 0.25,
    "within_class": 0.15,
    "by_label": 0.1,
}
_SHORTLIST = 24
_MAX_RETRIES = 4
_MAX_UNION_PARTS = 8


@dataclass
class Assignment:
    chosen: dict[str, CandidateScore] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)
    """Fields that some reading might be, where none can be trusted."""


class Assigner:
    def __init__(self, stored: Sequence[CandidateScore], readings: Sequence[FieldReading]) -> None:
        """`stored` has each field with its stored selector; `readings` are all the candidates."""
        self._targets = [own.target for own in stored]
        self._stored = {own.target.name: own for own in stored}
        self._candidates = {t.name: self._score_readings(t, readings) for t in self._targets}

    def _score_readings(
        self, target: TargetField, readings: Sequence[FieldReading]
    ) -> list[CandidateScore]:
        alike = (r for r in readings if target.values and r.field.multiple == target.field.multiple)
        scores = (CandidateScore(target, reading, self._targets) for reading in alike)
        candidates = [candidate for candidate in scores if candidate.score]
        union = _build_union(candidates)
        return [*candidates, union] if union else candidates

    def assign(self, *, redesigned: bool) -> Assignment:
        """Unless the page is `redesigned`, a stored selector has the benefit of the doubt."""
        self._redesigned = redesigned
        kept = {name: own for name, own in self._stored.items() if self._may_stay(own)}
        self._result = Assignment(dict(kept))
        chosen = self._result.chosen
        waiting = [target for target in self._targets if target.name not in kept]
        while surest := self._find_surest(waiting):
            chosen[surest.target.name] = surest
            waiting.remove(surest.target)
        for target in waiting:
            if moved := self._find_by_position(target):
                chosen[target.name] = moved
            elif any(c.likeness >= 0.8 and not c.is_refuted for c in self._options(target)[:3]):
                self._result.doubtful.add(target.name)
        for name in chosen:
            chosen[name] = self._fill_gaps(chosen[name])
        for name in [name for name in chosen if name not in kept]:
            self._validate(name)
        return self._result

    def _may_stay(self, own: CandidateScore) -> bool:
        readings = [stored.reading for stored in self._stored.values()]
        if not still_holds(own, readings):
            return False
        if not (self._redesigned or own.reading.sample.has_new_markup):
            return True
        is_named_as_before = own.is_in_old_place or ":contains" in own.reading.field.selector
        is_sound = not own.is_refuted and not own.count_displaced(readings)
        return is_named_as_before and is_sound and (own.is_filled(0.9) or not self._redesigned)

    def _is_stored(self, candidate: CandidateScore) -> bool:
        return candidate is self._stored[candidate.target.name]

    def _score(self, candidate: CandidateScore) -> float:
        score = candidate.score + _selector_bonus(candidate.reading.field.selector)
        if self._is_stored(candidate):
            score += _BONUSES["stored_before_redesign" if self._redesigned else "stored"]
        return score

    def _options(self, target: TargetField) -> list[CandidateScore]:
        """The field's candidates, best first, less those that read what another field has."""
        scored = (c for c in (self._stored[target.name], *self._candidates[target.name]) if c.score)
        ranked = sorted(scored, key=lambda candidate: -round(self._score(candidate), 2))
        return list(islice(filterfalse(self._is_taken, ranked[: 4 * _SHORTLIST]), _SHORTLIST))

    def _is_taken(self, candidate: CandidateScore) -> bool:
        """Whether it reads what was chosen for another field.

        That is allowed if it shows its own old values there, unless the other field has not moved.
        """
        return any(
            (candidate.agreement < 0.85 or (self._is_stored(other) and other.is_in_old_place))
            and candidate.reading.count_shared(other.reading) > candidate.reading.count / 2
            and not candidate.target.often_equalled(name)
            for name, other in self._result.chosen.items()
        )

    def _find_surest(self, waiting: list[TargetField]) -> CandidateScore | None:
        options = [found for target in waiting if (found := self._options(target))]
        leads = {own[0]: self._lead(own, [other[0] for other in options]) for own in options}
        sure = (best for best, lead in leads.items() if self._is_sure(best, lead))
        return max(sure, key=lambda best: (best.is_proven, leads[best]), default=None)

    def _lead(self, options: list[CandidateScore], favourites: list[CandidateScore]) -> float:
        """How far the best option is ahead of the next place, and of other fields that want it."""
        best, *rest = options
        runner_up = next((self._score(c) for c in rest if not _is_variant(c, best)), 0.0)
        claims = (
            self._score(other)
            for other in favourites
            if other is not best and not best.target.often_equalled(other.target.name)
            if _is_variant(other, best)
        )
        return self._score(best) - max([runner_up, *claims])

    def _is_sure(self, best: CandidateScore, lead: float) -> bool:
        if not best.target.values:  # a field just written into the recipe: the user's word holds
            return True
        if best.is_proven:
            return lead >= _MARGIN / 2 or best.matches == best.compared > 3
        if self._is_stored(best) and not self._redesigned:
            return lead > 0 and not (best.is_renamed or best.is_refuted) and best.likeness >= 0.4
        if not (self._redesigned or best.target.is_usual or best.reading.sample.has_new_markup):
            # A rare field is often just empty. Only its very words show that it has moved.
            return all(map(best.target.profile.has, best.reading.texts)) and best.likeness > 0.9
        is_alike = best.likeness >= (0.6 if best.is_named else 0.8)
        is_contradicted = best.is_refuted or best.is_renamed or best.name_match < 0
        return is_alike and not is_contradicted and lead >= _MARGIN

    def _find_by_position(self, target: TargetField) -> CandidateScore | None:
        """The title's link, or an item's only picture, which is known even if its URL changed."""
        attribute, chosen = target.field.attribute, self._result.chosen
        options = [c for c in self._options(target) if c.reading.field.attribute == attribute]
        roles = Roles.of([one.field for one in self._targets])
        if target.name == roles.link and roles.title in chosen:
            title = chosen[roles.title].reading
            options = [c for c in options if len(c.reading.nested_rows(title)) == title.count]
        elif attribute != "src":
            return None
        if not (options and target.is_usual and all(_is_variant(c, options[0]) for c in options)):
            return None
        best = options[0]
        is_varied = len(set(best.reading.texts)) > 0.8 * target.profile.variety * best.reading.count
        return best if is_varied and best.is_filled(0.8) else None

    def _fill_gaps(self, choice: CandidateScore) -> CandidateScore:
        """The choice, joined with any reading that has fitting values only where it has none."""
        target = choice.target
        is_stored_text = target.field.type in ("string", "url") and self._is_stored(choice)
        expects_values = target.fill >= 0.98 and len(target.values) >= 8 and not is_stored_text
        taken = [other.reading for other in self._result.chosen.values()]
        for other in self._candidates[target.name]:
            fits = other.likeness >= 0.8 and (other.is_precise or expects_values)
            if fits and _count_new_rows(choice, other) == other.reading.count:
                if not any(map(other.reading.count_shared, taken)):
                    choice = _unite(choice, other) or choice
        return choice

    def _validate(self, name: str) -> None:
        """Replace a choice that misreads some row by another selector of its place, or drop it."""
        first = self._result.chosen.pop(name)
        options = self._options(first.target)
        alike = (c for c in options if _is_variant(c, first) and c.score > first.score - _MARGIN)
        for candidate in (first, *islice(alike, _MAX_RETRIES)):
            if not self._misreads(candidate):
                self._result.chosen[name] = candidate
                return
        self._result.doubtful.add(name)

    def _misreads(self, candidate: CandidateScore) -> bool:
        others = list(self._result.chosen.values())
        if not candidate.target.values:
            return False
        if self._is_stored(candidate) and not self._redesigned:
            return candidate.is_often_displaced([other.reading for other in others])
        return has_wrong_row(candidate, others)


def _selector_bonus(selector: str) -> float:
    plain = re.sub(r"'[^']*'|:not\([^)]*\)", "", selector)
    if re.search(r"(?:\.[\w-]+|\])$", plain):
        return _BONUSES["ends_in_class"]
    if "." in plain and ":nth" not in plain:
        return _BONUSES["within_class"]
    return _BONUSES["by_label"] if ":contains" in plain else 0.0


def _is_variant(a: CandidateScore, b: CandidateScore) -> bool:
    """Whether two candidates read one place, however each reaches it, or the same values."""
    first, second, field = a.reading, b.reading, a.target.field
    least = min(first.count, second.count)
    if first.cells == second.cells and field.type != "number":
        return True
    if field.multiple:
        rows = zip(map(texts_of, first.cells), map(texts_of, second.cells), strict=True)
        if sum(bool(set(x) & set(y)) for x, y in rows) > 0.9 * least:
            return True
    if field.type == "date" and not (first.field.pattern or second.field.pattern):
        return len(first.nested_rows(second)) > least / 2  # `datetime` words a date its own way
    return first.count_shared(second) > least / 2


# Fields that need two selectors, as a price does whose markup differs when it is reduced


def _build_union(candidates: Sequence[CandidateScore]) -> CandidateScore | None:
    """The union of readings that are each right where they read, if none reads every row."""
    parts = sorted((c for c in candidates if c.is_precise), key=lambda c: (-c.matches, -c.score))
    if len(parts) < 2 or any(candidate.agreement >= 0.9 for candidate in candidates):
        return None
    union = parts[0]
    for part in [part for part in parts if _count_new_rows(union, part)][:_MAX_UNION_PARTS]:
        both = _unite(union, part) if _count_new_rows(union, part) else None
        if both and both.is_precise and both.matches > union.matches:
            union = both
    return None if union is parts[0] else union


def _count_new_rows(candidate: CandidateScore, other: CandidateScore) -> int:
    pairs = zip(candidate.reading.cells, other.reading.cells, strict=True)
    return sum(own is None and theirs is not None for own, theirs in pairs)


def _unite(candidate: CandidateScore, other: CandidateScore) -> CandidateScore | None:
    """None unless one field with both selectors reads what the two did."""
    first, second = candidate.reading, other.reading
    (both,) = first.sample.read([first.field.with_alternative(second.field)])
    if both.cells != [a or b for a, b in zip(first.cells, second.cells, strict=True)]:
        return None
    return CandidateScore(candidate.target, both, candidate.rivals)
