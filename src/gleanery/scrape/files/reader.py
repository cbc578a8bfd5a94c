"""Reads a recipe file. Every mistake is reported under the key that holds it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gleanery.core.errors import UsageError
from gleanery.core.text import nearest
from gleanery.core.toml_files import parsed_toml, read_toml
from gleanery.core.url_secrets import names_a_secret
from gleanery.core.urls import is_web
from gleanery.scrape.files.form import FORMAT, Column, RecipeFile, Table

_PRIVATE = ("header", "headers", "cookie", "cookies", "proxy", "access", "api_key", "token")
_KINDS = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "datetime_type": "a date such as 2025-01-31",
    "model_type": "a table",
    "list_type": "a list",
}


@dataclass(frozen=True)
class Written:
    path: Path
    file: RecipeFile

    def mistake(self, key: str, problem: str) -> UsageError:
        return UsageError(f"{self.path}: {key}: {problem}")

    @contextmanager
    def under(self, key: str) -> Iterator[None]:
        """Put a failed check down to this key."""
        try:
            yield
        except UsageError as error:
            raise self.mistake(key, str(error)) from error


def read_recipe(path: Path) -> Written:
    return _written(path, read_toml(path, "recipe file"))


def sent_recipe(text: str) -> Written:
    """One that a server was sent. It may draw on neither the files nor the secrets there."""
    path = Path("recipe.toml")
    written = _written(path, parsed_toml(text.encode(), path, "recipe file"))
    if not is_web(written.file.url):
        raise written.mistake("url", "It must start with http:// or https://.")
    if names_a_secret(written.file.model_dump_json()):
        raise written.mistake("url", "A server fills in no ${...}. Write the value itself.")
    return written


def _written(path: Path, keys: dict[str, Any]) -> Written:
    stated = keys.get("format", FORMAT)
    if isinstance(stated, int) and stated != FORMAT:
        newer = " Upgrade Gleanery to read it." * (stated > FORMAT)
        raise UsageError(
            f"{path}: format: It is {stated}, and this Gleanery reads {FORMAT}.{newer}"
        )
    try:
        return Written(path, RecipeFile.model_validate(keys))
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the better news.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        place = _place(first)
        raise UsageError(f"{path}: {_key(place, keys)}: {_explained(first, place)}") from error


def field_key(name: str, key: str) -> str:
    return f"{key} of the field {name!r}"


def _place(problem: ErrorDetails) -> Sequence[str | int]:
    """The keys that lead to the mistake, less the names of the types that were tried."""
    place = problem["loc"]
    table = RecipeFile.model_fields.get(str(place[0]))
    is_table = table is not None and isinstance(table.annotation, type)
    is_table = is_table and issubclass(table.annotation, Table)  # type: ignore[arg-type,union-attr]
    return place[: 3 if place[0] == "fields" else 2 if is_table else 1]


def _key(place: Sequence[str | int], keys: dict[str, Any]) -> str:
    if place[0] != "fields" or len(place) < 3:
        return "fields" if place[0] == "fields" else ".".join(map(str, place))
    name = keys["fields"][place[1]].get("name")
    if isinstance(name, str) and place[2] != "name":
        return field_key(name, str(place[2]))
    return f"{place[2]} of field number {int(place[1]) + 1}"


def _explained(problem: ErrorDetails, place: Sequence[str | int]) -> str:
    kind = problem["type"]
    if kind == "missing":
        return "It is missing."
    if kind == "extra_forbidden":
        return _unknown(place)
    if kind == "value_error":
        return str(problem["ctx"]["error"])
    given = repr(problem["input"])[:60]
    if kind == "literal_error" and place[-1] == "type":
        types = (
            name
            for part in get_args(Column.model_fields["type"].annotation)
            for name in get_args(part)
        )
        return f"It is {given}, and must be one of {', '.join(types)}."
    if kind in _KINDS:
        return f"It is {given}, and must be {_KINDS[kind]}."
    return f"It is {given}: {problem['msg'].lower()}."


def _unknown(place: Sequence[str | int]) -> str:
    name = str(place[-1])
    if name.lower() in _PRIVATE:
        return (
            "A recipe file holds no secrets. Pass --header, --cookie or --proxy to `gleanery run`."
        )
    tables = {
        key: list(member.annotation.model_fields)
        for key, member in RecipeFile.model_fields.items()
        if isinstance(member.annotation, type) and issubclass(member.annotation, Table)
    } | {"fields": list(Column.model_fields)}
    known = tables[str(place[0])] if len(place) > 1 else list(RecipeFile.model_fields)
    if home := next((table for table, keys in tables.items() if name in keys), None):
        return f"It belongs under {'[[fields]]' if home == 'fields' else f'[{home}]'}."
    return f"There is no such key. {nearest(name, known)}"
