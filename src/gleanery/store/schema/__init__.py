"""The tables. A change here needs a migration, and a test holds the two together."""

from gleanery.store.schema.accounts import tokens
from gleanery.store.schema.collect import (
    classify_candidates,
    collect_links,
    collect_sightings,
    collect_sources,
    collect_state,
)
from gleanery.store.schema.columns import metadata
from gleanery.store.schema.crawling import crawl_jobs, discovered_urls, pages
from gleanery.store.schema.curation import (
    audit_changes,
    audit_entities,
    audit_log,
    embeddings,
    entities,
    entity_links,
    entity_types,
    golden_records,
    job_entities,
    match_models,
    observations,
    review_rules,
    workspace_settings,
)
from gleanery.store.schema.scraping import (
    datasets,
    items,
    page_copies,
    recipes,
    source_samples,
    source_versions,
    sources,
)
from gleanery.store.schema.work import (
    host_turns,
    job_log,
    jobs,
    model_calls,
    model_replies,
    workers,
)

REVISION = "0011"

__all__ = [
    "REVISION",
    "audit_changes",
    "audit_entities",
    "audit_log",
    "classify_candidates",
    "collect_links",
    "collect_sightings",
    "collect_sources",
    "collect_state",
    "crawl_jobs",
    "datasets",
    "discovered_urls",
    "embeddings",
    "entities",
    "entity_links",
    "entity_types",
    "golden_records",
    "host_turns",
    "items",
    "job_entities",
    "job_log",
    "jobs",
    "match_models",
    "metadata",
    "model_calls",
    "model_replies",
    "observations",
    "page_copies",
    "pages",
    "recipes",
    "review_rules",
    "source_samples",
    "source_versions",
    "sources",
    "tokens",
    "workers",
    "workspace_settings",
]
