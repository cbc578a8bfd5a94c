"""The verbs of review."""

from collections.abc import Mapping

from gleanery.core.errors import UsageError
from gleanery.core.records import ResultPage, check_window
from gleanery.curate.entity_queries import EntityFilter, find_entity, list_entities, list_pages
from gleanery.curate.review import history, rules
from gleanery.curate.review.entities import edit_entity, review_entities
from gleanery.workspace.base import Json, Names, several
from gleanery.workspace.deciding import Deciding


class Review(Deciding):
    def entities(
        self,
        type: Names = None,
        *,
        job: str | None = None,
        page: Names = None,
        status: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> ResultPage[Json]:
        """Extracted entities, page by page, each with its fields at the top level."""
        selection = EntityFilter(several(type), self._job_named(job), several(page), status)
        with self._database.read() as connection:
            return list_entities(connection, selection, *check_window(limit, offset))

    def entity(self, entity: str) -> Json:
        with self._database.read() as connection:
            return find_entity(connection, entity)

    def review_pages(self, type: Names = None, *, job: str | None = None) -> list[Json]:
        """The pages that have entities, with their numbers by review status and by type."""
        selection = EntityFilter(several(type), self._job_named(job))
        with self._database.read() as connection:
            return list_pages(connection, selection)

    def edit(
        self, entity: str, values: Mapping[str, object] | None = None, *, reset: Names = None
    ) -> Json:
        """Set fields, or clear them with None. Those in `reset` follow their source again."""
        with self._action() as action:
            return edit_entity(action, entity, values or {}, several(reset))

    def approve(
        self,
        entities: Names = None,
        *,
        type: Names = None,
        job: str | None = None,
        page: Names = None,
        status: str | None = None,
        note: str | None = None,
    ) -> Json:
        """Approve entities by id, and all that fit the filters: pending ones, or of `status`."""
        selection = EntityFilter(several(type), self._job_named(job), several(page), status)
        return self._review("approve", entities, selection, note)

    def reject(
        self,
        entities: Names = None,
        *,
        type: Names = None,
        job: str | None = None,
        page: Names = None,
        status: str | None = None,
        note: str | None = None,
    ) -> Json:
        """Reject entities, chosen as for `approve`."""
        selection = EntityFilter(several(type), self._job_named(job), several(page), status)
        return self._review("reject", entities, selection, note)

    def reopen(self, entities: Names) -> Json:
        """Put entities back to pending."""
        return self._review("reopen", entities, EntityFilter(), None)

    def review_rules(self) -> list[Json]:
        with self._database.read() as connection:
            return rules.list_rules(connection)

    def add_review_rule(
        self,
        type: str | None = None,
        *,
        min_confidence: float = 0.9,
        methods: Names = None,
        having: Names = None,
    ) -> Json:
        """Approve, now and on arrival, the unflagged entities that meet all of these conditions."""
        with self._action() as action:
            rule = rules.add_rule(action, type, min_confidence, several(methods), several(having))
        return rule | {"approved": rules.apply_rule(self._database, rule)}

    def delete_review_rule(self, rule: str) -> None:
        with self._action() as action:
            rules.delete_rule(action, rule)

    def audit(
        self, subject: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> ResultPage[Json]:
        """Who decided what, newest first: on everything, or on an entity or a golden record."""
        with self._database.read() as connection:
            return history.list_actions(connection, subject, *check_window(limit, offset))

    def undo(self, action: int | None = None) -> Json:
        """Take back an action of the audit log, by default your last."""
        return history.undo(self._bulk_action(), action)

    def _review(self, verb: str, ids: Names, selection: EntityFilter, note: str | None) -> Json:
        narrowed = None if selection == EntityFilter() else selection
        if ids is None and narrowed is None:
            raise UsageError(f"Say what to {verb}: entities, a type, a job, a page or a status.")
        return review_entities(self._bulk_action(note), verb, several(ids), narrowed)
