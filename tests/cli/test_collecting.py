import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support.hubs import BEES, ON_BEES, ON_NEITHER, address, hub


def test_a_list_of_hubs_becomes_a_reading_list(site, cli):
    site.pages["/hub"] = hub(*ON_BEES, *ON_NEITHER, base=site.url)
    site.pages |= {address(t, ""): f"<h1>{t}</h1><p>By Ines Varga" for t in ON_BEES}
    Path("hubs.txt").write_text(f"{site.url}/hub\n{site.url}/gone\n{site.url}/hub\noops\n")
    added = cli("add", "hubs.txt", "--phase", "collect", "--source", "Weekly")
    assert "'oops' (line 4 of hubs.txt)" in added.stderr
    assert "2 added, 1 already there, 1 not a URL." in added.stderr
    run = cli("collect", "--topic", BEES, "--workers", "2", "--json")
    assert (run.returncode, json.loads(run.stdout)["promoted"]) == (0, 5)
    assert "Complete: 5 candidates done." in cli("classify").stderr
    status = " ".join(cli("status").stdout.split())
    assert "Weekly 0 0 1 1 0" in status
    assert f"{site.url}/gone HTTP 404 Not Found" in status
    assert "0 calls, 0 tokens, cost $0.0000" in status
    cli("export", "collected", "-o", "list.md")
    assert Path("list.md").read_text().count("— Ines Varga · ") == 5
    assert cli("links", "--format", "md").stdout == Path("list.md").read_text()


def test_a_list_with_no_url_fails(cli):
    assert cli("add", "-").returncode == 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on_where_it_stopped(site, cli, workspace, how):
    reached = threading.Event()

    def stall(request):
        site.pages["/3"] = hub(ON_BEES[3])
        reached.set()
        return site.hang(request)

    site.pages = {f"/{n}": hub(title) for n, title in enumerate(ON_BEES)} | {"/3": stall}
    workspace.add([site.url + path for path in site.pages])
    command = ["-m", "gleanery", "collect", "--topic", BEES, "--workers", "1", "--limit", "4"]
    with subprocess.Popen([sys.executable, *command]) as process:
        assert reached.wait(100)
        process.send_signal(how)
    assert process.returncode == (3 if how == signal.SIGINT else -9)
    assert workspace.collect_status()["sources"]["by_status"]["new"] == 2
    assert cli("resume").returncode == 0
    assert site.paths == ["/0", "/1", "/2", "/3", "/3"]
    assert {row["title"] for row in workspace.rows("collected")} == set(ON_BEES[:4])
