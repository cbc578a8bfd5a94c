"""Input far beyond each limit, given to a command that has little memory and processor time."""

import re
import resource
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pytest
from support.processes import until
from support.server import Client
from support.site import Reply, redirect

from gleanery.core import limits

MEGABYTE, MEMORY, SECONDS = 2**20, 900 * 2**20, 60


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


@pytest.fixture(autouse=True)
def few_threads(monkeypatch):
    """Or the cap would have to grow with the number of cores."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")


def refusal(*arguments, stdin=subprocess.DEVNULL):
    command = [sys.executable, "-m", "gleanery", *map(str, arguments)]
    done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, preexec_fn=capped)
    assert (done.returncode in (1, 2, 3), "Traceback" in done.stderr) == (True, False), done.stderr
    return done.stdout + done.stderr


def gzip_of_two_gigabytes():
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(b" " * MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + (packer.compress(b" " * MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH)) * 2048


def as_data(text):
    return Reply(text, headers={"Content-Type": "application/json"})


PAGES = {
    "25 MB": lambda: Reply(gzip_of_two_gigabytes(), headers={"Content-Encoding": "gzip"}),
    "2,000 levels": lambda: "<div>" * 4_000_000,
    "500,000 elements": lambda: "<i></i>" * 3_000_000,
    "2,000 attributes": lambda: "<p " + " ".join(f"a{n}" for n in range(2_000_000)) + ">",
    "100 levels": lambda: as_data("[" * 1_000_000),
    "2,000,000 values": lambda: as_data("[" + "{}," * 8_000_000 + "{}]"),
    "10 MB": lambda: "<rss><channel>" + "<item><title>A</title></item>" * 800_000,
    "10 times": lambda: redirect("/again"),
}


@pytest.mark.parametrize("limit", PAGES)
def test_a_page(site, limit):
    site.pages["/robots.txt"], site.fallback = Reply(status=404), PAGES[limit]()
    assert f"limit of {limit}" in refusal("scrape", site.url)


@pytest.mark.parametrize(
    ("limit", "entries"),
    [("2,000 levels", "<div>" * 400_000), ("500,000 elements", "<a></a>" * 1_000_000)],
    ids=["deep", "wide"],
)
def test_a_feed(site, limit, entries):
    site.pages["/robots.txt"], site.fallback = Reply(status=404), f"<rss><channel>{entries}"
    assert f"limit of {limit}" in refusal("scrape", site.url)


def test_a_feed_whose_entities_would_fill_the_memory(site):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>'
    site.pages["/"] = f"{doctype}<rss><channel><item><title>&e12;</title></item></channel></rss>"
    command = [sys.executable, "-m", "gleanery", "scrape", site.url]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert (done.returncode in (0, 1), "Traceback" in done.stderr) == (True, False)
    assert len(done.stdout) < 1000


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("dedupe huge.csv -o out.csv", "250 MB"),
        ("import huge.csv --as artists", "250 MB"),
        ("add huge.txt", "50 MB"),
        ("scrape huge.html", "25 MB"),
        ("classify --taxonomy huge.txt", "1 MB"),
        ("classify --taxonomy huge.csv", "1 MB"),
        ("recipes import huge.toml", "1,000,000 bytes"),
        ("types add huge.toml", "1,000,000 bytes"),
    ],
)
def test_a_file_of_four_gigabytes(command, limit):
    with Path(re.search(r"huge\.\w+", command)[0]).open("wb") as file:
        file.truncate(4096 * MEGABYTE)
    assert limit in refusal(*command.split())


def test_standard_input_that_never_ends():
    with Path("/dev/zero").open("rb") as endless:
        assert "limit of 50 MB" in refusal("add", "-", stdin=endless)


TABLES = {
    "2,000,000 rows": lambda: "name\n" + "a\n" * 30_000_000,
    "2,000 columns": lambda: "a," * 20_000_000,
    "30,000,000 cells": lambda: ("a," * 999 + "a\n") * 60_000,
}


@pytest.mark.parametrize("limit", TABLES)
def test_a_table(limit):
    Path("table.csv").write_text(TABLES[limit]())
    assert f"limit of {limit}" in refusal("dedupe", "table.csv", "-o", "out.csv")


def test_a_workbook_that_unpacks_to_more_than_a_gigabyte():
    openpyxl.Workbook().save("book.xlsx")
    with (
        zipfile.ZipFile("book.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w") as strings,
    ):
        for _ in range(1100):
            strings.write(b" " * MEGABYTE)
    assert "1,000 MB" in refusal("dedupe", "book.xlsx", "-o", "out.csv")


def test_a_request_of_two_gigabytes():
    command = [sys.executable, "-m", "gleanery", "serve", "--port", "0"]
    with Path("log").open("w") as log:
        server = subprocess.Popen(command, stderr=log, preexec_fn=capped)
    try:
        url = until(lambda: re.search(r"http://[\d.:]+", Path("log").read_text()))[0]
        with Client(url) as client:
            body = (b" " * MEGABYTE for _ in range(2048))
            answer = client.post("/api/recipes", content=body)
            assert (answer.status_code, "10 MB" in answer.text) == (413, True)
            assert client.get("/api/recipes").status_code == 200
    finally:
        server.terminate()
        server.wait()


def test_the_docs_state_every_limit():
    table = (Path(__file__).parents[2] / "docs/reference/limits.md").read_text("utf-8")
    stated = set(re.findall(r"\d[\d,]*\d|\d", table))
    numbers = {
        n: v for n, v in vars(limits).items() if isinstance(v, int) and n != "MAX_PAGE_BYTES"
    }
    assert [name for name, value in numbers.items() if f"{value:,}" not in stated] == []
