"""Says why a page has no list, and what to try next."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from gleanery.core.errors import FetchError, NoListError
from gleanery.core.notices import GENERAL, Notice
from gleanery.core.text import counted, shorten
from gleanery.core.urls import is_web
from gleanery.extract.forms.controls import FormControl
from gleanery.extract.forms.filling import describe_fields, find_search_fields
from gleanery.extract.forms.form import find_forms
from gleanery.extract.forms.login import find_login_form, is_login_wall
from gleanery.extract.forms.purpose import is_marked_as_search
from gleanery.extract.listing.analysis import ListingAnalysis
from gleanery.extract.listing.extraction import Row, elements_of_rows
from gleanery.fetch.errors import BadPageError, page_status, quote_for_command
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.document import Document
from gleanery.html.page_status import judge, measure_page, says_no_results
from gleanery.html.page_status.shape import find_sign_of_scripts
from gleanery.html.text import text_of
from gleanery.html.tree import Element

_EMPTY_BOX = "textarea, select, input:not([type=checkbox], [type=radio], [type=hidden], [value])"
_SHORTEST_ARTICLE = 250
"""In characters, of its paragraphs."""
_SHORTEST_PARAGRAPH = 80
_LONGEST_MENU_ENTRY = 40
_MAX_ROWS_BESIDE_LOGIN = 6
_FRAME_WEIGHT = 0.5
"""A menu, a header, a footer or a sidebar weighs less as content."""


def explain_no_list(
    document: Document,
    url: str,
    item_selector: str | None,
    *,
    is_rendered: bool = False,
    is_search_result: bool = False,
) -> NoListError:
    """`is_rendered` says that the page's scripts have run."""
    problem, quoted = f"No list was found on {url}", quote_for_command(url)
    shape = measure_page(document)
    if is_web(url) and (shape.has_challenge or judge(shape).status == "blocked"):
        message = f"{problem}: it is a challenge for robots, which Gleanery does not solve."
        return NoListError(Notice(message, "challenged", url=quoted))
    if is_web(url) and is_login_wall(document, url):
        return NoListError(Notice(f"{problem}: it asks for a login.", "login_needed", url=quoted))
    fields = _find_own_search_fields(document) if is_web(url) and not is_search_result else []
    if says_no_results(document) and not fields:
        subject = f"The search on {url}" if is_search_result else url
        return NoListError(
            f"{subject} says that it has no results, so there is no list to learn from. "
            "Scrape it when it has some."
        )
    if item_selector and not fields:
        return NoListError(f"The item selector {item_selector!r} matches no items on {url}.")
    if (shape.has_data or _has_running_text(document)) and not (fields and shape.is_short):
        message = f"{problem}: it is an article, or a page about one thing."
        return NoListError(Notice(message, "page_is_article", url=quoted))
    if fields:
        first = next((field for field in fields if field.is_text_box), fields[0])
        name = first.name or first.get("id") or first.label
        message = f"{problem}: it is a search form. Its fields are: {describe_fields(fields)}."
        pair = shlex.quote(f"{name}=VALUE")
        return NoListError(Notice(message, "search_needed", url=quoted, field=name, pair=pair))
    if is_web(url) and not is_rendered and find_sign_of_scripts(document):
        message = f"{problem}: it is an app that scripts build, which takes a browser."
        return NoListError(Notice(message, "page_is_app", url=quoted))
    if not is_search_result and document.select("form textarea:not(footer *, aside *)"):
        return NoListError(f"{problem}: it is a form for sending something, and no search.")
    after = " after its form was sent" if is_search_result else ""
    return NoListError(Notice(f"{problem}{after}.", "no_list"))


def explain_article(page: ListingAnalysis, url: str) -> NoListError:
    """For a page whose only list is part of an article. The hint says how to take it anyway."""
    assert page.plan is not None
    selector, title = page.plan.item_selector, page.rows[0].cells.get("title")
    sample = f", such as {shorten(str(title), 60)!r}" if title else ""
    parts = counted(len(page.rows), "like part") + sample
    message = f"No list was found on {url}: it is an article. It has only {parts}."
    address, quoted = quote_for_command(url), shlex.quote(selector)
    notice = Notice(message, "list_is_in_article", url=address, selector=selector, quoted=quoted)
    return NoListError(notice)


def is_incidental(document: Document, rows: Sequence[Row], url: str) -> bool:
    """Whether the rows are only a menu or a few hints, beside the login or form of the page."""
    items = elements_of_rows(document, list(rows))
    if not items:
        return False
    if _are_lines_of_a_form(items, rows):
        return True
    weights = ContentWeights(document.tree)
    is_framing = weights.weight(items[0]) < _FRAME_WEIGHT
    # A title, and perhaps its link.
    is_bare = all(set(row.cells) <= {"title", "link"} for row in rows)
    if find_login_form(document) and is_login_wall(document, url):
        return is_framing or is_bare or len(rows) <= _MAX_ROWS_BESIDE_LOGIN // 2
    fields = _find_own_search_fields(document)
    if not fields or any(field.is_text_box and field.value for field in fields):
        return False
    if all(item.node.css_first("input[type=text], input:not([type]), select") for item in items):
        return len(rows) <= len(fields)  # the form's own lines
    is_menu = is_bare and all(item.length <= _LONGEST_MENU_ENTRY for item in items)
    is_few_tips = is_bare and len(rows) <= _MAX_ROWS_BESIDE_LOGIN
    return (is_framing and (is_menu or len(rows) <= _MAX_ROWS_BESIDE_LOGIN)) or (
        is_few_tips and (is_menu or not any("link" in row.cells for row in rows))
    )


def _are_lines_of_a_form(items: Sequence[Element], rows: Sequence[Row]) -> bool:
    """Each is a label with an empty box. A product beside its quantity has a link or a number."""
    cells = [str(cell) for row in rows for cell in row.cells.values()]
    if any("://" in cell or any(map(str.isdigit, cell)) for cell in cells):
        return False
    return all(item.node.css_first("label") and item.node.css_first(_EMPTY_BOX) for item in items)


def explain_closed_page(error: FetchError, url: str) -> FetchError:
    """The failure with a hint on getting in, if the site asks for a login or shuts robots out."""
    status, quoted = page_status(error), quote_for_command(url)
    if error.code != GENERAL or not is_web(url):
        return error
    if status == "login" or error.status == 401:
        reason = Notice(error.reason, "login_needed", url=quoted)
    elif status == "blocked":
        reason = Notice(error.reason, "challenged", url=quoted)
    elif error.status == 403:
        reason = Notice(error.reason, "access_denied", url=quoted)
    else:
        return error
    if isinstance(error, BadPageError):
        return BadPageError(error.url, replace(error.judgement, reason=reason))
    return FetchError(error.url, reason, status=error.status)


def _find_own_search_fields(document: Document) -> list[FormControl]:
    """The fields of a search that is the page's content, and not the box on every page."""
    weights, found = ContentWeights(document.tree), []
    for form in find_forms(document):
        fields = [field for field in find_search_fields(form) if field.is_shown]
        if not fields or (form.node is None and not is_marked_as_search(form, fields)):
            continue
        holders = document.tree.elements_of([field.node.parent or field.node for field in fields])
        can_be_sent = form.find_button(fields, "search") or any(f.is_text_box for f in fields)
        if can_be_sent and any(weights.weight(holder) >= _FRAME_WEIGHT for holder in holders):
            found.append((is_marked_as_search(form, fields), len(fields), fields))
    return max(found, key=lambda one: one[:2])[2] if found else []


def _has_running_text(document: Document) -> bool:
    lengths = (len(text_of(node)) for node in document.parser.css("p:not(footer *, nav *)"))
    return sum(n for n in lengths if n >= _SHORTEST_PARAGRAPH) >= _SHORTEST_ARTICLE
