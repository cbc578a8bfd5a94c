import pytest
from support.catalogue import card, cards, page

from gleanery import read_listing
from gleanery.extract.listing.analysis import find_remaining_totals
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.html.document import Document

SITE = "https://example.org"


def next_url(pager, path="/list?page=2", head=""):
    found = read_listing(page(f"<div>{cards(1, 10)}</div>{pager}", head), SITE + path).next_url
    return found and found.removeprefix(SITE)


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="?page=1">Previous</a> <a href="?page=3">Next</a>',
        '<a href="?page=3">Nächste Seite</a>',
        '<a href="?page=3">Следующая →</a>',
        '<a href="?page=3">下一页</a>',
        '<a href="?page=3">अगला</a>',
        '<a href="?page=1" rel="prev"></a><a href="?page=3" rel="next"></a>',
        '<a href="?page=3" aria-label="Go to next page"><svg></svg></a>',
        '<a href="?page=3"><img src="/r.gif" alt="suivant"></a>',
        '<a href="?page=3">← Older posts</a> <a href="?page=1">Newer posts →</a>',
        '<a href="?page=3">Load more</a>',
        '<a href="?page=3"><i></i><span class="sr-only">Next</span></a>',
        '<p>Page 2 / 9 <a href="?page=3">›</a> <a href="?page=9">»</a></p>',
        '<p><a href="?page=1">1</a> <b>2</b> <a href="?page=3">3</a> … <a href="?page=9">9</a></p>',
        '<ul><li><a href="?page=1">1</a><li class="active"><a href="?page=2">2</a><li>'
        '<a href="?page=3">3</a></ul>',
    ],
)
def test_the_next_page_is_found(pager):
    assert next_url(pager) == "/list?page=3"


def test_a_page_number_in_the_head_is_enough_but_a_next_article_is_not():
    assert next_url("", head='<link rel="next" href="?page=3">') == "/list?page=3"
    assert next_url("", head='<link rel="next" href="/how-we-frame">') is None


@pytest.mark.parametrize(
    "pager",
    [
        "",
        '<p class="pager"><a href="?page=1">1</a> <b>2</b> <span>Next</span></p>',
        '<ul class="pagination"><li><a href="?page=1">‹</a><li class="disabled">'
        '<a href="?page=3">Next</a></ul>',
        '<a href="/how-we-frame" rel="next">Next article</a>',
        '<a href="/delivery">Next day delivery</a> <a href="/about">Read more</a>',
        '<div class="carousel"><a class="next" href="/banner">›</a></div>',
        '<p>Show <b>10</b> <a href="?size=20">20</a> <a href="?size=50">50</a></p>',
        '<p><b>2024</b> <a href="/2025">2025</a> <a href="/2026">2026</a></p>',
    ],
)
def test_what_leads_to_no_next_page_is_passed_over(pager):
    assert next_url(pager) is None


def test_the_pages_of_one_item_are_not_the_listings():
    own = (
        '<span class="pages">'
        '<b>1</b> <a href="/t?page=2">2</a> <a href="/t?page=2">Next</a></span></div>'
    )
    html = page("".join(card(n).removesuffix("</div>") + own for n in range(1, 9)))
    assert read_listing(html, SITE + "/list").next_url is None


def totals(caption, path="/list"):
    document = Document(page(f"{caption}<div>{cards(1, 10)}</div>"), SITE + path)
    rows = extract(document, ListPlan(".card", (Field(name="title", selector="h3"),)))
    stated = find_remaining_totals(document, rows)
    return stated.items, stated.pages


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("<p>Showing 1 to 10 of 1,163 entries</p>", (1163, None)),
        ("<p>Ergebnisse <b>1</b>–<b>10</b> von <b>1.163</b></p>", (1163, None)),
        ("<p>Showing 21-30 of 163</p>", (143, None)),
        ("<p>Showing 10 of 163 works</p>", (163, None)),
        ("<h2>163 results for “ink”</h2>", (163, None)),
        ('<p class="total">163 paintings</p>', (163, None)),
        ("<p>163 works</p>", (163, None)),
        ("<p>Total: 163</p><p>Page 1 of 17</p>", (163, 17)),
        ("<p>共 163 筆</p>", (163, None)),
        ("<p>Menampilkan 1 sampai 10 dari 163 entri</p>", (163, None)),
        ("<p>163件中 1〜10件を表示</p>", (163, None)),
        ('<p><b>1</b> to <b>10</b> of <b>163</b> | <a href="/csv">Export</a></p>', (163, None)),
        ('<p class="pager"><b>1</b> <a href="?p=2">2</a> 163 works</p>', (163, None)),
        ('<p class="pager"><a href="?p=0">Back</a> <b>1</b> 163 works</p>', (163, None)),
        ("<p>1–10 March 2027</p>", (None, None)),
        ("<p>Buy 1 to 10 for $163</p>", (None, None)),
        ("<p>About 1,200 results</p>", (None, None)),
        ("<p>1-10 of 1,000+ results</p>", (None, None)),
        ("<p>50 items per page</p>", (None, None)),
        ("<p>Cart: 30 items</p>", (None, None)),
        ("<h1>Election 2024 results</h1>", (None, None)),
        ("<p>Buy 20 items and get free shipping</p>", (None, None)),
        ("<p>We found 163 results</p>", (163, None)),
        ("<h2>100 years</h2>", (None, None)),
        ('<a href="/all">900 products</a>', (None, None)),
    ],
)
def test_only_an_exact_total_of_this_list_counts(caption, expected):
    assert totals(caption) == expected


def test_a_total_of_all_pages_is_not_held_against_a_start_on_a_later_one():
    assert totals("<p>163 results</p>", "/list?page=5") == (None, None)
