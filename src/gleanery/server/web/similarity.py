"""Pairs that may be one thing, one at a time."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.errors import UsageError
from gleanery.core.records import utc_now
from gleanery.server.web.answers import decided, done, page
from gleanery.server.web.asking import Asked, Caller, Sent

router = APIRouter()

_AHEAD, _USUAL_LEAST = 30, 85


@router.get("/similarity")
def pairs(request: Request, desk: Caller, asked: Asked) -> Response:
    shown_at = utc_now().isoformat()
    running = [job for job in desk.latest_jobs("similarity") if not job["complete"]]
    least, most = sorted((asked.percent("least", _USUAL_LEAST), asked.percent("most", 100)))
    scores = (least / 100, most / 100 if most < 100 else None)
    type, job, decision = asked.text("type"), asked.text("job"), asked.text("decision")
    types = {one["name"]: desk.entity_type(one["name"]) for one in desk.types()}
    if decision:
        listed = desk.pairs(type, job=job, decision=decision, **asked.window)
    else:
        listed = desk.pairs_from(asked.text("pair"), type, job, scores, _AHEAD)
    counts = {name: desk.pairs_from(None, name, job, scores, 0).total for name in types}
    waiting = counts[desk.entity_type(type).name] if type else sum(counts.values())
    return page(
        request,
        "similarity.html",
        listed=listed,
        types=types,
        counts=counts,
        waiting=waiting,
        others=desk.pairs_from(None, type, job, (0, None), 0).total - waiting,
        least=least,
        most=most,
        crawls=desk.crawls(limit=50),
        running=running,
        approved=desk.entities(status="approved", limit=0).total,
        shown_at=shown_at,
        quorum=desk.votes_needed(),
    )


@router.post("/similarity")
def find_duplicates(request: Request, desk: Caller, sent: Sent) -> Response:
    desk.find_duplicates(background=True)
    return done(request, sent.place("back"))


@router.post("/similarity/all")
def merge_all(request: Request, desk: Caller, sent: Sent) -> Response:
    score = sent.percent("least", _USUAL_LEAST) / 100
    outcome = desk.merge_pending(
        score, sent.text("type"), sent.text("job"), sent.moment("shown_at")
    )
    return decided(request, sent.place("back"), outcome)


@router.post("/similarity/{link_id}")
def decide(request: Request, desk: Caller, link_id: str, sent: Sent) -> Response:
    """A merge is published at once."""
    match sent.text("verb"):
        case "merge":
            outcome = desk.merge(link_id, commit=True)
        case "dismiss":
            outcome = desk.dismiss(link_id)
        case "reopen":
            outcome = desk.reopen_pairs(link_id)
        case _:
            raise UsageError("Merge, dismiss or reopen the pair.")
    return decided(request, sent.place("back"), outcome)
