"""Sources, the topic, and the links ranked by it."""

import io
from collections import Counter

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.records import take_page
from gleanery.core.text import clean
from gleanery.server.web.answers import done, link, page
from gleanery.server.web.asking import Asked, Caller, Sent
from gleanery.workspace.web_queries import WebWorkspace

router = APIRouter()

_BARS, _USUAL_THRESHOLD = 20, 30


@router.get("/collect")
def links(request: Request, desk: Caller, asked: Asked) -> Response:
    jobs = desk.latest_jobs("collect", "classify")  # first, or their last results could be missed
    threshold, every = asked.percent("threshold", _USUAL_THRESHOLD), desk.links(relevancy=0)
    scores = [row["relevance"] for row in every if row["relevance"] is not None]
    bars = Counter(min(int(score * _BARS), _BARS - 1) for score in scores)
    kept = [row for row in every if row["relevance"] is None or row["relevance"] >= threshold / 100]
    return page(
        request,
        "collect.html",
        status=desk.collect_status(),
        jobs=jobs,
        threshold=threshold,
        bars=[bars[number] for number in range(_BARS)],
        listed=take_page(kept, **asked.window),
        found=len(every),
    )


@router.get("/collect/sources")
def sources(request: Request, desk: Caller, asked: Asked) -> Response:
    listed = desk.collect_rows("collect", status=asked.text("status"), **asked.window)
    return page(request, "sources.html", status=desk.collect_status(), listed=listed)


@router.post("/collect")
def collect(request: Request, desk: Caller, sent: Sent) -> Response:
    """Add what was given, and read whatever is new."""
    topic = sent.needed("topic", "Say in a sentence what your topic is.")
    notices = []
    if clean(topic) == clean(sent.text("shown_topic") or ""):  # it was left as the page had it
        shown, topic = topic, _current_topic(desk)
        notices += [f"The topic has changed meanwhile, and stays: {topic}"] * (
            clean(shown) != topic
        )
    typed = sent.text("urls")
    report = desk.add([*sent.files, *[io.StringIO(typed)] * bool(typed)], source=sent.text("label"))
    invalid = [f"Left out {one['text']!r}: {one['reason']}." for one in report["invalid"][:3]]
    if invalid and not (report["added"] or report["existing"]):
        raise UsageError(" ".join(["There is no address in that.", *invalid]))
    if not desk.collect_rows("collect", limit=0).total:
        raise UsageError("Paste the address of at least one page that links to what you want.")
    desk.collect(topic=topic, limit=MAX_COUNT, refresh=sent.has("refresh"), background=True)
    counts = "{:,} added, {:,} already there, {:,} not an address.".format(
        *(len(report[name]) for name in ("added", "existing", "invalid"))
    )
    if typed or sent.files:
        notices += [counts, *invalid, *report["warnings"]]
    return done(request, sent.place("back"), " ".join(notices) or None)


@router.post("/collect/retry")
def retry(request: Request, desk: Caller, sent: Sent) -> Response:
    work = desk.classify if sent.text("phase") == "classify" else desk.collect
    work(topic=_current_topic(desk), retry_errors=True, limit=MAX_COUNT, background=True)
    return done(request, "/collect")


@router.post("/collect/classify")
def classify(request: Request, desk: Caller, sent: Sent) -> Response:
    """Put the links from the threshold on the list, and then describe them."""
    threshold = sent.percent("threshold", _USUAL_THRESHOLD)
    topic, shown = _current_topic(desk), desk.links(relevancy=threshold / 100)
    desk.collect(topic=topic, relevancy=threshold / 100, background=True)
    if unread := sum(not (row["kind"] or row["error"]) for row in shown):
        desk.classify(topic=topic, limit=unread, background=True)  # it takes the best first
    return done(request, link("/collect", threshold=threshold))


@router.post("/collect/remove")
def remove(request: Request, desk: Caller, sent: Sent) -> Response:
    desk.remove(sent.needed("url", "Name a source."))
    return done(request, sent.place("back"), "Removed, with the links that no other source has.")


def _current_topic(desk: WebWorkspace) -> str:
    """A run that names no topic would take that of the server's settings, if they have one."""
    return str(desk.collect_status()["topic"])
