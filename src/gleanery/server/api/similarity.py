"""Looking for duplicates, and deciding on pairs."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from gleanery.curate.similarity.links import LIKELY_SCORE
from gleanery.server.api.asking import Body, Caller, Noted, Score, Window, started
from gleanery.server.api.review import of_type
from gleanery.server.api.shapes import Page, Started
from gleanery.server.api.shapes.curation import DecidedPair, Decision, Outcome, Pair

Bound = Annotated[float | None, Query(ge=0, le=1)]

router = APIRouter(prefix="/similarity", tags=["Similarity"])


class Trigger(Body):
    """New and changed entities are compared anyway. `again` compares all."""

    entity_type: str | None = None
    entity_ids: list[str] | None = None
    threshold: Score = LIKELY_SCORE
    again: bool = False


class Dismissal(Body):
    curator_notes: str | None = None


class Merge(Dismissal):
    commit: bool = False


class MergeAbove(Noted):
    min_similarity: Score
    entity_type: str | None = None
    crawl_job_id: str | None = None
    commit: bool = False


@router.post("/trigger", status_code=202, response_model=Started)
def find_duplicates(workspace: Caller, body: Trigger) -> Any:
    options = body.given("entity_type", "entity_ids")
    options["entities"] = body.entity_ids
    return started(workspace.find_duplicates(body.entity_type, **options, background=True))


@router.get("/pairs/{entity_type}", response_model=Page[Pair])
def list_pairs(
    workspace: Caller,
    entity_type: str,
    window: Window,
    min_similarity: Bound = None,
    max_similarity: Bound = None,
    crawl_job_id: str | None = None,
    curator_decision: Decision = "pending",
    informative: bool = False,
    unvoted: bool = False,
) -> Any:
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
    return window.of(found)


@router.get("/pairs/{linkId}/{entity_type}", response_model=Pair)
def get_pair(workspace: Caller, linkId: str, entity_type: str) -> Any:
    return of_type(workspace, entity_type, workspace.pair(linkId))


@router.post("/pairs/{linkId}/{entity_type}/merge", response_model=DecidedPair)
def merge_pair(workspace: Caller, linkId: str, entity_type: str, body: Merge | None = None) -> Any:
    """Mark the two as one thing. POST /api/cluster/commit, or `commit`, publishes that."""
    get_pair(workspace, linkId, entity_type)
    asked = body or Merge()
    outcome = workspace.merge(linkId, note=asked.curator_notes, commit=asked.commit)
    return workspace.pair(linkId) | outcome


@router.post("/pairs/{linkId}/{entity_type}/dismiss", response_model=DecidedPair)
def dismiss_pair(
    workspace: Caller, linkId: str, entity_type: str, body: Dismissal | None = None
) -> Any:
    get_pair(workspace, linkId, entity_type)
    outcome = workspace.dismiss(linkId, note=body.curator_notes if body else None)
    return workspace.pair(linkId) | outcome


@router.post("/pairs/{linkId}/{entity_type}/reopen", response_model=DecidedPair)
def reopen_pair(workspace: Caller, linkId: str, entity_type: str) -> Any:
    get_pair(workspace, linkId, entity_type)
    outcome = workspace.reopen_pairs(linkId)
    return workspace.pair(linkId) | outcome


@router.post("/merge-above", response_model=Outcome)
def merge_above(workspace: Caller, body: MergeAbove) -> Any:
    """Mark every pending pair from this score on, but for those that others speak against."""
    narrowed: dict[str, Any] = {"type": body.entity_type, "job": body.crawl_job_id}
    return workspace.merge_above(
        body.min_similarity, **narrowed, note=body.note, commit=body.commit
    )
