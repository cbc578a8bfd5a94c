"""The list of datasets, and a dataset's rows."""

from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.errors import UsageError
from gleanery.core.text import fold_key
from gleanery.server.web.answers import done, link, page
from gleanery.server.web.asking import Asked, Caller, Sent
from gleanery.server.web.recipes import about
from gleanery.server.web.tables import table_of, with_new_filter

router = APIRouter()


@router.get("/datasets")
def index(request: Request, desk: Caller) -> Response:
    collected = [dataset for dataset in desk.datasets() if dataset["recipe_id"] is None]
    return page(request, "datasets.html", recipes=desk.recipes(), collected=collected)


@router.get("/datasets/{dataset_id}")
def rows(request: Request, desk: Caller, dataset_id: str, asked: Asked) -> Response:
    if filtered := with_new_filter(request, asked):
        return filtered
    facts = about(desk, dataset_id)
    id = facts["dataset"]["id"]
    browse = partial(desk.items, id)
    table = table_of(asked, browse, partial(desk.search, dataset=id))
    return page(request, "dataset.html", **facts, table=table, columns=desk.columns(id))


@router.get("/datasets/{dataset_id}/review")
def review_form(request: Request, desk: Caller, dataset_id: str, asked: Asked) -> Response:
    facts, types = about(desk, dataset_id), desk.types()
    chosen = desk.entity_type(asked.text("type") or types[0]["name"])
    columns = {fold_key(f["name"]): f["name"] for f in facts["dataset"]["schema"]["fields"]}
    guesses = {}
    for name, field in chosen.fields.items():
        words = map(fold_key, (name, *[chosen.noun] * (name == chosen.label), *field.aliases))
        guesses[name] = next((columns[word] for word in words if word in columns), None)
    return page(request, "to_review.html", **facts, types=types, chosen=chosen, guesses=guesses)


@router.post("/datasets/{dataset_id}/review")
def send_to_review(request: Request, desk: Caller, dataset_id: str, sent: Sent) -> Response:
    chosen = desk.entity_type(sent.needed("type", "Choose what the rows are."))
    mapping = {name: column or None for name, column in sent.under("map").items()}
    if lacking := [name for name in chosen.needed if not mapping.get(name)]:
        raise UsageError(f"Choose the column that holds each {chosen.noun}'s {lacking[0]}.")
    report = desk.import_dataset(
        dataset_id, chosen.name, mapping=mapping, skip_unfit=sent.has("skip_unfit")
    )
    counts = "{new:,} new, {changed:,} changed, {unchanged:,} as before, {skipped:,} left out."
    told = " ".join([f"Sent to review: {counts.format(**report)}", *report["warnings"]])
    return done(request, link("/review", job=report["job_id"], type=chosen.name), told)
