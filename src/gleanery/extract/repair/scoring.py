"""Judges whether a selector, stored or new, reads what a remembered field used to hold.

`CandidateScore` weighs the evidence for it. The functions below look for signs against it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, product, starmap

from gleanery.core.values.columns import ColumnEvidence
from gleanery.extract.listing.extraction import heads_of_rows
from gleanery.extract.listing.plan import Cell, Field, Roles, texts_of
from gleanery.extract.repair.memory import LONGEST_VALUE, Place, stem_words
from gleanery.extract.repair.sample import FieldReading, ItemSample
from gleanery.extract.repair.targets import SAME, TargetField, is_nested
from gleanery.extract.weights import sum_weights

_NAMED = 0.5
"""The least `name_match` at which the page is taken to name a field."""
_WEIGHTS = {
    # Of its values
    "agreement": 4.0,
    "likeness": 2.0,
    "filled_alike": 1.0,
    "same_attribute": 0.2,
    "new_pattern": -0.15,  # one learned from today's values may not hold for tomorrow's
    # Of its place, which counts only if the values score over `_MIN_VALUE_SCORE`
    "name_match": 1.5,
    "struck_differs": -1.0,
}
_MIN_VALUE_SCORE = 1.5
_MARGIN_TAGS = ("aside", "nav", "footer")
_TYPE_NAMES = {"string": "text", "number": "numbers", "date": "dates", "url": "addresses"}


class CandidateScore:
    """The evidence that a reading is a target field, and not one of the other `targets`."""

    def __init__(
        self, target: TargetField, reading: FieldReading, targets: Sequence[TargetField]
    ) -> None:
        self.target = target
        self.reading = reading
        self.rivals = [t for t in targets if t is not target and t.field.type == target.field.type]
        self.similarities: dict[int, float] = {}
        """Of the old value and the new, for each known row that has either."""
        for number, cells in reading.sample.known.items():
            before = target.real_values(cells.get(target.name))
            now = target.real_values(reading.cells[number])
            if (before or now) and (similarity := target.compare(before, now)) is not None:
                self.similarities[number] = similarity
        self.compared = len(self.similarities)
        self.matches = sum(similarity >= SAME for similarity in self.similarities.values())
        self.agreement = sum(self.similarities.values()) / max(self.compared, 2)
        self.likeness = target.profile.likeness(reading.texts)

    def is_filled(self, share: float) -> bool:
        """Whether it has values in at least that share of the rows that should have one."""
        return self.reading.count >= share * self.target.fill * len(self.reading.cells)

    @property
    def is_precise(self) -> bool:
        """Whether it is right in every known row in which it reads anything."""
        read = [s for n, s in self.similarities.items() if self.reading.cells[n] is not None]
        return bool(read) and min(read) >= SAME

    @property
    def is_proven(self) -> bool:
        """Whether known rows show their old values here."""
        if self.compared == 1:
            return self.matches == 1 and self.likeness >= 0.8
        return self.matches >= max(0.6 * self.compared, 2)

    @property
    def is_refuted(self) -> bool:
        """Whether known rows show other values here, in a field whose values stay."""
        if not self.target.values or self.compared < 3:
            return False
        if self.target.field.money:
            return self.agreement < 0.1
        is_category = self.target.profile.variety < 0.4 and self.likeness >= 0.9
        return self.matches < 0.3 * self.compared and not (self.target.may_change or is_category)

    @cached_property
    def keeps_type(self) -> bool:
        profile, texts = self.target.profile, self.reading.texts
        if profile.has_become_typed(texts):
            return False
        fitting = sum(map(profile.accepts, texts))
        if fitting >= 0.7 * profile.typed_share * len(texts):
            return True
        # A few recurring words, such as "sold out", stand for no value.
        words = {text for text in texts if not profile.has_type(text)}
        are_placeholders = len(words) < 3 and not re.search(r"\d", "".join(words))
        return are_placeholders and fitting > 0.2 * len(texts)

    @property
    def reads_other_prices(self) -> bool:
        """Whether it reads former prices. After a price cut, those equal the remembered ones."""
        return self.target.is_current_price and self.reading.has_other_prices

    @property
    def is_in_old_place(self) -> bool:
        """Whether it has its old header or label, or else its old class at its old position."""
        before, now = self.target.place, self.reading.place
        if before.caption:
            return before.caption == now.caption
        return bool(before.marks) and (before.marks, before.spot) == (now.marks, now.spot)

    @cached_property
    def name_match(self) -> float:
        """From -1, if the page gives the reading another field's name, to 1 for this one's."""
        place = self.reading.place
        own = _match_names(self.target, place)
        theirs = max((_match_names(rival, place) for rival in self.rivals), default=0.0)
        return own if own >= theirs else own - theirs

    @property
    def is_named(self) -> bool:
        return self.name_match >= _NAMED

    @property
    def is_renamed(self) -> bool:
        """Whether its header or label now says something else."""
        if self.is_named:
            return False
        target = self.target
        if target.field.type == "date" and target.profile.has_new_date_label(self.reading.texts):
            return not self.is_proven
        before, now = target.place.caption, self.reading.place.caption
        return bool(before and now) and before != now

    @cached_property
    def score(self) -> float:
        target, reading = self.target, self.reading
        if not reading.count or not self.keeps_type or self.reads_other_prices:
            return 0.0
        filled_alike = 1 - abs(reading.count / len(reading.cells) - target.fill)
        if target.field.multiple:
            if any(map(is_nested, reading.cells)) and not target.has_nested_values:
                return 0.0  # it reads a list's holder as well as its values
            fewer, more = sorted((len(reading.texts) / reading.count, target.values_per_row))
            filled_alike += fewer / more - 1
        score = sum_weights(
            _WEIGHTS,
            agreement=self.agreement,
            likeness=self.likeness,
            filled_alike=filled_alike,
            same_attribute=reading.field.attribute == target.field.attribute,
            new_pattern=reading.field.pattern not in (None, target.field.pattern),
        )
        if score <= _MIN_VALUE_SCORE:
            return score
        differs = reading.place.struck != target.place.struck
        return score + sum_weights(_WEIGHTS, name_match=self.name_match, struck_differs=differs)

    def is_often_displaced(self, others: Sequence[FieldReading]) -> bool:
        return self.count_displaced(others) > max(1, self.compared / 3)

    def count_displaced(self, others: Sequence[FieldReading] = ()) -> int:
        """The known rows whose old value still shows, where neither this nor `others` read it."""
        differing = (n for n, similarity in self.similarities.items() if similarity < SAME)
        return sum(self._is_displaced(number, others) for number in differing)

    def _is_displaced(self, number: int, others: Sequence[FieldReading]) -> bool:
        target, sample = self.target, self.reading.sample
        old_row, contents = sample.known[number], sample.contents[number]
        read = {text for other in others for text in texts_of(other.cells[number])}
        # A number may move to another field, as a price does to the former price. A text that
        # another field reads is excused only if another field held it before.
        if not target.may_change:
            read &= {t for name, c in old_row.items() if name != target.name for t in texts_of(c)}
        missed = set(target.real_values(old_row.get(target.name))) - read
        if own := texts_of(self.reading.cells[number]):
            return any(len(text) > 2 for text in missed.difference(own) & contents.visible)
        return bool(missed & contents.values)


def _match_names(target: TargetField, place: Place) -> float:
    """How well the captions match. A match of classes, unit or field name counts for less."""
    old = target.place
    names = (old.caption, old.marks, stem_words(target.name.replace("_", " ")))
    pairs = product(names, (place.caption, place.unit, place.marks))
    return max(_overlap(old.caption, place.caption), 0.7 * max(starmap(_overlap, pairs)))


def _overlap(name: Sequence[str], words: Sequence[str]) -> float:
    """How much of the name is among the words. Words beside it count against it a little."""
    shared = len(set(name) & set(words))
    return shared / (len(name) + 0.25 * (len(words) - shared)) if shared else 0.0


# Stored selectors


def score_fields(
    sample: ItemSample, targets: Sequence[TargetField], fields: Sequence[Field] = ()
) -> list[CandidateScore]:
    """Each target as one of `fields` reads it, or by default as its stored selector does."""
    readings = sample.read(fields or [target.field for target in targets])
    return [CandidateScore(t, own, targets) for t, own in zip(targets, readings, strict=True)]


def describe_fault(stored: CandidateScore) -> str:
    """What is wrong with a field's stored selector, in words that follow the field's name."""
    target, texts = stored.target, stored.reading.texts
    if not stored.reading.count:
        return "went missing"
    if not stored.keeps_type:
        now = ColumnEvidence.of(texts, target.context).decide(target.context)
        before = "prices" if target.field.money else _TYPE_NAMES[target.field.type]
        return f"changed from {before} to {_TYPE_NAMES[now.type]}, such as {texts[0][:40]!r}"
    if stored.reads_other_prices:
        return "held former prices or instalments"
    if not stored.is_filled(0.9) and stored.likeness >= 0.8:
        return "went missing in some rows"
    return "held other values than before"


def may_have_changed(sample: ItemSample, stored: Sequence[CandidateScore]) -> bool:
    """Whether page one, as the stored selectors read it, may differ in more than its data."""
    if sample.is_short or sample.has_new_markup or sample.new_neighbours:
        return True
    if has_shifted(stored) or find_non_items(sample, stored):
        return True
    readings = [own.reading for own in stored]
    for own in stored:
        target, count = own.target, own.reading.count
        is_sound = still_holds(own, readings) if count else _may_be_empty(target, sample)
        has_gaps = target.fill >= 0.98 and count < len(sample)
        if not is_sound or has_gaps or own.count_displaced(readings):
            return True
    return False


def _may_be_empty(target: TargetField, sample: ItemSample) -> bool:
    """Whether it is a rare field that was found only on later pages, or never had a value."""
    on_page_one = sample.memory.rows[: sample.memory.page_one]
    was_empty_last_time = bool(target.values) and not target.fill
    was_here = any(target.name in cells for cells in on_page_one)
    return not (target.is_usual or was_empty_last_time or was_here)


def still_holds(own: CandidateScore, stored: Sequence[FieldReading]) -> bool:
    """Whether nothing speaks against a stored selector. Data varies, and that alone does not."""
    target, reading = own.target, own.reading
    if not reading.count or own.is_renamed or own.reads_other_prices:
        return False
    is_well_known = target.fill >= 0.7 and len(target.values) >= 4 and reading.count >= 3
    if not own.keeps_type and (is_well_known or reading.sample.has_new_markup):
        return False
    if own.is_in_old_place and not reading.sample.has_new_markup:
        return True  # even if values have moved, as today's rank does to "previous"
    if own.is_often_displaced(stored):
        return False
    if not is_well_known or (own.is_proven and own.agreement >= 0.85):
        return True
    others = (CandidateScore(target, one, own.rivals) for one in stored if one is not reading)
    lead = max((other.score for other in others), default=0.0) - own.score
    return lead <= (0.3 if own.compared else 0.8)


def has_shifted(stored: Sequence[CandidateScore]) -> bool:
    """Whether fields that go by position alone now hold one another's values."""
    steady = (own for own in stored if own.target.is_steady)
    unnamed = [own for own in steady if not (own.target.place.marks or own.target.place.caption)]
    pairs = combinations([own for own in unnamed if own.reading.count >= 5], 2)
    have_swapped = (_prefers(a, b) and _prefers(b, a) for a, b in pairs)
    return any(map(_has_misplaced_value, unnamed)) or any(have_swapped)


def _prefers(own: CandidateScore, other: CandidateScore) -> bool:
    """Whether the other's values suit its field clearly better than its own do."""
    return own.target.profile.likeness(other.reading.texts) > own.likeness + 0.25


def _has_misplaced_value(own: CandidateScore) -> bool:
    """Whether a cell is of the wrong type, in a row that shows a fitting value elsewhere."""
    profile = own.target.profile
    for cell, contents in zip(own.reading.cells, own.reading.sample.contents, strict=True):
        if isinstance(cell, str) and not profile.accepts(cell):
            if any(text and profile.fit(text) >= 0.8 for text in contents.visible):
                return True
    return False


# Items


def find_non_items(sample: ItemSample, scores: Sequence[CandidateScore]) -> list[int]:
    """The numbers of the items that are like no remembered row: headers, menu entries, adverts."""
    targets = [score.target for score in scores]
    fewest = min((sum(t.name in cells for t in targets) for cells in sample.memory.rows), default=0)
    link_name = Roles.of([target.field for target in targets]).link
    link = next((target for target in targets if target.name == link_name), None)
    found = {*_find_copies(sample), *_find_asides(sample)}
    for number in set(range(len(sample))) - sample.known.keys():
        cells = ((score.target, texts_of(score.reading.cells[number])) for score in scores)
        values = {target: texts[0] for target, texts in cells if texts}
        if values and _is_unlike_rows(values, link, fewest):
            found.add(number)
    return sorted(found)


def _is_unlike_rows(values: dict[TargetField, str], link: TargetField | None, fewest: int) -> bool:
    """`fewest` is the least number of values that a remembered row had."""
    if link and link in values and link.profile.fit(values[link]) >= 0.8:
        return False
    if link and link.is_steady and link not in values:
        return True
    fitting = sum(target.profile.accepts(text) for target, text in values.items())
    captions = sum(stem_words(text) == t.place.caption != () for t, text in values.items())
    return fitting <= fewest / 2 or captions > max(1, len(values) / 2)


def _find_copies(sample: ItemSample) -> list[int]:
    """The second of two copies of the whole list, as for phones and for wide screens."""
    rows, found = sample.memory.rows[: sample.memory.page_one], []
    if len(set(map(str, rows))) == len(rows):
        for _, numbers in sample.pages:
            firsts = {sample.contents[n].values: n for n in reversed(numbers)}
            if len(firsts) * 2 == len(numbers) > 4:
                found += [n for n in numbers if n not in firsts.values()]
    return found


def _find_asides(sample: ItemSample) -> list[int]:
    """The few items in a box beside the list, if no known row is there."""
    found = [
        number
        for document, numbers in sample.pages
        for number in numbers
        for head in heads_of_rows(document, [sample.rows[number]])
        if any(holder.tag in _MARGIN_TAGS for holder in head.ancestors())
    ]
    return found if len(found) * 2 < len(sample) and sample.known.keys().isdisjoint(found) else []


# New selectors


def has_wrong_row(choice: CandidateScore, others: Sequence[CandidateScore]) -> bool:
    """One wrong row is enough to refuse a selector. `others` are the other fields' choices."""
    if choice.count_displaced([other.reading for other in others]):
        return True
    profile, texts = choice.target.profile, choice.reading.texts
    unreadable = [text for text in texts if not profile.accepts(text) and re.search(r"\d", text)]
    if len(unreadable) > 2 * (1 - profile.typed_share) * len(texts):
        return True
    return any(_reads_other_field(choice, o) for o in others) or _misses_a_value(choice, others)


def _reads_other_field(choice: CandidateScore, other: CandidateScore) -> bool:
    """Whether it holds the other field's value in some row, as when a missing value shifts all."""
    target, rival = choice.target, other.target
    if target.often_equalled(rival.name) or rival.often_equalled(target.name):
        return False
    is_weaker = choice.agreement <= other.agreement
    if is_weaker and choice.reading.count_shared(other.reading, exactly=True):
        return True
    if _encloses(choice, other):
        return True
    own, theirs = target.profile, rival.profile
    if own.shares_values_with(theirs):
        return False
    for cell, their_cell in zip(choice.reading.cells, other.reading.cells, strict=True):
        if all(theirs.fit(text) < 0.6 for text in texts_of(their_cell)):
            if any(own.fit(t) < 0.5 and theirs.fit(t) >= own.fit(t) + 0.4 for t in texts_of(cell)):
                return True
    return False


def _encloses(choice: CandidateScore, other: CandidateScore) -> bool:
    """Whether in some row it reads the element around the other's value, which it never did."""
    own, theirs = choice.reading, other.reading
    name, their_name = choice.target.name, other.target.name
    did_before = (_is_part(row.get(their_name), row.get(name)) for row in own.sample.memory.rows)
    if choice.target.field.type != "string" or any(did_before):
        return False
    return any(_is_part(theirs.cells[n], own.cells[n]) for n in own.nested_rows(theirs))


def _is_part(part: Cell | None, whole: Cell | None) -> bool:
    return any(len(a) > 3 and a != b and a in b for a in texts_of(part) for b in texts_of(whole))


def _misses_a_value(choice: CandidateScore, others: Sequence[CandidateScore]) -> bool:
    """Whether a row is blank though it shows such a value, which no field reads."""
    sample, target = choice.reading.sample, choice.target
    occurrences = Counter(text for contents in sample.contents for text in contents.runs)
    for number, cell in enumerate(choice.reading.cells):
        if cell is None and (number not in sample.known or target.is_current_price):
            read = [text for other in others for text in texts_of(other.reading.cells[number])]
            for text in sample.contents[number].visible.intersection(sample.contents[number].runs):
                is_unread = not any(text[:LONGEST_VALUE] in one or one in text for one in read)
                is_data = occurrences[text] < 0.8 * len(sample) and target.real_values(text)
                if is_unread and is_data and target.profile.fit(text) >= 0.85:
                    return True
    return False
