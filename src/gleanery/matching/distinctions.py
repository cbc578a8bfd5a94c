"""The differences that make two things of two rows, by what their column is about.

Their weights are not adjusted to the table, where the variants of one model would pass for repeats.
"""

import numpy as np

from gleanery.matching.bags import Flags
from gleanery.matching.signals import Signal, spoken
from gleanery.matching.table import Column, Table


def distinctions(table: Table, column: Column, signals: list[Signal]) -> list[Signal]:
    """Further signals for a column, from those that its comparer gave."""
    by_key = {signal.key.removeprefix(f"{column.name} "): signal.values for signal in signals}
    if "differs" not in by_key or table.label is None:
        return []
    nothing = np.zeros(len(by_key["differs"]), bool)
    differs = by_key["differs"] > 0.8
    unrelated = differs & (by_key.get("unrelated", nothing) > 0)
    is_thing = table.label.kind != "person"  # people move, and change their employer

    def signal(what: str, values: Flags, weight: float, *, parts: bool) -> list[Signal]:
        reason, key = f"different {spoken(column.name)}", f"{column.name} is another {what}"
        return [Signal(key, values, weight, reason, parts=parts)]

    if column.topic == "variant":
        if column.kind == "year":  # the next vintage is no slip
            differs = differs | (by_key["is near"] > 0)
        # Each shop may have its own codes.
        return signal("variant", differs, -5.0, parts=column.kind != "code")
    if column.topic == "maker" and is_thing:
        is_of_jobs = bool(table.label.hints & {"job", "title"})
        if is_of_jobs or column.hints & {"maker", "brand"}:
            return signal("maker", unrelated, -4.0, parts=True)
    if "postcode" in column.hints and is_thing:  # as with "1 High Street" in two towns
        return signal("postcode", differs, -1.5, parts=False)
    if column.topic == "area" and is_thing and all(c.topic != "place" for c in table.columns):
        return signal("area", unrelated, -3.5, parts=False)
    return []
