"""Scrapes, crawls and collects the made-up sites into a workspace that is then thrown away."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gleanery.context import WorkspaceContext
from gleanery.core.settings import load_settings
from gleanery.server.demo.galleries import GALLERIES, Pages, pages_of
from gleanery.server.demo.hosting import hosted
from gleanery.server.demo.newsletter import ISSUES, TOPIC, newsletter
from gleanery.server.demo.shop import shop_on
from gleanery.store.database import Database
from gleanery.workspace import Workspace
from gleanery.workspace.job_kinds import job_kinds

_DAYS = 4


@contextmanager
def demo_workspace(tell: Callable[[str], None]) -> Iterator[tuple[Workspace, str]]:
    """Gives the workspace, and the URL of a listing that its user can try."""
    own = load_settings()
    # No paid service is used, and the app may fetch from the sites.
    changes: dict[str, object] = {"model": None, "topic": None, "proxy": None, "merge_votes": 1}
    changes |= {"embedder": "none" if own.embedder == "none" else "local"}
    settings = own.model_copy(update=changes | {"allow_hosts": (*own.allow_hosts, "127.0.0.1")})
    with ExitStack() as stack:
        keep = stack.enter_context
        folder = keep(tempfile.TemporaryDirectory(prefix="gleanery-demo-"))
        context = WorkspaceContext(Database(Path(folder, "demo.db")), settings, job_kinds)
        workspace = keep(Workspace(context))
        shop: Pages = {}
        listing = f"{keep(hosted(shop))}/prints"
        tell(f"Scraping a print shop, on {_DAYS} days")
        _scrape(workspace, listing, shop)
        tell("Collecting links from a newsletter")
        letter = keep(hosted(newsletter()))
        workspace.add([letter + issue for issue in ISSUES], source="The Proof")
        workspace.collect(topic=TOPIC, delay=0)
        tell(f"Crawling {len(GALLERIES)} galleries")
        crawls = [workspace.crawl(keep(hosted(pages_of(one))), delay=0) for one in GALLERIES]
        tell("Looking for duplicates")
        for crawl in crawls[:-1]:  # the last is left for the newcomer to review
            workspace.approve(job=crawl.job_id)
        workspace.find_duplicates()
        workspace.merge_above(0.9, type="galleries", commit=True)  # so that Golden has some to show
        yield workspace, listing


def _scrape(workspace: Workspace, listing: str, shop: Pages) -> None:
    for day in range(_DAYS + 1):
        shop.clear()
        shop.update(shop_on(day))
        if day == 0:
            workspace.scrape(listing, name="prints", delay=0)
        elif day < _DAYS:  # the last day's changes are for the newcomer's own run to find
            workspace.run("prints")
