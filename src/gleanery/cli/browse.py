"""`gleanery sources`, `recipes` and `datasets`: each lists, and has a `show`."""

import base64
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from gleanery.cli import screen
from gleanery.cli.options import AsJson, Db, is_bare, open_workspace
from gleanery.core.errors import GleaneryError, NotFoundError
from gleanery.core.urls.secrets import without_secrets

Json = dict[str, Any]
Columns = dict[str, Callable[[Json], object]]


def _group(kind: str, help: str, columns: Columns) -> typer.Typer:
    """A group of commands that lists, both bare and as `list`."""
    group = typer.Typer(help=help)

    @group.command("list", help=f"List the {kind}.")
    def list_all(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
        found: list[Json] = getattr(open_workspace(context, db), kind)()
        found.sort(key=lambda one: one.get("status") == "archived")
        if as_json:
            screen.print_items(found)
        elif found:
            screen.print_table(
                list(columns), ([get(one) for get in columns.values()] for one in found)
            )
        else:
            screen.say(f"There are no {kind} yet. `gleanery scrape URL` makes one.")

    @group.callback(invoke_without_command=True)
    def bare(context: typer.Context, as_json: AsJson = False, db: Db = None) -> None:
        if is_bare(context):
            list_all(context, as_json)

    return group


def _last_run(recipe: Json) -> str | None:
    run = recipe["datasets"]["last_run"]
    return run and f"{run['status']}, {run['items_scraped']:,} rows, {run['started_at']}"


sources = _group(
    "sources",
    "List or show what has been learned about listings.",
    {
        "id": lambda source: source["id"],
        "paging": lambda source: source["pagination"]["strategy"],
        "engine": lambda source: source["engine"],
        "status": lambda source: source["validation"]["status"],
        "url": lambda source: without_secrets(source["url"]),
    },
)
recipes = _group(
    "recipes",
    "List, show, change, export or import recipes.",
    {
        "name": lambda recipe: recipe["name"],
        "status": lambda recipe: recipe["status"],
        "runs": lambda recipe: recipe["datasets"]["total_runs"],
        "last run": _last_run,
        "url": lambda recipe: without_secrets(recipe["base_url"]),
    },
)
datasets = _group(
    "datasets",
    "List or show the results of runs.",
    {
        "id": lambda dataset: dataset["id"],
        "name": lambda dataset: dataset["name"],
        "status": lambda dataset: dataset["status"],
        "rows": lambda dataset: dataset["stats"]["total_items"],
        "started": lambda dataset: dataset["created_at"],
    },
)


@sources.command("show")
def show_source(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="Its id, its URL or a recipe's name.")],
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save its screenshot as a PNG file.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show a source's selectors, paging and record."""
    found = open_workspace(context, db).source(source)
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


@recipes.command("show")
def show_recipe(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(help="Its name or id.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show a recipe's fields, limits and last run."""
    found = open_workspace(context, db).recipe(recipe)
    if as_json:
        screen.print_json(found)
        return
    extraction, execution = found["extraction"], found["execution"]
    span, plan = extraction["date_range"], found["schedule"]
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
            "dates": span
            and f"{span['date_field']} from {span['start'] or 'any'} to {span['end'] or 'any'}",
            "details": "yes" if extraction["details"] else None,
            "each run": "appends" if found["retention"]["append"] else "replaces",
            "datasets kept": found["retention"]["keep"] or "all",
            "schedule": plan
            and f"{plan['cron']} ({plan['timezone']}), next {plan['next_run'] or 'off'}",
            "webhook": found["webhook"],
            "runs": found["datasets"]["total_runs"],
            "last run": _last_run(found),
            "active dataset": found["datasets"]["active_id"],
        }
    )
    print()
    rules = (
        [f["name"], f["type"], "yes" * f["required"], f["default"]] for f in extraction["fields"]
    )
    screen.print_table(("name", "type", "required", "default"), rules)


@datasets.command("show")
def show_dataset(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(help="Its id, or a recipe's name.")],
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Show a dataset's status and first rows."""
    workspace = open_workspace(context, db)
    found = workspace.dataset(dataset)
    if as_json:
        screen.print_json(found)
        return
    screen.print_facts(
        {
            "dataset": found["id"],
            "recipe": found["recipe_name"],
            "url": found["metadata"]["source_url"] or None,
            "status": found["status"],
            "stopped by": found["stop_reason"],
            "warning": tuple(found["warnings"]),
            "rows": found["stats"]["total_items"],
            "pages": found["stats"]["pages_scraped"],
            "started": found["created_at"],
        }
    )
    print()
    rows = list(islice(workspace.rows(found["id"]), screen.PREVIEW_ROWS))
    screen.print_preview(found["schema"]["fields"], rows, as_data=True)
