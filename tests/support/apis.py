"""The made-up works as JSON, behind each common way of paging, and apps that show them."""

import json
from urllib.parse import parse_qsl, urlsplit

from support.catalogue import work
from support.site import Reply


def records(count, start=1):
    return [{"id": n, **work(n)} for n in range(start, start + count)]


def as_json(data, status=200, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(json.dumps(data), status, {"Content-Type": "application/json", **headers})


def query_of(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def serve_api(site, answer, path="/api/works"):
    """`answer` gets each request's query and gives the data, or a Reply."""
    other = site.fallback

    def reply(request):
        if urlsplit(request.path).path != path:
            return other(request) if callable(other) else other
        got = answer(json.loads(request.body) if request.body else query_of(request))
        return got if isinstance(got, Reply) else as_json(got)

    site.fallback = reply
    return site.url + path


_APP = """<!doctype html><html lang="%(lang)s"><meta charset="utf-8"><title>Works</title>%(head)s
<h1>Works</h1><div id="list">%(sent)s</div><button id="more" hidden>Load more</button><script>
const usd = n => n.toLocaleString('en-US', {style: 'currency', currency: 'USD'});
const day = d => new Date(d).toLocaleDateString('en-US', {dateStyle: 'medium', timeZone: 'UTC'});
const get = (...request) => fetch(...request).then(answer => answer.json());
const card = w => %(card)s;
function show(works, next) {
  list.insertAdjacentHTML('beforeend', works.map(card).join(''));
  more.hidden = !next;
  more.onclick = next;
}
%(script)s
</script></html>"""
CARD = """`<div class="card"><h3><a href="/works/${w.id}">${w.title}</a></h3>
<span class="artist">${w.artist}</span> <span class="price">${usd(w.price)}</span>
<span class="date">${day(w.date)}</span></div>`"""
BY_PAGE = """const load = n => get('/api/works?page=' + n)
  .then(got => show(got.data, n < got.last_page && (() => load(n + 1))));
load(1);"""


def serve_app(site, script=BY_PAGE, card=CARD, head="", sent="", lang="en"):
    """A page whose script calls `show` with some works, and with what "Load more" does."""
    parts = {"script": script, "card": card, "head": head, "sent": sent, "lang": lang}
    site.pages["/app"] = _APP % parts
    return f"{site.url}/app"


def by_page(works, size=10):
    def answer(query):
        first = (int(query.get("page", 1)) - 1) * size
        last_page = -(-len(works) // size)
        return {"data": works[first : first + size], "last_page": last_page, "total": len(works)}

    return answer
