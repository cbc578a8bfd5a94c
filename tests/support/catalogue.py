"""Made-up works of art, and pages that list them."""

import json
from datetime import date, timedelta

_SUBJECTS = ["Harbour", "Orchard", "Viaduct", "Lantern", "Meadow", "Kiln", "Estuary"]
_HOURS = ["at dawn", "in fog", "after rain", "by night", "under snow"]
ARTISTS = ["Ines Varga", "Tomás Brel", "Noor Hadid", "Åsa Lindqvist"]


def work(n):
    return {
        "title": f"{_SUBJECTS[n % 7]} {_HOURS[n % 5]}, no. {n}",
        "artist": ARTISTS[n % 4],
        "price": 100 + n * 37.5,
        "date": (date(2025, 12, 31) - timedelta(days=n)).isoformat(),
    }


def titles(count, start=1):
    return [work(n)["title"] for n in range(start, start + count)]


def card(n, **changes):
    shown = work(n) | {"price": f"${work(n)['price']:,.2f}"} | changes
    return (
        f'<div class="card" style="height:90px"><h3><a href="/works/{n}">{shown["title"]}</a></h3>'
        f'<span class="artist">{shown["artist"]}</span> '
        f'<span class="price">{shown["price"]}</span> '
        f'<span class="date">{shown["date"]}</span></div>'
    )


def cards(first, last):
    return "".join(card(n) for n in range(first, last + 1))


def page(body, head="", lang="en"):
    menu = "".join(
        f'<li><a href="/{word}">{word.title()}</a></li>' for word in ("shop", "about", "visit")
    )
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8">'
        f"<title>Works</title>{head}</head>"
        f"<body><nav><ul>{menu}</ul></nav><main><h1>Works</h1>{body}</main>"
        "<footer><p>Open daily.</p></footer></body></html>"
    )


def path_of(number):
    return "/list" if number == 1 else f"/list?page={number}"


def next_link(number, last):
    return f'<a class="next" href="{path_of(number + 1)}">Next</a>' if number < last else ""


def numbers(number, last):
    """A window of page numbers, with no link called next."""
    shown = sorted({1, last, *range(max(1, number - 1), min(last, number + 1) + 1)})
    links = (f"<b>{n}</b>" if n == number else f'<a href="{path_of(n)}">{n}</a>' for n in shown)
    return f'<div class="pagination">{" ".join(links)}</div>'


def serve_listing(site, pages=4, size=5, pager=next_link, caption="", card=card):
    """Put a paged listing at /list, and return its URL."""
    for number in range(1, pages + 1):
        items = "".join(card(n) for n in range((number - 1) * size + 1, number * size + 1))
        site.pages[path_of(number)] = page(
            f'{caption}<div id="works">{items}</div>{pager(number, pages)}'
        )
    return f"{site.url}/list"


def serve_batches(site, pages, size):
    """Put the cards at /batch/N as JSON lists, for scripts to fetch."""
    for number in range(1, pages + 1):
        batch = [card(n) for n in range((number - 1) * size + 1, number * size + 1)]
        site.pages[f"/batch/{number}"] = json.dumps(batch)
