"""Says where analysis had to guess, and which example picks the other answer."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import counted, shorten
from gleanery.core.values.context import Context
from gleanery.extract.examples.lists import ExampleSearch
from gleanery.extract.listing.analysis import ListingAnalysis, learn_list
from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.listing.extraction import extract, heads_of_rows
from gleanery.extract.listing.groups import Group
from gleanery.extract.listing.plan import Field, ListPlan, texts_of
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.html.document import Document

_MAX_TRIES = 3
_LONGEST_EXAMPLE = 150
_SHOWN_VALUES = 2


@dataclass(frozen=True)
class RunnerUp:
    """An answer that scored nearly as well as the one that analysis took."""

    judgement: Literal["list", "title"]
    description: str
    """Such as `12 items, such as 'Oak desk' and 'Tin lamp'`."""
    field: str
    value: str

    @property
    def example(self) -> str:
        """The `FIELD=VALUE` that picks it."""
        return f"{self.field}={self.value}"

    @property
    def notice(self) -> Notice:
        message = f"The {self.judgement} is a guess. Nearly as likely: {self.description}."
        pair = shlex.quote(self.example)
        return Notice(message, "close_guess", pair=pair, field=self.field, value=self.value)


def find_runners_up(analysis: ListingAnalysis, context: Context) -> list[RunnerUp]:
    """The other list, then the other title. Each example has been tried on the page.

    Most pages have neither, and then this costs nothing.
    """
    document, plan, rivals = analysis.document, analysis.plan, analysis.rivals
    if plan is None:
        return []
    found = (
        rivals.group and _name_list(document, plan, rivals.group, context),
        rivals.title and _name_title(document, plan, rivals.title, context),
    )
    return [runner_up for runner_up in found if runner_up]


def _name_list(
    document: Document, plan: ListPlan, group: Group, context: Context
) -> RunnerUp | None:
    other = learn_list(document, context, write_item_selector(document, group.heads))
    if other is None:
        return None
    name, rows = other.fields[0].name, extract(document, other)
    own = extract(document, plan)
    taken = {text for row in own for cell in row.cells.values() for text in texts_of(cell)}
    values = [text for row in rows for text in texts_of(row.cells.get(name))[:1]]
    new = [value for value in values if value not in taken]
    if 2 * len(new) <= len(values):  # the same items again, as in a layout for phones
        return None
    heads = set(heads_of_rows(document, rows))
    for value, chosen, _ in _try_examples(document, plan, name, new, context):
        picked = extract(document, chosen)
        are_same = heads == set(heads_of_rows(document, picked))
        if are_same or values == [row.cells[name] for row in picked if name in row.cells]:
            description = f"{counted(len(rows), 'item')}, {_such_as(new)}"
            return RunnerUp("list", description, name, value)
    return None


def _name_title(
    document: Document, plan: ListPlan, column: ListColumn, context: Context
) -> RunnerUp | None:
    for value, chosen, field in _try_examples(document, plan, "title", column.texts, context):
        if chosen == plan and field.name != "title":
            name = f"the column {field.name}" if field.name else "another text of each item"
            return RunnerUp("title", f"{name}, {_such_as(column.texts)}", "title", value)
    return None


def _try_examples(
    document: Document, plan: ListPlan, name: str, values: list[str], context: Context
) -> Iterator[tuple[str, ListPlan, Field]]:
    """Some of the values, each with the list and the field that it picks as an example."""
    usable = sorted(dict.fromkeys(values), key=lambda value: len(value) > _LONGEST_EXAMPLE)
    for value in islice(usable, _MAX_TRIES):
        search = ExampleSearch(document, {name: value}, context)
        try:
            chosen = search.choose_list(plan)
            field = search.choose_columns(chosen)[name].field
        except UsageError:  # another column has the value too, and the next may be in only one
            continue
        yield value, chosen, field


def _such_as(values: list[str]) -> str:
    shown = islice(dict.fromkeys(values), _SHOWN_VALUES)
    return "such as " + " and ".join(repr(shorten(value, 40)) for value in shown)
