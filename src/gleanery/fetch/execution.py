"""How a job is to fetch, in the form in which it is stored."""

from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from gleanery.core.errors import UsageError
from gleanery.core.options import Engine
from gleanery.core.settings import Settings
from gleanery.fetch.firecrawl.request import find_endpoint, refuse_credentials
from gleanery.fetch.options import Access, FetchOptions


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RateLimit(_StrictModel):
    delay_ms: int
    max_concurrent: int


class Retry(_StrictModel):
    max_attempts: int
    backoff_ms: int


class Execution(_StrictModel):
    """The `execution` of a stored job or recipe. Times are in milliseconds."""

    engine: Engine | None = None
    rate_limit: RateLimit
    retry: Retry
    timeout_ms: int
    obey_robots: bool = True

    def options(self, access: Access, settings: Settings) -> FetchOptions:
        return FetchOptions(
            access=access,
            delay=self.rate_limit.delay_ms / 1000,
            concurrency=self.rate_limit.max_concurrent,
            attempts=self.retry.max_attempts,
            backoff=self.retry.backoff_ms / 1000,
            timeout=self.timeout_ms / 1000,
            obey_robots=self.obey_robots,
            allow_hosts=settings.allow_hosts,
            browser_path=settings.browser,
        )


def build_execution(settings: Settings, *, obey_robots: bool) -> Execution:
    return Execution(
        rate_limit=RateLimit(delay_ms=settings.delay, max_concurrent=settings.concurrency),
        retry=Retry(max_attempts=settings.attempts, backoff_ms=settings.backoff),
        timeout_ms=settings.timeout,
        obey_robots=obey_robots,
    )


def check_engine(engine: Any, settings: Settings, access: Access | None = None) -> None:
    """Raise `UsageError` unless the engine exists, has its settings, and takes `access`."""
    if engine not in (None, *get_args(Engine)):
        raise UsageError(f"There is no engine {engine!r}. Use {', '.join(get_args(Engine))}.")
    if engine == "firecrawl":
        find_endpoint(settings)
        if access is not None:
            refuse_credentials(access)
