# ruff: noqa: E501
"""Made-up pages of many kinds, each with what a reader should make of it."""

import json
from typing import NamedTuple

ONE = "The ferry stopped running in March, and the island's two shops have rationed flour since."
TWO = "Engineers say that the pier needs new piles, which cannot be driven before the calm season."
THREE = "Until then a fishing boat carries the post, the doctor and anyone with a strong stomach."
TEXT = f"<p>{ONE}</p><p>{TWO}</p><p>{THREE}</p>"
MENU = "".join(f'<li><a href="/{w}">STRAY {w}</a></li>' for w in ("home", "news", "about", "help"))
TITLE = "No Ferry Until June"
H1 = f"<h1>{TITLE}</h1>"


class MadePage(NamedTuple):
    html: str
    authors: list[str] | None = None
    date: str | None = None
    title: str | None = TITLE
    kept: tuple[str, ...] = (ONE, TWO, THREE)
    """Texts that its Markdown must have. It must not have the word STRAY."""
    url: str = "https://skerry.example/a/ferry"


def framed(body, head="", title=f"{TITLE} | Skerry Post", lang="en"):
    return f"""<!doctype html><html lang={lang}><head><title>{title}</title>{head}</head><body>
    <header><a href="/">STRAY logo</a><nav><ul>{MENU}</ul></nav></header>{body}
    <footer><p>© 2019 STRAY Ltd. Site by Web Smiths. Updated 2 January 2020.</p></footer></html>"""


def meta(name, value):
    return f'<meta property="{name}" content="{value}">'


def linked(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def each(template, count=4):
    return "".join(template.format(n=n) for n in range(1, count + 1))


PAGES = {
    "wordpress": MadePage(
        framed(f"""<div id=primary><article class="post tag-cookies"><header class=entry-header>{H1}
        <div class=entry-meta><span class=posted-on>Posted on <a href=/x><time class="entry-date
        published" datetime="2024-03-05T10:00:00+00:00">March 5, 2024</time><time class=updated
        datetime=2024-04-01>April 1, 2024</time></a></span> <span class=byline>by <span
        class="author vcard"><a href=/author/iv>Ines Varga</a></span></span></div></header>
        <div class=entry-content>{TEXT}<div class=sharedaddy><h3>Share this:</h3>
        <a href=/s>STRAY</a></div></div></article><div id=comments><h2>2 thoughts</h2><ol>
        {each("<li class=comment><b class=comment-author>Al Reader</b><p>STRAY {n} " + ONE.lower())}
        </ol></div></div><aside><h2>Recent Posts</h2><ul>{MENU}</ul></aside>"""),
        ["Ines Varga"],
        "2024-03-05",
    ),
    "news with roles": MadePage(
        framed(f"""<main><article>{H1}<figure><img src=/p.jpg><figcaption>Photo by Bo Lund
        </figcaption></figure><div>By Ines Varga, Staff Writer</div><div>Updated June 2, 2024</div>
        <div>Published May 30, 2024 at 4:10 p.m.</div>{TEXT}</article><section><h2>Related stories
        </h2>{each("<div><a href=/a/{n}>STRAY story {n}</a><p>By Al Other, May {n}, 2021</div>")}
        </section></main>"""),
        ["Ines Varga"],
        "2024-05-30",
    ),
    "linked data": MadePage(
        framed(
            f"<main>{H1}{TEXT}</main>",
            linked(
                **{"@type": "BlogPosting"},
                headline=TITLE,
                datePublished="2023-11-02T23:30:00-05:00",
                author=[{"name": "Ines Varga"}, {"name": "Bo Lund, PhD"}],
            ),
        ),
        ["Ines Varga", "Bo Lund"],
        "2023-11-02",
    ),
    "site as author": MadePage(
        framed(
            f"<main>{H1}{TEXT}</main>",
            meta("og:site_name", "Skerry Post") + '<meta name=author content="Skerry Post">',
        )
    ),
    "german": MadePage(
        framed(
            f"<article>{H1}<p>Von Jörg von Arnim und Eva Maurer | 07.03.2024</p>{TEXT}</article>",
            lang="de",
        ),
        ["Jörg von Arnim", "Eva Maurer"],
        "2024-03-07",
    ),
    "french": MadePage(
        framed(
            f"<article>{H1}<p>Publié le 1er février 2022 par Élise Marchand</p>{TEXT}</article>",
            lang="fr",
        ),
        ["Élise Marchand"],
        "2022-02-01",
    ),
    "spanish": MadePage(
        framed(
            f"<main>{H1}<div>Por Lucía de la Vega</div><div>9 de mayo de 2021</div>{TEXT}</main>",
            lang="es",
        ),
        ["Lucía de la Vega"],
        "2021-05-09",
    ),
    "japanese": MadePage(
        framed(
            """<div id=main><h1>渡し船が運休</h1><p class=date>2024年3月5日</p><p>著者：山田花子</p>
            <p>三月から渡し船が止まり、島の二軒の商店では小麦粉の販売が制限されている。</p>
            <p>桟橋の修理は夏まで続く。</p></div>""",
            title="渡し船が運休｜島新聞",
            lang="ja",
        ),
        ["山田花子"],
        "2024-03-05",
        "渡し船が運休",
        ("三月から渡し船が止まり", "桟橋の修理は夏まで続く。"),
    ),
    "asp.net": MadePage(
        f"""<title>{TITLE}</title><form id=aspnetForm><input type=hidden name=__VIEWSTATE value=x>
        <div id=ctl00_Menu><ul>{MENU}</ul></div><div id=ctl00_Main><span id=lblTitle><b>{TITLE}</b>
        </span><br><span id=lblBody>{ONE}<br><br>{TWO}<br><br>{THREE}</span></div></form>"""
    ),
    "table layout": MadePage(
        f"""<title>{TITLE}</title><table><tr><td colspan=2><img src=logo.gif><tr><td width=120>
        {each("<a href=/{n}>STRAY {n}</a><br>", 6)}<td><font size=5>{TITLE}</font>{TEXT}<p>Ring us.
        <tr><td colspan=2><font size=1>Copyright 2003 STRAY</font></table>""",
        kept=(f"\n{TWO}\n", "Ring us."),
    ),
    "only a list": MadePage(
        "<title>Kit</title><ul><li>Rope<li>Flares<li>Two oars</ul>",
        title="Kit",
        kept=("- Rope\n- Flares\n- Two oars",),
    ),
    "only links": MadePage(
        framed(
            f"<h1>Charts</h1><ul>{each('<li><a href=/c/{n}.pdf>Sheet {n}</a>', 9)}</ul>", "", ""
        ),
        title="Charts",
        kept=("- [Sheet 1](https://skerry.example/c/1.pdf)", "[Sheet 9]"),
    ),
    "bare text": MadePage("Closed today.", title=None, kept=("Closed today.",)),
    "contact": MadePage(
        framed(
            """<div><h1>Contact</h1><p>Pier Road 4<br>Skerry</p><p>Open 9–5</p>
            <p><a href="mailto:post@skerry.example">post@skerry.example</a></p></div>""",
            title="Contact - Skerry",
        ),
        title="Contact",
        kept=("Pier Road 4", "Open 9–5", "post@skerry.example"),
    ),
    "event": MadePage(
        framed(f"<main>{H1}<p>Saturday 14 June 2031</p><p>Directed by Bo Lund</p>{TEXT}</main>"),
        kept=("14 June 2031", "Bo Lund", ONE),
        url="https://skerry.example/events/ferry",
    ),
    "deadline": MadePage(
        framed(f"<main>{H1}<p>Closing date: 4 May 2031</p><p>By Monday the sea fell.{TEXT}</main>"),
        kept=("4 May 2031", "By Monday", THREE),
    ),
    "blog index": MadePage(
        framed(
            "<main><h1>Journal</h1>"
            + each(
                "<article><h2><a href=/p/{n}>Crossing {n}</a></h2><p class=byline>By Ines Varga, "
                "<time datetime=2024-03-0{n}>March {n}</time><p>Wind force {n}, and a late start."
                "</article>"
            )
            + "</main>",
            title="Journal",
        ),
        title="Journal",
        kept=("[Crossing 1](https://skerry.example/p/1)", "Wind force 4"),
    ),
    "product": MadePage(
        framed(
            f"""<main><div class=product><h1>Oilskin Coat</h1><span class=price>£89<sup>50</sup>
            </span><form><button>Add to basket STRAY</button></form><div class=description><p>{ONE}
            <ul><li>Waxed cotton<li>Brass zip</ul></div></div><section class=reviews>
            {each("<div><b class=author>Al Buyer</b><time>May {n}, 2020</time><p>STRAY</div>")}
            </section><h2>You may also like</h2>
            <ul>{each("<li><a href=/products/{n}><h3>STRAY hat</h3></a><p>£{n}")}</ul></main>""",
            meta("og:type", "product"),
            "Oilskin Coat – Skerry",
        ),
        title="Oilskin Coat",
        kept=("£89.50", ONE, "- Brass zip"),
    ),
    "forum": MadePage(
        framed(f"""<div>{H1}<div class=post><div class=postprofile><a class=username href=/u>skua77
        </a><p>Joined: 3 Jan 2011</div><div class=postbody><p class=author>by <b>skua77</b> »
        Tue Mar 05, 2024 9:14 am</p><div class=content>{ONE}</div></div></div><div class=post>
        <div class=postbody><p class=author>by <b>tern</b> » Wed Mar 06, 2024 7:00 pm</p>
        <div class=content>{TWO}</div></div></div><div class=post><div class=postbody>
        <div class=content>Same here.</div></div></div></div>"""),
        ["skua77"],
        "2024-03-05",
        kept=(ONE, TWO, "Same here."),
        url="https://skerry.example/viewtopic.php?t=4",
    ),
    "documentation": MadePage(
        framed(
            f"""<div class=sphinxsidebar><ul>{MENU}</ul></div><div class=body role=main>
            <h1>Tides<a class=headerlink href=#t>¶</a></h1><p>{ONE}<section id=cookies><h2>Cookies
            </h2><p>{TWO}<pre>tide --at noon</pre></section><section id=comments><h2>Comments</h2>
            <p>{THREE}<pre># like this</pre></section><section id=see><h2>Options</h2>
            <dl><dt>--at<dd>The hour.</dl></section></div>""",
            title="Tides — tide 2.1 documentation",
        ),
        title="Tides",
        kept=("## Cookies", TWO, "## Comments", THREE, "tide --at noon", "The hour."),
    ),
    "static blog": MadePage(
        framed(f"<article>{H1}<p><time datetime=2020-08-17>17 Aug 2020</time> · 4 min read{TEXT}"),
        date="2020-08-17",
    ),
    "only revised": MadePage(framed(f"<main>{H1}<p>Last updated: 5 March 2024{TEXT}</main>")),
    "utility classes": MadePage(
        framed(f"""<div class="mx-auto max-w-2xl">{H1}<div class="flex gap-2"><img src=/a.png
        width=32><a href=/authors/ines-varga>Ines Varga</a><span>·</span><span>Jan 9, 2025</span>
        </div><div class="prose">{TEXT}</div><div class="rounded p-4"><h3>Get STRAY weekly</h3>
        <p>No spam, STRAY.</p><input type=email></div></div>"""),
        ["Ines Varga"],
        "2025-01-09",
    ),
    "signed at the end": MadePage(
        framed(f"""<article>{H1}{TEXT}<footer class=entry-footer>This entry was posted on
        12 October 2018 by <a rel=author href=/a>Bo Lund</a>.</footer></article>"""),
        ["Bo Lund"],
        "2018-10-12",
    ),
    "logo as heading": MadePage(
        f"""<title>Skerry Post » {TITLE}</title><div id=header><h1><a href=/>Skerry Post</a></h1>
        </div><div id=content><h2>{TITLE}</h2><small>June 3rd, 2009 by admin</small>{TEXT}</div>""",
        date="2009-06-03",
    ),
    "questions": MadePage(
        framed(f"""<main>{H1}<details><summary>Why?</summary><p>{ONE}</details><div class=accordion>
        <button aria-expanded=false>How long?</button><div class=panel hidden><p>{TWO}</div></div>
        </main><div id=cookie-banner><p>We use cookies. STRAY {THREE * 4}</div>"""),
        kept=("Why?", ONE, "How long?", TWO),
    ),
    "poem": MadePage(
        framed(f"<div>{H1}<p>by Ines Varga</p>{each('<div>grey water, line {n}</div>', 12)}</div>"),
        ["Ines Varga"],
        kept=tuple(f"line {n}" for n in range(1, 13)),
    ),
    "timetable": MadePage(
        framed(f"""<div>{H1}<table><tr><th>Day<th>Boat<th>Leaves
        {each("<tr><td>{n} May 2031<td><a href=/b>Skua</a><td>", 40)}</table></div>"""),
        kept=("| 1 May 2031", "| 30 May 2031"),
    ),
    "streamed": MadePage(
        framed(f"""<main>{H1}<p>{ONE}</p><template id="B:0"></template><p>{THREE}</p></main>
        <div hidden id="S:0"><p>{TWO}</p></div>"""),
        kept=(f"{ONE}\n\n{TWO}\n\n{THREE}",),
    ),
    "noscript": MadePage(
        f"<title>{TITLE}</title><body><div id=app></div><noscript>{H1}{TEXT}<p>{ONE[::-1]}</noscript>"
    ),
    "drupal": MadePage(
        framed(f"""<div class="layout-content"><h1 class=page-title><span>{TITLE}</span></h1>
        <article class=node><footer class=node__meta><div class=node__submitted>Submitted by <span>
        Ines Varga</span> on <span>Tue, 03/19/2024 - 10:12</span></div></footer>
        <div class="field field--name-body">{TEXT}</div></article></div>"""),
        ["Ines Varga"],
        "2024-03-19",
    ),
    "blogger": MadePage(
        framed(
            f"""<div class=date-outer><h2 class=date-header>Sunday, April 7, 2013</h2>
            <div class="post hentry"><h3 class="post-title entry-title">{TITLE}</h3>
            <div class="post-body entry-content">{ONE}<br><br>{TWO}<br><br>{THREE}</div>
            <div class=post-footer><span class="post-author vcard">Posted by <span class=fn>Bo Lund
            </span></span> <span class=post-timestamp>at <a href=/p>9:41 PM</a></span></div></div>
            </div><div class="sidebar section"><div class=widget><h2>Blog Archive</h2>{MENU}</div>""",
            title=f"Skerry Days: {TITLE}",
        ),
        ["Bo Lund"],
        "2013-04-07",
    ),
    "ghost": MadePage(
        framed(f"""<main><article><header><a class=gh-article-tag href=/tag/x>Island Life</a>{H1}
        <div class=gh-article-meta><h4 class=gh-article-author-name><a href=/author/iv/>Ines Varga
        </a>, <a href=/author/bl/>Bo Lund</a></h4><time datetime=2022-12-01>Dec 1, 2022</time></div>
        </header><section class=gh-content>{TEXT}</section></article></main>"""),
        ["Ines Varga", "Bo Lund"],
        "2022-12-01",
    ),
    "dutch": MadePage(
        framed(
            f"<main>{H1}<p>Geplaatst op 14 maart 2023 door Anke van der Meer</p>{TEXT}</main>",
            lang="nl",
        ),
        ["Anke van der Meer"],
        "2023-03-14",
    ),
    "italian": MadePage(
        framed(f"<main>{H1}<p>di Marco Bellini</p><p>3 ottobre 2020</p>{TEXT}</main>", lang="it"),
        ["Marco Bellini"],
        "2020-10-03",
    ),
    "swedish": MadePage(
        framed(f"<main>{H1}<p>Publicerad 2021-06-08</p><p>Av Åsa Öberg</p>{TEXT}", lang="sv"),
        ["Åsa Öberg"],
        "2021-06-08",
    ),
    "russian": MadePage(
        framed(f"<main>{H1}<p>12 января 2022</p><p>Автор: Анна Белова</p>{TEXT}</main>", lang="ru"),
        ["Анна Белова"],
        "2022-01-12",
    ),
    "chinese": MadePage(
        framed(
            f"<div>{H1}<div class=info>2023-07-01 09:30 作者：李明 来源：岛报</div>{TEXT}",
            lang="zh",
        ),
        ["李明"],
        "2023-07-01",
    ),
    "government": MadePage(
        framed(f"""<main>{H1}<dl><dt>From:<dd><a href=/o>Harbour Board</a><dt>Published<dd>6 May 2019
        <dt>Last updated<dd>8 July 2021</dl>{TEXT}<h2>Is this page useful?</h2>
        <button>STRAY</button></main>"""),
        date="2019-05-06",
    ),
    "book for sale": MadePage(
        framed(f"""<main>{H1}<p class=price>£9.99</p><table><tr><th>Pages<td>212<tr><th>Delivery by
        <td>4 May 2031</table><p>Sold by Skerry Books</p>{TEXT}</main>"""),
        kept=("£9.99", "212", ONE),
    ),
    "biography": MadePage(
        framed(
            f"""<main><h1>Bo Lund</h1><p>Born 4 May 1931</p><p>Died 2 June 2001</p>{TEXT}
        <blockquote><p>A fine pilot.</p><cite class=author>Al Other</cite></blockquote></main>""",
            title="Bo Lund",
        ),
        title="Bo Lund",
        kept=("Born 4 May 1931", ONE, "A fine pilot."),
    ),
    "exhibition": MadePage(
        framed(f"<main>{H1}<p>3 May – 14 June 2031</p><p>Curated by Bo Lund</p>{TEXT}</main>"),
        kept=("3 May – 14 June 2031", ONE),
    ),
    "concert": MadePage(
        framed(f"""<main>{H1}<p>14 June 2021</p><p>Doors 7pm. Tickets £12.</p>{TEXT}</main>"""),
        kept=("14 June 2021", "Tickets £12", ONE),
    ),
    "recipe": MadePage(
        framed(f"""<main>{H1}<p>By <a href=/me>Ines</a></p><p>{ONE}</p><div class=recipe-card>
        <h2>Ingredients</h2><ul><li><label><input type=checkbox>2 eggs</label>
        <li><label><input type=checkbox>1 cup flour</label></ul><h2>Method</h2><ol><li>Mix.<li>Bake.
        </ol></div><div class=ad>Advertisement STRAY</div></main>"""),
        ["Ines"],
        kept=(ONE, "2 eggs", "1 cup flour", "2. Bake."),
    ),
    "restaurant": MadePage(
        framed(
            f"""<div><h1>Lunch</h1><div class=menu-section><h2>Soups</h2>
            {each("<div class=menu-item><h3>Broth {n}</h3><p>With barley.</p><span>£{n}.50</div>")}
            </div></div>""",
            title="Lunch | Skerry",
        ),
        title="Lunch",
        kept=("Soups", "Broth 1", "£4.50"),
    ),
    "privacy policy": MadePage(
        framed(
            f"""<main><h1>Cookie policy</h1><div class="legal cookie-policy"><p>Effective 1 May 2022
            <p>We use cookies to remember your crossing.<h2>Newsletter</h2><p>If you subscribe to our
            newsletter, we keep your address for a year.<h2>Comments</h2><p>{TWO}</div></main>""",
            title="Cookie policy",
        ),
        title="Cookie policy",
        kept=("remember your crossing", "for a year", TWO),
    ),
    "page builder": MadePage(
        framed(
            "<div class=elementor>"
            + "".join(
                f'<section><div class="elementor-widget widget"><div>{part}</div></div></section>'
                for part in (H1, f"<p>{ONE}", "<h2>Our fleet</h2>", f"<p>{TWO}", "<p>Ring first.")
            )
        ),
        kept=(ONE, "## Our fleet", TWO, "Ring first."),
    ),
    "job": MadePage(
        framed(f"""<main>{H1}<ul class=job-meta><li>Skerry<li>£31,000<li>Posted 2 Feb 2025
        <li>Apply by 1 March 2025</ul>{TEXT}<h2>Similar jobs</h2><ul>{MENU}</ul></main>"""),
        date="2025-02-02",
        kept=("£31,000", ONE),
    ),
    "long read": MadePage(
        framed(f"""<article>{H1}<p>BY INES VARGA AND BO LUND</p>
        {each("<div class=chapter><h2>Day {n}</h2><p>{n}. " + ONE + "<p>{n}. " + TWO + "</div>", 15)}
        <h2>Ready to sail</h2><p>{THREE}</p><h2>Sources</h2><ol>
        {each("<li><a href=https://tides.example/{n}>Tide table {n}</a>")}</ol></article>"""),
        ["INES VARGA", "BO LUND"],
        kept=("Day 15", THREE, "Tide table 4"),
    ),
    "plain text page": MadePage(
        f"<pre>NOTICE\n\n{ONE}\n  {TWO}</pre>", title=None, kept=(ONE, TWO)
    ),
}
