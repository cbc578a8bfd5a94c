"""Pages through a listing whose pages have addresses."""

import re
from collections.abc import Callable

from gleanery.core.errors import FetchError
from gleanery.core.urls import canonical, is_web, without_fragment
from gleanery.reading.document import Document
from gleanery.reading.extraction import Row, extract
from gleanery.reading.listing import pager_of
from gleanery.reading.page_numbers import PLACEHOLDER, number_in
from gleanery.recipes.identity import Identity
from gleanery.recipes.structure import Structure
from gleanery.recipes.walk import Ending, Position, Visit, Walk, digest

_MAX_FAILURES_IN_A_ROW = 3
NOTHING_FOUND = re.compile(
    r"\b(?:no|0|zero) (?:\w+ ){0,2}(?:results|items|products|posts|entries|records|matches|events"
    r"|jobs|data|found)|nothing (?:found|here|to|more)|keine (?:\w+ )?(?:ergeb|treff|eintr|produk)"
    r"|aucun (?:résultat|produit|article)|no hay|sin resultados|nenhum|nessun|geen resultaten"
    r"|brak wyników|не найден|查無|没有找到|見つかりません",
    re.IGNORECASE,
)
_OBSTACLE = re.compile(
    r"captcha|are you (?:a )?(?:human|robot)|verify (?:that )?you|access denied|unusual traffic"
    r"|too many requests|rate limit|just a moment|try again|maintenance|went wrong|\berror\b",
    re.IGNORECASE,
)


class LinkWalk:
    def __init__(
        self,
        structure: Structure,
        position: Position,
        load: Callable[[str], Document],
        *,
        trust_selector: bool,
        foresee: Callable[[str], None],
    ) -> None:
        """With `trust_selector`, the next selector is the user's and nothing else is tried.

        `foresee` is told of the next page before this one is handed on.
        """
        self._foresee = foresee
        self._plan = structure.plan
        self._navigation = structure.navigation
        self._identity = Identity(self._plan.fields)
        self._position = position
        self._load = load
        self._trust_selector = trust_selector
        self._by_number = structure.pagination.strategy == "numbered_pages"

    def upcoming(self, count: int) -> list[str]:
        """Addresses of the next pages that are known to exist."""
        first = self._position.page + 1
        known = range(first, min(first + count, self._position.last_known_page + 1))
        on_course = known and self._position.next_url == self._url_of(first)
        return [self._url_of(page) for page in known] if on_course else []

    def visits(self) -> Walk:
        position = self._position
        visited = set(position.visited)
        previous: Document | None = None
        failed = 0
        while url := position.next_url:
            try:
                document = self._load(url)
                rows = extract(document, self._plan)
                if not rows:
                    return self._at_empty_page(document, previous)
            except FetchError as error:
                if position.page == 0:
                    raise
                position.page, failed = position.page + 1, failed + 1
                position.failures.append(f"Page {position.page} failed: {error}.")
                if position.page >= position.last_known_page or failed == _MAX_FAILURES_IN_A_ROW:
                    position.next_url = None
                    return Ending("page_not_found" if error.status in (404, 410) else "page_failed")
                position.next_url = self._url_of(position.page + 1)
                continue
            content = digest(sorted(self._identity.keys(rows)))
            if content in visited:
                note = (
                    f"Page {position.page + 1} repeats an earlier page, so the listing ends there."
                )
                return Ending("duplicate_items", message=note)
            marks = [content, *{digest(canonical(address)) for address in (url, document.url)}]
            visited.update(marks)
            position.visited += marks
            position.page, failed, previous = position.page + 1, 0, document
            following = self._following(document, rows)
            loops = following is not None and digest(canonical(following)) in visited
            position.next_url = None if loops else following
            if position.next_url:
                self._foresee(position.next_url)
            yield Visit(document, rows, is_last=position.next_url is None)
            if loops:
                return Ending("loop")
        return Ending("no_next_link")

    def _url_of(self, page: int) -> str:
        number = self._navigation.start_page + page - 1
        return (self._navigation.href_template or "").replace(PLACEHOLDER, str(number))

    def _following(self, document: Document, rows: list[Row]) -> str | None:
        position, navigation = self._position, self._navigation
        if template := navigation.href_template:
            written = {a.attributes["href"] or "" for a in document.parser.css("a[href]")}
            links = map(document.link, filter(_may_lead_to(template), written))
            numbers = [n for link in links if link and (n := number_in(link, template)) is not None]
            highest = max(numbers, default=0) - navigation.start_page + 1
            position.last_known_page = max(position.last_known_page, highest)
            if self._by_number and highest > position.page:
                return self._url_of(position.page + 1)
        url = navigation.next_selector and link_at(document, navigation.next_selector)
        if not url and not self._trust_selector:
            # A selector that stops matching must not pass for the end.
            url = pager_of(document, rows).next_url
        return without_fragment(url) if url and is_web(url) else None

    def _at_empty_page(self, document: Document, previous: Document | None) -> Ending:
        """An empty page is the end, unless it looks like an obstacle or more were promised."""
        page, text = self._position.page + 1, document.tree.root.text
        promised = self._position.last_known_page > page or page == 1
        if not promised:
            if not text or NOTHING_FOUND.search(text):
                return Ending("empty_page")
            if previous is not None and _is_same_page_emptied(document, previous):
                return Ending(
                    "empty_page", message=f"Page {page} has no items, and was taken for the end."
                )
        heading = f" (its title is {document.title[:60]!r})" if document.title else ""
        raise FetchError(document.url, f"it has none of the listing's items{heading}")


def _may_lead_to(template: str) -> Callable[[str], object]:
    """Spares resolving the links that have no number, or that name another host."""
    host = re.escape(template.split("/")[2].partition(PLACEHOLDER)[0].partition(":")[0])
    return re.compile(rf"(?!#|https?://(?!{host}))\D*\d", re.IGNORECASE).match


def link_at(document: Document, selector: str) -> str | None:
    """The address of the first enabled link that the selector names, or that it holds."""
    here = without_fragment(document.url)
    for node in document.select(selector):
        link = node if "href" in node.attributes else node.css_first("a[href]") or node.parent
        url = link and document.link(link.attributes.get("href"))
        if link is None or not url or without_fragment(url) == here:
            continue
        states = (n.attributes.get("class") or "" for n in (link, link.parent) if n is not None)
        if (
            link.attributes.get("aria-disabled") != "true"
            and "disabled" not in " ".join(states).split()
        ):
            return url
    return None


def _is_same_page_emptied(document: Document, previous: Document) -> bool:
    text, before = document.tree.root.text, previous.tree.root.text
    titles = [re.findall(r"[^\W\d]+", page.title)[:1] for page in (document, previous)]
    new_obstacles = set(_OBSTACLE.findall(text)) - set(_OBSTACLE.findall(before))
    asks_login = [
        page.parser.css_first("[type=password]") is not None for page in (document, previous)
    ]
    is_wall = bool(new_obstacles) or asks_login == [True, False]
    new_words = set(text.split()) - set(before.split())
    return titles[0] == titles[1] and not is_wall and len(new_words) <= 15
