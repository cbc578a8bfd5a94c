import re
from collections import Counter

import pytest
from support.text_pages import H1, ONE, PAGES, TEXT, TWO, framed

from gleanery import UsageError, read_page

URL = "https://skerry.example/a/ferry"


def markdown_of(body):
    whole = read_page(framed(f"<main>{H1}<p>{ONE}</p>{body}<p>{TWO}</p></main>"), URL).markdown
    return whole.partition(ONE)[2].partition(TWO)[0].strip()


@pytest.mark.parametrize("name", PAGES)
def test_the_content_is_kept_and_the_rest_dropped(name):
    made = PAGES[name]
    markdown = read_page(made.html, made.url).markdown
    assert [text for text in made.kept if text not in markdown] == []
    assert "STRAY" not in markdown


@pytest.mark.parametrize("name", PAGES)
def test_title_authors_and_date_are_those_that_the_page_states(name):
    made = PAGES[name]
    page = read_page(made.html, made.url)
    assert (page.title, page.authors, page.date) == (made.title, made.authors, made.date)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2 id=a><a href=#a>Fares</a></h2>", "## Fares"),
        ("<ol start=3><li>Pay<ul><li>in cash</ul><li>Board</ol>", "3. Pay\n   - in cash\n4. Board"),
        ("<blockquote><p>No boat.</blockquote>", "> No boat."),
        (
            "<table><tr><th>Who<th>Fare<tr><td>Dog<td><tr><td><td>£2</table>",
            "| Who | Fare |\n| --- | ---- |\n| Dog |      |\n|     | £2   |",
        ),
        (
            "<pre class=language-py><div><span class=lineno>1</span>if a &lt; *b:</div>"
            "<div><span class=lineno>2</span>    go()</div><button>Copy</button></pre>",
            "```py\nif a < *b:\n    go()\n```",
        ),
        ("<p>See <a href=../map>the map</a>.", "See [the map](https://skerry.example/map)."),
        ("<p>Do <a href='javascript:go()'>this</a> now.", "Do this now."),
        ("<p>It is 10<sup>3</sup> m, <b>un</b>lit.", "It is 10³ m, **un**lit."),
        ("<p>Now <s>£9</s> £7, by <code>a_b*</code>.", "Now ~~£9~~ £7, by `a_b*`."),
        ("<p>Shown<span hidden>Secret</span>.", "Shown."),
        ("<img data-src=/p.jpg alt=Pier>", "![Pier](https://skerry.example/p.jpg)"),
        ("<p>&lt;script&gt; *a* [b](c) `d`", r"\<script> \*a\* [b\](c) \`d\`"),
    ],
)
def test_structure_survives_and_text_stays_text(html, markdown):
    assert markdown_of(html) == markdown


def test_text_that_nests_very_deep_is_all_kept():
    html = "".join(f"<div><b>Level {n} is here." for n in range(800))
    markdown = read_page(html, URL).markdown
    assert [n for n in range(800) if f"Level {n} " not in markdown] == []


@pytest.mark.parametrize("html", ["", "<div id=app></div><script src=a.js></script>", "<frameset>"])
def test_a_page_with_no_text_says_so(html):
    page = read_page(html, URL)
    assert (page.markdown, page.title, page.authors, page.date) == ("", None, None, None)
    assert page.warnings[0].startswith("The page has no text.")


def test_bytes_are_decoded_by_the_given_charset():
    assert "Паром" in read_page(f"{TEXT}<p>Паром".encode("koi8-r"), URL, encoding="koi8-r").markdown


def test_the_address_must_be_absolute():
    with pytest.raises(UsageError, match="absolute"):
        read_page(TEXT, "/a")


@pytest.mark.parametrize(
    "html",
    [
        "<h2>Related work</h2><p>Others have counted crossings, with <a href=/x>logs</a>.",
        "<section><h2>Categories of boat</h2><p>There are two, and neither is dry.</section>",
        "<p>Share prices fell on the news.",
        "<p>Previous studies found no such thing.",
        "<p>The European Commission pays for the pier.",
        "<ul><li><a href=/a>Tides</a><li><a href=/b>Winds</a><li><a href=/c>Fog</a></ul>",
        "<div class=note><p>Bring a coat.</div>",
        "<div class=table-wrap><table><tr><th>A<th>B<tr><td><a href=/1>x</a><td>1</table></div>",
        "<ol><li>Open the menu.<li>Sign in<li>Click to pay</ol>",
        "<p>Run:<pre>ls</pre><p>Run:<pre>ls</pre>",
        "<pre>tide --at noon --port skerry --unit metres</pre>" * 2,
        "<p>And the boat came in on the evening tide, my dear" * 3,
    ],
)
def test_text_that_only_looks_like_boilerplate_stays(html):
    days = "".join(f"<p>Day {n}. {ONE}</p>" for n in range(40))
    page = framed(f"<div class=story>{H1}{days}{html}<h2>Summer</h2>{TEXT}</div>")
    found = Counter(re.findall(r"\w+", read_page(page, URL).markdown))
    assert Counter(re.findall(r"\w+", re.sub("<.*?>", " ", html))) - found == {}
