import pytest
from support.catalogue import cards, page

from gleanery.extract.listing.analysis import find_remaining_totals
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.html.document import Document

SITE = "https://example.org"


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
