import base64

import pytest
from support.catalogue import card, page, titles

from gleanery import read_listing
from gleanery.html.document import Document

URL = "https://shop.example/list"


def text(body, style=""):
    document = Document(page(f"<div id=it>{body}</div>", f"<style>{style}</style>"), URL)
    return document.tree.elements_of(document.select("#it"))[0].text


def priced(cell, style=""):
    rows = "".join(
        f"<tr><td>{title}</td><td>{cell(n)}</td></tr>" for n, title in enumerate(titles(8))
    )
    table = f"<table><tr><th>Title</th><th>Price</th></tr>{rows}</table>"
    return read_listing(page(table, f"<style>{style}</style>"), URL).items


@pytest.mark.parametrize(
    ("attributes", "style"),
    [
        ('style="display: none"', ""),
        ("hidden", ""),
        ('class="d-none"', ""),
        ('class="sortkey"', ""),
        ('class="block md:hidden"', ""),
        ('class="k"', ".k { display: none }"),
        ('class="k"', "/* .k {} */ a, td > .k{color:red;visibility:hidden !important}"),
        (
            "data-key",
            "@import 'a.css'; @media screen and (min-width:40em){[data-key]{display:none}}",
        ),
        ('class="k"', "span { display: inline } .k { display: none } ::-moz-x { display: none }"),
        ('class="k"', ".k { position: absolute; left: -9999px }"),
        ('style="font-size:0"', ""),
        ('style="opacity: 0"', ""),
    ],
)
def test_a_hidden_sort_key_is_neither_part_of_a_value_nor_a_column(attributes, style):
    rows = priced(lambda n: f"<span {attributes}>{n:06}25000</span>${n + 31},250", style)
    assert rows[2] == {"title": titles(8)[2], "price": 33250, "currency": "USD"}


@pytest.mark.parametrize(
    ("attributes", "style"),
    [
        ('class="k"', "@media print { .k { display: none } }"),
        ('class="k"', "@media (max-width: 600px) { .k { display: none } }"),
        ('class="k on"', ".k.on { display: inline } .k { display: none }"),
        ('class="k" style="display:inline"', ".k { display: none }"),
        ('class="k"', ".k::after, .k:hover, .other .k { display: none }"),
        ('class="hidden md:inline"', ""),
        ('class="d-none d-lg-inline"', ""),
        ('class="hidden-xs"', ""),
        ('class="k"', ".k { opacity: 0; transition: opacity 1s }"),
    ],
)
def test_text_that_shows_on_a_desktop_screen_is_read(attributes, style):
    assert text(f"Oil <span {attributes}>on linen</span>", style) == "Oil on linen"


def test_a_hidden_twin_or_a_hidden_value_is_passed_over():
    def cell(n):
        decoy = '<b class="price old">$1</b>' * (n % 2)
        return f'{decoy}<b class="price{" old" * (n == 4)}">${n + 10}</b>'

    rows = priced(cell, ".old { display: none }")
    assert [row["price"] for row in rows] == [10, 11, 12, 13, None, 15, 16, 17]


def test_a_hidden_field_is_no_column_but_a_panel_that_opens_is():
    def item(n):
        extra = (
            f'<p class="ref">R{n}x</p><p class="collapse note">Shown at the fair of {1990 + n}</p>'
        )
        return card(n).replace("</div>", f"{extra}</div>")

    style = "<style>.ref, .collapse { display: none }</style>"
    values = read_listing(page("".join(map(item, range(8))), style), URL).items[1].values()
    assert "Shown at the fair of 1991" in values and "R1x" not in values


@pytest.mark.parametrize(("script", "count"), [("", 7), ("<script>showMore()</script>", 8)])
def test_a_hidden_item_counts_only_if_something_can_show_it(script, count):
    items = [card(n) for n in range(8)]
    items[3] = items[3].replace("height:90px", "display:none")
    assert len(read_listing(page("".join(items) + script), URL).items) == count


def cloudflare(address):
    return "2a" + bytes(byte ^ 0x2A for byte in address.encode()).hex()


def b64(word):
    return base64.b64encode(word.encode()).decode()


ADDRESS = "ana.ruiz@example.org"


@pytest.mark.parametrize(
    "written",
    [
        f'<a href="/cdn-cgi/l/email-protection" class="__cf_email__" '
        f'data-cfemail="{cloudflare(ADDRESS)}">[email&#160;protected]</a>',
        "ana.ruiz [at] example [dot] org",
        "ana(punkt)ruiz(ät)example.org",
        "ana dot ruiz at example dot org",
        '<span class="u">ana.ruiz</span> [at] <span class="d">example.org</span>',
        'ana.ruiz@<span style="display:none">nospam.</span>example.org',
        f'<span style="unicode-bidi:bidi-override;direction:rtl">{ADDRESS[::-1]}</span>',
        '<span data-user="ana.ruiz" data-domain="example.org"></span>',
        f'<joomla-hidden-mail is-link="1" first="{b64("ana.ruiz")}" last="{b64("example.org")}" '
        f'text="{b64(ADDRESS)}">This address is protected.</joomla-hidden-mail>',
        "<span id=\"cloak1f\">This address is protected.</span><script>var addy1f = '&#97;na.ruiz'"
        " + '&#64;'; addy1f = addy1f + 'example' + '&#46;' + 'org';</script>",
    ],
)
def test_a_disguised_address_is_restored(written):
    assert text(f"Mail: {written}") == f"Mail: {ADDRESS}"


@pytest.mark.parametrize(
    "attributes",
    [
        f'href="/cdn-cgi/l/email-protection#{cloudflare("foo@bar.org")}"',
        'href="#" data-mailto-token="ocknvq,hqqBdct0qti" data-mailto-vector="2"',
        'href="javascript:linkTo_UnCryptMailto(%27ocknvq%2ChqqBdct0qti%27);"',
        'href="znvygb:sbb@one.bet"',
        'href="mailto:foo(at)bar.org"',
    ],
)
def test_a_disguised_link_is_restored(attributes):
    link = Document(page(f"<a {attributes}>Write</a>"), URL).select("main a")[0]
    assert link.attributes["href"] == "mailto:foo@bar.org"


@pytest.mark.parametrize(
    "written",
    ["Meet (at) the gate. Then lunch", "We look at polka dot dresses", "Live [at] Pier 9"],
)
def test_prose_is_no_address(written):
    assert text(written) == written


def test_a_name_with_a_dot_is_no_domain():
    for written in ("Jazz (at) St.Mary", "JAZZ [AT] ST.MARY", "Tea (at) Mt.Ed"):
        assert text(written) == written
    for domain in ("Casa.Org", "CASA.DE", "Casa.berlin"):
        assert text(f"Ana (at) {domain}") == f"Ana@{domain}"


def test_a_restored_address_stays_text():
    written = f'<span data-cfemail="{cloudflare("<b>a@b.org")}">x</span>'
    assert text(f'{written} <span data-cfemail="2">y</span>') == "<b>a@b.org y"
