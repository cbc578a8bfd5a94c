"""Tries a stored Source's data before a run, and mends what an API has changed."""

from dataclasses import dataclass, field, replace

from gleanery.extract.data.answers import DataAnswer
from gleanery.extract.data.document import DataDocument, read_first_rows
from gleanery.extract.data.paging import find_next_request
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.plan import ApiPlan
from gleanery.extract.data.records import find_main_list, read_records
from gleanery.extract.data.repair import find_rescaled, repair_fields
from gleanery.extract.data.ties import find_broken_tie
from gleanery.extract.repair.memory import MAX_ROWS, Memory
from gleanery.scrape.data.loading import DataLoader, first_request
from gleanery.scrape.pages import Pages
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure


@dataclass
class DataCheck:
    structure: Structure
    document: DataDocument
    repairs: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    """The fields that the records no longer have."""


def check_data(
    pages: Pages, request: ScrapeRequest, stored: Structure, memory: Memory
) -> DataCheck:
    """Raises `DataError` if the records are gone. A site's own API is not mended: its page is."""
    structure, api, repairs = stored.model_copy(deep=True), stored.api, []
    assert api is not None
    loader = DataLoader(pages)
    loader.visit(request.url, api)
    answer = loader.load(first_request(api, request.url), api, keep=True)
    is_chosen = request.overrides.item_selector is not None or not memory.rows
    if stored.is_data and not is_chosen and (path := _find_moved_records(answer, api)):
        repairs.append(f"The records moved from {api.records} to {path}.")
        api, structure.navigation.item_selector = api.model_copy(update={"records": path}), path
    answer = replace(answer, records=read_records(answer.data, api.records))
    document, lost = loader.make_document(answer, api), []
    if problem := find_broken_tie(api.ties, answer.records):
        raise DataError(problem)
    if not stored.is_data:
        rows = [row.cells for row in read_first_rows(document, stored.plan, MAX_ROWS)]
        if names := find_rescaled(
            stored.fields, rows, memory, request.extraction.context_for(document)
        ):
            raise DataError(f"it has changed the unit of {', '.join(names)}")
    if answer.records:
        needed = request.extraction.needed_cells(structure.fields)
        mended = repair_fields(structure.fields, answer.records, document.url, memory, needed)
        lost = mended.lost if stored.is_data else [*mended.lost, *mended.moved]
        structure = structure.with_fields(mended.fields)
        paths = {one.name: one.path for one in mended.fields}
        repairs += [
            f"{name} moved from {old} to {paths[name]}." for name, old in mended.moved.items()
        ]
    elif not stored.is_data:  # whether the listing is empty, only its page can say
        raise DataError("it has no records")
    if request.extraction.page_count != 1 and _is_paging_in_doubt(loader, answer, structure):
        paging = loader.find_paging(answer, api, may_invent=stored.is_data)
        if paging and paging != api.paging:
            repairs.append(f"The paging changed, and is now by {paging.kind.replace('_', ' ')}.")
        api = api.model_copy(update={"paging": paging or api.paging})
    structure.api = api
    return DataCheck(structure, document, repairs, lost)


def _find_moved_records(answer: DataAnswer, api: ApiPlan) -> str | None:
    """Whether the new list has the listing's fields is for their repair to say."""
    try:
        read_records(answer.data, api.records)
    except DataError:
        main = find_main_list(answer.data)
        return main.path if main and main.records else None
    return None


def _is_paging_in_doubt(loader: DataLoader, answer: DataAnswer, structure: Structure) -> bool:
    """Whether a single page may have become several, or the stored way no longer leads on."""
    assert structure.api is not None
    api = structure.api
    if not structure.is_data and (structure.strategy == "none" or api.format == "embedded"):
        return False
    if api.paging.kind == "none":
        return True  # it costs no request unless the answer may be one of several
    if api.paging.kind in ("offset", "page"):
        return not loader.leads_on(answer, api, api.paging)
    return find_next_request(answer, api.paging) is None
