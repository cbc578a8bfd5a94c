import socket
import subprocess
import sys

import pytest
from support import hubs
from support.processes import until
from support.venue import page, paths

from gleanery import Workspace
from gleanery.crawl import parser
from gleanery.crawl.parser import ParserProcess
from gleanery.jobs.liveness import may_be_alive

COLUMNS = ("url", "title", "md", "html", "content_hash")


@pytest.fixture
def answers(site, monkeypatch):
    """What parser processes answer, in a crawl that starts them at once."""
    site.pages = {f"/{n}": page(f"Room {n}", f"<p>Très <b>{n}</b></p>", "/") for n in range(40)}
    site.pages["/deep"] = "<div>" * 5000
    site.pages["/"] = page("Hall", "", *site.pages)
    given, parse = [], ParserProcess.parse

    def noting(process, pages):
        given.extend(found := parse(process, pages))
        return found

    monkeypatch.setattr(ParserProcess, "parse", noting)
    monkeypatch.setattr(parser, "_THREADS", 2)
    monkeypatch.setattr(parser, "_BACKLOG_WORTH_A_PROCESS", 0)
    return given


def crawled(site, name):
    with Workspace.open(name) as workspace:
        crawl = workspace.crawl(site.url, concurrency=8, extract=False)
        pages = [[row[column] for column in COLUMNS] for row in hubs.stored(workspace, "pages")]
        return pages, paths(workspace, crawl, "failed")


def test_processes_store_what_threads_do(site, answers, monkeypatch):
    pages, failures = crawled(site, "processes.db")
    assert (len(pages), len(answers), answers.count(None)) == (41, 42, 1)
    assert "limit of 2,000 levels" in failures["/deep"]
    monkeypatch.setattr(parser, "_THREADS", 1)
    assert crawled(site, "threads.db") == (pages, failures)
    assert len(answers) == 42


@pytest.mark.parametrize("program", ["/bin/false", "/no/such/python"])
def test_a_crawl_goes_on_without_them_and_says_so(site, answers, monkeypatch, caplog, program):
    monkeypatch.setattr(sys, "executable", program)
    assert (len(crawled(site, "alone.db")[0]), answers) == (41, [])
    assert "without one of its parser processes" in caplog.text


def test_one_does_not_outlive_a_crawl_that_is_killed():
    script = f"""from {ParserProcess.__module__} import ParserProcess
print((reader := ParserProcess())._process.pid, flush=True); input()"""
    piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **piped) as crawl:
        reader = f"{int(crawl.stdout.readline())}@{socket.gethostname()}"
        assert may_be_alive(reader)
        crawl.kill()
    until(lambda: not may_be_alive(reader))
