"""Looking for duplicates, and deciding on pairs."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import Field

from gleanery.core.options import with_option_fields
from gleanery.core.verb_options import MergeOptions, PairOptions
from gleanery.curate.schemas import ActionResult, MergeAboveResult, PairInfo
from gleanery.curate.similarity.links import LIKELY_SCORE
from gleanery.server.api.dependencies import Body, Options, Score, Window, in_query, require_type
from gleanery.server.api.responses import JobStarted, Paged, job_started
from gleanery.server.guard import Caller

router = APIRouter(prefix="/similarity", tags=["Similarity"])


class FindDuplicatesBody(Body):
    """New and changed entities are compared anyway. `again` compares all."""

    entity_type: str | None = None
    entities: list[str] | None = Field(None, alias="entity_ids")
    threshold: Score = LIKELY_SCORE
    again: bool = False


class DismissBody(Body):
    curator_notes: str | None = None


class MergeBody(DismissBody):
    commit: bool = False


@with_option_fields(MergeOptions)
class MergeAboveBody(Body):
    min_similarity: Score
    entity_type: str | None = None


class DecidedPair(PairInfo, ActionResult):
    """The pair as it is now, and what the decision did."""


@router.post("/trigger", status_code=202)
def find_duplicates(workspace: Caller, body: FindDuplicatesBody) -> JobStarted:
    options = body.arguments("entity_type")
    return job_started(workspace.find_duplicates(body.entity_type, **options, background=True))


@router.get("/pairs/{entity_type}")
def list_pairs(
    workspace: Caller,
    entity_type: str,
    window: Window,
    options: Annotated[Options, in_query(PairOptions)],
    unvoted: bool = False,
) -> Paged[PairInfo]:
    """The likeliest first. With no bound, pending pairs from 0.85."""
    return window.reply(workspace.pairs(entity_type, **options, unvoted=unvoted, **vars(window)))


@router.get("/pairs/{linkId}/{entity_type}")
def get_pair(workspace: Caller, linkId: str, entity_type: str) -> PairInfo:
    pair = workspace.pair(linkId)
    require_type(workspace, entity_type, pair["entity_type"])
    return pair


Pair = Annotated[PairInfo, Depends(get_pair)]


@router.post("/pairs/{linkId}/{entity_type}/merge")
def merge_pair(workspace: Caller, pair: Pair, body: MergeBody | None = None) -> DecidedPair:
    """Mark the two as one thing. POST /api/cluster/commit, or `commit`, publishes that."""
    body = body or MergeBody()
    result = workspace.merge(pair["link_id"], note=body.curator_notes, commit=body.commit)
    return {**workspace.pair(pair["link_id"]), **result}


@router.post("/pairs/{linkId}/{entity_type}/dismiss")
def dismiss_pair(workspace: Caller, pair: Pair, body: DismissBody | None = None) -> DecidedPair:
    result = workspace.dismiss(pair["link_id"], note=body.curator_notes if body else None)
    return {**workspace.pair(pair["link_id"]), **result}


@router.post("/pairs/{linkId}/{entity_type}/reopen")
def reopen_pair(workspace: Caller, pair: Pair) -> DecidedPair:
    result = workspace.reopen_pairs(pair["link_id"])
    return {**workspace.pair(pair["link_id"]), **result}


@router.post("/merge-above")
def merge_above(workspace: Caller, body: MergeAboveBody) -> MergeAboveResult:
    """Mark every pending pair from this score on, except those that other pairs contradict."""
    options = body.arguments("min_similarity", "entity_type")
    return workspace.merge_above(body.min_similarity, type=body.entity_type, **options)
