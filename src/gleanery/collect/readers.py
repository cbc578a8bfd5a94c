"""Does one task's work on a worker thread: loads a source or a candidate, and has it judged."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.backlog import CollectTask, TaskResult, load_shape
from gleanery.collect.judge import RelevanceJudge
from gleanery.collect.links import ScoredLink, read_link_text, read_sightings
from gleanery.collect.prompts import (
    JudgedArticle,
    ask_about_article,
    ask_about_hub,
    ask_about_links,
)
from gleanery.collect.state import CollectRequest
from gleanery.core.errors import LimitError
from gleanery.core.limits import MAX_LINKS_ON_A_PAGE
from gleanery.core.text import counted, first_sentences, shorten
from gleanery.core.urls import canonical_url, origin, same_site
from gleanery.core.urls.resources import find_resource
from gleanery.extract.articles import MAX_SUMMARY, Article, read_page_article, read_pdf_article
from gleanery.extract.content.pdf import CUT_OFF, is_cut_off, is_pdf, read_pdf
from gleanery.extract.links.feeds import Feed, is_feed, read_feed
from gleanery.extract.links.hub import (
    Hub,
    page_token_stats,
    read_feed_hub,
    read_page_hub,
    read_pdf_hub,
    token_stats,
)
from gleanery.extract.links.lines import markdown_to_document
from gleanery.extract.links.links import HubLink, is_label
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.loader import Loader
from gleanery.fetch.response import Response, is_plain_text
from gleanery.html.document import Document, decode
from gleanery.html.page_status import Expected, Judgement
from gleanery.matching.relevance import link_wording
from gleanery.store.database import Database

_HUB_PDF_PAGES = 200
_ARTICLE_PDF_PAGES = 3
_PAPER, _BLOCKED = "paper_page", "blocked_content"
_LINKS_OF_A_SURE_HUB, _MIN_ENTRIES, _MIN_TITLE_LENGTH = 10, 3, 20
_DESCRIPTION = ("title", "authors", "date", "kind", "summary")

_MANY_RELEVANT_LINKS = 5.0
_KIND_NAMES = {
    "conference": "a conference's page",
    "newsletter": "a newsletter",
    "blog_aggregator": "a blog or a feed",
    "resource_list": "a list of resources",
    "workshop": "a workshop's page",
    "summer_school": "a summer school's page",
    "reading_list": "a reading list",
    "organization_page": "an organisation's page",
}


class _FeedFile(NamedTuple):
    feed: Feed
    size: int


class TaskReader:
    def __init__(
        self, database: Database, request: CollectRequest, loader: Loader, judge: RelevanceJudge
    ) -> None:
        self._database, self._request = database, request
        self._loader, self._judge = loader, judge

    def read(self, task: CollectTask, result: TaskResult) -> None:
        if task.phase == "collect":
            self._read_source(task, result)
        else:
            self._read_candidate(task, result)

    def _read_source(self, task: CollectTask, result: TaskResult) -> None:
        """Fetch a source, read its links, and have them scored."""
        url, earlier = task.row.url, task.row.data or {}
        stored: list[ScoredLink] = []
        if task.row.status == "done":
            with self._database.read() as connection:
                stored = read_sightings(connection, url)
        links = [link for link, _ in stored] if task.is_stale else []
        title, kind = earlier.get("title", ""), earlier.get("kind", "other")
        comments = earlier.get("comments") if self._judge.model or not stored else None
        if task.fetches:
            hub = self._read_hub(task, result)
            result.stats = hub.stats
            title, kind, comments = shorten(hub.title, 500), hub.kind, None
            if self._judge.model:
                kind, comments = self._ask_model(hub, url)
            known = {link.key for link, _ in stored}
            links += [link for link in hub.links if link.key not in known and kind != _PAPER]
        if len(links) > MAX_LINKS_ON_A_PAGE + len(stored):
            raise LimitError(f"It has more than the limit of {MAX_LINKS_ON_A_PAGE:,} links.")
        result.sighted = self._score(links)
        all_links = [*result.sighted, *([] if task.is_stale else stored)]
        result.data = {
            "title": title or url,
            "kind": kind,
            "collection_quality_score": _rate_source(all_links),
            "comments": comments or _describe_source(kind, all_links, self._request.relevancy),
        }

    def _read_hub(self, task: CollectTask, result: TaskResult) -> Hub:
        url = task.row.url
        hub_of = lru_cache(maxsize=1)(lambda document: read_page_hub(document, url))
        content, result.shape = self._loader.load(
            Expected(url, earlier=load_shape(task.row)),
            read_other=_read_other_formats,
            lacks_content=lambda page: not hub_of(page).links and hub_of(page).kind != _PAPER,
            find_items=lambda page: _find_article_titles(hub_of(page), page.url),
        )
        if isinstance(content, Document):
            return hub_of(content)
        if isinstance(content, bytes):
            pdf = read_pdf(content, _HUB_PDF_PAGES)
            return read_pdf_hub(pdf, len(content), result.shape.url, url)
        return read_feed_hub(content.feed, content.size, result.shape.url, url)

    def _ask_model(self, hub: Hub, url: str) -> tuple[str, str]:
        """The page's kind, and the model's comments on it."""
        assert self._judge.model is not None
        tokens, limit = hub.stats["tokens_after"], self._request.max_html_tokens
        if tokens > limit:
            raise LimitError(
                f"It has {tokens:,} tokens after preprocessing, and the limit (max_html_tokens) "
                f"is {limit}. Raise that limit, or use no model."
            )
        answer = ask_about_hub(self._judge.model, self._judge.topic, hub, url)
        # A model's word alone does not cost a page its many links.
        is_doubted = answer.kind in (_PAPER, _BLOCKED) and len(hub.links) >= _LINKS_OF_A_SURE_HUB
        kind = hub.kind if is_doubted or hub.kind == _PAPER else answer.kind
        if kind == _BLOCKED:
            reason = "the model takes it for a challenge, a login or a paywall"
            raise BadPageError(url, Judgement("blocked", reason))
        return kind, answer.comments

    def _score(self, links: Sequence[HubLink]) -> list[ScoredLink]:
        judge = self._judge
        if judge.model:
            return ask_about_links(judge.model, judge.topic, links)
        texts = [link_wording(link.url, link.text, link.context) for link in links]
        return list(map(ScoredLink, links, judge.scorer.scores(texts)))

    def _read_candidate(self, task: CollectTask, result: TaskResult) -> None:
        """Fetch a candidate, describe it, and have it scored."""
        url = task.row.url
        if task.fetches:
            article, categories = self._fetch_article(task.row, result), []
        else:
            stored = {name: task.row.data[name] for name in _DESCRIPTION}
            article, categories = Article(**stored, text=""), task.row.data["categories"]
        judged, relevance, categories = self._judge_article(article, url, categories)
        if task.fetches:  # a stored description is only scored again
            article = judged
        result.data = {name: getattr(article, name) for name in _DESCRIPTION} | {
            "title": shorten(article.title, 500),
            "relevance": relevance,
            "categories": categories,
        }

    def _fetch_article(self, row: sa.Row[Any], result: TaskResult) -> Article:
        content, result.shape = self._loader.load(
            self._expected(row), read_other=_read_other_formats, lacks_content=_lacks_content
        )
        url = result.shape.url
        if isinstance(content, Document):
            result.stats, article = page_token_stats(content), read_page_article(content)
        elif isinstance(content, bytes):
            pdf = read_pdf(content, _ARTICLE_PDF_PAGES)
            result.stats, article = token_stats(len(content), pdf.text), read_pdf_article(pdf, url)
        else:
            hub = read_feed_hub(content.feed, content.size, row.url, row.url)
            titles = first_sentences(". ".join(link.text for link in hub.links[:20]), MAX_SUMMARY)
            result.stats = hub.stats
            article = Article(hub.title, [], None, "web_page", titles, hub.opening)
        # Many dead links end at another site's front page, which does not make them one article.
        is_front_page = canonical_url(url) == f"{origin(url)}/"
        result.work_key = None if is_front_page else find_resource(article.address or url).key
        return article

    def _expected(self, row: sa.Row[Any]) -> Expected:
        with self._database.read() as connection:
            text = read_link_text(connection, row.resource_key, row.source_url)
        title = text if len(text) >= _MIN_TITLE_LENGTH and not is_label(text) else ""
        return Expected(row.url, title, row.source_url or "", load_shape(row))

    def _judge_article(self, article: Article, url: str, categories: list[str]) -> JudgedArticle:
        """With no model, `collect` leaves the `categories` for `classify` to judge again."""
        judge = self._judge
        if judge.model:
            return ask_about_article(judge.model, judge.topic, judge.taxonomy, article, url)
        has_text = article.title or article.summary
        text = link_wording("" if has_text else url, article.title, article.summary)
        if judge.phase == "classify":
            categories = judge.categories_of(text)
        return JudgedArticle(article, judge.scorer.scores([text])[0], categories)


def _find_article_titles(hub: Hub, url: str) -> list[str]:
    """The titles of the hub's links to other sites, if there are more than a notice has."""
    titled = (link for link in hub.links if len(link.text) >= _MIN_TITLE_LENGTH)
    titles = [link.text for link in titled if not same_site(link.url, url)]
    return titles if len(titles) >= _MIN_ENTRIES else []


def _lacks_content(document: Document) -> bool:
    article = read_page_article(document)
    return len(article.summary) < 50 and not article.is_cited


def _rate_source(links: Sequence[ScoredLink]) -> float:
    """High where there are many relevant links, and few others to read past."""
    relevant = sum(score for _, score in links)
    share, plenty = relevant / max(len(links), 1), 1 - math.exp(-relevant / _MANY_RELEVANT_LINKS)
    return round(math.sqrt(share) * plenty, 2)


def _describe_source(kind: str, links: Sequence[ScoredLink], threshold: float) -> str:
    """The comments on a source when there is no model: a few plain facts."""
    if kind == _PAPER:
        return (
            "This is the page of a single paper, so no links were taken. "
            "To have it on the reading list, add it to the classify phase."
        )
    what = f"This is {_KIND_NAMES.get(kind, 'a page')} with {counted(len(links), 'link')}."
    if not links:
        return f"{what} Menus, share buttons and subscription links do not count."
    sites = Counter(origin(link.url).host.removeprefix("www.") for link, _ in links)
    top_sites = sorted(sites, key=lambda site: (-sites[site], site))[:3]
    relevant = sum(score >= threshold for _, score in links)
    return (
        f"{what} Of those, {relevant:,} scored {threshold:g} or more for the topic. "
        f"Links go most often to {', '.join(f'{site} ({sites[site]:,})' for site in top_sites)}."
    )


def _read_other_formats(response: Response) -> Document | _FeedFile | bytes | None:
    """A PDF as its bytes, a feed, or plain text as a page. None for anything else."""
    body, url = response.body, response.url
    if is_pdf(body):
        if is_cut_off(body):
            raise BadPageError(url, Judgement("cut_off", CUT_OFF))
        return body
    if is_feed(body):
        feed = read_feed(body, url, response.charset)
        if feed.damage:
            raise BadPageError(url, Judgement("cut_off", f"it is a feed, but {feed.damage}"))
        return _FeedFile(feed, len(body))
    if not body.strip() or is_plain_text(response):
        return markdown_to_document(decode(body, response.charset), url)
    return None
