"""Ends a run: its verdict, and what that means for its dataset, its recipe and its Source."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from gleanery.datasets import catalog, history
from gleanery.extract.listing.plan import Field
from gleanery.jobs.leases import Lease
from gleanery.scrape import recipe_book, sources, webhooks
from gleanery.scrape.baseline import Baseline, baseline_of, lost_columns, lost_paging, surprises
from gleanery.scrape.checkpoint import Checkpoint
from gleanery.scrape.details.phase import DetailPass
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.sources import SourceVersion
from gleanery.scrape.structure import BY_ACTION
from gleanery.scrape.verdict import USER_LIMITS, Verdict, doubts_about, judge
from gleanery.scrape.walk import Ending

_LOSSES = ("column_lost", "items_lost", "paging_lost")


class Conclusion:
    """All of it happens in the caller's one transaction."""

    def __init__(
        self, connection: sa.Connection, lease: Lease, request: ScrapeRequest, state: Checkpoint
    ) -> None:
        self._connection = connection
        self._lease = lease
        self._request = request
        self._state = state
        self._earlier = baseline_of(connection, state.recipe_id)
        self._retention = recipe_book.retention_of(connection, state.recipe_id)

    def verdict(self, columns: Sequence[Field], details: DetailPass | None) -> Verdict:
        verdict = self._on_listing(columns)
        if details is None:
            return verdict
        if verdict.complete and (details.is_incomplete or details.lost):
            reason = "details_failed" if details.is_incomplete else "column_lost"
            return Verdict(False, reason, details.warnings, verdict.doubts)
        return replace(verdict, doubts=[*verdict.doubts, *details.warnings])

    def _on_listing(self, columns: Sequence[Field]) -> Verdict:
        state, tally, earlier = self._state, self._state.tally, self._earlier
        ending = state.ending
        assert ending is not None
        if state.needs_browser and ending.reason not in ("page_limit", "item_limit"):
            note = state.browser_note or state.structure.pagination.ai_analysis.special_notes
            ending = Ending("needs_browser", complete=False, message=note or "")
        verdict = judge(ending, state.position.failures, state.stated, tally)
        doubts = [*verdict.doubts, *doubts_about(tally, state.extraction, columns)]
        if verdict.complete and state.losses:
            return Verdict(False, "column_lost", state.losses, doubts)
        if verdict.complete and self._request.recipe_id and tally.distinct_rows:
            # Pages that have addresses were each checked as they came.
            is_by_action = state.structure.pagination.strategy in BY_ACTION
            found = (state.memory, tally.blank_pages if is_by_action else {}, columns, state.unseen)
            if lost := list(lost_columns(earlier, *found, redesigned=state.redesigned)):
                return Verdict(False, "column_lost", lost, doubts)
            pager = lost_paging(earlier.memory, state.memory, redesigned=state.redesigned)
            if pager and ending.reason not in USER_LIMITS and not state.stated.items:
                return Verdict(False, "paging_lost", [pager], doubts)
            doubts += surprises(earlier.memory, state.memory, columns)
        return replace(verdict, doubts=doubts)

    def record(self, verdict: Verdict) -> None:
        state, connection = self._state, self._connection
        self._record_source(verdict)
        if verdict.complete:
            verdict = self._appended(verdict)
        advice = [self._advice()] if verdict.stop_reason in _LOSSES else []
        warnings = [*verdict.problems, *state.warnings, *verdict.doubts, *advice]
        status: catalog.Status = "complete" if verdict.complete else "failed"
        catalog.end_dataset(connection, state.dataset_id, status, verdict.stop_reason, warnings)
        ids = (self._lease.job, state.recipe_id)
        if not verdict.complete:
            webhooks.announce_failure(
                connection, *ids, state.dataset_id, verdict.stop_reason, warnings
            )
        else:
            before = recipe_book.active_dataset_id(connection, state.recipe_id)
            webhooks.announce_changes(connection, *ids, before, state.dataset_id)
            versions = (state.repaired_version or state.source_version, state.source_version)
            recipe_book.activate(
                connection, state.recipe_id, state.dataset_id, versions, self._baseline()
            )
        if verdict.complete and state.details:
            recipe_book.keep_detail_plan(connection, state.recipe_id, state.details.final_plan())
        self.tidy()
        self._lease.finish(
            connection,
            "completed",
            complete=verdict.complete,
            stop_reason=verdict.stop_reason,
            warnings=warnings,
        )

    def tidy(self) -> None:
        self._state.shed()
        if self._retention.keep:
            history.prune(self._connection, self._state.recipe_id, self._retention.keep)

    def _record_source(self, verdict: Verdict) -> None:
        state, tally = self._state, self._state.tally
        source = SourceVersion(state.source_id, state.source_version, state.structure)
        declared = {rule.name for rule in state.extraction.rules if rule.type}
        learned = {field.name: field for field in state.structure.plan.fields}
        fields = [learned.get(f.name, f) if f.name in declared else f for f in tally.fields]
        sources.record_use(self._connection, state.source_id, tally.pages, tally.distinct_rows)
        sources.record_validation(self._connection, source, fields, verdict.problems)

    def _appended(self, verdict: Verdict) -> Verdict:
        state, connection, user = self._state, self._connection, self._lease.job.user_id
        asked = self._request.append
        active = recipe_book.active_dataset_id(connection, state.recipe_id)
        if not (self._retention.append if asked is None else asked) or active is None:
            return verdict
        earlier, dataset = (
            catalog.find_dataset(connection, user, one) for one in (active, state.dataset_id)
        )
        if names := history.clashes(earlier["schema"]["fields"], dataset["schema"]["fields"]):
            problem = (
                f"The rows cannot be appended: the type of {', '.join(names)} is not that of the "
                "earlier rows. Restore it, or start afresh with `gleanery run --replace`."
            )
            return Verdict(False, "append_failed", [problem], verdict.doubts)
        state.carried = history.carry_over(connection, earlier, dataset)
        return verdict

    def _baseline(self) -> Baseline:
        state = self._state
        if not state.memory.total:  # a run with no results says nothing of what the rows are like
            return self._earlier
        state.memory.inherit(self._earlier.memory, [field.name for field in state.tally.fields])
        return Baseline(
            memory=state.memory,
            gappy=list(state.tally.blank_pages),
            superseded=[*self._earlier.superseded, *state.superseded][-50:],
        )

    def _advice(self) -> str:
        active = recipe_book.active_dataset_id(self._connection, self._state.recipe_id)
        kept = "The last good dataset is still the active one. " if active else ""
        return (
            f"{kept}To mend the recipe, edit it (`gleanery recipes export`), or have the page "
            "analysed afresh (`gleanery run --relearn`)."
        )
