"""Sees a crawl through, and tells how it came out."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.options import INCOMPLETE
from gleanery.cli.report import report_model_use
from gleanery.cli.seeing_through import outcome_json, see_through
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.crawl.outcome import Crawl
    from gleanery.workspace import Workspace

_STOPS = {
    "end_of_site": "no link is left",
    "max_pages": "stopped at your limit of pages",
    "extracted": "none was fetched",
}


def crawl_and_report(
    workspace: "Workspace", work: Callable[..., "Crawl"], as_json: bool
) -> NoReturn:
    crawl = see_through(workspace, work, as_json)
    if as_json:
        screen.print_json(outcome_json(crawl))
    report_crawl(workspace, crawl)
    raise typer.Exit(0 if crawl.complete else INCOMPLETE)


def report_crawl(workspace: "Workspace", crawl: "Crawl", *, preview: bool = False) -> None:
    for warning in crawl.warnings:
        screen.warn(warning)
    report_model_use(workspace, crawl.job_id)
    ending = _STOPS.get(crawl.stop_reason, crawl.stop_reason.replace("_", " "))
    waiting = f", with {crawl.left:,} more known" * (crawl.stop_reason == "max_pages")
    style = ("green", "Complete: ") if crawl.complete else ("red", "Incomplete: ")
    screen.say(f"{counted(crawl.pages, 'page')} of {crawl.url}; {ending}{waiting}.", *style)
    if crawl.reused and crawl.job_id == crawl.crawl_id:
        screen.say(f"Stored already, and not fetched: {crawl.reused:,}. --refresh fetches those.")
    if crawl.entities:
        screen.say(f"Entities: {tally(crawl.entities)}.")
        screen.say(f"Next: gleanery review --job {crawl.crawl_id}")
    elif crawl.complete:
        screen.say(f"No entities are stored for it. See: gleanery crawls pages {crawl.crawl_id}")


def tally(entities: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in entities.items())
