"""Pages through a listing by clicking or scrolling. It always starts from page one."""

from gleanery.extract.listing.reader import remaining_totals
from gleanery.fetch.loader import BadPageError
from gleanery.html.page_status import Judgement
from gleanery.scrape.listing_status import ListingJudge
from gleanery.scrape.structure import Structure
from gleanery.scrape.tab import Tab, View
from gleanery.scrape.walk import Ending, Position, Visit, Walk, digest

_WAYS_TO_END = ("blank", "error", "not_found")
"""What a site may answer when it is asked for the page after its last."""


class ShortfallError(BadPageError):
    """The walk ended below the listing's stated total. If it does so again, it stands."""

    def __init__(self, url: str, ending: Ending) -> None:
        super().__init__(url, Judgement("error", "it has fewer items than it states"))
        self.ending = ending


class ActionWalk:
    """Raises `BadPageError` at an apparent end that something speaks against."""

    def __init__(
        self,
        tab: Tab,
        structure: Structure,
        position: Position,
        *,
        trust_selector: bool,
        check_total: bool,
    ) -> None:
        self._tab = tab
        self._position = position
        self._strategy = structure.pagination.strategy
        self._navigation = structure.navigation
        self._trust_selector = trust_selector
        self._check_total = check_total
        self._contents: set[str] = set()
        self._repeats: list[str] = []
        """The contents of the pages since the last one with new items."""
        self._keys: set[str] = set()
        self._rows = 0
        self._stated: int | None = None
        self._promised = 0
        """The highest page that the latest row of numbers showed."""
        self._has_asked = False
        self._ending = Ending("no_new_items")

    def visits(self, url: str) -> Walk:
        first = self._tab.open(url)
        if not first.rows:
            ListingJudge(is_rendered=True).require_listing(first.document, [], first.document.url)
            return Ending("empty_page", message="The site says that there are no results.")
        self._position.sizes = []
        if self._check_total:
            self._stated = remaining_totals(first.document, first.rows).items
        view: View | None = self._whole(first)
        while view is not None:
            rows = view.rows if self._strategy == "spa" else view.fresh
            self._note(view, len(rows))
            yield Visit(view.document, rows)
            view = self._next_new_view()
        if self._stated and self._rows < self._stated:
            raise ShortfallError(url, self._ending)
        return self._ending

    def _whole(self, view: View) -> View:
        is_scrolled = self._strategy == "spa" and self._navigation.scroll_target
        return self._tab.load_rest() if is_scrolled else view

    def _note(self, view: View, size: int) -> None:
        self._contents.add(digest(sorted(view.keys)))
        self._rows += sum(key not in self._keys for key in view.keys)
        self._keys.update(view.keys)
        self._repeats = []
        self._position.note_size(size)

    def _next_new_view(self) -> View | None:
        """Passes over pages that repeat earlier ones, as when new items push the list along."""
        while True:
            try:
                view = self._act()
            except BadPageError as error:
                if error.judgement.status in _WAYS_TO_END and self._is_at_end():
                    return None
                raise
            if view is None:
                self._require_end("it brings no new items")
                return None
            view = self._whole(view)
            content = digest(sorted(view.keys))
            if content not in self._contents:
                return view
            self._ending = Ending("duplicate_items")
            is_stuck = content in self._repeats or len(self._repeats) >= len(self._contents)
            if self._strategy != "spa" or is_stuck or self._is_at_end():
                self._require_end("it repeats an earlier page")
                return None
            self._repeats.append(content)

    def _act(self) -> View | None:
        """Feeds mix the two actions: a few scrolls and then a button, or the other way round."""
        tab, self._has_asked = self._tab, False
        actions = {"spa": [self._turn_page], "load_more_button": [self._click, tab.scroll_on]}
        for action in actions.get(self._strategy, [tab.scroll_on, self._click]):
            if view := action():
                return view
            self._has_asked |= tab.attempt.has_asked or tab.attempt.is_empty
        return None

    def _click(self) -> View | None:
        selector = self._navigation.next_selector
        return self._tab.click_next(selector, trust_selector=self._trust_selector)

    def _turn_page(self) -> View | None:
        tab = self._tab
        if not self._trust_selector:
            self._promised = tab.pager.last_known_page or self._promised
        view = self._click()
        if view or tab.attempt.is_repeat:
            return tab.view
        if tab.attempt.has_asked and not tab.attempt.is_empty and not self._is_at_end():
            # The page may count the click though it drew nothing, so only a new walk loses none.
            if self._click():
                raise self._failure("it did not load, though the page after it does")
            tab.attempt.has_asked = True
        return None

    def _is_at_end(self) -> bool:
        """Whether the pages so far show by themselves that there are no more."""
        if self._stated:
            return self._rows >= self._stated
        return self._position.last_page_was_short and self._promised <= self._tab.page

    def _require_end(self, finding: str) -> None:
        if self._is_at_end():
            return
        pages, earlier = len(self._contents), self._position.earlier_pages
        if self._promised > self._tab.page and not self._shows_all_rows():
            raise self._failure(f"{finding}, though the pager shows {self._promised:,} pages")
        if (self._has_asked or self._repeats) and earlier > pages:
            raise self._failure(
                f"{finding}, though the last run had {earlier:,} pages (--relearn forgets that)"
            )

    def _shows_all_rows(self) -> bool:
        """Whether the pager only uncovers rows that the page has had from the start."""
        view = self._tab.view
        heads = view.document.tree.elements_of([row.parts[0] for row in view.rows if row.parts])
        return any(head.hidden for head in heads)

    def _failure(self, reason: str) -> BadPageError:
        return BadPageError(self._tab.view.document.url, Judgement("error", reason))
