import json
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.assistant import assistant
from support.catalogue import card, cards, page, serve_listing, titles
from support.curation import approved
from support.processes import until
from support.server import served

from gleanery.server.mcp import MAX_REPLY_LENGTH, make_page


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_assistant_does_the_whole_job(site, loopback_allowed, workspace, transport, mode):
    approved(workspace, {"name": "Ada Marr", "bio": "Paints fishing boats."}, "Bo Lund")
    with ExitStack() as stack:
        url = stack.enter_context(served()).url if transport == "http" else None
        mcp = stack.enter_context(assistant(url, mode=mode))
        assert (mcp.client.protocol_version >= "2026-07-28") == (mode == "auto")
        tools = mcp.tools()
        writers = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
        assert writers == {"scrape_url", "run_recipe", "cancel_job"}
        assert all(tool.description and tool.output_schema for tool in tools.values())
        assert tools["search_dataset"].input_schema["required"] == ["query", "dataset_id"]

        job = mcp.call("scrape_url", url=serve_listing(site), name="works", wait=0)
        job = until(lambda: (j := mcp.call("get_job", job_id=job["job_id"]))["complete"] and j)
        (dataset,) = mcp.call("list_datasets")["items"]
        assert (dataset["id"], dataset["rows"]) == (job["result"]["dataset_id"], 20)
        (hit,) = mcp.call(
            "search_dataset", query="pottery kiln after rain", dataset_id="works", limit=1
        )["items"]
        assert hit["source_url"] == f"{site.url}/works/12"
        asked = {"dataset_id": "works", "where": "price < 300", "fields": ["title"], "limit": 3}
        first = mcp.call("read_rows", **asked)
        rest = mcp.call("read_rows", **asked, offset=first["next_offset"])
        assert first["items"] + rest["items"] == [{"title": title} for title in titles(5)]
        assert rest["next_offset"] is None

        serve_listing(site, card=lambda n: card(n, price="$1.00") if n == 7 else card(n))
        (recipe,) = mcp.call("list_recipes")["items"]
        assert mcp.call("run_recipe", recipe=recipe["id"], wait=50)["complete"]
        (change,) = mcp.call("get_changes", recipe="works")["items"]
        assert (change["change"], change["fields"][0]["after"]) == ("changed", 1)
        best = mcp.call("search_golden", query="marine painter")["items"][0]
        bio = mcp.call("get_golden_record", id=best["id"])["fields"]["bio"]
        assert bio["origins"][0]["page_url"] == "https://north.example/0"

        site.pages["/list"] = site.hang
        stuck = mcp.call("run_recipe", recipe="works", wait=1)
        assert mcp.call("cancel_job", job_id=stuck["job_id"])["status"] == "cancelled"
        assert "Did you mean price" in mcp.refusal("read_rows", dataset_id="works", where="prize<1")
        assert "Did you mean pages" in mcp.refusal("scrape_url", url=site.url, max_pages=1)
        Path("saved.html").write_text(page(cards(1, 5)))
        assert "not an http" in mcp.refusal(
            "scrape_url", url=Path("saved.html").absolute().as_uri()
        )


def test_a_job_goes_on_after_its_assistant_hangs_up(site, loopback_allowed, workspace):
    url, third = serve_listing(site), site.pages["/list?page=3"]
    site.pages["/list?page=3"] = site.hang
    with assistant() as mcp:
        job = mcp.call("scrape_url", url=url, wait=0)
        until(lambda: "/list?page=3" in site.paths)
    site.pages["/list?page=3"] = third
    with assistant() as mcp:
        assert mcp.call("get_job", job_id=job["job_id"], wait=50)["result"]["items"] == 20


def test_a_reply_is_bounded_however_large_its_rows():
    wide = {f"field {n}": ["word " * 500] * 3 for n in range(100)}
    for row in (wide, {"text": "word " * 50_000}):
        reply = make_page([row] * 100, 100, 0)
        assert len(json.dumps(reply, ensure_ascii=False)) < MAX_REPLY_LENGTH + 500
        assert reply["next_offset"] == len(reply["items"]) > 0
        assert "more characters]" in str(reply)
