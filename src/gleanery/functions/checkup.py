"""What is set up on this machine, and how to get the rest. Nothing is downloaded or sent."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import Literal, NamedTuple

from gleanery.ai.embedding import open_embedder
from gleanery.ai.embedding.local import DEFAULT_MODEL, LocalEmbedder, missing_files
from gleanery.ai.endpoints import resolve_endpoint
from gleanery.core import loop
from gleanery.core.errors import GleaneryError, MissingPartError
from gleanery.core.paths import expand_path
from gleanery.core.settings import Settings, load_settings, settings_file
from gleanery.core.text import counted
from gleanery.fetch.browser.chromium import check_browser
from gleanery.fetch.firecrawl.request import find_endpoint
from gleanery.jobs.liveness import live_workers
from gleanery.store.database import Database

State = Literal["ready", "absent", "broken"]
_Answer = tuple[State, str]


class Finding(NamedTuple):
    part: str
    state: State
    """`absent` is an optional part that is not set up; `broken` is one that is, and fails."""
    detail: str


def findings(db: str | None) -> Iterator[Finding]:
    try:
        settings = load_settings().overridden(db=db)
    except GleaneryError as error:
        yield Finding("settings", "broken", str(error))
        return
    path = settings_file()
    is_written = "" if path.exists() else ", which does not exist yet"
    yield Finding("settings", "ready", f"From GLEANERY_* variables and {path}{is_written}.")
    for part, check in _CHECKS.items():
        try:
            yield Finding(part, *check(settings))
        except GleaneryError as error:
            yield Finding(part, "broken", str(error))


def _database(settings: Settings) -> _Answer:
    location = settings.db.removeprefix("sqlite:///")
    if "://" not in location and not (path := expand_path(location).absolute()).exists():
        folder = next(parent for parent in path.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            return "broken", f"{path} cannot be made in {folder}. Name another with GLEANERY_DB."
        return "ready", f"SQLite. {path} is made on first use."
    with closing(Database(settings.db)) as database, database.read() as connection:
        kind, workers = "SQLite" if database.is_sqlite else "PostgreSQL", live_workers(connection)
    idle = "no worker; schedules need `gleanery worker` or `gleanery serve`"
    staff = counted(len(workers), "worker") if workers else idle
    return "ready", f"{kind} at {database.name}, with {staff}."


def _browser(settings: Settings) -> _Answer:
    try:
        return "ready", loop.result(loop.submit(check_browser(settings.browser)))
    except MissingPartError as error:
        return "broken" if settings.browser else "absent", str(error)


def _embeddings(settings: Settings) -> _Answer:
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


def _language_model(settings: Settings) -> _Answer:
    if settings.model:
        return (
            "ready",
            f"{resolve_endpoint(settings.model, settings).name} is set. It was not called.",
        )
    lack = "" if find_spec("pydantic_ai") else f" {MissingPartError.for_extra('llm', 'It')}"
    return "absent", f"None is needed. To use one, set GLEANERY_MODEL and its key.{lack}"


def _firecrawl(settings: Settings) -> _Answer:
    if not (settings.firecrawl_key or settings.firecrawl_url or os.getenv("FIRECRAWL_API_KEY")):
        return "absent", "Only --engine firecrawl needs it. Set GLEANERY_FIRECRAWL_KEY."
    return "ready", f"{find_endpoint(settings).url} is set. It was not called."


def _parquet(settings: Settings) -> _Answer:
    if find_spec("pyarrow"):
        return "ready", "The 'parquet' extra is installed."
    return "absent", str(MissingPartError.for_extra("parquet", "Writing Parquet"))


_CHECKS: dict[str, Callable[[Settings], _Answer]] = {
    "database": _database,
    "browser": _browser,
    "embeddings": _embeddings,
    "language model": _language_model,
    "firecrawl": _firecrawl,
    "parquet": _parquet,
}
