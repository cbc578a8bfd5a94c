"""Made-up pages of single items, of several kinds, inside the furniture that sites have."""

import json

from support.catalogue import ARTISTS, work

MEDIA = ["Oil on canvas", "Etching", "Gouache on paper"]
CITIES = ["Leeds", "Porto", "Graz", "Turku"]


def json_ld(*things):
    return "".join(f'<script type="application/ld+json">{json.dumps(t)}</script>' for t in things)


def framed(title, body, head="", lang="en"):
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8">'
        f'<title>{title} | Northlight</title><meta property="og:site_name" content="Northlight">'
        f'<meta name="keywords" content="art, shop">{head}</head><body>'
        '<div id="cookie-notice">We use cookies. <a href="/privacy">Privacy</a></div>'
        '<header><a href="/">Northlight</a><nav><a href="/shop">Shop</a> '
        '<a href="/about">About</a></nav></header>'
        f'<ol class="breadcrumb"><li><a href="/">Home</a></li><li>{title}</li></ol>{body}'
        "<footer><p>Phone: 555 0100</p><p>© Northlight</p></footer></body></html>"
    )


def story(n):
    return (
        f"Made in the studio's year {n}, this piece was shown in {CITIES[n % 4]} and then kept "
        f"in store for {n + 2} winters, until the family gave it away with its first frame."
    )


def rail(n, opening='<section class="related"><h2>You may also like</h2>'):
    cards = (
        f'<div class="tile"><h3><a href="/works/{m}">Neighbour {m}</a></h3>'
        f'<span class="price">$7{m}.77</span><span class="edition">Edition of 9{m}</span>'
        f"<p><b>Rarity:</b> level {m}</p></div>"
        for m in (n + 901, n + 902, n + 903)
    )
    return f"{opening}{''.join(cards)}</section>"


def artwork(n, rows="", edition_class="edition", medium_label="Medium", extra=""):
    """The page of `catalogue.work(n)`."""
    shown = work(n)
    return framed(
        shown["title"],
        f'<main><h1>{shown["title"]}</h1><p class="artist">{shown["artist"]}</p>'
        f'<p class="price">${shown["price"]:,.2f}</p>'
        f'<p class="{edition_class}">Edition of {20 + n}, signed</p>'
        f'<div class="description"><p>{story(n)}</p></div>'
        f"<table><tr><th>{medium_label}</th><td>{MEDIA[n % 3]}</td></tr>"
        f"<tr><th>Weight</th><td>{n}.5 kg</td></tr>"
        f"<tr><th>Insured for</th><td>€{n},200.00</td></tr>"
        f"<tr><th>Availability</th><td>In stock</td></tr>{rows}</table>{extra}{rail(n)}</main>",
    )


def serve_artworks(site, count, page=artwork):
    site.pages |= {f"/works/{n}": page(n) for n in range(1, count + 1)}


def product(n):
    name, price = f"Kettle model {n}", 1200 + n * 10.5
    thing = {
        "@type": "Product",
        "name": name,
        "sku": f"00{n}7",
        "image": [f"/img/{n}.jpg"],
        "brand": {"@type": "Brand", "name": ["Alba", "Brisk"][n % 2]},
        "description": story(n),
        "aggregateRating": {"ratingValue": 4 + n / 10, "reviewCount": 10 * n + 3},
        "offers": {
            "price": price,
            "priceCurrency": "USD",
            "availability": "https://schema.org/InStock",
            "seller": {"name": "Northlight"},
        },
    }
    crumbs = {"@type": "BreadcrumbList", "itemListElement": [{"name": "Home"}]}
    owner = {"@type": "Organization", "name": "Northlight", "telephone": "555 0100"}
    other = {"@type": "Product", "name": "Toaster", "url": "/works/99", "offers": {"price": 7}}
    colour = f"<li><b>Colour:</b> {['Red', 'Sage', 'Slate'][n % 3]}</li>" * (n != 2)
    return framed(
        name,
        f'<div class="page has-sidebar"><div class="pdp"><img src="/img/{n}.jpg"><h1>{name}</h1>'
        f'<div class="price"><del>$1,9{n}9.00</del> <span>${price:,.2f}</span></div>'
        '<p class="shipping-note">Free shipping on all orders</p><button>Add to basket</button>'
        f'<ul class="specs">{colour}<li><b>Brand:</b> {thing["brand"]["name"]}</li>'
        f"<li>Capacity: 1.{n} litres</li><li><b>Availability:</b> In stock</li></ul>"
        f"<h2>Description</h2><p>{story(n)}</p></div>{rail(n, '<section>')}</div>",
        json_ld(crumbs, owner, other, thing)
        + f'<meta property="og:title" content="{name} | Northlight">'
        f'<meta property="og:image" content="/img/{n}-wide.jpg">'
        f'<meta name="description" content="{story(n)[:70]}…">',
    )


def job(n):
    title = f"Welder, grade {n}"
    thing = {
        "@type": "JobPosting",
        "title": title,
        "datePosted": f"2025-03-1{n}",
        "hiringOrganization": {"@type": "Organization", "name": f"Forge {CITIES[n % 4]} Ltd"},
        "jobLocation": {"address": {"addressLocality": CITIES[n % 4], "addressCountry": "GB"}},
        "baseSalary": {
            "currency": "GBP",
            "value": {"minValue": 30000 + n, "maxValue": 40000 + n, "unitText": "YEAR"},
        },
    }
    facts = {"Contract": "Permanent", "Team size": 4 + n, "Posted": f"1{n} March 2025"}
    rows = "".join(
        f'<div class="flex"><span class="text-gray">{label}</span><span>{value}</span></div>'
        for label, value in facts.items()
    )
    return framed(
        title,
        f"<main><h1>{title}</h1><h2>Requirements</h2><ul><li>{n + 1} years of practice</li>"
        f"<li>A steady hand</li></ul><h2>How to apply</h2><p>Write to us.</p></main>"
        f"<aside><div>{rows}</div></aside>"
        '<aside><h3>Similar jobs</h3><a href="/works/88">Fitter</a> <b>Pay:</b> £9</aside>',
        json_ld(thing),
    )


def event(n):
    title = f"Quartet evening {n}"
    return framed(
        title,
        f'<div itemscope itemtype="https://schema.org/MusicEvent"><h1 itemprop="name">{title}</h1>'
        f'<time itemprop="startDate" datetime="2026-05-0{n}T19:30">May {n}, 7.30pm</time>'
        '<div itemprop="location" itemscope itemtype="https://schema.org/Place">'
        f'<span itemprop="name">{CITIES[n % 4]} Hall</span></div>'
        + "".join(
            '<span itemprop="performer" itemscope itemtype="https://schema.org/Person">'
            f'<span itemprop="name">{ARTISTS[(n + k) % 4]}</span></span> '
            for k in (0, 1)
        )
        + f"<p>Doors: {17 + n % 2}:30<br>Age limit: 1{n} years</p></div>"
        '<div class="upsell" itemscope itemtype="https://schema.org/MusicEvent">'
        '<span itemprop="name">Gala</span><meta itemprop="doorTime" content="12:00"></div>',
    )


def article(n):
    title = f"What the tide left, part {n}"
    graph = [
        {"@type": "WebSite", "@id": "#site", "name": "Northlight"},
        {"@type": "Person", "@id": "#me", "name": ARTISTS[n % 4]},
        {
            "@type": "NewsArticle",
            "headline": title,
            "author": {"@id": "#me"},
            "publisher": {"@type": "Organization", "name": "Northlight"},
            "datePublished": f"2025-06-0{n}T08:00:00Z",
            "inLanguage": "en",
        },
    ]
    tags = "".join(f'<a href="/tags/{t}">{t}</a> ' for t in ("sea", CITIES[n % 4]))
    return framed(
        title,
        f'<article><header><h1>{title}</h1><p class="byline">By {ARTISTS[n % 4]}</p></header>'
        f'<div class="entry-content"><p>{story(n)}</p><h2>Chapter {"ABCDEFG"[n]}</h2>'
        f"<p>{story(n + 9)}</p><p><b>Witness {'ABCDEFG'[n]}:</b> I saw it</p></div>"
        f'<footer><div class="tags">{tags}</div><div class="share">Tweet this</div></footer>'
        f'</article><div id="comments"><p>Reader {n} wrote that {story(n + 20)}</p></div>'
        '<div class="sidebar"><p>Editor: Sam Low</p></div>',
        json_ld({"@graph": graph})
        + f'<meta property="article:published_time" content="2025-06-0{n}T08:00:00+00:00">'
        f'<meta property="article:section" content="{["Coast", "Town"][n % 2]}">',
    )


def museum_object(n):
    facts = {
        "Object number": f"19{n}2.4.{n}",
        "Medium": MEDIA[n % 3],
        "Inscription": "Signed" if n == 3 else None,
        "Department": "Prints",
    }
    rows = [f"<dt>{label}</dt><dd>{value}</dd>" for label, value in facts.items() if value]
    makers = "".join(f"<dd>{name}</dd>" for name in ARTISTS[: 1 + n % 2])
    return framed(
        f"Study {n}",
        f"<main><h1>Study {n}</h1><dl>{''.join(rows[:: 1 if n % 2 else -1])}"
        f'<dt>Maker(s)</dt>{makers}</dl><div class="field"><div class="field-label">Credit line'
        f'</div><div class="field-item">Gift of the {CITIES[n % 4]} Society</div></div></main>',
    )


def flat(n):
    """A German page laid out in a table, with no class or landmark."""
    menu = "".join(f'<a href="/{w}.html">{w}</a><br>' for w in ("Start", "Mieten", "Impressum"))
    return (
        f'<html lang="de"><title>Wohnung {n}</title><body><table><tr><td>{menu}</td>'
        f"<td><h2>Wohnung {n}</h2><b>Kaltmiete:</b> 1.{n}50,00 €<br><b>Wohnfläche:</b> 6{n},5 m²"
        f"<br><b>Frei ab:</b> 0{n}.09.2026<br><p>{story(n)}</p></td></tr></table>"
        "<div>Hausverwaltung Nord, Telefon: 030 5550100</div></body></html>"
    )
