import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.core.urls import resolve
from gleanery.core.urls.resources import find_resource

POST = "https://blog.example/a-post?id=7"
ESCAPED = quote(POST, safe="")


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


@pytest.mark.parametrize(
    "dressed",
    [
        f"{POST}&utm_source=x&fbclid=1#section",
        f"{POST}&ref=some-newsletter.com",
        f"{POST}#:~:text=a%20quote",
        f"https://www.google.com/url?q={ESCAPED}&sa=D",
        f"https://l.facebook.com/l.php?u={ESCAPED}&h=AT0",
        f"https://www.youtube.com/redirect?event=video_description&q={ESCAPED}",
        f"https://out.reddit.com/t3_1?url={ESCAPED}&token=1",
        f"https://eur01.safelinks.protection.outlook.com/?url={ESCAPED}&data=05",
        f"https://urldefense.com/v3/__{POST}__;!!abc$",
        f"https://a.r.us-east-1.awstrack.me/L0/{ESCAPED}/1/0100",
        f"https://click.mail.example/k1/{encoded(POST)}",
        f"https://substack.com/redirect/2/{encoded(json.dumps({'e': POST}))}.signature",
        f"https://href.li/?{POST}",
        f"https://news.example/out?to={quote(f'https://www.google.com/url?q={ESCAPED}', safe='')}",
    ],
)
def test_a_link_is_stored_without_its_tracking_or_wrapper(dressed):
    assert find_resource(dressed) == find_resource(POST)
    assert find_resource(dressed).url == POST


@pytest.mark.parametrize(
    ("form", "paper"),
    [
        ("http://arxiv.org/abs/2401.05566v3", "2401.05566"),
        ("https://arxiv.org/pdf/2401.05566v1.pdf#page=2", "2401.05566"),
        ("https://www.arxiv.org/html/2401.05566v2/", "2401.05566"),
        ("https://export.arxiv.org/abs/2401.05566?context=cs", "2401.05566"),
        ("https://doi.org/10.48550/arXiv.2401.05566", "2401.05566"),
        ("https://arxiv.org/pdf/hep-th/9711200v3", "hep-th/9711200"),
    ],
)
def test_every_form_of_an_arxiv_paper_is_its_abstract_page(form, paper):
    assert find_resource(form).url == f"https://arxiv.org/abs/{paper}"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://www.site.example/a/", "https://site.example/a"),
        ("https://site.example/a?x=1&y=2", "https://site.example/a?y=2&x=1"),
        ("https://site.example/%7Eada/caf%c3%a9", "https://site.example/~ada/café"),
        ("https://twitter.com/Ada/status/12?s=20", "https://x.com/i/status/12"),
        ("https://youtu.be/dQw4w9WgXcQ?si=1", "https://m.youtube.com/watch?v=dQw4w9WgXcQ&t=9"),
        ("https://dx.doi.org/10.1000/ABC", "https://doi.org/10.1000/abc"),
        ("https://openreview.net/pdf?id=Ab1", "https://openreview.net/forum?id=Ab1"),
        ("https://github.com/Ada/Tool.git", "https://github.com/ada/tool?tab=readme-ov-file"),
    ],
)
def test_two_addresses_of_one_resource_share_a_key(one, other):
    assert find_resource(one).key == find_resource(other).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://site.example/a?id=1", "https://site.example/a?id=2"),
        ("https://site.example/job?ref=4711", "https://site.example/job?ref=4712"),
        ("https://site.example/?s=bees", "https://site.example/?s=wasps"),
        ("https://site.example/A", "https://site.example/a"),
        ("https://site.example:8080/", "https://site.example:8081/"),
        ("https://app.example/#/one", "https://app.example/#/two"),
        ("https://arxiv.org/abs/2401.05566", "https://arxiv.org/abs/2401.0556"),
        ("https://youtube.com/watch?v=aaaaaaaaaaa", "https://youtube.com/watch?v=aaaaaaaaaaA"),
        (f"https://validator.example/check?url={ESCAPED}", POST),
        (f"https://web.archive.org/web/2020/{POST}", POST),
        ("https://www.google.com/url?q=javascript:alert(1)", "https://www.google.com/"),
    ],
)
def test_different_resources_stay_apart(one, other):
    assert find_resource(one).key != find_resource(other).key


@given(st.lists(st.sampled_from([*"/?&=#%é", "url", "out", "aHR0c", "utm_a", ESCAPED, "%2"])))
def test_an_address_that_has_been_cleaned_stays_as_it_is(parts):
    resource = find_resource(resolve(POST, "https://l.site.example/" + "".join(parts)))
    assert find_resource(resource.url) == resource


@pytest.mark.parametrize(
    "forms",
    [
        "doi.org/10.1111/AB.12 a.example/doi/full/10.1111/ab.12 a.example/doi/pdf/10.1111/ab.12",
        "doi.org/10.1101/20.01.7 biorxiv.org/content/10.1101/20.01.7v2.full.pdf",
        "doi.org/10.1038/s41-1 nature.com/articles/s41-1 nature.com/articles/s41-1.pdf",
        "pubmed.ncbi.nlm.nih.gov/123/ www.ncbi.nlm.nih.gov/pubmed/123",
        f"docs.google.com/document/d/{'a' * 30}/edit docs.google.com/document/d/{'a' * 30}/view",
        "a.example/1?x=2&y=3 ezproxy.uni.example/login?url=https://a.example/1?x=2&y=3",
    ],
)
def test_the_addresses_of_one_paper_or_document_share_a_key(forms):
    assert len({find_resource(f"https://{form}").key for form in forms.split()}) == 1


@pytest.mark.parametrize("tail", ["#!topic/bees", "#/bees", "?src=report.docx"])
def test_what_names_a_view_or_a_file_is_kept(tail):
    assert find_resource(f"https://site.example/{tail}").url == f"https://site.example/{tail}"


def test_a_site_named_like_a_redirector_is_none():
    url = "https://go.co.uk/plan?url=https://example.org/a"
    assert find_resource(url).url == url
