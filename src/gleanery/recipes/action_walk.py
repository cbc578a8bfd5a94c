"""Pages through a listing by clicking or scrolling. It always starts from page one."""

from gleanery.core.errors import FetchError
from gleanery.recipes.structure import Structure
from gleanery.recipes.tab import Tab, View
from gleanery.recipes.walk import Ending, Visit, Walk, digest


def action_visits(tab: Tab, url: str, structure: Structure, *, trust_selector: bool) -> Walk:
    strategy, selector = structure.pagination.strategy, structure.navigation.next_selector

    def click() -> View | None:
        return tab.click_next(selector, trust_selector=trust_selector)

    # Feeds mix the two: a few scrolls and then a button, or the other way round.
    actions = {"spa": [click], "load_more_button": [click, tab.scroll_on]}.get(
        strategy, [tab.scroll_on, click]
    )
    view: View | None = tab.open(url)
    if not tab.view.rows:
        raise FetchError(url, "it has none of the listing's items")
    seen: set[str] = set()
    while view is not None:
        if (content := digest(sorted(view.keys))) in seen:
            return Ending("duplicate_items")
        seen.add(content)
        yield Visit(view.document, view.rows if strategy == "spa" else view.fresh)
        view = next(filter(None, (action() for action in actions)), None)
    return Ending("no_new_items")
