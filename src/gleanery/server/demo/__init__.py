"""Scrapes, crawls and collects the made-up sites into a workspace that is then thrown away."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from gleanery.context import WorkspaceContext
from gleanery.core.settings import load_settings
from gleanery.server.demo import sites
from gleanery.store.database import Database
from gleanery.workspace import Workspace, job_kinds

_DAYS = 4


@contextmanager
def demo_workspace(on_step: Callable[[str], None]) -> Iterator[tuple[Workspace, str]]:
    """Yield the workspace, and the URL of a listing that its user can try."""
    user_settings = load_settings()
    # No paid service is used, and the app may fetch from the sites.
    changes: dict[str, object] = {"model": None, "topic": None, "proxy": None, "merge_votes": 1}
    changes |= {"embedder": "none" if user_settings.embedder == "none" else "local"}
    settings = user_settings.model_copy(
        update=changes | {"allow_hosts": (*user_settings.allow_hosts, "127.0.0.1")}
    )
    with ExitStack() as stack:
        enter = stack.enter_context
        folder = enter(tempfile.TemporaryDirectory(prefix="gleanery-demo-"))
        context = WorkspaceContext(Database(Path(folder, "demo.db")), settings, job_kinds)
        workspace = enter(Workspace(context))
        shop: sites.Pages = {}
        listing = f"{enter(_serve_pages(shop))}/prints"
        on_step(f"Scraping a print shop, on {_DAYS} days")
        _scrape_shop(workspace, listing, shop)
        on_step("Collecting links from a newsletter")
        newsletter = enter(_serve_pages(sites.make_newsletter()))
        workspace.add([newsletter + issue for issue in sites.ISSUES], source="The Proof")
        workspace.collect(topic=sites.TOPIC, delay=0)
        on_step(f"Crawling {len(sites.GALLERIES)} galleries")
        crawls = [
            workspace.crawl(enter(_serve_pages(sites.make_gallery(one))), delay=0)
            for one in sites.GALLERIES
        ]
        on_step("Looking for duplicates")
        for crawl in crawls[:-1]:  # the last is left for the newcomer to review
            workspace.approve(job=crawl.job_id)
        workspace.find_duplicates()
        workspace.merge_above(0.9, type="galleries", commit=True)  # so that Golden has some to show
        yield workspace, listing


def _scrape_shop(workspace: Workspace, listing: str, shop: sites.Pages) -> None:
    for day in range(_DAYS + 1):
        shop.clear()
        shop.update(sites.make_shop(day))
        if day == 0:
            workspace.scrape(listing, name="prints", delay=0)
        elif day < _DAYS:  # the last day's changes are for the newcomer's own run to find
            workspace.run("prints")


@contextmanager
def _serve_pages(pages: Mapping[str, str]) -> Iterator[str]:
    """Serve the pages on a loopback port, and yield its URL. `pages` may change meanwhile."""

    class PageHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, "There is no such page.").encode()
            with suppress(ConnectionError):
                self.send_response(200 if self.path in pages else 404)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), PageHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
