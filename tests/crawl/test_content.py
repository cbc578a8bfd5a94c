import json
from pathlib import Path

import pytest
from support.assistant import assistant
from support.hubs import stored
from support.site import Reply
from support.text_pages import ONE, TITLE, framed

from gleanery import NotFoundError, UsageError
from gleanery.workspace.users import UserWorkspace

BREAD = "Knead the dough, let it rise overnight, and bake the loaf in a very hot oven."


@pytest.fixture
def journal(site):
    def post(title, body):
        by = "<p>By Ines Varga · 5 March 2024"
        return framed(f"<main><h1>{title}</h1>{by}{body}</main>", title=title)

    log = "".join(
        f"<p>Day {n}. The wind backed and the tide ran hard past the rocks." for n in range(60)
    )
    site.pages = {
        "/": framed("<h1>Skerry</h1><p>Welcome to the island's own paper.", title="Skerry"),
        "/home": Reply(status=404),
        "/news": post(TITLE, f"<p>{ONE}"),
        "/about": post("Winter log", f"{log}<h2>Sunday</h2><p>{BREAD}"),
    }
    return site


def test_a_crawl_is_exported_clean_and_stays_stored_whole(journal, each_workspace):
    each_workspace.crawl(journal.url, extract=False)
    fetched = len(journal.requests)
    assert each_workspace.export_crawl("latest", "pages.jsonl") == []
    rows = [json.loads(line) for line in Path("pages.jsonl").read_text().splitlines()]
    assert [row["title"] for row in rows] == ["Skerry", TITLE, "Winter log"]
    assert list(rows[1]) == ["url", "title", "authors", "date", "markdown"]
    assert (rows[1]["authors"], rows[1]["date"]) == (["Ines Varga"], "2024-03-05")
    assert ONE in rows[1]["markdown"] and "STRAY" not in rows[1]["markdown"]
    assert [page.url for page in each_workspace.read_crawl("latest")] == [r["url"] for r in rows]
    assert "STRAY" in each_workspace.page(f"{journal.url}/news")["md"]
    assert len(journal.requests) == fetched


def test_a_search_finds_a_page_once_by_the_meaning_of_any_passage(journal, each_workspace):
    crawl = each_workspace.crawl(journal.url, extract=False)
    found = each_workspace.search("how to make bread", crawl="latest", mode="meaning")
    assert found["total"] == len({hit["source_url"] for hit in found["items"]}) == 3
    assert found["items"][0]["extracted_data"]["passage"] == f"Sunday: {BREAD}"
    assert each_workspace.search("STRAY", crawl="latest", mode="keywords")["total"] == 0
    assert each_workspace.search("boat", crawl="latest", where="date = 2024")["total"] == 2
    with pytest.raises(UsageError, match="only one"):
        each_workspace.search("boat", crawl="latest", golden="all")
    each_workspace.delete_crawl(crawl.crawl_id)
    assert stored(each_workspace, "embeddings", "text_hash") == []


def test_a_refreshed_page_is_searched_as_it_is_now(journal, workspace):
    first = workspace.crawl(journal.url, extract=False).crawl_id
    assert workspace.search("puffins", crawl=first, mode="keywords")["total"] == 0
    journal.pages["/news"] = journal.pages["/news"].replace("flour", "puffins")
    workspace.crawl(journal.url, extract=False, refresh=True)
    assert workspace.search("puffins", crawl=first, mode="keywords")["total"] == 1


def test_a_private_crawl_is_read_by_no_other_user(journal, workspace):
    crawl = workspace.crawl(journal.url, cookies={"session": "secret"}).crawl_id
    workspace.search("ferry", crawl=crawl, mode="keywords")
    other = UserWorkspace(workspace, "bo")
    with pytest.raises(NotFoundError):
        other.search("ferry", crawl=crawl, mode="keywords")
    with pytest.raises(NotFoundError):
        other.export_crawl(crawl, "pages.jsonl")


def test_an_incomplete_crawl_says_so_and_replaces_no_file(journal, workspace, cli):
    journal.pages["/about"] = Reply(status=503)
    workspace.crawl(journal.url, extract=False)
    Path("pages.md").write_text("Earlier")
    done = cli("crawls", "export", "-o", "pages.md")
    assert (done.returncode, Path("pages.md").read_text()) == (3, "Earlier")
    facts = f'title: "{TITLE}"\nauthors: ["Ines Varga"]\ndate: "2024-03-05"\n---\n\n# {TITLE}'
    assert facts in Path("pages.incomplete.md").read_text()
    done = cli("search", "ferry", "--crawl", "latest", "--mode", "keywords")
    assert done.returncode == 3 and "/news" in done.stdout and "incomplete" in done.stderr


def test_servers_export_and_search_a_crawl(journal, server, monkeypatch):
    job = server.run("/crawl/start", seed_url=journal.url, extract=False)
    rows = server.read(f"/crawl/jobs/{job['id']}/export", format="json")
    assert [row["title"] for row in rows] == ["Skerry", TITLE, "Winter log"]
    monkeypatch.setattr("gleanery.search.searcher.EMBED_AT_ONCE", 2)
    (embedding,) = server.read("/search", q="bakery", crawl=job["id"])["job_ids"]
    assert server.ended(embedding)["complete"]
    with assistant(server.url) as mcp:
        best = mcp.call("search_crawl", query="bakery")["items"][0]
    assert best["source_url"] == f"{journal.url}/about"
