"""A job's result and the use of language models, as the Python and REST APIs return them."""

from gleanery.core.schemas import JsonObject, Schema
from gleanery.jobs.store import JobInfo


class JobWithResult(JobInfo):
    result: JsonObject


class UsageCounts(Schema):
    calls: int
    cached: int
    failed: int
    input_tokens: int
    output_tokens: int
    unpriced_calls: int
    known_cost: float
    cost: float | None
    """In US dollars. It is null if the price of any call is not known."""


class ModelUsage(UsageCounts):
    model: str


class UsageInfo(UsageCounts):
    models: list[ModelUsage]
    budget: dict[str, float]
