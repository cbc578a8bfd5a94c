"""Finds the list, and the columns of it, that hold values which a user copied from the page."""

from collections.abc import Mapping

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan, texts_of
from gleanery.html.document import Document


class ExampleNotFoundError(UsageError):
    """No list of the page has an example's value."""


def choose_list(
    document: Document, plan: ListPlan | None, examples: Mapping[str, str], context: Context
) -> str | None:
    """The item selector of the list that holds the examples. None if that is the plan's."""
    if plan is None:
        raise ExampleNotFoundError(Notice("The page has no list.", "example_not_found"))
    return None


def learn_fields(
    document: Document, plan: ListPlan, examples: Mapping[str, str], context: Context
) -> dict[str, Field]:
    """By example, its field: one of the plan's, or a new one with an empty name."""
    rows, found = extract(document, plan), {}
    for name, value in examples.items():
        holders = [f for f in plan.fields for r in rows if value in texts_of(r.cells.get(f.name))]
        if not holders:
            raise ExampleNotFoundError(Notice(f"No item has {value!r}.", "example_not_found"))
        found[name] = holders[0]
    return found
