"""Says why a page has no list."""

from gleanery.core.errors import NoListError
from gleanery.core.notices import Notice
from gleanery.html.document import Document
from gleanery.html.page_status import says_no_results


def explain_no_list(document: Document, url: str, item_selector: str | None) -> NoListError:
    if says_no_results(document):
        return NoListError(
            f"{url} says that it has no results, so there is no list to learn from. "
            "Scrape it when it has some."
        )
    if item_selector:
        return NoListError(f"The item selector {item_selector!r} matches no items on {url}.")
    return NoListError(Notice(f"No list was found on {url}.", "no_list"))
