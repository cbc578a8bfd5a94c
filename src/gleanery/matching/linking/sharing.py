"""Makes shared columns of all the lists' columns, keeping to the user's rules."""

import zlib
from collections.abc import Sequence

from gleanery.core.errors import UsageError
from gleanery.matching.linking.dates import unify_dates
from gleanery.matching.linking.fields import Field, read_fields
from gleanery.matching.linking.pairing import pair_columns
from gleanery.matching.linking.record_lists import RecordList
from gleanery.matching.linking.repeats import set_aside_repeats
from gleanery.matching.linking.rules import Rule
from gleanery.matching.linking.shared import Shared


def share_columns(lists: Sequence[RecordList], rules: Sequence[Rule]) -> list[Shared]:
    """Each list in turn, widest first, is aligned with the columns of all those before it."""
    samples = {owner: _shuffle_rows(one) for owner, one in enumerate(lists)}
    fields = [read_fields(owner, list(one.columns.values())) for owner, one in enumerate(lists)]
    barred = {name for rule in rules if len(rule.sides) == 1 for name in rule.sides[0]}
    alone = [Shared((f,), samples) for own in fields for f in own if f.columns[0] in barred]
    fields = [[field for field in own if field.columns[0] not in barred] for own in fields]
    unify_dates(fields)
    sides: list[list[Shared]] = [[] for _ in lists]
    for number, rule in enumerate(rule for rule in rules if len(rule.sides) > 1):
        for owner, named in _take_fields(rule, lists, fields).items():
            sides[owner] += [
                Shared(part, samples, rule=2 * number + half) for half, part in enumerate(named)
            ]
    set_aside_repeats(fields, samples)
    for side, own in zip(sides, fields, strict=True):
        side += [Shared((field,), samples) for field in own]
    columns: list[Shared] = []
    for side in sorted(filter(None, sides), key=len, reverse=True):
        columns = pair_columns(columns, side) if columns else side
    return sorted(columns + alone, key=lambda one: min((f.owner, f.place) for f in one.fields))


def _shuffle_rows(one: RecordList) -> list[int]:
    """The rows in an order that looks random, and depends only on what they hold."""
    rows = zip(*(column.cells for column in one.columns.values()), strict=True)
    hashes = [zlib.crc32(repr(row).encode()) for row in rows]
    return sorted(range(len(hashes)), key=hashes.__getitem__)


def _take_fields(
    rule: Rule, lists: Sequence[RecordList], fields: Sequence[list[Field]]
) -> dict[int, list[tuple[Field, ...]]]:
    """For each list, the fields that the rule names: one group, or the two halves of a point."""
    named: dict[int, list[Field]] = {}
    for owner, side in rule.assign([one.columns for one in lists]).items():
        for name in side:
            if not any(name in field.columns for field in fields[owner]):
                raise UsageError(f"Cannot align {rule}: {name} is in another rule as well.")
        found = (field for name in side for field in fields[owner] if name in field.columns)
        named[owner] = list(dict.fromkeys(found))
        fields[owner][:] = [field for field in fields[owner] if field not in named[owner]]
    are_pairs = all(len(own) == 2 for own in named.values())
    if are_pairs and any(own[0].columns == own[1].columns for own in named.values()):
        return {owner: [(field,) for field in own] for owner, own in named.items()}
    return {owner: [tuple(own)] for owner, own in named.items()}
