"""Sources, the topic, and the links ranked by it."""

import io
from collections import Counter
from collections.abc import Sequence
from typing import IO, Any

from fastapi import APIRouter, Request, Response

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.records import take_page
from gleanery.core.text import clean
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, link, render

router = APIRouter()

_HISTOGRAM_BARS = 20
_DEFAULT_THRESHOLD = 30
_INVALID_SHOWN = 3


@router.get("/collect")
def show_links(request: Request, workspace: Caller, query: Query) -> Response:
    # The jobs are read first: once they have ended, the page stops refreshing.
    jobs = workspace.latest_jobs("collect", "classify")
    threshold = query.percent("threshold", _DEFAULT_THRESHOLD)
    links = workspace.links(relevancy=0)
    scores = [row["relevance"] for row in links if row["relevance"] is not None]
    bars = Counter(min(int(score * _HISTOGRAM_BARS), _HISTOGRAM_BARS - 1) for score in scores)
    kept = [row for row in links if row["relevance"] is None or row["relevance"] >= threshold / 100]
    return render(
        request,
        "collect.html",
        status=workspace.collect_status(),
        jobs=jobs,
        threshold=threshold,
        bars=[bars[number] for number in range(_HISTOGRAM_BARS)],
        listed=take_page(kept, **query.paging),
        found=len(links),
    )


@router.get("/collect/sources")
def show_sources(request: Request, workspace: Caller, query: Query) -> Response:
    listed = workspace.collect_rows("collect", status=query.text("status"), **query.paging)
    return render(request, "sources.html", status=workspace.collect_status(), listed=listed)


@router.post("/collect")
def collect(request: Request, workspace: Caller, form: Form) -> Response:
    """Add the sources that were typed or uploaded, and read all that are new."""
    topic = form.required("topic", "Say in a sentence what your topic is.")
    messages = []
    if clean(topic) == clean(form.text("shown_topic") or ""):  # the user did not edit it
        shown, topic = topic, _current_topic(workspace)
        if clean(shown) != topic:
            messages.append(f"The topic has changed meanwhile, and stays: {topic}")
    typed = form.text("urls")
    lists: Sequence[IO[Any]] = [*form.files, io.StringIO(typed)] if typed else form.files
    report = workspace.add(lists, source=form.text("label"))
    invalid = [
        f"Left out {one['text']!r}: {one['reason']}." for one in report["invalid"][:_INVALID_SHOWN]
    ]
    if invalid and not (report["added"] or report["existing"]):
        raise UsageError(" ".join(["There is no address in that.", *invalid]))
    if not workspace.collect_rows("collect", limit=0).total:
        raise UsageError("Paste the address of at least one page that links to what you want.")
    workspace.collect(topic=topic, limit=MAX_COUNT, refresh=form.has("refresh"), background=True)
    if lists:
        counts = len(report["added"]), len(report["existing"]), len(report["invalid"])
        summary = "{:,} added, {:,} already there, {:,} not an address.".format(*counts)
        messages += [summary, *invalid, *report["warnings"]]
    return go_to(request, form.local_path("back"), *messages)


@router.post("/collect/retry")
def retry(request: Request, workspace: Caller, form: Form) -> Response:
    work = workspace.classify if form.text("phase") == "classify" else workspace.collect
    work(topic=_current_topic(workspace), retry_errors=True, limit=MAX_COUNT, background=True)
    return go_to(request, "/collect")


@router.post("/collect/classify")
def classify(request: Request, workspace: Caller, form: Form) -> Response:
    """Put the links that reach the threshold on the reading list, and then classify them."""
    threshold = form.percent("threshold", _DEFAULT_THRESHOLD)
    topic, shown = _current_topic(workspace), workspace.links(relevancy=threshold / 100)
    workspace.collect(topic=topic, relevancy=threshold / 100, background=True)
    if unread := sum(not (row["kind"] or row["error"]) for row in shown):
        workspace.classify(topic=topic, limit=unread, background=True)  # it takes the best first
    return go_to(request, link("/collect", threshold=threshold))


@router.post("/collect/remove")
def remove(request: Request, workspace: Caller, form: Form) -> Response:
    workspace.remove(form.required("url", "Name a source."))
    return go_to(
        request, form.local_path("back"), "Removed, with the links that no other source has."
    )


def _current_topic(workspace: Caller) -> str:
    """The workspace's topic. A run that named none would take the one in the server's settings."""
    return str(workspace.collect_status()["topic"])
