"""What belongs together stays together: an item's values, a post's author, a section's heading."""

import re

import pytest
from support.text_pages import H1, ONE, TEXT, THREE, TITLE, TWO, each, framed

from gleanery import read_page

URL = "https://skerry.example/a/ferry"


def read(body, url=URL, **frame):
    return read_page(framed(f"<main>{body}</main>", **frame), url)


def text_of(page):
    return " ".join(re.sub(r"\]\(.*?\)|[\[*#\\]", "", page.markdown).split())


@pytest.mark.parametrize("count", [2, 4, 40])
@pytest.mark.parametrize(
    "item",
    [
        "<a class=gig href=/g/{n}><span class=date>{date}</span><h3>{name}</h3>"
        "<span>{sub}</span></a>",
        "<div class=gig><p class=date>{date}</p><h3>{name}</h3><p>{sub}</p></div>",
        "<article><header><div class=event-date>{date}</div><h2><a href=/g/{n}>{name}</a></h2>"
        "</header><footer class=meta>{sub}</footer><a href=/t/{n}>Read more</a></article>",
        "<li><div class=meta><time>{date}</time></div><div><a href=/g/{n}>{name}</a></div>"
        "<div class=author>{sub}</div></li>",
        "<p class=date>{date}</p><h3>{name}</h3><p>{sub}</p>",
    ],
)
def test_each_item_of_a_programme_keeps_its_date_and_subtitle(item, count):
    values = [
        {"date": f"Sat {n % 28} May, 8pm", "name": f"Shanty Night {n}", "sub": "In the Net Loft"}
        for n in range(1, count + 1)
    ]
    text = text_of(read(H1 + "".join(item.format(n=n, **v) for n, v in enumerate(values))))
    assert [one for one in values if " ".join(one.values()) not in text] == []


def test_a_link_round_an_item_is_written_on_its_title():
    item = "<a href=/b/{n}><div>Dinghy Mk {n}</div><div>List price € 1.24{n},00</div></a>"
    assert "[Dinghy Mk 2](https://skerry.example/b/2)" in read(H1 + each(item)).markdown


SAID = [("skua77", ONE), ("Tern", TWO), ("skua77", "Thanks!"), ("skua77", THREE)]


@pytest.mark.parametrize("url", [URL, "https://skerry.example/forum/9"])
@pytest.mark.parametrize(
    "post",
    [
        "<div class=post><div class=user><a href=/x>{who}</a><span>Posts: 31</span></div>"
        "<time>{n} March 2024, 09:00</time><div class=content>{text}</div>"
        "<a href=/q>Quote</a></div>",
        "<article class=message><aside><h4 class=message-name><a class=username href=/x>{who}</a>"
        "</h4><dl><dt>Messages<dd>31</dl></aside><div><time datetime=2024-03-0{n}>Monday</time>"
        "<div class=message-body>{text}</div><button>Quote</button></div></article>",
        "<div class=topic-post><p><a href=/members/{who}>{who}</a> <span class=date>{n} March 2024"
        "</span></p><div><p>{text}</p></div><ul><li><a href=/q>Quote</a></ul></div>",
        "<table class=post><tr><td><b class=poster>{who}</b><br><small>31 posts</small>"
        "<td><div>Posted {n} March 2024</div><div>{text}</div></table>",
    ],
)
def test_every_post_keeps_its_author_and_the_first_signs_the_thread(post, url):
    posts = (post.format(n=n, who=who, text=text) for n, (who, text) in enumerate(SAID, 1))
    page = read(H1 + "".join(posts), url)
    found = re.findall(rf"skua77|Tern|Thanks!|{ONE}|{TWO}|{THREE}|Quote|31", text_of(page))
    assert found == [part for said in SAID for part in said]
    assert (page.authors, page.date) == (["skua77"], "2024-03-01")


def test_who_answers_a_question_is_not_its_author():
    answer = "<div class=post><a class=user href=/x>tern{n}</a><time>{n} May 2024</time>Row.</div>"
    page = read(f"{H1}<div class=question>{TEXT}</div>{each(answer)}", f"{URL}/questions/4")
    assert (page.authors, page.date) == (None, None)


def test_a_list_of_signed_articles_is_no_thread():
    post = (
        "<div class=post><h2>Crossing {n}</h2><span class=author>Bo Lund</span>"
        "<time>{n} May 2024</time><p>Wind force {n}.</div>"
    )
    assert read(H1 + each(post)).authors is None


@pytest.mark.parametrize(
    "section",
    [
        "<section id=comments><h3>3 comments</h3><p>STRAY, I saw it from the quay!</section>",
        "<section id=comments><h3>Your views</h3><p>STRAY, I saw it from the quay!</section>",
    ],
)
@pytest.mark.parametrize("text", [f"<article>{H1}<p>{ONE}</article>", f"{H1}<p>{ONE}</p>"])
def test_what_follows_a_short_text_goes_whole(text, section):
    assert read(text + section).markdown == f"# {TITLE}\n\n{ONE}"


@pytest.mark.parametrize("heading", ["Opinions", "Customer reviews"])
@pytest.mark.parametrize(
    "box",
    ["<h2>{}</h2><div class=reviews>{}</div>", "<section class=reviews><h2>{}</h2>{}</section>"],
)
def test_a_review_is_never_kept_without_its_heading(box, heading):
    page = read(f"{H1}<p>{ONE}</p>" + box.format(heading, f"<p>{TWO}</p>"))
    assert page.markdown.partition(ONE)[2] in ("", f"\n\n## {heading}\n\n{TWO}")


def test_reviews_that_are_all_of_a_page_stay_with_their_heading():
    page = read(f"{H1}<section class=reviews><h2>Customer reviews</h2>{TEXT}</section>")
    assert f"## Customer reviews\n\n{ONE}\n\n{TWO}\n\n{THREE}" in page.markdown


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span class=price>9,50 kr</span><small>Was 12 kr</small><a href=/x>Details</a>",
         "9,50 kr Was 12 kr Details"),
        ("<span>North Pier</span><span>Mondays</span><span>12 seats</span>",
         "North Pier Mondays 12 seats"),
        ("<time>4 May</time>Regatta", "4 May Regatta"),
        ("<span class=tag>boats</span><!-- --><i></i><span class=tag>tides</span>", "boats tides"),
        ("<a href=/a>oars</a><a href=/b>rope</a>", "oars rope"),
        ("<span class=c1>A light</span><span class=c2>house stands</span>", "A lighthouse stands"),
        ("<p><span class=run>light</span><span class=run>house</span></p>", "lighthouse"),
        ("<span class=dropcap>T</span><span>he tide</span>", "The tide"),
        ("<p>Two <a href=/x>oar</a>s, in Java<span>Script</span></p>", "Two oars, in JavaScript"),
        ("<span>Mc</span><span>Neil</span>", "McNeil"),
        ("<span class=price>£</span><span class=price>19</span>", "£19"),
        ("<a class=fn href=/f>depth</a><span>(at: Hour)</span>", "depth(at: Hour)"),
        ("<span class=price>9 kr</span><a href=?add=1>Add to cart</a>", "9 kr"),
    ],
)  # fmt: skip
def test_values_are_set_apart_and_words_stay_whole(html, text):
    assert f"{ONE} {text} {TWO}" in text_of(read(f"{H1}<p>{ONE}</p><div>{html}</div><p>{TWO}"))


@pytest.mark.parametrize(
    ("lang", "line"),
    [
        ("it", "Pubblicato il 3 maggio 2024 da Ines Varga"),
        ("it", "Pubblicato da Ines Varga il 3 maggio 2024"),
        ("it", "Scritto il 3 maggio 2024 da Ines Varga in Isole"),
        ("es", "Publicado el 3 de mayo de 2024 por Ines Varga"),
        ("pt", "Postado em 3 de maio de 2024 por Ines Varga"),
        ("de", "Geschrieben am 3. Mai 2024 von Ines Varga"),
        ("fr", "Mis en ligne le 3 mai 2024 par Ines Varga"),
        ("nl", "Gepost op 3 mei 2024 door Ines Varga"),
        ("sv", "Publicerat den 3 maj 2024 av Ines Varga"),
        ("da", "Udgivet den 3. maj 2024 af Ines Varga"),
        ("pl", "Opublikowano 3 maja 2024 przez Ines Varga"),
    ],
)
def test_a_byline_is_read_in_its_language(lang, line):
    page = read(f"{H1}<p class=meta>{line}</p>{TEXT}", lang=lang)
    assert (page.authors, page.date) == (["Ines Varga"], "2024-05-03")


def test_a_place_that_a_boat_comes_from_is_no_author():
    assert read(f"{H1}<p>Da Porto Azzurro</p>{TEXT}", lang="it").authors is None


def test_a_section_that_the_title_mentions_is_not_the_main_heading():
    page = read(f"<h1>Skerry Regatta</h1>{TEXT}<h2>Crews</h2><p>Six.", title="Crews 2031 | Regatta")
    assert page.title == "Skerry Regatta"


@pytest.mark.parametrize(
    "body",
    [
        f"{H1}<p>14 June 2021</p>{TEXT}",
        f"{H1}<p class=date>14 June 2021</p><p>Net Loft</p>{TEXT}",
        f"<article>{H1}<p class=date>14 June 2021, 7.30pm</p>{TEXT}</article>",
        f"<article>{H1}<p class=date>14 June 2021</p>{TEXT * 4}<p>Tickets £4</p></article>",
    ],
)
def test_the_date_of_a_past_event_is_content_and_not_that_of_publishing(body):
    page = read(body)
    assert page.date is None
    assert "14 June 2021" in page.markdown
