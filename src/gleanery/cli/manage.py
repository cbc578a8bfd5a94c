"""The commands under `gleanery recipes` that change a recipe, or move it as a file."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from gleanery.cli import browse, screen
from gleanery.cli.options import AsJson, Db, file_or_stdout, open_workspace
from gleanery.core.errors import UsageError
from gleanery.core.text import counted

recipes = browse.recipes
Recipe = Annotated[str, typer.Argument(metavar="RECIPE", help="Its name or id.")]


def _status_command(name: str, status: str, help: str) -> None:
    @recipes.command(name, help=help)
    def set_status(
        context: typer.Context, recipe: Recipe, as_json: AsJson = False, db: Db = None
    ) -> None:
        found = open_workspace(context, db).update_recipe(recipe, status=status)
        if as_json:
            screen.print_json(found)
        screen.say(f"{found['name']} is {status}.")


_status_command("pause", "paused", "Stop a recipe from running, for now.")
_status_command("archive", "archived", "Put a recipe away. Its datasets stay.")
_status_command("resume", "active", "Let a paused or archived recipe run again.")


@recipes.command("set")
def set_retention(
    context: typer.Context,
    recipe: Recipe,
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
    """Say whether a recipe appends, and how many of its datasets to keep."""
    if append is None and keep is None:
        raise UsageError("Pass --append, --replace or --keep.")
    workspace = open_workspace(context, db)
    had = len(workspace.datasets(recipe))
    count = int(keep) if keep and keep.isdecimal() else keep
    found = workspace.update_recipe(recipe, append=append, keep=count)
    if as_json:
        screen.print_json(found)
    retention, deleted = found["retention"], had - len(workspace.datasets(recipe))
    kept = (
        f"the last {counted(retention['keep'], 'dataset')}" if retention["keep"] else "all datasets"
    )
    verb = "appends to" if retention["append"] else "replaces"
    screen.say(f"{found['name']} {verb} its rows, and keeps {kept}.")
    if deleted > 0:
        screen.say(f"Deleted {counted(deleted, 'older dataset')}.")


@recipes.command("delete")
def delete(
    context: typer.Context,
    recipe: Recipe,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Delete a recipe and all its datasets."""
    workspace = open_workspace(context, db)
    found = workspace.recipe(recipe)
    if not yes:
        datasets = counted(len(workspace.datasets(recipe)), "dataset")
        if not sys.stdin.isatty():
            raise UsageError(f"To delete {found['name']} and its {datasets}, pass --yes.")
        typer.confirm(f"Delete {found['name']} and its {datasets}?", abort=True, err=True)
    count = workspace.delete_recipe(found["id"])
    if as_json:
        screen.print_json({"recipe_id": found["id"], "datasets_deleted": count})
    screen.say(f"Deleted {found['name']} and {counted(count, 'dataset')}.")


@recipes.command("export")
def export(
    context: typer.Context,
    recipe: Recipe,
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
def import_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recipe file.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="In place of the file's.")
    ] = None,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """Check a recipe file and store its recipe, without running it."""
    found = open_workspace(context, db).import_recipe(file, name=name)
    if as_json:
        screen.print_json(found)
    for warning in found["warnings"]:
        screen.warn(warning)
    screen.say(f"Stored. To run it: gleanery run {shlex.quote(found['name'])}")
