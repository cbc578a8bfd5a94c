"""The options of `collect` and `classify`, for Python, the command line and REST."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any

from gleanery.core.limits import MAX_WORKERS
from gleanery.core.options import COUNT, FETCHING, FetchingOptions, JobOptions, Option

DEFAULT_LIMIT = 100
DEFAULT_WORKERS = 4
DEFAULT_RELEVANCY = 0.3
DEFAULT_HTML_TOKENS = 100_000

TextOrFile = str | Path | IO[Any]
_JUDGING = "Judging"


@dataclass(kw_only=True)
class QueueOptions:
    HEADING = "Which"

    limit: Annotated[
        int, Option(f"Fetch at most this many ({DEFAULT_LIMIT}).", "N", bounds=COUNT)
    ] = DEFAULT_LIMIT
    source: Annotated[str | None, Option("Only those with this label.", "LABEL")] = None
    retry_errors: Annotated[bool, Option("Also those that failed.")] = False
    refresh: Annotated[bool, Option("Also those that are done.")] = False


@dataclass(kw_only=True)
class WorkerOptions(FetchingOptions):
    HEADING = FETCHING

    workers: Annotated[
        int, Option(f"Worked on at once, up to {MAX_WORKERS} ({DEFAULT_WORKERS}).", "N")
    ] = DEFAULT_WORKERS
    concurrency: Annotated[int | None, Option("Fetched at once (as many as workers).", "N")] = None


@dataclass(kw_only=True)
class PhaseOptions(QueueOptions, WorkerOptions, JobOptions):
    """What both phases take."""

    HEADING = _JUDGING

    topic: Annotated[str | None, Option("What matters. It is remembered.", "SENTENCE")] = None
    model: Annotated[str | None, Option("Let this model judge; or none.", "NAME", local=True)] = (
        None
    )
    rescore: Annotated[bool, Option("Judge again what is stored.")] = False


@dataclass(kw_only=True)
class CollectOptions(PhaseOptions):
    HEADING = _JUDGING

    relevancy: Annotated[
        float, Option(f"The least score to promote ({DEFAULT_RELEVANCY}).", "R", bounds=(0, 1))
    ] = DEFAULT_RELEVANCY
    max_html_tokens: Annotated[
        int, Option(f"The largest page for a model ({DEFAULT_HTML_TOKENS}).", "N", bounds=COUNT)
    ] = DEFAULT_HTML_TOKENS


@dataclass(kw_only=True)
class ClassifyOptions(PhaseOptions):
    HEADING = _JUDGING

    taxonomy: Annotated[
        TextOrFile | None, Option("The categories. They are remembered; or none.", "FILE")
    ] = None
