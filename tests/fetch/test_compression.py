import gzip
import json
import zlib
from contextlib import closing

import brotli
import pytest
from support.catalogue import path_of, serve_listing
from support.scripted import serve_scripted
from support.site import Reply, in_turn

from gleanery.core.errors import FetchError
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.browser.traffic import is_cut_data
from gleanery.fetch.compression import decompress, zstd
from gleanery.fetch.fetcher import RequestFilter

PAGE = b"<html>" + b"".join(b"<p>Item %d" % (number**3) for number in range(400)) + b"</html>"
CODINGS = [
    ("gzip", gzip.compress),
    ("X-Gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-zlib.MAX_WBITS)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
    ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
]
each_coding = pytest.mark.parametrize(("coding", "compress"), CODINGS)


@each_coding
def test_only_the_whole_stream_is_whole(coding, compress):
    stream = compress(PAGE)
    assert decompress(stream, coding, len(PAGE)) == (PAGE, True)
    assert not any(decompress(stream[:end], coding, 10**6).is_whole for end in range(len(stream)))


@each_coding
def test_decompression_stops_just_past_the_limit(coding, compress):
    assert decompress(compress(b" " * 5_000_000), coding, 100_000) == (b" " * 100_001, False)


@pytest.mark.parametrize(("coding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_streams_in_a_row_are_joined_and_junk_after_them_is_ignored(coding, compress):
    both = compress(b"one ") + compress(b"two")
    assert decompress(both + b"\r\n", coding, 100) == (b"one two", True)
    assert not decompress(both[:-2], coding, 100).is_whole


@each_coding
def test_a_cut_reply_is_fetched_again_and_then_fails(site, fetcher, coding, compress):
    stream, headers = compress(PAGE), {"Content-Encoding": coding}
    cut = Reply(stream[: len(stream) // 2], headers=headers)
    site.pages |= {"/once": in_turn(cut, Reply(stream, headers=headers)), "/always": cut}
    assert fetcher().get(site.url + "/once").body == PAGE
    with pytest.raises(FetchError, match=r"broke off.*after 3 attempts"):
        fetcher().get(site.url + "/always")


def test_a_cut_reply_in_well_formed_chunks_fails_too(site, fetcher):
    half = gzip.compress(PAGE)[:900]
    headers = {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked", "Content-Length": None}
    site.pages["/"] = Reply(b"%x\r\n%s\r\n0\r\n\r\n" % (len(half), half), headers=headers)
    with pytest.raises(FetchError, match="broke off"):
        fetcher().get(site.url + "/")


def test_a_mislabelled_or_empty_reply_is_still_read(site, fetcher):
    vague = {"Content-Encoding": "gzip", "Content-Type": "text/plain"}
    site.pages["/old"] = Reply(status=301, headers={"Content-Encoding": "gzip", "Location": "/new"})
    site.pages["/new"] = Reply(gzip.compress(PAGE), headers=vague)
    site.pages["/plain"] = Reply(PAGE, headers={"Content-Encoding": "UTF-8"})
    run = fetcher()
    for path in ("/old", "/plain"):
        answer = run.submit(site.url + path, wanted=RequestFilter(only_html=True))
        assert run.wait(answer).body == PAGE


def test_a_listing_with_a_cut_page_is_incomplete(site, scrape):
    url = serve_listing(site)
    stream = gzip.compress(site.pages[path_of(3)].encode())
    site.pages[path_of(3)] = Reply(stream[:-60], headers={"Content-Encoding": "gzip"})
    run, _ = scrape(url)
    assert not run.complete
    assert "broke off" in " ".join(run.warnings)


def test_the_browser_loads_a_cut_page_again_and_then_fails(site, fetcher, chromium):
    html, headers = PAGE.replace(b"<html>", b"<html><div>"), {"Content-Encoding": "gzip"}
    cut = Reply(gzip.compress(html)[:900], headers=headers)
    site.pages |= {"/once": in_turn(cut, Reply(html)), "/always": cut}
    with closing(Browser(fetcher())) as browser:
        browser.open(site.url + "/once")
        assert browser.snapshot().html.count("<p>") == 400
        with pytest.raises(FetchError, match=r"broke off.*after 3 attempts"):
            browser.open(site.url + "/always")


def test_a_cut_batch_is_not_the_end_of_a_scrolled_listing(site, scrape, chromium):
    url = serve_scripted(site, "scroll")
    stream = gzip.compress(site.pages["/batch/3"].encode())
    site.pages["/batch/3"] = Reply(stream[:-60], headers={"Content-Encoding": "gzip"})
    run, _ = scrape(url, attempts=1)
    assert (run.complete, run.items, "broke off" in " ".join(run.warnings)) == (False, 24, True)


def test_json_is_seen_to_be_cut_wherever_it_stops():
    text = json.dumps({"items": [{"name": 'É "a"', "price": -1.5e-9, "sold": False, "by": None}]})
    assert [end for end in range(2, len(text) + 1) if not is_cut_data(text[:end])] == [len(text)]


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        ("<li>One</li><li>Tw", True),
        ("<tr><td>One</td></tr><tr><td cla", True),
        ("<div><h3>One</h3><p>12", True),
        ("<li>One<li>Two", False),
        ("<div><div>Sloppy</div><script>a < b</script><!-- end -->", False),
        ("<li>One</li> and more", False),
        ('{"a": 1}\n{"a": 2}\n', False),
        ('[{a: 1}, "not JSON"]', False),
        ("", False),
    ],
)
def test_which_other_data_is_cut(text, is_cut):
    assert is_cut_data(text) == is_cut
