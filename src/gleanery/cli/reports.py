"""Runs a command's job with a progress bar, and reports its outcome, whatever kind of job it is."""

import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.screen import Json
from gleanery.cli.session import FAILED, INCOMPLETE, Session
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.collect.schemas import Collection
    from gleanery.crawl.schemas import Crawl
    from gleanery.curate.similarity.service import Comparison
    from gleanery.scrape.run.result import Run
    from gleanery.workspace import Workspace

_PAGING_PHRASES = {
    "next_link": " by its next link",
    "numbered_pages": " by its page numbers",
    "load_more_button": " by its load-more button",
    "infinite_scroll": " by scrolling",
    "spa": " by its scripted pager",
}
_SCRAPE_STOPS = {
    "page_limit": "stopped at your limit of pages",
    "item_limit": "stopped at your limit of items",
    "date_range": "stopped beyond your date range",
    "end_of_file": "the whole file",
}
_CRAWL_STOPS = {
    "end_of_site": "no link is left",
    "max_pages": "stopped at your limit of pages",
    "extracted": "none was fetched",
}
_SMALLEST_COST_SHOWN = 0.0001


def run_and_report(session: Session, work: Callable[..., Any], label: str = "Starting") -> NoReturn:
    """Run a verb of the workspace, print its outcome, and exit with the status that it earned."""
    outcome = run_with_progress(session, work, label)
    session.print_if_json(outcome_json(outcome))
    report_and_exit(session.workspace, [outcome], preview=not session.as_json)


def run_with_progress(session: Session, work: Callable[..., Any], label: str = "Starting") -> Any:
    """Return the outcome of `work(on_progress=)`, also after Ctrl-C. Exit if it was only queued."""
    from gleanery.jobs.outcomes import QUEUED, Interrupted

    try:
        outcome = _run_asking_for_password(work, label)
    except Interrupted as interruption:
        return interruption.outcome
    if getattr(outcome, "stop_reason", None) != QUEUED:
        return outcome
    if session.as_json:
        screen.print_json(outcome_json(outcome) | {"status": "queued"})
    else:
        print(outcome.job_id)
    screen.say(f"Queued. To follow it: gleanery jobs wait {outcome.job_id}")
    note_if_no_worker(session.workspace)
    raise typer.Exit


def _run_asking_for_password(work: Callable[..., Any], label: str) -> Any:
    from gleanery.fetch.errors import MissingPasswordError

    try:
        with screen.progress_bar(label) as on_progress:
            return work(on_progress=on_progress)
    except MissingPasswordError as error:
        if not sys.stdin.isatty():
            raise
        question = f"Password of {error.user} at {error.home}"
    password = typer.prompt(question, hide_input=True, err=True)
    with screen.progress_bar(label) as on_progress:
        return work(on_progress=on_progress, password=password)


def note_if_no_worker(workspace: "Workspace") -> None:
    if not workspace.workers():
        screen.say("No worker is running. `gleanery worker` starts one.")


def outcome_json(outcome: Any) -> dict[str, Any]:
    return screen.with_notices(asdict(outcome) | {"complete": outcome.complete})


def report_and_exit(
    workspace: "Workspace", outcomes: Sequence[Any], *, preview: bool = False
) -> NoReturn:
    """`preview` shows the first rows of a scrape, on a terminal."""
    for outcome in outcomes:
        _report(workspace, outcome, preview)
    if any(map(_has_failed, outcomes)):
        raise typer.Exit(FAILED)
    raise typer.Exit(0 if all(outcome.complete for outcome in outcomes) else INCOMPLETE)


def _has_failed(outcome: Any) -> bool:
    """A job that an error ended has failed, unless it got some rows: then it is incomplete."""
    return outcome.stop_reason == "error" and not getattr(outcome, "items", 0)


def _report(workspace: "Workspace", outcome: Any, preview: bool) -> None:
    from gleanery.collect.schemas import Collection
    from gleanery.crawl.schemas import Crawl
    from gleanery.curate.similarity.service import Comparison
    from gleanery.jobs.outcomes import JobOutcome
    from gleanery.scrape.learning.drafts import RecipeDraft
    from gleanery.scrape.run.result import Run

    if preview and isinstance(outcome, Run) and sys.stderr.isatty():
        _preview_rows(workspace, outcome)
    show = screen.error if isinstance(outcome, JobOutcome) and _has_failed(outcome) else screen.warn
    for warning in outcome.warnings:
        show(warning)
    for note in getattr(outcome, "notes", ()):
        screen.say(note)
    _report_model_use(workspace, outcome.job_id)
    match outcome:
        case Run(dataset_id=str(dataset_id)):
            _say_what_was_scraped(outcome, len(workspace.dataset(dataset_id)["schema"]["fields"]))
            _say_where_rows_are(workspace, outcome)
        case Collection():
            _report_collection(outcome)
        case Crawl():
            _report_crawl(outcome)
        case Comparison():
            _report_comparison(workspace, outcome)
        case RecipeDraft():
            screen.say(f"Found {len(outcome.fields)} fields at {outcome.url}.")
        case JobOutcome() if not _has_failed(outcome):
            summary = outcome.summary or outcome.stop_reason
            _say_ending(outcome.complete, f"{outcome.kind}: {summary}.")


def _preview_rows(workspace: "Workspace", run: "Run") -> None:
    if run.dataset_id and run.items:
        fields = workspace.dataset(run.dataset_id)["schema"]["fields"]
        screen.print_preview(fields, workspace.rows(run.dataset_id), as_data=False)
        screen.say("")


def _say_what_was_scraped(run: "Run", column_count: int) -> None:
    rows, columns = counted(run.items - run.earlier_items, "row"), counted(column_count, "column")
    found = f"{rows} and {columns} from {counted(run.pages, 'page')}"
    if run.pages > 1:
        found += _PAGING_PHRASES.get(run.strategy or "", "")
    if run.detail_pages:
        found += f", and {counted(run.detail_pages, 'detail page')}"
    if run.complete:
        ending = _SCRAPE_STOPS.get(run.stop_reason, "the listing ended")
    else:
        ending = run.stop_reason.replace("_", " ")
    _say_ending(run.complete, f"{found}; {ending}.")
    if run.unchanged_pages:
        screen.say(f"The site said that {counted(run.unchanged_pages, 'page')} had not changed.")
    if run.earlier_items:
        screen.say(f"With {run.earlier_items:,} from earlier runs, that makes {run.items:,} rows.")


def _say_where_rows_are(workspace: "Workspace", run: "Run") -> None:
    recipe = run.recipe_name
    if run.output:
        screen.say(f"Written to {run.output}, and kept as {run.dataset_id} of {recipe}.")
    elif sys.stdout.isatty() and run.items:
        reference = recipe if run.complete else run.dataset_id
        screen.say(f"To write a file: gleanery export {shlex.quote(str(reference))} -o rows.csv")
    if not run.complete and recipe and workspace.recipe(recipe)["datasets"]["active_id"]:
        command = f"gleanery export {shlex.quote(recipe)} -o rows.csv"
        screen.say(f"The rows of the last complete run are kept: {command}")


def _report_collection(run: "Collection") -> None:
    is_collect = run.phase == "collect"
    noun = "source" if is_collect else "candidate"
    if run.complete and not (run.done or run.errors or run.rescored or run.promoted):
        more = "`gleanery add` adds sources" if is_collect else "`gleanery collect` finds them"
        screen.say(f"No {noun} is waiting. {more}, and --refresh fetches those that are done.")
        return
    facts = [f"{counted(run.done, noun)} done"]
    if run.errors:
        facts.append(f"{run.errors:,} failed")
    if run.rescored:
        facts.append(f"{run.rescored:,} judged again")
    if is_collect:
        facts.append(f"{counted(run.links, 'new link')}, {run.promoted:,} promoted")
    screen.say(f"Topic: {run.topic}")
    _say_ending(run.complete, f"{'; '.join(facts)}.")
    if run.stop_reason == "limit":
        screen.say(f"Stopped at your limit, with {run.waiting:,} waiting. Run it again for those.")
    elif run.complete:
        following = "classify, or gleanery links" if is_collect else "links -o reading-list.md"
        screen.say(f"Next: gleanery {following}")


def _report_crawl(crawl: "Crawl") -> None:
    ending = _CRAWL_STOPS.get(crawl.stop_reason, crawl.stop_reason.replace("_", " "))
    if crawl.stop_reason == "max_pages":
        ending += f", with {crawl.left:,} more known"
    _say_ending(crawl.complete, f"{counted(crawl.pages, 'page')} of {crawl.url}; {ending}.")
    if crawl.reused and crawl.job_id == crawl.crawl_id:
        screen.say(f"Stored already, and not fetched: {crawl.reused:,}. --refresh fetches those.")
    if crawl.entities:
        screen.say(f"Entities: {format_counts(crawl.entities)}.")
        screen.say(f"Next: gleanery review --job {crawl.crawl_id}")
    elif crawl.complete:
        screen.say(f"No entities are stored for it. See: gleanery crawls pages {crawl.crawl_id}")


def _report_comparison(workspace: "Workspace", comparison: "Comparison") -> None:
    if not comparison.complete:
        _say_ending(False, f"{comparison.stop_reason}.")
        return
    noun = "entity" if comparison.compared == 1 else "entities"
    likely, uncertain = counted(comparison.pairs, "likely pair"), comparison.uncertain_pairs
    waiting = f"Waiting: {likely}, and {uncertain:,} less certain."
    _say_ending(True, f"compared {comparison.compared:,} new or changed {noun}. {waiting}")
    if comparison.pairs or uncertain:
        screen.say("Next: `gleanery pairs` lists them, and `gleanery pairs ask` goes through them.")
    elif not workspace.entities(status="approved", limit=1):
        screen.say("Only approved entities are compared. See: gleanery review")


def _say_ending(complete: bool, summary: str) -> None:
    if complete:
        screen.say(summary, "green", "Complete: ")
    else:
        screen.say(summary, "red", "Incomplete: ")


def _report_model_use(workspace: "Workspace", job_id: str) -> None:
    usage = workspace.usage(job_id)
    if usage["models"]:
        tokens = counted(usage["input_tokens"] + usage["output_tokens"], "token")
        calls = f"{counted(usage['calls'], 'call')} and {usage['cached']:,} cached"
        screen.say(f"The model: {calls}, {tokens}, cost {format_cost(usage)}.")


def format_cost(usage: Json) -> str:
    """What model calls cost. `cost` is None if the price of any of them is unknown."""
    known = usage["known_cost"]
    is_tiny = 0 < known < _SMALLEST_COST_SHOWN
    amount = f"under ${_SMALLEST_COST_SHOWN}" if is_tiny else f"${known:,.4f}"
    if usage["cost"] is not None:
        return amount
    return f"{amount} + unknown" if known else "unknown"


def format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
