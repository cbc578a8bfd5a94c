import json
import signal
import subprocess
import sys
import threading

import pytest
from support.venue import marked, page


def test_a_crawl_reports_its_pages_entities_and_failures(site, cli):
    site.pages = {"/": page("Home", "", "/a", "/dead"), "/a": marked("Night Swim")}
    done = cli("crawl", site.url, "--json")
    facts = json.loads(done.stdout)
    assert (done.returncode, facts["status"], facts["pages"]) == (0, "completed", 2)
    assert "Entities: events 1." in done.stderr
    assert facts["job_id"] in cli("crawls").stdout
    assert "events 1" in cli("crawls", "pages").stdout
    assert "404" in cli("crawls", "failures").stdout
    assert cli("crawls", "page", f"{site.url}/a").stdout.startswith("# Night Swim")
    site.pages["/dead"] = marked("Dawn Chorus")
    assert "Entities: events 2." in cli("crawls", "retry").stderr
    assert "Entities: events 2." in cli("extract", "--again").stderr


def test_the_list_of_crawls_gives_the_hints_of_the_command_line(site, cli, workspace):
    site.pages = {"/": page("Home", "", "/dead")}
    workspace.crawl(site.url)
    (crawl,) = json.loads(cli("crawls", "--json").stdout)["items"]
    (notice,) = [one for one in crawl["notices"] if one["code"] == "pages_failed"]
    assert "gleanery crawls" in notice["hint"]
    assert f"{notice['message']} {notice['hint']}" in crawl["warnings"]


def test_exit_statuses_tell_failure_from_wrong_usage(site, cli):
    assert cli("crawl", site.url).returncode == 1
    assert cli("crawl", site.url, "--max-pages", "0").returncode == 2
    assert "no crawl" in cli("extract", "job_nothing").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_crawl_that_is_cut_short_is_resumed_whole(site, cli, workspace, number):
    reached = threading.Event()

    def stall(request):
        reached.set()
        return site.hang(request)

    site.pages = {f"/{n}": marked(f"Act {n}", "2031-03-04", f"/{(n + 1) % 8}") for n in range(8)}
    whole, site.pages["/5"] = site.pages["/5"], stall
    command = [sys.executable, "-m", "gleanery", "crawl", f"{site.url}/0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.send_signal(number)
        assert process.wait(60) == (3 if number == signal.SIGINT else -number)
    site.pages["/5"] = whole
    assert cli("resume").returncode == 0
    titles = sorted(event["title"] for event in workspace.entities("events"))
    assert titles == [f"Act {n}" for n in range(8)]
