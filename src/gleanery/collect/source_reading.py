"""Works on one source: fetches it, reads its links, and has them judged."""

from collections.abc import Sequence

from gleanery.collect.backlog import Task
from gleanery.collect.hub_questions import ask_about_hub, ask_about_links
from gleanery.collect.judging import Judge
from gleanery.collect.remarks import quality_of, remarks_on
from gleanery.collect.request import Request
from gleanery.collect.results import Result
from gleanery.collect.retrieval import Retriever
from gleanery.collect.sightings import Scored, sighted_on
from gleanery.core.errors import FetchError, LimitError
from gleanery.core.limits import MAX_LINKS_ON_A_PAGE
from gleanery.matching.relevance.wording import link_wording
from gleanery.reading.document import Document
from gleanery.reading.hubs.feeds import read_feed
from gleanery.reading.hubs.hub import Hub, hub_of_feed, hub_of_page, hub_of_pdf
from gleanery.reading.hubs.links import Link
from gleanery.reading.script_signs import sign_of_scripts
from gleanery.reading.sentences import shortened
from gleanery.reading.works.pdf import is_pdf, read_pdf
from gleanery.store.database import Database

_PDF_PAGES = 200
_LINKLESS = ("paper_page", "blocked_content")
_PLAINLY_A_HUB = 10


class SourceReader:
    def __init__(
        self, database: Database, request: Request, retriever: Retriever, judge: Judge
    ) -> None:
        self._database, self._request = database, request
        self._retriever, self._judge = retriever, judge

    def work_on(self, task: Task, result: Result) -> None:
        url, earlier = task.row.url, task.row.data or {}
        stored: list[Scored] = []
        if task.row.status == "done":
            with self._database.read() as connection:
                stored = sighted_on(connection, url)
        links = [link for link, _ in stored] if task.is_stale else []
        title, kind, wall = earlier.get("title", ""), earlier.get("kind", "other"), None
        comments = earlier.get("comments") if self._judge.model or not stored else None
        if task.fetches:
            hub = self._hub(url)
            if hub.wall and stored:
                raise FetchError(url, f"it now shows {hub.wall}")
            result.stats = hub.stats
            title, kind, comments, wall = shortened(hub.title, 500), hub.kind, None, hub.wall
            if self._judge.model and not wall:
                kind, comments = self._verdict(hub, url)
            known = {link.key for link, _ in stored}
            links += [link for link in hub.links if link.key not in known and kind not in _LINKLESS]
        if len(links) > MAX_LINKS_ON_A_PAGE + len(stored):
            raise LimitError(f"It has more than the limit of {MAX_LINKS_ON_A_PAGE:,} links.")
        result.sighted = self._scored(links)
        every = [*result.sighted, *([] if task.is_stale else stored)]
        result.data = {
            "title": title or url,
            "kind": kind,
            "collection_quality_score": quality_of(every),
            "comments": comments or remarks_on(kind, wall, every, self._request.relevancy),
        }

    def _hub(self, url: str) -> Hub:
        got = self._retriever.get(url)
        if isinstance(got, Document):
            hub = hub_of_page(got, url)
            if not hub.links and hub.kind not in _LINKLESS and sign_of_scripts(got):
                return hub_of_page(self._retriever.render(got.url), url)
            return hub
        if is_pdf(got.body):
            return hub_of_pdf(read_pdf(got.body, _PDF_PAGES), len(got.body), got.url, url)
        feed = read_feed(got.body, got.url, got.charset)
        if feed.damage:
            raise FetchError(url, f"it is a feed, but {feed.damage}")
        return hub_of_feed(feed, len(got.body), got.url, url)

    def _verdict(self, hub: Hub, url: str) -> tuple[str, str]:
        assert self._judge.model is not None
        tokens, most = hub.stats["tokens_after"], self._request.max_html_tokens
        if tokens > most:
            raise LimitError(
                f"It has {tokens:,} tokens after preprocessing, and the limit (max_html_tokens) "
                f"is {most}. Raise --max-html-tokens, or use --model none."
            )
        verdict = ask_about_hub(self._judge.model, self._judge.topic, hub, url)
        # A model's word alone does not cost a page its many links.
        is_doubted = verdict.kind in _LINKLESS and len(hub.links) >= _PLAINLY_A_HUB
        return hub.kind if is_doubted or hub.kind in _LINKLESS else verdict.kind, verdict.comments

    def _scored(self, links: Sequence[Link]) -> list[Scored]:
        judge = self._judge
        if judge.model:
            return ask_about_links(judge.model, judge.topic, links)
        texts = [link_wording(link.url, link.text, link.context) for link in links]
        return list(map(Scored, links, judge.scorer.scores(texts)))
