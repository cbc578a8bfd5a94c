"""`gleanery recipes`, `gleanery schedule` and `gleanery sources`."""

import base64
import shlex
from pathlib import Path
from typing import Annotated

import typer

from gleanery.cli import screen
from gleanery.cli.groups import add_group, has_no_command
from gleanery.cli.options import AsJson, Db, Yes, confirm_deletion, file_or_stdout, open_workspace
from gleanery.cli.reports import note_if_no_worker
from gleanery.cli.screen import Json
from gleanery.core.errors import GleaneryError, NotFoundError, UsageError
from gleanery.core.text import counted
from gleanery.core.urls.secrets import without_secrets

commands = typer.Typer()
recipes = add_group(commands, "recipes", "List, show, change, export or import recipes.")
sources = add_group(commands, "sources", "List or show the selectors learned for each listing.")

RecipeName = Annotated[str, typer.Argument(metavar="RECIPE", help="A recipe's name or id.")]


@recipes.callback(invoke_without_command=True)
def list_recipes_by_default(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if has_no_command(context):
        list_recipes(context, as_json)


@recipes.command("list")
def list_recipes(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the recipes."""
    found = open_workspace(context, db).recipes()
    found.sort(key=lambda recipe: recipe["status"] == "archived")
    if as_json:
        screen.print_items(found)
    elif found:
        screen.print_table(("name", "status", "runs", "last run", "url"), map(_recipe_row, found))
    else:
        screen.say("There are no recipes yet. `gleanery scrape URL` makes one.")


def _recipe_row(recipe: Json) -> list[object]:
    runs, url = recipe["datasets"]["total_runs"], without_secrets(recipe["base_url"])
    return [recipe["name"], recipe["status"], runs, _describe_last_run(recipe), url]


def _describe_last_run(recipe: Json) -> str | None:
    run = recipe["datasets"]["last_run"]
    return run and f"{run['status']}, {run['items_scraped']:,} rows, {run['started_at']}"


@recipes.command("show")
def show_recipe(
    context: typer.Context, recipe: RecipeName, as_json: AsJson = False, db: Db = None
) -> None:
    """Show a recipe's fields, limits and last run."""
    found: Json = open_workspace(context, db).recipe(recipe)
    if as_json:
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
    def set_status(
        context: typer.Context, recipe: RecipeName, as_json: AsJson = False, db: Db = None
    ) -> None:
        updated = open_workspace(context, db).update_recipe(recipe, status=status)
        if as_json:
            screen.print_json(updated)
        screen.say(f"{updated['name']} is {status}.")


_add_status_command("pause", "paused", "Stop a recipe from running, until it is resumed.")
_add_status_command("archive", "archived", "Retire a recipe. Its datasets stay.")
_add_status_command("resume", "active", "Let a paused or archived recipe run again.")


@recipes.command("set")
def set_retention(
    context: typer.Context,
    recipe: RecipeName,
    append: Annotated[
        bool | None,
        typer.Option("--append/--replace", help="Whether runs add to the earlier rows."),
    ] = None,
    keep: Annotated[
        str | None, typer.Option(metavar="N|all", help="Keep only the last N datasets.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Set whether a recipe appends, and how many of its datasets to keep."""
    if append is None and keep is None:
        raise UsageError("Pass --append, --replace or --keep.")
    workspace = open_workspace(context, db)
    count_before = len(workspace.datasets(recipe))
    wanted = int(keep) if keep and keep.isdecimal() else keep
    updated = workspace.update_recipe(recipe, append=append, keep=wanted)
    if as_json:
        screen.print_json(updated)
    limit = updated["retention"]["keep"]
    kept = f"the last {counted(limit, 'dataset')}" if limit else "all datasets"
    verb = "appends to" if updated["retention"]["append"] else "replaces"
    screen.say(f"{updated['name']} {verb} its rows, and keeps {kept}.")
    if (deleted := count_before - len(workspace.datasets(recipe))) > 0:
        screen.say(f"Deleted {counted(deleted, 'older dataset')}.")


@recipes.command("delete")
def delete_recipe(
    context: typer.Context,
    recipe: RecipeName,
    yes: Yes = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Delete a recipe and all its datasets."""
    workspace = open_workspace(context, db)
    found = workspace.recipe(recipe)
    if not yes:
        datasets = counted(len(workspace.datasets(recipe)), "dataset")
        confirm_deletion(f"{found['name']} and its {datasets}")
    count = workspace.delete_recipe(found["id"])
    if as_json:
        screen.print_json({"recipe_id": found["id"], "datasets_deleted": count})
    screen.say(f"Deleted {found['name']} and {counted(count, 'dataset')}.")


@recipes.command("export")
def export_recipe(
    context: typer.Context,
    recipe: RecipeName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .toml file.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Write a recipe as a TOML file, with no headers, cookies or keys."""
    path = file_or_stdout(output)
    text = open_workspace(context, db).export_recipe(recipe, path)
    if as_json:
        screen.print_json({"toml": text, "output": path and str(path)})
    elif path is None:
        print(text, end="")
    if path:
        screen.say(f"Written to {path}. To run it: gleanery run {shlex.quote(str(path))}")


@recipes.command("import")
def import_recipe(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recipe file.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Store it under this name.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Check a recipe file and store its recipe, without running it."""
    stored = open_workspace(context, db).import_recipe(file, name=name)
    if as_json:
        screen.print_json(screen.with_notices(stored))
    screen.warn(*stored["warnings"])
    screen.say(f"Stored. To run it: gleanery run {shlex.quote(stored['name'])}")


@commands.command(context_settings={"allow_extra_args": True})
def schedule(
    context: typer.Context,
    recipe: Annotated[
        str | None, typer.Argument(help="A recipe's name or id. Leave it out to list schedules.")
    ] = None,
    cron: Annotated[
        str | None, typer.Argument(help='When to run, such as "0 9 * * *" or @daily; or none.')
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Europe/Berlin. The default is UTC.")
    ] = None,
    enabled: Annotated[
        bool | None,
        typer.Option("--on/--off", help="Switch the schedule on or off.", show_default=False),
    ] = None,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="Called on changes or failure; or none.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Have workers run a recipe at set times."""
    if context.args:
        raise UsageError('Put the cron expression in quotes, as "0 9 * * *".')
    workspace = open_workspace(context, db)
    if recipe is not None:
        found = [
            workspace.schedule(recipe, cron, timezone=timezone, enabled=enabled, webhook=webhook)
        ]
    elif (timezone, enabled, webhook) != (None, None, None):
        raise UsageError("Name the recipe.")
    else:
        found = [one for one in workspace.recipes() if one["schedule"] or one["webhook"]]
    if as_json:
        screen.print_json(found[0] if recipe else {"items": found, "total": len(found)})
    elif found:
        headers = ("recipe", "cron", "time zone", "next run", "webhook")
        screen.print_table(headers, map(_schedule_row, found))
    else:
        screen.say('No recipe has a schedule. Try: gleanery schedule RECIPE "0 9 * * *"')
    if any(one["schedule"] and one["schedule"]["enabled"] for one in found):
        note_if_no_worker(workspace)


def _schedule_row(recipe: Json) -> list[object]:
    plan = recipe["schedule"] or {"cron": "none", "timezone": None, "next_run": None}
    next_run = (plan["next_run"] or "off") if recipe["status"] == "active" else recipe["status"]
    return [recipe["name"], plan["cron"], plan["timezone"], next_run, recipe["webhook"]]


@sources.callback(invoke_without_command=True)
def list_sources_by_default(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    if has_no_command(context):
        list_sources(context, as_json)


@sources.command("list")
def list_sources(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
    """List the sources."""
    found = open_workspace(context, db).sources()
    if as_json:
        screen.print_items(found)
    elif found:
        screen.print_table(("id", "paging", "engine", "status", "url"), map(_source_row, found))
    else:
        screen.say("There are no sources yet. `gleanery scrape URL` makes one.")


def _source_row(source: Json) -> list[object]:
    paging, status = source["pagination"]["strategy"], source["validation"]["status"]
    return [source["id"], paging, source["engine"], status, without_secrets(source["url"])]


@sources.command("show")
def show_source(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A source's id or URL, or a recipe's name.")],
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save its screenshot as a PNG file.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show a source's selectors, its paging, and how its runs have gone."""
    found: Json = open_workspace(context, db).source(source)
    image = (found["sample"] or {}).get("screenshot_url")
    if screenshot:
        _save_screenshot(image, screenshot)
    if as_json:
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
