"""The tools. Their docstrings are what an assistant reads."""

import time
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.options import constraints_of
from gleanery.core.records import take_page
from gleanery.core.text import suggest
from gleanery.datasets.schemas import DatasetInfo
from gleanery.scrape.options import ScrapeOptions
from gleanery.server.mcp.replies import (
    HitsReply,
    JobReply,
    Json,
    PageReply,
    RecordReply,
    make_page,
    shorten_to_fit,
)
from gleanery.workspace.users import UserWorkspace

Limit = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0, le=MAX_COUNT)]
DatasetId = Annotated[
    str, Field(description="A dataset's id, a recipe's name for its latest rows, or `collected`.")
]
RecipeId = Annotated[str, Field(description="A recipe's id or name.")]
Where = Annotated[
    str | None,
    Field(
        description="Conditions joined by `and`, as `price < 100 and artist contains brel`. "
        "The signs are = != < <= > >= contains, `is empty` and `is not empty`. Dates are ISO 8601."
    ),
]
Mode = Annotated[
    Literal["hybrid", "meaning", "keywords"], Field(description="`hybrid` combines the other two.")
]
Wait = Annotated[float, Field(ge=0, le=50, description="Seconds to wait for the job's end.")]

_POLL_SECONDS = 0.2
_CANCEL_SECONDS = 10


class McpTools:
    def __init__(
        self, caller: Callable[[Context], UserWorkspace], request_run: Callable[[str], None]
    ) -> None:
        """`request_run` makes sure that a queued job will be run."""
        self._caller, self._request_run = caller, request_run

    def search_dataset(
        self,
        context: Context,
        query: str,
        dataset_id: DatasetId,
        limit: Limit = 10,
        where: Where = None,
        mode: Mode = "hybrid",
        offset: Offset = 0,
    ) -> HitsReply:
        """Find a dataset's rows by meaning and by keywords, the best first.

        Both a description and an exact name or model number work. `similarity` is from 0 to 1.
        """
        options: Json = {"where": where, "mode": mode, "limit": limit, "offset": offset}
        return self._search(context, query, dataset=dataset_id, **options)

    def search_golden(
        self,
        context: Context,
        query: str,
        entity_type: Annotated[
            str, Field(description="Such as artists, galleries or events.")
        ] = "all",
        limit: Limit = 10,
        where: Where = None,
        mode: Mode = "hybrid",
        offset: Offset = 0,
    ) -> HitsReply:
        """Find golden records: the curated, deduplicated record of each real thing."""
        options: Json = {"where": where, "mode": mode, "limit": limit, "offset": offset}
        return self._search(context, query, golden=entity_type, **options)

    def get_golden_record(self, context: Context, id: str) -> RecordReply:
        """Get a golden record with its lineage: the page and job that each value came from."""
        record = self._caller(context).golden_record(id)
        lineage = record["lineage"]
        fields = {
            name: {key: traced[key] for key in ("value", "chosen_by", "origins")}
            for name, traced in lineage["fields"].items()
        }
        sources = [_pick(one, "id page_url job_ids extracted edits") for one in lineage["sources"]]
        head = _pick(record, "entity_id entity_type source_count updated_at")
        return RecordReply(**shorten_to_fit(head | {"fields": fields, "sources": sources}))

    def list_datasets(
        self,
        context: Context,
        recipe: RecipeId | None = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> PageReply:
        """List datasets with their fields, the newest first. Each run of a recipe makes one.

        One whose `status` is not `complete` lacks rows, and its `warnings` say why.
        """
        found = take_page(self._caller(context).datasets(recipe), limit, offset)
        return PageReply(**make_page(map(_describe_dataset, found), found.total, offset))

    def read_rows(
        self,
        context: Context,
        dataset_id: DatasetId,
        where: Where = None,
        sort: Annotated[
            str | None, Field(description="A field; `-price` sorts descending.")
        ] = None,
        fields: Annotated[list[str] | None, Field(description="Only these columns.")] = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> PageReply:
        """Read a dataset's typed rows, filtered and sorted. `total` counts all that match."""
        workspace = self._caller(context)
        dataset = workspace.dataset(dataset_id)
        names = [field["name"] for field in dataset["schema"]["fields"]]
        if unknown := [name for name in fields or () if name not in names]:
            raise UsageError(f"There is no field {unknown[0]!r}. {suggest(unknown[0], names)}")
        found = workspace.items(dataset["id"], where=where, sort=sort, limit=limit, offset=offset)
        rows = ((item | item["extracted_data"]) for item in found)
        shown = ({name: row.get(name) for name in fields or names} for row in rows)
        is_complete = dataset["status"] == "complete"
        warnings = [] if is_complete else ["The dataset is incomplete.", *dataset["warnings"]]
        return PageReply(**make_page(shown, found.total, offset, warnings))

    def list_recipes(self, context: Context, limit: Limit = 20, offset: Offset = 0) -> PageReply:
        """List the recipes: listings that have been learned and can be run again."""
        found = take_page(self._caller(context).recipes(), limit, offset)
        names = "id name description base_url status schedule datasets"
        return PageReply(
            **make_page((_pick(recipe, names) for recipe in found), found.total, offset)
        )

    def get_changes(
        self,
        context: Context,
        recipe: RecipeId,
        before: Annotated[str | None, Field(description="A dataset's id.")] = None,
        after: Annotated[str | None, Field(description="A dataset's id.")] = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> PageReply:
        """List the rows added, changed and removed between a recipe's last two complete runs."""
        with self._caller(context).stream_changes(recipe, before=before, after=after) as changes:
            found = changes.window(limit, offset)
        entries = (
            {"change": kind} | (_pick(one, "row fields") if kind == "changed" else {"row": one})
            for kind, one in found
        )
        page = make_page(entries, found.total, offset, changes.summary["warnings"])
        page["counts"] = changes.counts
        return PageReply(**page | _pick(changes.summary, "before after unchanged"))

    def get_job(self, context: Context, job_id: str, wait: Wait = 20) -> JobReply:
        """Follow a job. Call it again while its `status` is `queued` or `running`."""
        return self._wait_for_job(self._caller(context), job_id, wait)

    def scrape_url(
        self,
        context: Context,
        url: Annotated[str, Field(description="A page that lists things.")],
        name: Annotated[str | None, constraints_of(ScrapeOptions, "name")] = None,
        pages: Annotated[int | None, constraints_of(ScrapeOptions, "pages")] = None,
        items: Annotated[int | None, constraints_of(ScrapeOptions, "items")] = None,
        details: Annotated[bool, constraints_of(ScrapeOptions, "details")] = False,
        wait: Wait = 20,
    ) -> JobReply:
        """Scrape a listing into a dataset: it finds the rows, types them and follows the paging.

        A page takes a second or more, so set `pages` to try a site. Once the job has ended, check
        `complete`, and read `result.dataset_id` with read_rows. What was learned is a recipe.
        """
        workspace = self._caller(context)
        run = workspace.scrape(
            url, name=name, pages=pages, items=items, details=details, background=True
        )
        return self._wait_for_job(workspace, run.job_id, wait)

    def run_recipe(self, context: Context, recipe: RecipeId, wait: Wait = 20) -> JobReply:
        """Run a recipe again, into a new dataset. get_changes then says what is new."""
        workspace = self._caller(context)
        return self._wait_for_job(workspace, workspace.run(recipe, background=True).job_id, wait)

    def cancel_job(self, context: Context, job_id: str) -> JobReply:
        """End a job early. The rows that it has stored are kept."""
        workspace = self._caller(context)
        workspace.cancel(job_id)
        return self._wait_for_job(workspace, job_id, _CANCEL_SECONDS)

    def _search(self, context: Context, query: str, **options: Any) -> HitsReply:
        workspace = self._caller(context)
        found = workspace.search(query, **options)
        for job_id in found["job_ids"]:
            self._request_run(job_id)
        return HitsReply(
            **make_page(found["items"], found["total"], options["offset"], found["warnings"])
        )

    def _wait_for_job(self, workspace: UserWorkspace, job_id: str, wait: float) -> JobReply:
        deadline = time.monotonic() + wait
        while (status := workspace.job(job_id)["status"]) in ("queued", "running"):
            if status == "queued":
                self._request_run(job_id)
            if time.monotonic() >= deadline:
                break
            time.sleep(_POLL_SECONDS)
        job = workspace.job_with_result(job_id)
        facts = _pick(job, "kind status complete stop_reason warnings notices progress result")
        return JobReply(job_id=job_id, **shorten_to_fit(facts))


def _pick(record: Mapping[str, Any], names: str) -> Json:
    """The record with only these keys, which are separated by spaces."""
    return {name: record[name] for name in names.split()}


def _describe_dataset(dataset: DatasetInfo) -> Json:
    return _pick(dataset, "id name recipe_id status stop_reason warnings notices created_at") | {
        "rows": dataset["stats"]["total_items"],
        "fields": {field["name"]: field["type"] for field in dataset["schema"]["fields"]},
        "source_url": dataset["metadata"]["source_url"],
    }
