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
        int, Option(f"Fetch at most this many pages ({DEFAULT_LIMIT}).", "N", bounds=COUNT)
    ] = DEFAULT_LIMIT
    source: Annotated[
        str | None, Option("Only pages that were added with this label.", "LABEL")
    ] = None
    retry_errors: Annotated[bool, Option("Also fetch the pages that failed before.")] = False
    refresh: Annotated[bool, Option("Also fetch the pages that are done.")] = False


@dataclass(kw_only=True)
class WorkerOptions(FetchingOptions):
    HEADING = FETCHING

    workers: Annotated[
        int, Option(f"Pages worked on at once, up to {MAX_WORKERS} ({DEFAULT_WORKERS}).", "N")
    ] = DEFAULT_WORKERS
    concurrency: Annotated[
        int | None, Option("Pages fetched at once (as many as workers).", "N")
    ] = None


@dataclass(kw_only=True)
class PhaseOptions(QueueOptions, WorkerOptions, JobOptions):
    """What both phases take."""

    HEADING = _JUDGING

    topic: Annotated[
        str | None, Option("The topic that links are scored by. Later runs keep it.", "SENTENCE")
    ] = None
    model: Annotated[
        str | None, Option("A language model to score the links; or none.", "NAME", local=True)
    ] = None
    rescore: Annotated[bool, Option("Score the stored links again.")] = False


@dataclass(kw_only=True)
class CollectOptions(PhaseOptions):
    HEADING = _JUDGING

    relevancy: Annotated[
        float,
        Option(f"The lowest score for the reading list ({DEFAULT_RELEVANCY}).", "R", bounds=(0, 1)),
    ] = DEFAULT_RELEVANCY
    max_html_tokens: Annotated[
        int,
        Option(
            f"The largest page to send to a model, in tokens ({DEFAULT_HTML_TOKENS}).",
            "N",
            bounds=COUNT,
        ),
    ] = DEFAULT_HTML_TOKENS


@dataclass(kw_only=True)
class ClassifyOptions(PhaseOptions):
    HEADING = _JUDGING

    taxonomy: Annotated[
        TextOrFile | None, Option("A file of categories, which later runs keep; or none.", "FILE")
    ] = None
