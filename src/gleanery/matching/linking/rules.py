"""What the user says about which columns go together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from gleanery.core.errors import UsageError
from gleanery.core.text import fold_key, suggest

Side = tuple[str, ...]


@dataclass(frozen=True)
class Rule:
    """Each side is some columns of one list. The columns of a lone side are aligned with none."""

    sides: tuple[Side, ...]

    def __str__(self) -> str:
        return "=".join(",".join(side) for side in self.sides)

    def assign(self, lists: Sequence[Collection[str]]) -> dict[int, Side]:
        """The side that each list has, given the columns that each fills."""
        holders = [
            [n for n, columns in enumerate(lists) if all(name in columns for name in side)]
            for side in self.sides
        ]
        if len(holders) == len(lists) and all(n in held for n, held in enumerate(holders)):
            return dict(enumerate(self.sides))
        assigned: dict[int, Side] = {}
        for side, held in sorted(zip(self.sides, holders, strict=True), key=lambda s: len(s[1])):
            if not held:
                raise UsageError(f"Cannot align {self}: no one list fills {' and '.join(side)}.")
            assigned = dict.fromkeys(held, side) | assigned
        if not set(self.sides) <= set(assigned.values()) or len(assigned) < 2:
            raise UsageError(f"Cannot align {self}: the sides must be columns of different lists.")
        return assigned


def parse_rules(
    align: Sequence[str], no_align: Sequence[str], columns: Collection[str]
) -> list[Rule]:
    """From `given,family=Customer` and `notes,ref`. A header may itself hold `,` or `=`."""
    rules = []
    for text in align:
        sides = [_side(side, columns) for side in _split(text, "=", columns)]
        if len(sides) < 2 or not all(sides):
            raise UsageError(
                f"The alignment {text!r} needs columns on both sides of an equals sign, "
                "as in 'given,family=Customer'."
            )
        rules.append(Rule(tuple(sides)))
    return rules + [Rule((_side(text, columns),)) for text in no_align]


def rules_from(align: Mapping[str, str | Sequence[str] | None] | None) -> list[Rule]:
    """From `{"Customer": ["given", "family"], "notes": None}`."""
    if align is None:
        return []
    usage = 'give a dict such as {"Customer": ["given", "family"], "notes": None}.'
    if not isinstance(align, Mapping):
        raise UsageError(f"align is {align!r}: {usage}")
    rules = []
    for name, others in align.items():
        side = [others] if isinstance(others, str) else others
        is_side = isinstance(side, list | tuple) and side and all(isinstance(n, str) for n in side)
        if not isinstance(name, str) or not (side is None or is_side):
            raise UsageError(f"align has {name!r}: {others!r}: {usage}")
        rules.append(Rule(((name,),) if side is None else ((name,), tuple(side))))
    return rules


def require_column(name: str, columns: Collection[str]) -> None:
    if name not in columns:
        raise UsageError(f"There is no column {name!r} to align. {suggest(name, columns)}")


def _side(text: str, columns: Collection[str]) -> Side:
    names = [_find(name, columns) or name for name in _split(text, ",", columns) if name]
    for name in names:
        require_column(name, columns)
    return tuple(dict.fromkeys(names))


def _split(text: str, mark: str, columns: Collection[str]) -> list[str]:
    """The pieces between marks, less the marks that are part of a header."""
    pieces, found = text.split(mark), []
    headers = {column.casefold() for column in columns}
    while pieces:
        joins = ((n, mark.join(pieces[:n]).strip()) for n in range(len(pieces), 1, -1))
        count = next((n for n, name in joins if name.casefold() in headers), 1)
        found.append(mark.join(pieces[:count]).strip())
        del pieces[:count]
    return found


def _find(name: str, columns: Collection[str]) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if fold_key(column) == fold_key(name)]
    return alike[0] if len(alike) == 1 else None
