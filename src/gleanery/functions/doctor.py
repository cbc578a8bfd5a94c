"""The checks of `gleanery doctor`: what is set up on this machine. Nothing is fetched or sent."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import Literal, NamedTuple

from gleanery.ai.embedding import DEFAULT_MODEL, LocalEmbedder, missing_files, open_embedder
from gleanery.ai.endpoints import resolve_endpoint
from gleanery.core import loop
from gleanery.core.errors import GleaneryError, MissingPartError
from gleanery.core.paths import expand_path
from gleanery.core.settings import Settings, load_settings, settings_file
from gleanery.core.text import counted
from gleanery.fetch.browser.chromium import check_browser
from gleanery.fetch.options import find_endpoint
from gleanery.jobs.liveness import live_workers
from gleanery.store.database import Database

State = Literal["ready", "absent", "broken"]
_StateAndDetail = tuple[State, str]


class CheckResult(NamedTuple):
    part: str
    state: State
    """`absent` is an optional part that is not set up; `broken` is one that is, and fails."""
    detail: str


def run_checks(db: str | None) -> Iterator[CheckResult]:
    try:
        settings = load_settings().overridden(db=db)
    except GleaneryError as error:
        yield CheckResult("settings", "broken", str(error))
        return
    path = settings_file()
    remark = "" if path.exists() else ", which does not exist yet"
    yield CheckResult("settings", "ready", f"From GLEANERY_* variables and {path}{remark}.")
    for part, check in _CHECKS.items():
        try:
            yield CheckResult(part, *check(settings))
        except GleaneryError as error:
            yield CheckResult(part, "broken", str(error))


def _check_database(settings: Settings) -> _StateAndDetail:
    location = settings.db.removeprefix("sqlite:///")
    if "://" not in location and not expand_path(location).exists():
        path = expand_path(location).absolute()
        folder = next(parent for parent in path.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            return "broken", f"{path} cannot be made in {folder}. Name another with GLEANERY_DB."
        return "ready", f"SQLite. {path} is made on first use."
    with closing(Database(settings.db)) as database, database.read() as connection:
        kind, workers = "SQLite" if database.is_sqlite else "PostgreSQL", live_workers(connection)
    idle = "no worker; schedules need `gleanery worker` or `gleanery serve`"
    running = counted(len(workers), "worker") if workers else idle
    return "ready", f"{kind} at {database.name}, with {running}."


def _check_browser(settings: Settings) -> _StateAndDetail:
    try:
        return "ready", loop.result(loop.submit(check_browser(settings.browser)))
    except MissingPartError as error:
        return "broken" if settings.browser else "absent", str(error)


def _check_embeddings(settings: Settings) -> _StateAndDetail:
    embedder = open_embedder(settings)
    if embedder is None:
        return "absent", "Turned off, so words alone are compared. Set GLEANERY_EMBEDDER=local."
    with closing(embedder):
        if embedder.name == DEFAULT_MODEL and missing_files():
            return "absent", f"{DEFAULT_MODEL} (23 MB) is downloaded when it is first needed."
        if isinstance(embedder, LocalEmbedder):
            embedder.embed(["a trial"])
            return "ready", f"{embedder.name} runs on this machine."
        return "ready", f"{embedder.name} is set. It was not called."


def _check_language_model(settings: Settings) -> _StateAndDetail:
    if settings.model:
        endpoint = resolve_endpoint(settings.model, settings)
        return "ready", f"{endpoint.name} is set. It was not called."
    detail = "None is needed. To use one, set GLEANERY_MODEL and its key."
    if not find_spec("pydantic_ai"):
        detail += f" {MissingPartError.for_extra('llm', 'It')}"
    return "absent", detail


def _check_firecrawl(settings: Settings) -> _StateAndDetail:
    if not (settings.firecrawl_key or settings.firecrawl_url or os.getenv("FIRECRAWL_API_KEY")):
        return "absent", "Only --engine firecrawl needs it. Set GLEANERY_FIRECRAWL_KEY."
    return "ready", f"{find_endpoint(settings).url} is set. It was not called."


def _check_parquet(settings: Settings) -> _StateAndDetail:
    if find_spec("pyarrow"):
        return "ready", "The 'parquet' extra is installed."
    return "absent", str(MissingPartError.for_extra("parquet", "Writing Parquet"))


_CHECKS: dict[str, Callable[[Settings], _StateAndDetail]] = {
    "database": _check_database,
    "browser": _check_browser,
    "embeddings": _check_embeddings,
    "language model": _check_language_model,
    "firecrawl": _check_firecrawl,
    "parquet": _check_parquet,
}
