"""Reads one stored page by the rules and, if there is one, by the model."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gleanery.ai.model import CircuitBreaker, LanguageModel
from gleanery.core.entities.found import FoundEntity
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import (
    GleaneryError,
    ModelError,
)
from gleanery.core.urls.secrets import Redactions, find_secrets, redact
from gleanery.curate.extraction.merging import merge_rules_and_model
from gleanery.curate.extraction.model_reader import ask_about_page
from gleanery.curate.extraction.stored_pages import GONE, decompress_html
from gleanery.extract.entities.reader import read_page_entities
from gleanery.html.document import Document
from gleanery.store.database import Database
from gleanery.store.schema import pages


class PageEntities(NamedTuple):
    found: dict[str, list[FoundEntity]]
    problem: GleaneryError | None = None
    """Why `found` may not be all that the page has."""
    ungrounded: int = 0


class PageReader:
    """Several threads may read at once."""

    def __init__(
        self, database: Database, model: LanguageModel | None, secrets: Redactions | None
    ) -> None:
        self._database, self._model, self._secrets = database, model, secrets
        self._breaker = CircuitBreaker()

    def read(self, key: str, types: Sequence[EntityType]) -> PageEntities:
        query = sa.select(*pages.c["url", "html", "headers", "fetched_at"])
        with self._database.read() as connection:
            page = connection.execute(query.where(pages.c.url_hash == key)).one()
        found: dict[str, list[FoundEntity]] = {entity_type.name: [] for entity_type in types}
        if GONE in page.headers:
            return PageEntities(found)
        try:
            document = Document(
                self.redact(decompress_html(page.html), page.url), self.redact(page.url, page.url)
            )
            found = read_page_entities(document, types, page.fetched_at)
        except Exception as error:  # noqa: BLE001  it is listed as this page's failure
            cause = f"{page.url} could not be read ({type(error).__name__}: {error})."
            return PageEntities(found, GleaneryError(cause))
        if self._model is None or self._breaker.fatal_error:
            return PageEntities(found, self._breaker.fatal_error)
        try:
            answer = ask_about_page(self._model, document, types, page.fetched_at.date())
        except ModelError as error:
            self._breaker.record_error(error)
            return PageEntities(found, error)
        self._breaker.record_success()
        both = {
            t.name: merge_rules_and_model(t, found[t.name], answer.found[t.name]) for t in types
        }
        return PageEntities(both, None, answer.ungrounded)

    def redact(self, text: str, url: str) -> str:
        """Text from the page at `url`, without the credentials that it was fetched with."""
        if self._secrets is None:
            return text
        return redact(text, self._secrets | find_secrets(url, named_only=True))

    def close(self) -> None:
        if self._model:
            self._model.close()
