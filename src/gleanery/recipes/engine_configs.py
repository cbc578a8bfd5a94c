"""A Source's paging, restated for engines that take a script of actions."""

from typing import Any

from gleanery.recipes.structure import BY_ACTION, Structure


def engine_configs(structure: Structure) -> dict[str, Any]:
    """The body of a Firecrawl `POST /v2/scrape`, less its URL, that reads two pages.

    Pages with addresses need no actions: each is a request of its own.
    """
    strategy, selector = structure.pagination.strategy, structure.navigation.next_selector
    step = {"type": "scroll", "direction": "down"}
    if strategy != "infinite_scroll" and selector:
        step = {"type": "click", "selector": selector}
    actions = [{"type": "scrape"}, step, {"type": "wait", "milliseconds": 1000}, {"type": "scrape"}]
    return {
        "firecrawl": {
            "formats": ["rawHtml"],
            "maxAge": 0,
            "onlyMainContent": False,
            "skipTlsVerification": False,
            "actions": actions if strategy in BY_ACTION else [],
        }
    }
