"""Works on one candidate: fetches it, describes it, and has it judged."""

from typing import Any

import sqlalchemy as sa

from gleanery.collect.backlog import Task
from gleanery.collect.judging import Judge
from gleanery.collect.results import Result
from gleanery.collect.retrieval import Glance, Retriever, earlier_shape
from gleanery.collect.sightings import text_of_link
from gleanery.collect.work_questions import Described, ask_about_work
from gleanery.core.sentences import first_sentences, shorten
from gleanery.core.urls import canonical_url, origin
from gleanery.core.urls.resources import find_resource
from gleanery.extract.articles.page import work_of_page
from gleanery.extract.articles.pdf import read_pdf, work_of_pdf
from gleanery.extract.articles.work import SUMMARY_ROOM, Work
from gleanery.extract.links.context import is_label
from gleanery.extract.links.hub import hub_of_feed
from gleanery.extract.links.preprocessing import stats_of, stats_of_page
from gleanery.html.document import Document
from gleanery.html.page_status import Expected
from gleanery.matching.relevance.wording import link_wording
from gleanery.store.database import Database

_PDF_PAGES = 3
_SHORTEST_TITLE = 20
_DESCRIPTION = ("title", "authors", "date", "kind", "summary")


class CandidateReader:
    def __init__(self, database: Database, retriever: Retriever, judge: Judge) -> None:
        self._database, self._retriever, self._judge = database, retriever, judge

    def work_on(self, task: Task, result: Result) -> None:
        url = task.row.url
        if task.fetches:
            work, relevance, categories = self._judged(self._fetch_work(task.row, result), url, [])
        else:
            stored = {name: task.row.data[name] for name in _DESCRIPTION}
            work = Work(**stored, text="")
            _, relevance, categories = self._judged(work, url, task.row.data["categories"])
        result.data = {name: getattr(work, name) for name in _DESCRIPTION} | {
            "title": shorten(work.title, 500),
            "relevance": relevance,
            "categories": categories,
        }

    def _fetch_work(self, row: sa.Row[Any], result: Result) -> Work:
        got = self._retriever.get(self._expected(row), Glance(_lacks_content))
        result.shape = got.shape
        if isinstance(got.content, Document):
            result.stats, work = stats_of_page(got.content), work_of_page(got.content)
        elif isinstance(got.content, bytes):
            pdf = read_pdf(got.content, _PDF_PAGES)
            result.stats, work = stats_of(got.size, pdf.text), work_of_pdf(pdf, got.url)
        else:
            hub = hub_of_feed(got.content, got.size, row.url, row.url)
            titles = first_sentences(". ".join(link.text for link in hub.links[:20]), SUMMARY_ROOM)
            result.stats = hub.stats
            work = Work(hub.title, [], None, "web_page", titles, hub.opening)
        # Many dead links end at another site's front page, and are not one work for that.
        is_front_page = canonical_url(got.url) == f"{origin(got.url)}/"
        result.work_key = None if is_front_page else find_resource(work.address or got.url).key
        return work

    def _expected(self, row: sa.Row[Any]) -> Expected:
        with self._database.read() as connection:
            text = text_of_link(connection, row.resource_key, row.source_url)
        title = text if len(text) >= _SHORTEST_TITLE and not is_label(text) else ""
        return Expected(row.url, title, row.source_url or "", earlier_shape(row))

    def _judged(self, work: Work, url: str, categories: list[str]) -> Described:
        """With no model, `collect` leaves the `categories` for `classify` to judge again."""
        judge = self._judge
        if judge.model:
            return ask_about_work(judge.model, judge.topic, judge.taxonomy, work, url)
        said = work.title or work.summary
        text = link_wording("" if said else url, work.title, work.summary)
        if judge.phase == "classify":
            categories = judge.categories_of(text)
        return Described(work, judge.scorer.scores([text])[0], categories)


def _lacks_content(document: Document) -> bool:
    work = work_of_page(document)
    return len(work.summary) < 50 and not work.is_cited
