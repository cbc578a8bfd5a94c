import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from support.catalogue import path_of, serve_listing, titles
from support.processes import descendants, is_running
from support.scripted import serve_scripted
from support.site import Reply


def titles_in(path):
    return [json.loads(line)["title"] for line in Path(path).read_text("utf-8").splitlines()]


def stop_at(site, path, number, *arguments, meanwhile=lambda: None):
    """Scrape until the page is asked for, and then send the signal as a terminal would."""
    reached, page = threading.Event(), site.pages[path]
    site.pages[path] = lambda request: reached.set() or site.hang(request)
    command = [sys.executable, "-m", "gleanery", "scrape", *arguments, "-o", "rows.jsonl", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    ) as child:
        assert reached.wait(90)
        meanwhile()
        family = descendants(child.pid)
        os.killpg(child.pid, number)
        out, err = child.communicate(timeout=60)
    assert b"Traceback" not in err, err.decode()
    site.pages[path] = page
    return child.returncode, out and json.loads(out), family


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_rows_and_resumes_with_its_flags(site, cli, location, number):
    url = serve_listing(site, pages=6)
    flags = ("--db", location, "--items", "23", "--header", "X-Key: k")
    status, run, _ = stop_at(site, path_of(4), number, url, *flags)
    assert (status, run["stop_reason"], titles_in("rows.jsonl")) == (3, "interrupted", titles(15))
    site.requests.clear()
    done = cli("resume", "--db", location, "--json")
    assert (done.returncode, titles_in("rows.jsonl")) == (0, titles(23))
    assert json.loads(done.stdout)["runs"][0]["dataset_id"] == run["dataset_id"]
    assert (site.paths, site.requests[-1].headers["X-Key"]) == ([path_of(4), path_of(5)], "k")
    assert "nothing to resume" in cli("resume", "--db", location).stderr


def test_a_killed_run_resumes_at_once_from_its_last_commit(site, cli, location):
    url = serve_listing(site, pages=130, size=3)

    def leaves_a_live_run_alone():
        assert "nothing to resume" in cli("resume", "--db", location).stderr

    stop_at(
        site, path_of(120), signal.SIGKILL, url, "--db", location, meanwhile=leaves_a_live_run_alone
    )
    site.requests.clear()
    assert cli("resume", "--db", location).returncode == 0
    assert titles_in("rows.jsonl") == titles(390)
    assert path_of(10) not in site.paths


def test_a_run_stopped_during_recon_resumes(site, cli):
    status, run, _ = stop_at(site, path_of(2), signal.SIGINT, serve_listing(site))
    assert (status, run["items"]) == (3, 0)
    assert (cli("resume").returncode, titles_in("rows.jsonl")) == (0, titles(20))


def test_a_resumed_run_gets_a_new_session(site, cli):
    url = serve_listing(site)
    site.pages["/list"] = Reply(site.pages["/list"], headers={"Set-Cookie": "session=1"})
    stop_at(site, path_of(3), signal.SIGINT, url)
    cli("resume")
    assert site.requests[-1].headers["Cookie"] == "session=1"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_browser_run_leaves_no_process_and_replays(site, cli, chromium, number):
    url = serve_scripted(site, "button", pages=5, size=5)
    _, _, family = stop_at(site, "/batch/5", number, url, "--keep-duplicates")
    deadline = time.monotonic() + 30
    while any(map(is_running, family)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(is_running, family))
    assert (cli("resume").returncode, titles_in("rows.jsonl")) == (0, titles(25))
