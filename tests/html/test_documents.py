import pytest
from support.catalogue import cards, page

from gleanery import GleaneryError, read_listing
from gleanery.html.document import Document

URL = "https://example.org/a/list"
TEXTS = {
    "cp1252": "Le café de l’été coûte 3 € à Besançon, où l’on dîne très tôt le soir.",
    "cp1250": "Zażółć gęślą jaźń: wystawa młodych artystów będzie otwarta przez cały miesiąc.",
    "cp1251": "Выставка молодых художников открыта каждый день до позднего вечера.",
    "koi8-r": "Выставка молодых художников открыта каждый день до позднего вечера.",
    "shift_jis": "若い芸術家たちの展覧会は、毎日夜遅くまで開いています。",
    "gbk": "青年艺术家的展览每天开放到深夜，欢迎大家前来参观。",
    "euc-kr": "젊은 예술가들의 전시회는 매일 밤늦게까지 열려 있습니다.",
    "utf-8": "Żuraw, 京都 and İzmir",
    "utf-16": "Żuraw, 京都 and İzmir",
}


def text_of(encoding, header=None, meta=None):
    html = f'<meta charset="{meta}">' * bool(meta) + f"<p>{TEXTS[encoding]}</p>"
    return Document(html.encode(encoding), URL, encoding=header).select("p")[0].text()


@pytest.mark.parametrize("encoding", TEXTS)
@pytest.mark.parametrize(
    "declare",
    [
        lambda right: {"header": right},
        lambda right: {"meta": right},
        lambda right: {},
        lambda right: {"header": "no-such-thing"},
    ],
    ids=["header", "meta", "nowhere", "nonsense"],
)
def test_text_is_read_rightly_however_its_encoding_is_declared(encoding, declare):
    assert text_of(encoding, **declare(encoding)) == TEXTS[encoding]


def test_the_header_outranks_the_meta_tag():
    assert text_of("koi8-r", header="koi8-r", meta="cp1251") == TEXTS["koi8-r"]


def test_stray_utf_8_does_not_spoil_a_page_in_a_code_page():
    body = "<p>Brücke über Köln</p>".encode("cp1252") + "<!-- \ufffd -->".encode()
    assert Document(body, URL, encoding="iso-8859-1").select("p")[0].text() == "Brücke über Köln"


def test_one_bad_byte_does_not_spoil_a_utf_8_page():
    body = "<p>Żółć, 京都, café</p>".encode() + b"<p>\xe9</p>"
    assert Document(body, URL, encoding="utf-8").select("p")[0].text() == "Żółć, 京都, café"


def test_xhtml_may_close_any_tag_in_itself():
    html = '<?xml version="1.0"?>' + page(f"<div/><textarea/>{cards(1, 5)}", '<script src="a.js"/>')
    assert len(read_listing(html.encode(), URL).items) == 5


def test_links_start_from_the_base():
    html = page(cards(1, 5).replace('"/works', '"works'), '<base href="/shop/">')
    assert read_listing(html, URL).items[0]["link"] == "https://example.org/shop/works/1"


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        ("x" * (25 * 2**20 + 1), "25 MB"),
        ("<div>" * 200_000, "2,000 levels"),
        ("<ul><li>" * 200_000, "2,000 levels"),
        ("<div/></x>" * 200_000, "2,000 levels"),
        ("<br>" * 600_000, "500,000 elements"),
        ("".join(f"<p><b id={n}>x" for n in range(20_000)), "500,000 elements"),
        ("<p " + " ".join(f"a{n}" for n in range(100_000)) + ">", "2,000 attributes"),
    ],
    ids=["size", "divs", "lists", "false ends", "elements", "reopened tags", "attributes"],
)
def test_a_page_beyond_a_limit_is_refused_by_name(html, limit):
    with pytest.raises(GleaneryError, match=f"limit of {limit}"):
        read_listing(html, URL)


def test_sloppy_and_deep_pages_within_the_limits_are_read():
    rows = "".join(
        f"<tr><td><font size=2><a href=/{n}>Work number {n}<td><p>${n}" for n in range(3000)
    )
    assert len(read_listing(f"<table>{rows}", URL).items) == 3000
    assert len(read_listing("<div>" * 1900 + cards(1, 5), URL).items) == 5
