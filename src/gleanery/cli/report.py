"""Sees a run through, and tells how it came out."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.options import INCOMPLETE, file_or_stdout, refuse_json_with_rows
from gleanery.cli.pipes import while_read
from gleanery.cli.seeing_through import outcome_json, see_through
from gleanery.cli.usage import cost_of
from gleanery.core.errors import UsageError
from gleanery.core.text import counted

if TYPE_CHECKING:
    from gleanery.scrape.outcome import Run
    from gleanery.workspace import Workspace

_PAGING = {
    "next_link": " by its next link",
    "numbered_pages": " by its page numbers",
    "load_more_button": " by its load-more button",
    "infinite_scroll": " by scrolling",
    "spa": " by its scripted pager",
}
_STOPS = {
    "page_limit": "stopped at your limit of pages",
    "item_limit": "stopped at your limit of items",
    "date_range": "stopped beyond your date range",
    "end_of_file": "the whole file",
}


@dataclass(frozen=True)
class Destination:
    """Where a command's rows go."""

    path: Path | None
    format: str | None
    displayed: bool
    as_json: bool
    to_stdout: bool

    @classmethod
    def of(
        cls,
        output: Path | None,
        format: str | None,
        *,
        displayed: bool,
        as_json: bool,
        background: bool,
    ) -> "Destination":
        from gleanery.files.export import checked_format

        path = file_or_stdout(output)
        wants_stdout = path is None and (output is not None or format is not None)
        refuse_json_with_rows(as_json, wants_stdout)
        if background and wants_stdout:
            raise UsageError("A queued job cannot print its rows. Name a file with -o.")
        checked_format(path, format)
        is_piped = path is None and not as_json and not sys.stdout.isatty()
        return cls(path, format, displayed, as_json, wants_stdout or is_piped)


def run_and_report(workspace: "Workspace", work: Callable[..., "Run"], to: Destination) -> NoReturn:
    """`work` is `Workspace.scrape` or `run`, with all but its output and progress given."""
    written = partial(work, output=to.path, format=to.format, displayed=to.displayed)
    run = see_through(workspace, written, to.as_json, "Reading the page")
    if to.to_stdout and run.dataset_id:
        with while_read():
            workspace.export(run.dataset_id, sys.stdout, format=to.format, displayed=to.displayed)
    if to.as_json:
        screen.print_json(outcome_json(run))
    report_run(workspace, run, preview=not (to.as_json or to.to_stdout))
    raise typer.Exit(0 if run.complete else INCOMPLETE)


def report_model_use(workspace: "Workspace", job_id: str) -> None:
    if (used := workspace.usage(job_id))["models"]:
        tokens = counted(used["input_tokens"] + used["output_tokens"], "token")
        calls = f"{counted(used['calls'], 'call')} and {used['cached']:,} cached"
        screen.say(f"The model: {calls}, {tokens}, cost {cost_of(used)}.")


def report_run(workspace: "Workspace", run: "Run", *, preview: bool) -> None:
    """A preview on a terminal, then the warnings and one line on what was found."""
    fields = workspace.dataset(run.dataset_id)["schema"]["fields"] if run.dataset_id else []
    if preview and run.dataset_id and run.items and sys.stderr.isatty():
        rows = list(islice(workspace.rows(run.dataset_id), screen.PREVIEW_ROWS))
        screen.print_preview(fields, rows, as_data=False)
        screen.say("")
    for warning in run.warnings:
        screen.warn(warning)
    for note in run.notes:
        screen.say(note)
    report_model_use(workspace, run.job_id)
    if run.dataset_id is None:
        return
    fresh = run.items - run.earlier_items
    found = (
        f"{counted(fresh, 'row')} and {counted(len(fields), 'column')} from "
        f"{counted(run.pages, 'page')}{_PAGING.get(run.strategy or '', '') * (run.pages > 1)}"
    )
    if run.detail_pages:
        found += f", and {counted(run.detail_pages, 'detail page')}"
    if run.complete:
        screen.say(
            f"{found}; {_STOPS.get(run.stop_reason, 'the listing ended')}.", "green", "Complete: "
        )
    else:
        screen.say(f"{found}; {run.stop_reason.replace('_', ' ')}.", "red", "Incomplete: ")
    if run.unchanged_pages:
        screen.say(f"The site said that {counted(run.unchanged_pages, 'page')} had not changed.")
    if run.earlier_items:
        screen.say(f"With {run.earlier_items:,} from earlier runs, that makes {run.items:,} rows.")
    reference = run.recipe_name if run.complete else run.dataset_id
    if run.output:
        screen.say(f"Written to {run.output}, and kept as {run.dataset_id} of {run.recipe_name}.")
    elif sys.stdout.isatty() and run.items:
        screen.say(f"To write a file: gleanery export {shlex.quote(str(reference))} -o rows.csv")
    if not run.complete and run.recipe_name:
        _offer_last_complete(workspace, run.recipe_name)


def _offer_last_complete(workspace: "Workspace", recipe: str) -> None:
    if workspace.recipe(recipe)["datasets"]["active_id"]:
        command = f"gleanery export {shlex.quote(recipe)} -o rows.csv"
        screen.say(f"The rows of the last complete run are kept: {command}")
