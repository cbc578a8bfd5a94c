"""Looking for duplicates, and deciding on pairs."""

from typing import Annotated

from fastapi import APIRouter, Query

from gleanery.curate.schemas import ActionResult, MergeAboveResult, PairDecision, PairInfo
from gleanery.curate.similarity.links import LIKELY_SCORE
from gleanery.server.api.dependencies import Caller, Window, require_type
from gleanery.server.api.schemas import Body, JobStarted, NoteBody, Paged, Score, job_started

Bound = Annotated[float | None, Query(ge=0, le=1)]

router = APIRouter(prefix="/similarity", tags=["Similarity"])


class FindDuplicatesBody(Body):
    """New and changed entities are compared anyway. `again` compares all."""

    entity_type: str | None = None
    entity_ids: list[str] | None = None
    threshold: Score = LIKELY_SCORE
    again: bool = False


class DismissBody(Body):
    curator_notes: str | None = None


class MergeBody(DismissBody):
    commit: bool = False


class MergeAboveBody(NoteBody):
    min_similarity: Score
    entity_type: str | None = None
    crawl_job_id: str | None = None
    commit: bool = False


class DecidedPair(PairInfo, ActionResult):
    """The pair as it is now, and what the decision did."""


@router.post("/trigger", status_code=202)
def find_duplicates(workspace: Caller, body: FindDuplicatesBody) -> JobStarted:
    options = body.arguments("entity_type", "entity_ids")
    options["entities"] = body.entity_ids
    return job_started(workspace.find_duplicates(body.entity_type, **options, background=True))


@router.get("/pairs/{entity_type}")
def list_pairs(
    workspace: Caller,
    entity_type: str,
    window: Window,
    min_similarity: Bound = None,
    max_similarity: Bound = None,
    crawl_job_id: str | None = None,
    curator_decision: PairDecision = "pending",
    informative: bool = False,
    unvoted: bool = False,
) -> Paged[PairInfo]:
    """The likeliest first. With no bound, pending pairs from 0.85."""
    found = workspace.pairs(
        entity_type,
        job=crawl_job_id,
        decision=curator_decision,
        min_similarity=min_similarity,
        max_similarity=max_similarity,
        informative=informative,
        unvoted=unvoted,
        **vars(window),
    )
    return window.reply(found)


@router.get("/pairs/{linkId}/{entity_type}")
def get_pair(workspace: Caller, linkId: str, entity_type: str) -> PairInfo:
    pair = workspace.pair(linkId)
    require_type(workspace, entity_type, pair["entity_type"])
    return pair


@router.post("/pairs/{linkId}/{entity_type}/merge")
def merge_pair(
    workspace: Caller, linkId: str, entity_type: str, body: MergeBody | None = None
) -> DecidedPair:
    """Mark the two as one thing. POST /api/cluster/commit, or `commit`, publishes that."""
    get_pair(workspace, linkId, entity_type)
    body = body or MergeBody()
    result = workspace.merge(linkId, note=body.curator_notes, commit=body.commit)
    return {**workspace.pair(linkId), **result}


@router.post("/pairs/{linkId}/{entity_type}/dismiss")
def dismiss_pair(
    workspace: Caller, linkId: str, entity_type: str, body: DismissBody | None = None
) -> DecidedPair:
    get_pair(workspace, linkId, entity_type)
    result = workspace.dismiss(linkId, note=body.curator_notes if body else None)
    return {**workspace.pair(linkId), **result}


@router.post("/pairs/{linkId}/{entity_type}/reopen")
def reopen_pair(workspace: Caller, linkId: str, entity_type: str) -> DecidedPair:
    get_pair(workspace, linkId, entity_type)
    result = workspace.reopen_pairs(linkId)
    return {**workspace.pair(linkId), **result}


@router.post("/merge-above")
def merge_above(workspace: Caller, body: MergeAboveBody) -> MergeAboveResult:
    """Mark every pending pair from this score on, except those that other pairs contradict."""
    return workspace.merge_above(
        body.min_similarity,
        type=body.entity_type,
        job=body.crawl_job_id,
        note=body.note,
        commit=body.commit,
    )
