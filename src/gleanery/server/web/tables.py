"""A table that is sorted, filtered and searched by its address: of a dataset, or golden records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import Request
from fastapi.responses import RedirectResponse

from gleanery.core.errors import UsageError
from gleanery.core.records import ResultPage
from gleanery.datasets.filters import Condition, format_condition
from gleanery.server.web.inputs import FormValues
from gleanery.server.web.responses import link


@dataclass(frozen=True)
class TablePage:
    rows: ResultPage[Any]
    """Items, golden records, or the hits of a search."""
    warnings: Sequence[str] = ()
    error: str | None = None


def load_table(
    query: FormValues,
    browse: Callable[..., ResultPage[Any]],
    search: Callable[..., Mapping[str, Any]],
) -> TablePage:
    """The error of a wrong filter is shown beside the table, so that it can be removed again."""
    selection = {"where": query.texts("where"), **query.paging}
    try:
        if words := query.text("q"):
            found = search(words, mode=query.text("mode") or "hybrid", **selection)
            return TablePage(ResultPage(found["items"], found["total"]), found["warnings"])
        return TablePage(browse(sort=query.text("sort"), **selection))
    except UsageError as error:
        return TablePage(ResultPage([], 0), error=error.notice)


def redirect_for_new_filter(request: Request, query: FormValues) -> RedirectResponse | None:
    """The filter form sends a field, a sign and a value. They become one more `where`."""
    if not (field := query.text("field")):
        return None
    condition = Condition(field, query.text("sign") or "contains", query.text("value") or "")
    kept = {name: query.text(name) for name in ("q", "mode", "sort", "type")}
    where = list(dict.fromkeys([*query.texts("where"), format_condition(condition)]))
    return RedirectResponse(link(request.url.path, where=where, **kept), 303)
