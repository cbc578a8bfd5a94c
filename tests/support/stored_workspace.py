"""A small workspace with every kind of record, kept as SQL so that later versions must open it.

When the format changes, run `python -m support.stored_workspace` in `tests` to add one. Those
that are there are never made again.
"""

import json
import os
import re
import socket
import sqlite3
import tempfile
from contextlib import chdir, closing, suppress
from pathlib import Path

from gleanery import Workspace
from gleanery.store.schema import REVISION
from gleanery.store.site_logins import save_login
from support import hubs
from support.catalogue import serve_listing
from support.providers import MODELS, Provider
from support.site import Reply, Site
from support.venue import marked, page

FOLDER = Path(__file__).parents[1] / "promises" / "workspaces"
SITE = "http://127.0.0.1:00000"
"""Stands for the address of the site."""
BOOKS = 'name = "books"\n[fields.title]\nkind = "name"\n[fields.price]\nkind = "number"\n'


def serve_site(site):
    url = serve_listing(site, pages=2, size=4)
    site.pages["/list"] = Reply(site.pages["/list"], headers={"ETag": '"1"'})
    site.pages["/hub"] = hubs.hub(*hubs.ON_BEES[:2], hubs.ON_NEITHER[0], base=site.url)
    site.pages["/venue"] = page("Kiln Hall", "", "/1", "/2", "/3", "/gone")
    for number, name in enumerate(["Ines Varga", "Varga, Ines", "Jo Ng"], 1):
        artist = {"@type": "Person", "name": name}
        site.pages[f"/{number}"] = marked(f"Night {number}", f"2031-03-0{number}", performer=artist)
    for title in hubs.ON_BEES[:2]:
        site.pages[hubs.address(title, "")] = page(title, f"<p>{title}, step by step.</p>")
    return url


def contents(workspace):
    """All that the public interface reads from it, as JSON."""
    datasets, entities = workspace.datasets(), workspace.entities()
    found = {
        "sources": workspace.sources(),
        "recipes": workspace.recipes(),
        "recipe_files": [workspace.export_recipe(one["id"]) for one in workspace.recipes()],
        "datasets": datasets,
        "items": [workspace.items(one["id"]) for one in datasets],
        "displayed": [list(workspace.rows(one["id"], displayed=True)) for one in datasets],
        "links": workspace.links(relevancy=0),
        "crawls": workspace.crawls(),
        "types": workspace.types(),
        "entities": entities,
        "pages": [workspace.page(e["page_url"]) for e in entities if e["entity_type"] == "events"],
        "pairs": [workspace.pairs(decision=name) for name in ("pending", "merged", "dismissed")],
        "golden": [workspace.golden_record(one["entity_id"]) for one in workspace.golden_records()],
        "rules": workspace.review_rules(),
        "audit": workspace.audit(),
        "jobs": workspace.jobs(),
        "tokens": workspace.tokens(),
        "publications": workspace.publications(),
        "usage": workspace.usage()["models"],
    }
    return json.loads(json.dumps(found))


def _fill(workspace, site, provider):
    url = serve_site(site)
    workspace.scrape(url, name="works", cookies={"visitor": "1"})
    workspace.run("works")
    provider.advises()
    workspace.scrape(url, name="advised", model=MODELS["anthropic"], pages=1)
    workspace.schedule("works", "0 9 1 1 *", timezone="Europe/Berlin", webhook=f"{site.url}/hook")
    workspace.embed("works")
    workspace.add([f"{site.url}/hub", f"{site.url}/gone"], source="Newsletters")
    workspace.collect(topic=hubs.BEES)
    workspace.classify()
    workspace.crawl(f"{site.url}/venue")
    Path("books.toml").write_text(BOOKS)
    Path("books.csv").write_text("title,price\nSalt Lines,12.5\n")
    workspace.import_file("books.csv", Path("books.toml"))
    workspace.add_review_rule("events", min_confidence=0.5)
    named = {one["name"]: one["id"] for one in workspace.entities("artists")}
    workspace.edit(named["Ines Varga"], {"birth_year": 1971})
    workspace.reject(named["Jo Ng"], note="A critic")
    workspace.approve(status="pending_review")
    workspace.find_duplicates()
    workspace.merge([one["link_id"] for one in workspace.pairs("artists")], commit=True)
    workspace.set_votes_needed(2)
    workspace.set_votes_needed(1)
    workspace.create_token("curator", label="laptop")
    workspace.create_publication(golden="events", format="ics", where="status = scheduled")
    kept = {"name": "session", "value": "1", "expires": None}
    save_login(workspace._database, "local", "https://members.example.org", [kept])
    workspace.run("works", background=True)

    def interrupt(progress):
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        workspace.scrape(url, name="interrupted", on_progress=interrupt)


def _make():
    os.environ |= {"GLEANERY_DELAY": "0", "GLEANERY_MODEL_RATE": "0"}
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        closing(Site()) as site,
        closing(Provider()) as provider,
    ):
        os.environ |= provider.environment
        with Workspace.open("made.db") as workspace:
            _fill(workspace, site, provider)
            read = json.dumps(contents(workspace), indent=0, ensure_ascii=False)
        with closing(sqlite3.connect("made.db")) as database:
            # The vectors are a cache, and would be most of the file.
            database.execute("DELETE FROM embeddings WHERE rowid > 2")
            dump = "\n".join(database.iterdump())
    FOLDER.mkdir(exist_ok=True)
    for ending, text in (("sql", dump), ("json", read)):
        text = text.replace(site.url, SITE).replace(folder, "/data")
        text = re.sub(rf"\b{re.escape(socket.gethostname())}\b", "machine", text)
        with (FOLDER / f"{REVISION}.{ending}").open("x", encoding="utf-8") as file:
            file.write(text + "\n")


if __name__ == "__main__":
    _make()
