"""The registry of job kinds. `jobs/kinds.py` says what a kind must provide."""

from gleanery.collect import service as collect
from gleanery.context import WorkspaceContext
from gleanery.crawl import service as crawl
from gleanery.curate.similarity import service as similarity
from gleanery.jobs.kinds import JobKinds
from gleanery.scrape import service as scrape
from gleanery.search import service as search


def job_kinds(context: WorkspaceContext) -> JobKinds:
    """Each feature lists its kinds in the `job_kinds` of its `service.py`."""
    return {
        **scrape.job_kinds(context),  # scrape, analyse, webhook
        **collect.job_kinds(context),  # collect, classify
        **crawl.job_kinds(context),  # crawl, extract
        **similarity.job_kinds(context),  # similarity
        **search.job_kinds(context),  # embed
    }
