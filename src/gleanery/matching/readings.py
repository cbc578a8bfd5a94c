"""What counts as one thing, where a table does not say: the firm or the branch, for example."""

from typing import NamedTuple


class Reading(NamedTuple):
    """How a difference in some columns is taken, throughout the table."""

    columns: tuple[str, ...]
    separates: bool
    """Whether rows that differ in these columns, and are otherwise alike, are different things."""
    answered: bool
    """Whether answers settled it. If not, it was assumed."""
    description: str
    """A sentence for the user, without its full stop."""
