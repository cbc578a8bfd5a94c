"""A table that sorts, filters and searches by its address: a dataset's, or the golden records'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import Request
from fastapi.responses import RedirectResponse

from gleanery.core.errors import UsageError
from gleanery.core.records import ResultPage
from gleanery.datasets.filters import Condition, format_condition
from gleanery.server.web.answers import link
from gleanery.server.web.asking import Values

Json = dict[str, Any]


@dataclass(frozen=True)
class Table:
    rows: ResultPage[Json]
    """Items, golden records, or the hits of a search."""
    warnings: Sequence[str] = ()
    mistake: str | None = None


def table_of(
    asked: Values, browse: Callable[..., ResultPage[Json]], search: Callable[..., Json]
) -> Table:
    """A wrong filter is shown beside the table, so that it can be taken off again."""
    common = {"where": asked.every("where"), **asked.window}
    try:
        if query := asked.text("q"):
            found = search(query, mode=asked.text("mode") or "hybrid", **common)
            return Table(ResultPage(found["items"], found["total"]), found["warnings"])
        return Table(browse(sort=asked.text("sort"), **common))
    except UsageError as error:
        return Table(ResultPage([], 0), mistake=str(error))


def with_new_filter(request: Request, asked: Values) -> RedirectResponse | None:
    """The filter form sends its three parts, which become one more `where`."""
    if not (field := asked.text("field")):
        return None
    condition = Condition(field, asked.text("sign") or "contains", asked.text("value") or "")
    kept = {name: asked.text(name) for name in ("q", "mode", "sort", "type")}
    where = list(dict.fromkeys([*asked.every("where"), format_condition(condition)]))
    return RedirectResponse(link(request.url.path, where=where, **kept), 303)
