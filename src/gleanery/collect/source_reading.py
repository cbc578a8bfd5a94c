"""Works on one source: fetches it, reads its links, and has them judged."""

from collections.abc import Sequence
from functools import lru_cache

from gleanery.collect.backlog import Task
from gleanery.collect.hub_questions import ask_about_hub, ask_about_links
from gleanery.collect.judging import Judge
from gleanery.collect.remarks import quality_of, remarks_on
from gleanery.collect.request import Request
from gleanery.collect.results import Result
from gleanery.collect.retrieval import Glance, Retriever, earlier_shape
from gleanery.collect.sightings import Scored, sighted_on
from gleanery.core.errors import LimitError
from gleanery.core.limits import MAX_LINKS_ON_A_PAGE
from gleanery.core.sentences import shorten
from gleanery.core.urls import same_site
from gleanery.extract.articles.pdf import read_pdf
from gleanery.extract.links.hub import Hub, hub_of_feed, hub_of_page, hub_of_pdf
from gleanery.extract.links.links import Link
from gleanery.fetch.errors import BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, Judgement
from gleanery.matching.relevance.wording import link_wording
from gleanery.store.database import Database

_PDF_PAGES = 200
_PAPER, _BLOCKED = "paper_page", "blocked_content"
_PLAINLY_A_HUB, _FEWEST_ENTRIES, _SHORTEST_TITLE = 10, 3, 20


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
        title, kind = earlier.get("title", ""), earlier.get("kind", "other")
        comments = earlier.get("comments") if self._judge.model or not stored else None
        if task.fetches:
            hub = self._read_hub(task, result)
            result.stats = hub.stats
            title, kind, comments = shorten(hub.title, 500), hub.kind, None
            if self._judge.model:
                kind, comments = self._verdict(hub, url)
            known = {link.key for link, _ in stored}
            links += [link for link in hub.links if link.key not in known and kind != _PAPER]
        if len(links) > MAX_LINKS_ON_A_PAGE + len(stored):
            raise LimitError(f"It has more than the limit of {MAX_LINKS_ON_A_PAGE:,} links.")
        result.sighted = self._scored(links)
        every = [*result.sighted, *([] if task.is_stale else stored)]
        result.data = {
            "title": title or url,
            "kind": kind,
            "collection_quality_score": quality_of(every),
            "comments": comments or remarks_on(kind, every, self._request.relevancy),
        }

    def _read_hub(self, task: Task, result: Result) -> Hub:
        url = task.row.url
        read = lru_cache(maxsize=1)(lambda document: hub_of_page(document, url))
        glance = Glance(
            lambda document: not read(document).links and read(document).kind != _PAPER,
            lambda document: _titles_of_works(read(document), document.url),
        )
        got = self._retriever.get(Expected(url, earlier=earlier_shape(task.row)), glance)
        result.shape = got.shape
        if isinstance(got.content, Document):
            return read(got.content)
        if isinstance(got.content, bytes):
            return hub_of_pdf(read_pdf(got.content, _PDF_PAGES), got.size, got.url, url)
        return hub_of_feed(got.content, got.size, got.url, url)

    def _verdict(self, hub: Hub, url: str) -> tuple[str, str]:
        assert self._judge.model is not None
        tokens, most = hub.stats["tokens_after"], self._request.max_html_tokens
        if tokens > most:
            raise LimitError(
                f"It has {tokens:,} tokens after preprocessing, and the limit (max_html_tokens) "
                f"is {most}. Raise that limit, or use no model."
            )
        verdict = ask_about_hub(self._judge.model, self._judge.topic, hub, url)
        # A model's word alone does not cost a page its many links.
        is_doubted = verdict.kind in (_PAPER, _BLOCKED) and len(hub.links) >= _PLAINLY_A_HUB
        kind = hub.kind if is_doubted or hub.kind == _PAPER else verdict.kind
        if kind == _BLOCKED:
            reason = "the model takes it for a challenge, a login or a paywall"
            raise BadPageError(url, Judgement("blocked", reason))
        return kind, verdict.comments

    def _scored(self, links: Sequence[Link]) -> list[Scored]:
        judge = self._judge
        if judge.model:
            return ask_about_links(judge.model, judge.topic, links)
        texts = [link_wording(link.url, link.text, link.context) for link in links]
        return list(map(Scored, links, judge.scorer.scores(texts)))


def _titles_of_works(hub: Hub, url: str) -> list[str]:
    """Of its links to other sites. A notice has a link or two, or bare names."""
    titled = (link for link in hub.links if len(link.text) >= _SHORTEST_TITLE)
    titles = [link.text for link in titled if not same_site(link.url, url)]
    return titles if len(titles) >= _FEWEST_ENTRIES else []
