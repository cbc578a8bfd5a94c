import pytest
from support.catalogue import card, cards, page

from gleanery import read_listing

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
