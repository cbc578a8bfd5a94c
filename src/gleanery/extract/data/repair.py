"""Finds a recipe's fields again after an API has renamed or moved them, by the values they had."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from math import log10
from typing import Any

from gleanery.core.values.context import Context
from gleanery.extract.data.columns import bare_path, find_fields
from gleanery.extract.data.keys import fold_name
from gleanery.extract.data.paths import read_cells
from gleanery.extract.listing.plan import Cells, Field
from gleanery.extract.repair.memory import Memory, clip_cell

_FULL = 0.9
_FEWEST_PAIRS = 3
_AGREEING_SHARE = 0.6
"""Of the rows that are known again, this share must have the same value as before."""
_MAX_RECORDS = 2_000


@dataclass
class DataRepair:
    fields: list[Field]
    moved: dict[str, str] = field(default_factory=dict)
    """By field, the path that it had."""
    lost: list[str] = field(default_factory=list)


def repair_fields(
    fields: Sequence[Field],
    records: Sequence[Any],
    url: str,
    memory: Memory,
    needed: Collection[str],
) -> DataRepair:
    """A field is missing if it was nearly always filled, and no record has it now."""
    records = records[:_MAX_RECORDS]
    rows = [read_cells(record, fields, url) for record in records]
    empty = [
        f for f in fields if f.type != "currency" and not any(f.name in cells for cells in rows)
    ]
    missing = [f for f in empty if (memory.fill(f.name) >= _FULL if memory.total else f.usual)]
    repair = DataRepair(list(fields))
    if not missing:
        return repair
    taken = {bare_path(f.path or "") for f in fields}
    others = [f for f in find_fields(records) if bare_path(f.path or "") not in taken]
    others = [replace(f, name=f" {n}") for n, f in enumerate(others)]  # no field's name starts so
    now = [
        {name: clip_cell(cell) for name, cell in (cells | read_cells(record, others, url)).items()}
        for cells, record in zip(rows, records, strict=True)
    ]
    pairs = _pair_rows(memory.rows, now)
    for lost in missing:
        if found := _find_again(lost, others, pairs):
            others.remove(found)
            repair.fields[repair.fields.index(lost)] = replace(lost, path=found.path)
            repair.moved[lost.name] = lost.path or ""
        elif lost.name in needed:
            repair.lost.append(lost.name)
    return repair


def find_rescaled(
    fields: Sequence[Field], rows: Sequence[Cells], memory: Memory, context: Context
) -> list[str]:
    """The fields whose known values have nearly all moved their decimal point alike."""
    pairs, rescaled = _pair_rows(memory.rows, rows), []
    for one in (one for one in fields if one.type == "number" and not one.multiple):
        texts = ([str(cells.get(one.name, "")) for cells in pair] for pair in pairs)
        values = ([one.convert(text, context) for text in pair] for pair in texts)
        shifts = [
            log10(abs(new / old))
            for old, new in values
            if old and new and not (isinstance(old, str) or isinstance(new, str))
        ]
        whole = [shift for shift in shifts if round(shift) and abs(shift - round(shift)) < 0.01]
        if len(whole) >= max(_FEWEST_PAIRS, _AGREEING_SHARE * len(shifts)):
            rescaled.append(one.name)
    return rescaled


def _pair_rows(before: Sequence[Cells], now: Sequence[Cells]) -> list[tuple[Cells, Cells]]:
    """The rows that are known again, by the two columns that share the most unique values."""
    best: list[tuple[Cells, Cells]] = []
    indexes = _index_columns(now)
    for old in _index_columns(before):
        for new in indexes:
            if len(shared := old.keys() & new.keys()) > len(best):
                best = [(old[text], new[text]) for text in shared]
    return best


def _index_columns(rows: Sequence[Cells]) -> list[dict[str, Cells]]:
    indexes = []
    for name in dict.fromkeys(name for cells in rows for name in cells):
        filled = [cells for cells in rows if name in cells]
        index = {str(cells[name]): cells for cells in filled}
        indexes += [index] if len(index) == len(filled) else []
    return indexes


def _find_again(lost: Field, others: list[Field], pairs: list[tuple[Cells, Cells]]) -> Field | None:
    """The one field that has the old values, or else the same key in another place or spelling."""
    known = [(old[lost.name], new) for old, new in pairs if lost.name in old]
    if len(known) >= _FEWEST_PAIRS:
        hits = {f: sum(new.get(f.name) == cell for cell, new in known) for f in others}
        best = max(hits.values(), default=0)
        others = [f for f in others if hits[f] == best >= _AGREEING_SHARE * len(known)]
        if len(others) == 1:
            return others[0]
    alike = [f for f in others if _last_key(f) == _last_key(lost)]
    return alike[0] if len(alike) == 1 else None


def _last_key(one: Field) -> str:
    return fold_name(bare_path(one.path or "").rpartition(".")[2])
