"""Moved."""

from gleanery.jobs.store import (
    UNFINISHED,  # noqa: F401 moved
    Job,  # noqa: F401 moved
    JobTakenError,  # noqa: F401 moved
    Status,  # noqa: F401 moved
    add_job,  # noqa: F401 moved
    add_job_once,  # noqa: F401 moved
    create_job,  # noqa: F401 moved
    get_job,  # noqa: F401 moved
    hand_to_workers,  # noqa: F401 moved
    is_visible_to,  # noqa: F401 moved
)
