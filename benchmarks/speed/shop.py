"""A shop of any size, served by a process of its own. Every path starts with its count of pages."""

import asyncio
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from aiohttp import web

PER_PAGE = 20
WORDS = "harbour orchard viaduct lantern meadow kiln estuary honey hive queen sail storm".split()
MENU = "".join(f'<li><a href="#{word}">{word.title()}</a></li>' for word in WORDS * 4)


def _page(body: str) -> bytes:
    head = '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shop</title></head>'
    frame = f"<body><nav><ul>{MENU}</ul></nav><main>{body}</main><footer>Open daily.</footer>"
    return f"{head}{frame}</body></html>".encode()


def _card(number: int) -> str:
    chance = random.Random(number)
    title, about = (" ".join(chance.choices(WORDS, k=count)) for count in (3, 12))
    return (
        f'<article class="product"><img src="/img/{number}.jpg" alt="">'
        f'<h2><a href="https://makers.example/{number}">{title.title()} {number}</a></h2>'
        f'<p class="about">{about.capitalize()}.</p>'
        f'<span class="price">${chance.uniform(1, 3000):,.2f}</span> '
        f'<span class="reviews">{chance.randrange(2, 900)} reviews</span> '
        f'<span class="date">{chance.randint(1, 28)} March {chance.randint(2015, 2025)}</span>'
        "</article>"
    )


@cache
def _listing(pages: int, number: int) -> bytes:
    cards = "".join(map(_card, range((number - 1) * PER_PAGE, number * PER_PAGE)))
    following = f'<a class="next" href="/{pages}/list/{number + 1}">Next</a>' * (number < pages)
    return _page(f'<div class="products">{cards}</div>{following}')


def _branch(pages: int, number: int) -> bytes:
    """A tree of pages, in which each links to ten more."""
    children = range(10 * number + 1, min(10 * number + 11, pages))
    links = "".join(f'<a href="/{pages}/tree/{child}">Room {child}</a> ' for child in children)
    return _page("".join(map(_card, range(5 * number, 5 * number + 5))) + links)


def _scripted(pages: int, number: int) -> bytes:
    html = _listing(pages, number).decode().partition("<main>")[2].partition("</main>")[0]
    html = html.replace("/list/", "/scripted/").replace("<img src", "<img data-src")
    return _page(f"<script>document.querySelector('main').innerHTML = `{html}`</script>")


_APP = """<div class="products"></div><button>Next</button><script>
const card = p => `<article class="product"><h2><a href="/products/${p.id}">${p.name}</a></h2>
  <span class="price">$${p.price.toLocaleString('en-US', {minimumFractionDigits: 2})}</span>
  <span class="reviews">${p.reviews} reviews</span></article>`;
const button = document.querySelector('button');
async function load(page) {
  const got = await (await fetch(`../api/${page}`)).json();
  document.querySelector('.products').innerHTML = got.products.map(card).join('');
  button.disabled = page == got.pages;
  button.onclick = () => load(page + 1);
}
load(1);
</script>"""


def _app(pages: int, number: int) -> bytes:
    return _page(_APP)


def _api(pages: int, number: int) -> bytes:
    products = []
    for key in range((number - 1) * PER_PAGE, min(number, pages) * PER_PAGE):
        chance = random.Random(key)
        name = f"{' '.join(chance.choices(WORDS, k=3)).title()} {key}"
        price, reviews = round(chance.uniform(1, 3000), 2), chance.randrange(2, 900)
        products.append({"id": key, "name": name, "price": price, "reviews": reviews})
    return json.dumps({"products": products, "pages": pages, "total": pages * PER_PAGE}).encode()


_KINDS = {"list": _listing, "tree": _branch, "scripted": _scripted, "app": _app, "api": _api}


async def _answer(request: web.Request) -> web.Response:
    make = _KINDS[request.match_info["kind"]]
    body = make(int(request.match_info["pages"]), int(request.match_info["number"]))
    kind = "application/json" if make is _api else "text/html"
    return web.Response(body=body, content_type=kind, charset="utf-8")


async def _serve() -> None:
    app = web.Application()
    app.router.add_get(r"/{pages:\d+}/{kind}/{number:\d+}", _answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()


@contextmanager
def shop() -> Iterator[str]:
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.terminate()


if __name__ == "__main__":
    asyncio.run(_serve())
