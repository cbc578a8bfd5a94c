"""The commands that scrape listings: `scrape`, `run`, `recipes`, `schedule` and `sources`."""

import base64
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from gleanery.cli import screen
from gleanery.cli.commands import Commands, Flags
from gleanery.cli.reports import note_if_no_worker, outcome_json, report_and_exit, run_with_progress
from gleanery.cli.screen import Json
from gleanery.cli.session import (
    Displayed,
    OutputFormat,
    OutputPath,
    Session,
    Yes,
    confirm_deletion,
    file_or_stdout,
    refuse_json_with_rows,
)
from gleanery.core.errors import GleaneryError, NotFoundError, UsageError
from gleanery.core.options import Option, option_fields
from gleanery.core.text import counted
from gleanery.core.urls.secrets import without_secrets
from gleanery.scrape.options import RunOptions, ScrapeOptions

commands = Commands()
recipes = commands.add_group("recipes", "List, show, change, export or import recipes.")
sources = commands.add_group("sources", "List or show the selectors learned for each listing.")

_SECRET = ("password",)
"""No flag takes it, since other users of the machine can read a command line."""

RecipeName = Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe's name or id.")]


@commands.command(no_args_is_help=True)
def scrape(
    session: Session,
    url: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="URL...|FILE", help="Listing pages, data addresses, or a saved page."
        ),
    ] = None,
    urls: Annotated[Path | None, Option("A file that lists addresses.", "FILE")] = None,
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    *,
    options: Annotated[Flags, option_fields(ScrapeOptions, without=_SECRET)],
) -> None:
    """Scrape every row of a listing into a dataset, and save how as a recipe."""
    _check_destination(session, output, format, options["background"])
    addresses = [*(url or ()), *(_read_addresses(urls) if urls else ())]
    work = partial(session.workspace.scrape, addresses, **options)
    _scrape_into(session, work, output, format, displayed)


def _read_addresses(path: Path) -> list[str]:
    from gleanery.files.readers.url_lists import NotAUrlError, parse_url, read_url_file

    listed = read_url_file(path, wants_feeds=True)
    screen.warn(*listed.warnings)
    addresses = []
    for entry in listed.entries:
        try:
            addresses.append(entry.text if "{" in entry.text else parse_url(entry.text))
        except NotAUrlError as error:
            raise UsageError(f"{entry.text!r}, in {entry.place}, is no address: {error}") from error
    if not addresses:
        raise UsageError(f"{path} lists no addresses.")
    return addresses


@commands.command(no_args_is_help=True)
def run(
    session: Session,
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A recipe's name or id, or a .toml file.")
    ],
    output: OutputPath = None,
    format: OutputFormat = None,
    displayed: Displayed = False,
    *,
    options: Annotated[Flags, option_fields(RunOptions, without=_SECRET)],
) -> None:
    """Run a recipe again, repairing it if the site has changed."""
    _check_destination(session, output, format, options["background"])
    work = partial(session.workspace.run, recipe, **options)
    _scrape_into(session, work, output, format, displayed)


def _asks_for_stdout(output: Path | None, format: str | None) -> bool:
    return file_or_stdout(output) is None and (output, format) != (None, None)


def _check_destination(
    session: Session, output: Path | None, format: str | None, background: bool
) -> None:
    from gleanery.files.exporters.formats import resolve_format

    refuse_json_with_rows(session.as_json, _asks_for_stdout(output, format))
    if background and _asks_for_stdout(output, format):
        raise UsageError("A queued job cannot print its rows. Name a file with -o.")
    resolve_format(file_or_stdout(output), format)


def _scrape_into(
    session: Session,
    verb: Callable[..., Any],
    output: Path | None,
    format: str | None,
    displayed: bool,
) -> NoReturn:
    workspace, path = session.workspace, file_or_stdout(output)
    is_piped = path is None and not session.as_json and not sys.stdout.isatty()
    is_stdout = is_piped or _asks_for_stdout(output, format)
    work = partial(verb, output=path, format=format, displayed=displayed)
    run = run_with_progress(session, work, "Reading the page")
    if is_stdout and run.dataset_id:
        with screen.stop_when_pipe_closes():
            workspace.export(run.dataset_id, sys.stdout, format=format, displayed=displayed)
    session.print_if_json(outcome_json(run))
    report_and_exit(workspace, [run], preview=not (session.as_json or is_stdout))


@recipes.list_command
def list_recipes(session: Session) -> None:
    """List the recipes."""
    found = session.workspace.recipes()
    found.sort(key=lambda recipe: recipe["status"] == "archived")
    empty = "There are no recipes yet. `gleanery scrape URL` makes one."
    session.print_list(found, ("name", "status", "runs", "last run", "url"), empty, _recipe_row)


def _recipe_row(recipe: Json) -> list[object]:
    runs, url = recipe["datasets"]["total_runs"], without_secrets(recipe["base_url"])
    return [recipe["name"], recipe["status"], runs, _describe_last_run(recipe), url]


def _describe_last_run(recipe: Json) -> str | None:
    run = recipe["datasets"]["last_run"]
    return run and f"{run['status']}, {run['items_scraped']:,} rows, {run['started_at']}"


@recipes.command("show")
def show_recipe(session: Session, recipe: RecipeName) -> None:
    """Show a recipe's fields, limits and last run."""
    found: Json = session.workspace.recipe(recipe)
    if session.as_json:
        screen.print_json(found)
        return
    extraction, execution = found["extraction"], found["execution"]
    span, plan = extraction["date_range"], found["schedule"]
    dates = span and f"{span['date_field']} from {span['start'] or 'any'} to {span['end'] or 'any'}"
    times = plan and f"{plan['cron']} ({plan['timezone']}), next {plan['next_run'] or 'off'}"
    screen.print_facts(
        {
            "recipe": f"{found['name']} ({found['id']})",
            "description": found["description"],
            "status": found["status"],
            "url": found["base_url"],
            "source": f"{found['source_id']}, version {found['source_version']}",
            "engine": execution["engine"],
            "delay": f"{execution['rate_limit']['delay_ms']} ms",
            "page limit": extraction["page_count"],
            "item limit": extraction["item_count"],
            "dates": dates,
            "details": "yes" if extraction["details"] else None,
            "each run": "appends" if found["retention"]["append"] else "replaces",
            "datasets kept": found["retention"]["keep"] or "all",
            "schedule": times,
            "webhook": found["webhook"],
            "runs": found["datasets"]["total_runs"],
            "last run": _describe_last_run(found),
            "active dataset": found["datasets"]["active_id"],
        }
    )
    print()
    rows = (
        [field["name"], field["type"], "yes" if field["required"] else "", field["default"]]
        for field in extraction["fields"]
    )
    screen.print_table(("name", "type", "required", "default"), rows)


def _add_status_command(name: str, status: str, help: str) -> None:
    @recipes.command(name, help=help)
    def set_status(session: Session, recipe: RecipeName) -> None:
        updated = session.workspace.update_recipe(recipe, status=status)
        session.print_if_json(updated)
        screen.say(f"{updated['name']} is {status}.")


_add_status_command("pause", "paused", "Stop a recipe from running, until it is resumed.")
_add_status_command("archive", "archived", "Retire a recipe. Its datasets stay.")
_add_status_command("resume", "active", "Let a paused or archived recipe run again.")


@recipes.command("set")
def set_retention(
    session: Session,
    recipe: RecipeName,
    append: Annotated[
        bool | None, Option("Whether runs add to the earlier rows.", flag="--append/--replace")
    ] = None,
    keep: Annotated[str | None, Option("Keep only the last N datasets.", "N|all")] = None,
) -> None:
    """Set whether a recipe appends, and how many of its datasets to keep."""
    if append is None and keep is None:
        raise UsageError("Pass --append, --replace or --keep.")
    workspace = session.workspace
    count_before = len(workspace.datasets(recipe))
    wanted = int(keep) if keep and keep.isdecimal() else keep
    updated = workspace.update_recipe(recipe, append=append, keep=wanted)
    session.print_if_json(updated)
    limit = updated["retention"]["keep"]
    kept = f"the last {counted(limit, 'dataset')}" if limit else "all datasets"
    verb = "appends to" if updated["retention"]["append"] else "replaces"
    screen.say(f"{updated['name']} {verb} its rows, and keeps {kept}.")
    if (deleted := count_before - len(workspace.datasets(recipe))) > 0:
        screen.say(f"Deleted {counted(deleted, 'older dataset')}.")


@recipes.command("delete")
def delete_recipe(session: Session, recipe: RecipeName, yes: Yes = False) -> None:
    """Delete a recipe and all its datasets."""
    workspace = session.workspace
    found = workspace.recipe(recipe)
    if not yes:
        datasets = counted(len(workspace.datasets(recipe)), "dataset")
        confirm_deletion(f"{found['name']} and its {datasets}")
    count = workspace.delete_recipe(found["id"])
    session.print_if_json({"recipe_id": found["id"], "datasets_deleted": count})
    screen.say(f"Deleted {found['name']} and {counted(count, 'dataset')}.")


@recipes.command("export")
def export_recipe(
    session: Session,
    recipe: RecipeName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .toml file.")
    ] = None,
) -> None:
    """Write a recipe as a TOML file, with no headers, cookies or keys."""
    path = file_or_stdout(output)
    text = session.workspace.export_recipe(recipe, path)
    if session.as_json:
        screen.print_json({"toml": text, "output": path and str(path)})
    elif path is None:
        print(text, end="")
    if path:
        screen.say(f"Written to {path}. To run it: gleanery run {shlex.quote(str(path))}")


@recipes.command("import")
def import_recipe(
    session: Session,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recipe file.")],
    name: Annotated[str | None, Option("Store it under this name.", "NAME")] = None,
) -> None:
    """Check a recipe file and store its recipe, without running it."""
    stored = session.workspace.import_recipe(file, name=name)
    session.print_if_json(screen.with_notices(stored))
    screen.warn(*stored["warnings"])
    screen.say(f"Stored. To run it: gleanery run {shlex.quote(stored['name'])}")


@commands.command(context_settings={"allow_extra_args": True})
def schedule(
    session: Session,
    recipe: Annotated[
        str | None, typer.Argument(help="A recipe's name or id. Leave it out to list schedules.")
    ] = None,
    cron: Annotated[
        str | None, typer.Argument(help='When to run, such as "0 9 * * *" or @daily; or none.')
    ] = None,
    timezone: Annotated[
        str | None, Option("Such as Europe/Berlin. The default is UTC.", "ZONE")
    ] = None,
    enabled: Annotated[
        bool | None, Option("Switch the schedule on or off.", flag="--on/--off")
    ] = None,
    webhook: Annotated[str | None, Option("Called on changes or failure; or none.", "URL")] = None,
) -> None:
    """Have workers run a recipe at set times."""
    if session.context.args:
        raise UsageError('Put the cron expression in quotes, as "0 9 * * *".')
    workspace = session.workspace
    if recipe is not None:
        found = [
            workspace.schedule(recipe, cron, timezone=timezone, enabled=enabled, webhook=webhook)
        ]
    elif (timezone, enabled, webhook) != (None, None, None):
        raise UsageError("Name the recipe.")
    else:
        found = [one for one in workspace.recipes() if one["schedule"] or one["webhook"]]
    if session.as_json and recipe:
        screen.print_json(found[0])
    else:
        headers = ("recipe", "cron", "time zone", "next run", "webhook")
        empty = 'No recipe has a schedule. Try: gleanery schedule RECIPE "0 9 * * *"'
        session.print_list(found, headers, empty, _schedule_row)
    if any(one["schedule"] and one["schedule"]["enabled"] for one in found):
        note_if_no_worker(workspace)


def _schedule_row(recipe: Json) -> list[object]:
    plan = recipe["schedule"] or {"cron": "none", "timezone": None, "next_run": None}
    next_run = (plan["next_run"] or "off") if recipe["status"] == "active" else recipe["status"]
    return [recipe["name"], plan["cron"], plan["timezone"], next_run, recipe["webhook"]]


@sources.list_command
def list_sources(session: Session) -> None:
    """List the sources."""
    headers = ("id", "paging", "engine", "status", "url")
    empty = "There are no sources yet. `gleanery scrape URL` makes one."
    session.print_list(session.workspace.sources(), headers, empty, _source_row)


def _source_row(source: Json) -> list[object]:
    paging, status = source["pagination"]["strategy"], source["validation"]["status"]
    return [source["id"], paging, source["engine"], status, without_secrets(source["url"])]


@sources.command("show")
def show_source(
    session: Session,
    source: Annotated[str, typer.Argument(help="A source's id or URL, or a recipe's name.")],
    screenshot: Annotated[Path | None, Option("Save its screenshot as a PNG file.", "FILE")] = None,
) -> None:
    """Show a source's selectors, its paging, and how its runs have gone."""
    found: Json = session.workspace.source(source)
    image = (found["sample"] or {}).get("screenshot_url")
    if screenshot:
        _save_screenshot(image, screenshot)
    if session.as_json:
        screen.print_json(found)
        return
    paging, validation = found["pagination"], found["validation"]
    navigation, analysis = paging["navigation_schema"], paging["ai_analysis"]
    screen.print_facts(
        {
            "source": f"{found['id']}, version {found['version']}",
            "url": found["url"],
            "engine": found["engine"],
            "paging": f"{paging['strategy']} ({paging['confidence']} confidence)",
            "why": f"{analysis['description']} {analysis['pagination_type_reasoning']}",
            "note": analysis["special_notes"],
            "items": navigation["item_selector"],
            "next": navigation["next_selector"],
            "pages": navigation["href_template"],
            "status": validation["status"],
            "issue": tuple(validation["issues"]),
            "runs": found["usage_stats"]["total_scrapes"],
            "screenshot": image and "kept; --screenshot FILE saves it",
        }
    )
    print()
    keys = ("name", "type", "selector", "attribute")
    fields = found["content_structure"]["typical_fields"]
    screen.print_table(keys, ([field.get(key) for key in keys] for field in fields))


def _save_screenshot(data_url: str | None, path: Path) -> None:
    if data_url is None:
        raise NotFoundError("This source has no screenshot: no browser was needed to learn it.")
    try:
        path.write_bytes(base64.b64decode(data_url.partition(",")[2]))
    except OSError as error:
        raise GleaneryError(f"Cannot write {path}: {error.strerror}.") from error
