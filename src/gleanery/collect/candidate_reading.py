"""Works on one candidate: fetches it, describes it, and has it judged."""

from gleanery.collect.backlog import Task
from gleanery.collect.judging import Judge
from gleanery.collect.results import Result
from gleanery.collect.retrieval import Retriever
from gleanery.collect.work_questions import Described, ask_about_work
from gleanery.core.errors import FetchError
from gleanery.core.resources import resource_of
from gleanery.core.urls import canonical, origin
from gleanery.matching.relevance.wording import link_wording
from gleanery.reading.document import Document
from gleanery.reading.hubs.feeds import read_feed
from gleanery.reading.hubs.hub import hub_of_feed
from gleanery.reading.hubs.preprocessing import stats_of, stats_of_page
from gleanery.reading.script_signs import sign_of_scripts
from gleanery.reading.sentences import opening, shortened
from gleanery.reading.works.page import work_of_page
from gleanery.reading.works.pdf import is_pdf, read_pdf, work_of_pdf
from gleanery.reading.works.work import SUMMARY_ROOM, Work

_PDF_PAGES = 3
_DESCRIPTION = ("title", "authors", "date", "kind", "summary")


class CandidateReader:
    def __init__(self, retriever: Retriever, judge: Judge) -> None:
        self._retriever, self._judge = retriever, judge

    def work_on(self, task: Task, result: Result) -> None:
        url = task.row.url
        if task.fetches:
            work, relevance, categories = self._judged(self._fetched(url, result), url, [])
        else:
            stored = {name: task.row.data[name] for name in _DESCRIPTION}
            work = Work(**stored, text="")
            _, relevance, categories = self._judged(work, url, task.row.data["categories"])
        result.data = {name: getattr(work, name) for name in _DESCRIPTION} | {
            "title": shortened(work.title, 500),
            "relevance": relevance,
            "categories": categories,
        }

    def _fetched(self, url: str, result: Result) -> Work:
        got = self._retriever.get(url)
        if isinstance(got, Document):
            work = work_of_page(got)
            if len(work.summary) < 50 and not (work.wall or work.is_cited) and sign_of_scripts(got):
                work = work_of_page(got := self._retriever.render(got.url))
            if work.wall:
                raise FetchError(url, f"the site shows {work.wall} in place of the page")
            result.stats = stats_of_page(got)
        elif is_pdf(got.body):
            pdf = read_pdf(got.body, _PDF_PAGES)
            result.stats = stats_of(len(got.body), pdf.text)
            work = work_of_pdf(pdf, got.url)
        else:
            hub = hub_of_feed(read_feed(got.body, got.url, got.charset), len(got.body), url, url)
            titles = opening(". ".join(link.text for link in hub.links[:20]), SUMMARY_ROOM)
            result.stats, work = (
                hub.stats,
                Work(hub.title, [], None, "web_page", titles, hub.opening),
            )
        # Many dead links end at a site's front page, and are not one work for that.
        is_front_page = canonical(got.url) == f"{origin(got.url)}/"
        result.work_key = None if is_front_page else resource_of(work.address or got.url).key
        return work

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
