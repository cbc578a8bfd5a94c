"""The columns that detail pages add: typed as a whole, as a listing's are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from gleanery.core.records import utc_now
from gleanery.core.values.columns import Evidence
from gleanery.core.values.context import Context
from gleanery.datasets.amending import Amendable
from gleanery.extract.details.plan import ERROR, MARKDOWN
from gleanery.extract.listing.plan import Cells, Field
from gleanery.extract.listing.typed import cell_name, settle_fields, tally, typed_row
from gleanery.scrape.details.state import DetailState
from gleanery.scrape.gathering import Tally
from gleanery.scrape.recipe import Extraction
from gleanery.scrape.verdict import doubts_about

_IDENTIFIER = re.compile(
    r"^detail_title$|(?:^|_)(?:gtin|mpn|issn|doi|identifier|id|accession|reference|ref|model)(?:$|_)"
    r"|.(?:_number|_no|nummer|_nr)$"
)


class DetailColumns:
    def __init__(self, state: DetailState) -> None:
        self._state = state
        self._evidence = {name: Evidence(counts) for name, counts in state.evidence.items()}

    @property
    def fields(self) -> list[Field]:
        """The plan's fields, and a currency after each price."""
        plan = self._state.plan or self._state.earlier_plan
        planned = [field.as_field() for field in plan.fields] if plan else []
        settled = settle_fields(planned, {}, self.context(utc_now()))
        return [field for field in settled if field.name not in self._state.listing]

    @property
    def schema(self) -> list[dict[str, Any]]:
        fields = [(f.name, f.type, f.multiple) for f in self.fields]
        return [
            {"name": name, "type": type} | ({"multiple": True} if many else {}) | {"detail": True}
            for name, type, many in [(MARKDOWN, "string", False), *fields, (ERROR, "string", False)]
        ]

    def context(self, now: datetime) -> Context:
        return Context(self._state.culture, now, self._state.date_order)

    def observe(self, rows: Sequence[Cells], now: datetime) -> None:
        """Count these pages' cells, and decide each column's format anew."""
        state, context = self._state, self.context(now)
        if state.plan is None or not rows:
            return
        planned = [field.as_field() for field in state.plan.fields]
        tally(self._evidence, planned, rows, context)
        identifiers = [f.name for f in planned if _IDENTIFIER.search(f.name) and f.type != "url"]
        planned = [replace(f, type="string") if f.name in identifiers else f for f in planned]
        settled = {f.name: f for f in settle_fields(planned, self._evidence, context, identifiers)}
        fields = tuple(replace(f, format=settled[f.name].format) for f in state.plan.fields)
        state.plan = replace(state.plan, fields=fields)
        state.evidence = {name: dict(+counts) for name, counts in self._evidence.items()}
        for name, cell in (entry for cells in rows for entry in cells.items()):
            state.filled[name] = state.filled.get(name, 0) + 1
            if isinstance(cell, str) and settled[name].convert(cell, context) is None:
                if re.search(r"\d", cell):
                    count, example = state.unread.get(name, (0, cell[:60]))
                    state.unread[name] = (count + 1, example)

    def doubts(self) -> Iterator[str]:
        state, fields = self._state, self.fields
        typed = {field.name for field in fields if field.type != "string"}
        unread = {name: seen for name, seen in state.unread.items() if name in typed}
        counts = Tally(fields=fields, culture=state.culture, evidence=state.evidence, unread=unread)
        return doubts_about(counts, Extraction(date_order=state.date_order), fields)


def with_cells(
    item: Amendable, cells: Cells, fields: Sequence[Field], context: Context
) -> Amendable:
    """The item with these fields typed from the cells, and the wording that typing changed."""
    typed = typed_row(cells, fields, context)
    displayed = {name: cell for name, cell in item.displayed.items() if name not in typed}
    for field in fields:
        cell = cells.get(field.name)
        if cell_name(field) == field.name and cell != typed[field.name]:
            displayed[field.name] = cell
    return item._replace(values=item.values | typed, displayed=displayed)
