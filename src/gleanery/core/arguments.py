"""Checks of arguments that several verbs take."""

from gleanery.core.errors import UsageError


def checked_count(name: str, count: int | None) -> int | None:
    if count is not None and (type(count) is not int or count < 1):
        raise UsageError(f"{name} must be a whole number, 1 or more.")
    return count
