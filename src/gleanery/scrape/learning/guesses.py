"""Says where analysis had to guess at the list or its title, and what would pick the other."""

from gleanery.core.notices import Notice
from gleanery.extract.examples.runners_up import find_runners_up
from gleanery.fetch.errors import quote_for_command
from gleanery.scrape.learning.articles import says_it_is_an_article
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.request import ScrapeRequest


def describe_guesses(found: Findings, request: ScrapeRequest) -> list[Notice]:
    """None where the user has pointed at what they want, or a model has chosen."""
    if request.examples or request.overrides.item_selector or request.overrides.model:
        return []
    first = found.first
    context = request.extraction.context_for(first.document)
    guesses = [one.notice for one in find_runners_up(first, context)]
    is_table = any(part.tag == "tr" for row in first.rows[:1] for part in row.parts)
    if found.strategy == "none" and not is_table and says_it_is_an_article(first.document):
        message = "The page is an article, and the rows are its parts that look most like a list."
        guesses.append(Notice(message, "page_is_article", url=quote_for_command(request.url)))
    return guesses
