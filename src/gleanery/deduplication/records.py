"""Finds the duplicates among records in memory."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

from gleanery.core.errors import UsageError
from gleanery.core.text import suggest
from gleanery.matching.clustering import MIN_PROBABILITY
from gleanery.matching.linking.linker import link_lists
from gleanery.matching.linking.result import Linking
from gleanery.matching.linking.rules import Rule, rules_from
from gleanery.matching.matcher import Matcher
from gleanery.matching.values.cells import parts_of

Record = TypeVar("Record", bound=Mapping[str, Any])


def dedupe(
    records: Iterable[Record],
    *,
    id_field: str | None = None,
    source_field: str | None = None,
    ask: Callable[[Record, Record], bool] | None = None,
    max_questions: int = 100,
    min_probability: float = MIN_PROBABILITY,
    must_match: str | Iterable[str] = (),
    align: Mapping[str, str | Sequence[str] | None] | None = None,
) -> list[int]:
    """A cluster number for each record, from 0. Records of one real thing share a number.

    `id_field` names a field to leave out of the comparison, and `source_field` one that says which
    table or site a record came from. `ask(a, b)` is given up to `max_questions` of the most
    doubtful pairs, and says whether the two are the same thing. Clusters join where their mean
    probability reaches `min_probability`, but never if they differ in a field of `must_match`.
    Where the records are of several lists with their own fields, `align` overrules which of these
    are taken to hold the same thing.
    """
    if ask is not None and not callable(ask):
        raise UsageError("ask must be a function that takes two records.")
    if isinstance(max_questions, bool) or not isinstance(max_questions, int) or max_questions < 0:
        raise UsageError(f"max_questions is {max_questions!r}: give a whole number, 0 or more.")
    check_min_probability(min_probability, "min_probability")
    rows = _listed(records)
    is_one = isinstance(must_match, str) or not isinstance(must_match, Iterable)
    fields: list[Any] = [must_match] if is_one else list(must_match)
    for name in fields:
        _require_field(rows, "must_match", name)
    _require_field(rows, "id_field", id_field)
    _require_field(rows, "source_field", source_field)
    left_out = {id_field, source_field} - {None}
    sources = None
    if source_field is not None:
        sources = [tuple(parts_of(row.get(source_field))) for row in rows]
    matcher, _ = match_records(
        [{key: value for key, value in row.items() if key not in left_out} for row in rows],
        sources,
        align=rules_from(align),
        min_probability=min_probability,
        must_match={name: [row.get(name) for row in rows] for name in fields if name is not None},
    )
    for _ in range(max_questions):
        if ask is None or (pair := matcher.question()) is None:
            break
        same = ask(rows[pair[0]], rows[pair[1]])
        # "no" is truthy, and a forgotten return is not a dismissal.
        if same not in (True, False):
            raise UsageError(f"ask returned {same!r}: it must return True or False.")
        matcher.answer(*pair, bool(same))
    return matcher.clusters()


def match_records(
    records: Sequence[Mapping[str, Any]],
    sources: Sequence[Hashable] | None,
    *,
    separate: bool = False,
    align: Sequence[Rule],
    min_probability: float,
    must_match: Mapping[str, Sequence[Any]],
) -> tuple[Matcher, Linking | None]:
    """The records, matched and ready for questions, and how their lists were aligned, if at all."""
    if linking := link_lists(records, sources, separate=separate, align=align):
        records, sources = linking.records, linking.sources
        must_match = {
            name: _aligned_values(linking, name) or values for name, values in must_match.items()
        }
    matcher = Matcher(
        records, sources=sources, min_probability=min_probability, must_match=must_match
    )
    return matcher, linking


def _aligned_values(linking: Linking, name: str) -> list[Any] | None:
    """A column's values in every list that has it, under whatever header."""
    holders = [c for c in linking.aligned if any(name in part for part in c.parts.values())]
    for column in holders:
        if any([name] == list(part) for part in column.parts.values()):
            return [record.get(column.header) for record in linking.records]
    for column in holders:
        if wholes := [part for part in column.parts.values() if name not in part]:
            raise UsageError(
                f"{name!r} cannot be made to match, since another list has it only within "
                f"{' and '.join(map(repr, wholes[0]))}. Give it a column of its own in "
                "that list, or do without: the lists are still compared by it."
            )
    return None


def check_min_probability(value: object, argument: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1:
        raise UsageError(f"{argument} is {value!r}: give a number between 0 and 1, such as 0.9.")


def _listed(records: Iterable[Record]) -> list[Record]:
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise UsageError(f"records must be a list of dicts, not {type(records).__name__}.")
    rows = list(records)
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            hint = ' Pass records.to_dict("records").' if hasattr(records, "to_dict") else ""
            raise UsageError(f"records[{number}] is {type(row).__name__}, not a dict.{hint}")
    return rows


def _require_field(rows: Sequence[Mapping[str, Any]], argument: str, name: str | None) -> None:
    if name is None:
        return
    if not isinstance(name, str):
        raise UsageError(f"{argument} is {name!r}: give the name of one field.")
    if rows and not any(name in row for row in rows):
        known = dict.fromkeys(str(key) for row in rows for key in row)
        raise UsageError(f"No record has the {argument} {name!r}. {suggest(name, known)}")
