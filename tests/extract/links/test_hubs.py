import json

import pytest
from support.hubs import ON_BEES, hub

from gleanery.extract.links.feeds import is_feed, read_feed
from gleanery.extract.links.hub import read_feed_hub, read_page_hub
from gleanery.extract.links.lines import markdown_to_document
from gleanery.html.document import Document

PAGE = "https://hub.example/issues/12"
TO = 'href="https://works.example/a"'


def read(html, url=PAGE):
    return read_page_hub(Document(html, url), url)


@pytest.mark.parametrize(
    ("html", "text", "context"),
    [
        (
            f"<p>It rained. Dr. Ruiz et al. wrote <a {TO}>a <b>fine</b>\n study</a> of e.g. U.S. "
            "hives. Then it cleared.</p>",
            "a fine study",
            "Dr. Ruiz et al. wrote a fine study of e.g. U.S. hives.",
        ),
        (
            f"<p>First. We liked <a {TO}>Bees. Why? Because</a> very much indeed. Last.</p>",
            "Bees. Why? Because",
            "We liked Bees. Why? Because very much indeed.",
        ),
        (
            f"<li><a {TO}>Apis</a> - A logger for hive scales. It is written in C.</li>",
            "Apis",
            "Apis - A logger for hive scales.",
        ),
        (
            f"<li><a {TO}>Apis</a>. A logger for hive scales. It is written in C.</li>",
            "Apis",
            "Apis. A logger for hive scales.",
        ),
        (
            f"<h3><a {TO}>Apis</a></h3><p>3 May</p><p>A logger for hive scales. Free.</p>",
            "Apis",
            "A logger for hive scales.",
        ),
        (
            f"<dl><dt><a {TO}>Apis</a><dd>It logs what hives weigh.</dl>",
            "Apis",
            "It logs what hives weigh.",
        ),
        (f"<ul><li><a {TO}>Apis</a><li>Something else is on this line.</ul>", "Apis", "Apis"),
        (
            f"<li>Mites in Winter. Ines Varga and Bo Lund. [<a {TO}>pdf</a>]</li>",
            "pdf",
            "Mites in Winter. Ines Varga and Bo Lund. [pdf]",
        ),
        (
            f"<p>Papers:</p><div><h4>Mites in Winter</h4><p>Ines Varga</p><a {TO}>Paper</a></div>",
            "Paper",
            "Mites in Winter Ines Varga Paper",
        ),
        (
            f"<p>It rained. Mites are counted <a {TO}>here</a>.</p>",
            "here",
            "Mites are counted here.",
        ),
        (
            f"<table><tr><td>10:00<td>Mites in Winter<td><a {TO}>slides</a></table>",
            "slides",
            "10:00 | Mites in Winter | slides",
        ),
        (f"<a {TO}><img src=a.png alt='A hive'></a>", "A hive", "A hive"),
        (
            f"<p>下雨了。我们读了<a {TO}>蜜蜂</a>的研究报告。天晴了。</p>",
            "蜜蜂",
            "我们读了蜜蜂的研究报告。",
        ),
    ],
)
def test_a_link_keeps_its_text_and_one_sentence_of_context(html, text, context):
    (link,) = read(html).links
    assert (link.url, link.text, link.context) == ("https://works.example/a", text, context)


def test_a_long_sentence_is_cut_round_the_link():
    (link,) = read(f"<p>{'word ' * 500}<a {TO}>the bees</a> {'more ' * 500}</p>").links
    assert "word the bees more" in link.context
    assert len(link.context) <= 400


def test_menus_share_buttons_and_subscription_links_are_left_out():
    html = f"""<body class="has-sidebar"><header><a href="https://parent.example">Parent</a></header>
    <nav><a href="/essays">Essays on bees</a></nav>
    <div class="main-menu"><a href="https://shop.example">Shop</a></div>
    <p><a href="/">Home</a> | <a href="/about">About</a> | <a href="/hives">Our hives</a></p>
    <p><a href="https://mail.example/w/1">View this email in your browser</a></p>
    <article class="post tag-social-media">
      <header><h1><a href="{PAGE}?utm_medium=x">12</a></h1></header>
      <p>Read <a href="/essays/mites">our essay</a>, and <a href="#notes">the notes</a>.</p>
      <section id="navigation">
      <p><a href="https://works.example/dance">How bees navigate</a></section>
      <div class="card-footer"><a href="https://works.example/card">A card's paper</a></div>
      <div hidden><a href="https://works.example/folded">In a folded tab</a></div>
      <p><a href="https://works.example/share-prices">Share prices of honey</a>
      <p><a href="https://github.com/ada/apis">GitHub</a> <a href="https://x.com/hub">Twitter</a>
      <p><a href="https://twitter.com/intent/tweet?url={PAGE}">Spread the word</a>
      <a href="https://www.facebook.com/sharer/sharer.php?u={PAGE}"><svg></svg></a>
      <a href="https://list.example/subscribe?u=1">Get it weekly</a>
      <a href="https://t.example/c/91">Unsubscribe</a> <a href="mailto:a@hub.example">Write</a>
      <a href="javascript:print()">Print</a> <a href="/tag/bees/">bees</a>
      <a href="https://cdn.example/large.png"><img src="small.png"></a>
    </article><aside><a href="/issues/11">The issue before</a></aside>
    <footer><a href="https://host.example">Our host</a></footer>"""
    assert [link.text for link in read(html).links] == [
        "our essay",
        "How bees navigate",
        "A card's paper",
        "In a folded tab",
        "Share prices of honey",
        "GitHub",
    ]


def test_a_resource_that_a_page_links_to_twice_is_named_by_its_title():
    html = """<li><a href="https://arxiv.org/pdf/2401.05566v2"><img src=a.png></a>
    <a href="https://arxiv.org/pdf/2401.05566">pdf</a>
    <a href="//arxiv.org/abs/2401.05566">Mites</a>"""
    assert [(link.url, link.text) for link in read(html).links] == [
        ("https://arxiv.org/abs/2401.05566", "Mites")
    ]


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        (hub(*ON_BEES, name="Hive Weekly #12"), "newsletter"),
        (hub(*ON_BEES, name="Workshop on Mites at the Bee Conference"), "workshop"),
        (hub(*ON_BEES, name="Apiculture Summer School 2027"), "summer_school"),
        (hub(*ON_BEES, name="9th Symposium on Pollinators"), "conference"),
        (hub(*ON_BEES, name="BIO 210 syllabus"), "reading_list"),
        (hub(*ON_BEES, name="Awesome bees"), "resource_list"),
        (hub(*ON_BEES, name="The Hive Institute"), "organization_page"),
        (hub(*ON_BEES, name="Planet Bee"), "blog_aggregator"),
        (hub(*ON_BEES, name="Are you a robot? Captchas, a reading list"), "reading_list"),
        (
            hub(ON_BEES[0], name="Notes") + "<form><input type=password></form>" + "Hm. " * 200,
            "other",
        ),
        ("<meta name=citation_title content=Mites>" + hub(*ON_BEES), "paper_page"),
        ("<h1>Mites</h1><h2>Abstract</h2><p>We count.<p><a href=/m.pdf>PDF</a>", "paper_page"),
    ],
)
def test_the_kind_of_a_page_is_told_with_no_model(html, kind):
    found = read(html, "https://hub.example/x")
    assert found.kind == kind
    assert bool(found.links) == (kind != "paper_page")


def test_scripts_styles_and_embedded_pictures_do_not_count_as_tokens():
    bare = read("<p>Bees</p>").stats
    heavy = f"<script>{'x' * 4000}</script><p class={'y' * 400}>Bees</p><!--{'z' * 400}-->"
    stats = read(heavy).stats
    assert stats["tokens_after"] == bare["tokens_after"] == 3
    assert stats["tokens_saved"] == stats["tokens_before"] - 3 > 1200
    assert stats["reduction_pct"] == 99.8


RSS = """<?xml version="1.0" encoding="iso-8859-1"?><!-- <html> -->
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>Hive notes</title><link>https://hub.example/</link>
<item><title>Mites &amp; cafés</title><link>https://hub.example/mites?utm_source=rss</link>
<description>&lt;p&gt;They came in May. We fought.&lt;/p&gt;</description>
<content:encoded><![CDATA[<p>See <a href="/count">how to count them</a> at home.</p>]]>
</content:encoded>
</item></channel></rss>""".encode("latin-1")
ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Hive notes</title><entry>
<title type="html">Mites &amp;amp; caf&#233;s</title>
<link rel="replies" href="/c"/><link href="/mites"/>
<summary>They came in May. We &lt;fought&gt;.</summary><content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml">See <a href="/count">how to count them</a> at home.</div>
</content></entry></feed>"""


@pytest.mark.parametrize("body", [RSS, ATOM])
def test_a_feed_gives_its_entries_and_the_links_in_them(body):
    assert is_feed(body)
    found = read_feed_hub(read_feed(body, PAGE, None), len(body), PAGE, PAGE)
    assert (found.title, found.kind) == ("Hive notes", "blog_aggregator")
    assert [(link.url, link.text, link.context) for link in found.links] == [
        ("https://hub.example/mites", "Mites & cafés", "They came in May."),
        ("https://hub.example/count", "how to count them", "See how to count them at home."),
    ]


def test_a_feed_that_breaks_off_is_known_to_be_damaged():
    assert read_feed(RSS[:-60], PAGE, None).damage
    assert not read_feed(RSS.replace(b"&amp;", b"&"), PAGE, None).damage


def test_markdown_and_plain_text_are_read_as_a_page():
    text = "# Bees\n\n- [Apis](/apis) logs a hive's weight.\n- See https://w.example/a_(b)?c=1&d=2."
    links = read_page_hub(markdown_to_document(text, PAGE), PAGE).links
    assert [link.url for link in links] == [
        "https://hub.example/apis",
        "https://w.example/a_(b)?c=1&d=2",
    ]


@pytest.mark.parametrize(
    ("html", "text", "context"),
    [
        (
            f"<li>Varga, I. (2004). Mites in winter. <a {TO}>Nature 429</a>, pages five to nine.",
            "Nature 429",
            "Varga, I. (2004). Mites in winter. Nature 429, pages five to nine.",
        ),
        (
            f"<p>Mites in winter, by Ines Varga. Available <a {TO}>here</a>.</p>",
            "here",
            "Mites in winter, by Ines Varga. Available here.",
        ),
        (
            f"<li>Mites in Winter. Ines Varga. [<a {TO}>errata</a>]",
            "errata",
            "Mites in Winter. Ines Varga. [errata]",
        ),
        (
            "<table><tr><td><h2>Mites</h2><p>They fall in frost.</table>"
            f"<table><tr><td><a {TO}>Read more</a></table>",
            "Read more",
            "Mites They fall in frost. Read more",
        ),
        (
            f"<p><b>Mites in winter</b><br>They fall in a hard frost. <a {TO}>Learn more</a>",
            "Learn more",
            "Mites in winter They fall in a hard frost. Learn more",
        ),
        (
            f"<ul><li>Mites in winter<ul><li><a href=//b.example/b>Paper</a><li><a {TO}>Code</a>",
            "Code",
            "Mites in winter Code",
        ),
        (
            f"<p>We liked <a {TO}>Mites in </a><i><a {TO}>Apis</a></i> very much.",
            "Mites in Apis",
            "We liked Mites in Apis very much.",
        ),
        (
            f"<a {TO}><div class=card-title>Mites</div><div>They fall in frost.</div></a>",
            "Mites",
            "Mites They fall in frost.",
        ),
        (
            "<p>On mites, see https://works.example/a.</p><pre>curl https://b.example/c</pre>",
            "https://works.example/a",
            "On mites, see https://works.example/a.",
        ),
    ],
)
def test_a_link_that_says_little_takes_the_entry_that_it_belongs_to(html, text, context):
    last = read(html).links[-1]
    assert (last.url, last.text, last.context) == ("https://works.example/a", text, context)


def test_a_doi_with_no_link_is_taken_unless_its_line_has_one():
    links = read(
        f"<li>Mites. doi:10.1000/a(1)b.<li><a {TO}>Frost</a>, doi:10.1000/2<li>arXiv:2401.05566v2"
    ).links
    assert [link.url for link in links] == [
        "https://doi.org/10.1000/a(1)b",
        "https://works.example/a",
        "https://arxiv.org/abs/2401.05566",
    ]


def test_badges_tips_and_readers_comments_are_left_out():
    others = """<a href=https://awesome.re><img alt=Awesome></a><a href=https://ko-fi.com/ines>Tip</a>
    <div id=comments><a href=https://spam.example>Cheap watches here today</a></div>"""
    assert len(read(hub(*ON_BEES) + others).links) == len(ON_BEES)


def test_a_short_sentence_does_not_take_the_next_links_sentence_for_its_context():
    found = read("".join(f"<p>Read this: <a href=/{n}>{t}</a>.</p>" for n, t in enumerate(ON_BEES)))
    assert [link.context for link in found.links] == [f"Read this: {t}." for t in ON_BEES]


def test_a_json_feed_gives_its_items_what_they_are_about_and_the_links_in_them():
    items = [
        {"url": "/1", "title": "A < B", "content_html": f"<p>On <a {TO}>mite counts</a> in May."},
        {"id": "https://hub.example/2", "external_url": "https://b.example/x", "title": "Hives"},
        {"id": 3, "url": None},
        "no item",
    ]
    feed = {"title": "Notes", "items": items, "version": "https://jsonfeed.org/version/1.1"}
    body = json.dumps(feed).replace("/", "\\/").encode("utf-8-sig")
    assert is_feed(body) and not is_feed(b'{"html": "<rss>"}')
    assert [(link.url, link.text) for link in read_feed(body, PAGE, None).links] == [
        ("https://hub.example/1", "A < B"),
        ("https://works.example/a", "mite counts"),
        ("https://hub.example/2", "Hives"),
        ("https://b.example/x", "Hives"),
    ]
    assert read_feed(body[:-1], PAGE, None).damage
