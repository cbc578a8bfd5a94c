"""Runs the examples of the README and the docs, with a site on loopback for their made-up ones."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import openpyxl
import pytest
import typer
from support import catalogue
from support.apis import as_json, records
from support.catalogue import serve_listing
from support.docs import ROOT
from support.forms import PASSWORD, Members
from support.stored_workspace import serve_site
from support.venue import page
from typer.testing import CliRunner

from gleanery import Workspace
from gleanery.cli.main import app
from gleanery.core.settings import load_settings

# The pages for users, by file name.
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*/*.md")]
}
# These wait for a person, or need a key. Their words are checked, and other tests run them.
ONLY_PARSED = re.compile(
    r"^(?:demo|serve|mcp|worker$|pairs ask|login (?:--forget )?http)|--ask|--model|firecrawl"
)
ADDRESSES = {
    r"a-listing-page|example\.\w+/(?:works|list)|shop\.example/lamps": "/list",
    r"a-venue-site|kiln\.example/whats-on": "/venue",
    r"a-hook": "/hook",
    r"a-search-page|example\.org/(?:register|search)": "/search",
    r"a-members-page|example\.org/members/works": "/members",
    r"example\.org": "",
}


def blocks(language, name):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[name], re.DOTALL)


def pages_with(language):
    return sorted(name for name in PAGES if blocks(language, name))


def on_site(text, site):
    for address, path in ADDRESSES.items():
        text = re.sub(f"https://(?:{address})", site.url + path, text)
    return text


def lines_of(name, site):
    text = on_site("".join(blocks("sh", name)).replace("\\\n", ""), site)
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    assert all(site.url in word for line in lines for word in line if re.search("^https?:", word))
    return lines


def serve_other_listings(site):
    """An API, a feed, a search, a page for members, and a listing at any other address."""
    listing = catalogue.page(f"<div>{catalogue.cards(1, 5)}</div>")
    boxes = "".join(
        f"<label>{name} <input name={name.lower()}></label>" for name in ("Town", "Medium", "q")
    )
    form = catalogue.page(f'<form method="post">{boxes}<button>Search</button></form>')
    members = Members(site)
    members.handlers["/members"] = members.guarded(lambda request: listing)
    other = site.fallback
    site.fallback = lambda request: (
        listing if re.match("/(list|oils|prints)", request.path) else other(request)
    )
    site.pages |= {
        "/api/works": as_json(records(7)),
        "/feed/": "<rss><channel><item><title>Kiln Night</title></item></channel></rss>",
        "/search": lambda request: listing if request.body else form,
    }


@pytest.fixture
def prepared(site, workspace, monkeypatch):
    """What the examples take for granted."""
    serve_site(site)
    url = serve_listing(site)
    serve_other_listings(site)
    monkeypatch.setenv("GLEANERY_PASSWORD", PASSWORD)
    Path("listings.txt").write_text(f"{site.url}/oils\n{site.url}/prints\n")
    site.pages |= {f"/works/{n}": page(f"Work {n}", f"<p>Year: {1900 + n}") for n in range(1, 21)}
    for name in ("works", "shop"):
        workspace.scrape(url, name=name)
    workspace.crawl(f"{site.url}/venue")
    workspace.approve(type="artists")
    Path("hubs.txt").write_text(f"{site.url}/hub")
    Path("categories.txt").write_text(blocks("text", "collect.md")[0])
    Path("books.toml").write_text(blocks("toml", "entity-types.md")[0])
    Path("people.csv").write_text("First,Last,bio\nInes,Varga,Painter\n")
    Path("programme.csv").write_text("title,start\nKiln Night,2031-03-04\n")
    Path("members.csv").write_text("given,family\nInes,Varga\nJo,Ng\n")
    for name, rows in {
        "customers.xlsx": [["Customer"], ["Varga, Ines"], ["Olaf Brandt"]],
        "programme.xlsx": [["title", "start"], ["Kiln Night", "2031-03-04"]],
        "contacts.xlsx": [["name"], ["Ines Varga"], ["Varga, Ines"], ["Jo Ng"]],
    }.items():
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(name)
    return workspace


def parse(words):
    command = typer.main.get_command(app)
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    assert command.make_context("gleanery", words).info_name


@pytest.mark.parametrize("name", sorted(set(pages_with("sh")) - {"rest.md", "embeddings.md"}))
def test_the_commands_of_a_page_work(name, site, prepared):
    ids = {
        "ent_…": lambda: prepared.entities("events")[0]["id"],
        "pub_…": lambda: prepared.publications()[0]["id"],
        "rule_…": lambda: prepared.review_rules()[0]["id"],
    }
    ours = [line[1:] for line in lines_of(name, site) if line[:1] in (["gleanery"], ["./run"])]
    assert ours
    with ExitStack() as workers:
        for words in (words for words in ours if words != ["test"]):
            if words[-1] == "&":
                worker = subprocess.Popen([sys.executable, "-m", "gleanery", *words[:-1]])
                workers.enter_context(worker)
                workers.callback(worker.terminate)
            elif ONLY_PARSED.search(" ".join(words)):
                parse(words)
            else:
                done = CliRunner().invoke(app, [ids[w]() if w in ids else w for w in words])
                assert done.exit_code == 0, (words, done.output, done.exception)


def test_the_requests_of_the_rest_page_work(site, server):
    serve_listing(site)
    job = None
    for line in lines_of("rest.md", site):
        words = [w.replace("localhost:8000", server.url).replace("JOB_ID", str(job)) for w in line]
        printed = subprocess.check_output([*words, "--silent", "--fail", "--noproxy", "*"])
        job = job or server.ended(json.loads(printed)["job_id"])["id"]
    assert openpyxl.load_workbook("works.xlsx").active.max_row == 21


@pytest.mark.parametrize("name", pages_with("python"))
def test_the_python_of_a_page_holds(name, site):
    serve_listing(site)
    for example in blocks("python", name):
        exec(on_site(example, site), made := {})
        assert "assert " in example or len(made["frame"]) == 20


def test_the_files_that_the_docs_show_are_read(site, loopback_allowed):
    serve_listing(site)
    Path("works.toml").write_text(on_site(blocks("toml", "recipe-files.md")[0], site))
    with Workspace.open() as workspace:
        assert workspace.run("works.toml").items == 20
    Path("settings.toml").write_text(blocks("toml", "settings.md")[0])
    assert load_settings().delay == 2000
    assert all("gleanery" in json.loads(one)["mcpServers"] for one in blocks("json", "mcp.md"))
