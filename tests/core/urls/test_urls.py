import pytest

from gleanery import UsageError
from gleanery.core.urls import canonical_url, origin, page_key, split_host, web_url


def test_spellings_of_one_page_share_a_canonical_url():
    spellings = [
        "https://Example.org:443/a/../list?b=2&a=1#top",
        "https://user:secret@example.org/list?a=1&utm_source=mail&b=2&fbclid=x",
    ]
    assert {canonical_url(url) for url in spellings} == {"https://example.org/list?a=1&b=2"}


def test_queries_and_app_routes_tell_pages_apart():
    urls = [f"https://example.org/{end}" for end in ("?q=a", "?q=b", "#/a", "#/b", "")]
    assert len({canonical_url(url) for url in urls}) == 5


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.org/a b ", "https://example.org/a%20b"),
        ("localhost:8000/list", "http://localhost:8000/list"),
        ("münchen.example", "https://xn--mnchen-3ya.example/"),
    ],
)
def test_a_typed_url_is_completed(typed, url):
    assert web_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "ftp://example.org/", "javascript:alert(1)", "http://", "a b"]
)
def test_what_is_no_web_url_is_refused(typed):
    with pytest.raises(UsageError, match="not an http or https URL"):
        web_url(typed)


def test_an_origins_twins_never_step_down_to_http_or_to_another_port():
    twins = {str(twin) for twin in origin("https://www.example.org/x").twins()}
    assert twins == {"https://example.org", "https://www.example.org"}
    assert origin("https://example.org/") in origin("http://example.org/").twins()
    assert origin("http://example.org:81/") not in origin("http://example.org/").twins()


def test_a_page_key_ignores_the_scheme_www_and_a_final_slash():
    urls = ["http://www.example.org/a/?b=/", "https://example.org/a?b=/&utm_source=x#top"]
    assert {page_key(url) for url in urls} == {"example.org/a?b=/"}
    assert page_key(urls[0], keep_slash=True) == "example.org/a/?b=/"


@pytest.mark.parametrize(
    ("host", "parts"),
    [
        ("a.shop.example.co.uk", ("a.shop", "example.co.uk")),
        ("example.org", ("", "example.org")),
        ("127.0.0.1", ("", "127.0.0.1")),
        ("localhost", ("", "localhost")),
        ("", ("", "")),
    ],
)
def test_a_host_splits_before_its_registrable_domain(host, parts):
    assert split_host(host) == parts
