"""Listings that scripts page. Each takes its cards from /batch/N."""

from support.catalogue import cards, page, serve_batches

_MORE = """
const works = document.querySelector('#works');
let at = 1, busy = false;
async function more() {
  if (busy || at >= LAST) return;
  busy = true;
  const answer = await fetch('/batch/' + (at + 1));
  if (answer.ok) { works.insertAdjacentHTML('beforeend', (await answer.json()).join('')); at++; }
  busy = false;
}
"""
_SHOW = """
const works = document.querySelector('#works');
let at = 1;
async function show(n) {
  at = n;
  works.innerHTML = '<p>Loading…</p>';
  works.innerHTML = (await (await fetch('/batch/' + n)).json()).join('');
  draw();
}
"""
BODIES = {
    "button": (
        '<div id="works">FIRST</div><button id="go">Load more</button>',
        _MORE + "go.onclick = async () => { await more(); go.hidden = at >= LAST };",
    ),
    "button that stays": (
        '<div id="works">FIRST</div><a href="#" id="go">Mehr anzeigen</a>',
        _MORE + "go.onclick = () => { more(); return false };",
    ),
    "button with a slow timer": (
        '<div id="works">FIRST</div><div class="load-more" id="go">Show 12 more</div>',
        _MORE + "go.onclick = () => setTimeout(more, 1300);",
    ),
    "scroll": (
        '<div id="works">FIRST</div><div id="end"></div>',
        _MORE + "new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(end);",
    ),
    "scroll in a box, polled, beside a clock": (
        '<p id="clock"></p><div id="works" style="height:400px;overflow:auto">FIRST</div>',
        _MORE + "setInterval(() => works.scrollTop + 420 > works.scrollHeight && more(), 200);"
        "(function tick() { clock.textContent = Date.now() % 2 ? 'tick' : 'tock';"
        "setTimeout(tick, 250) })();",
    ),
    "scroll and then a button": (
        '<div id="works">FIRST</div><button id="go" hidden onclick="more()">Load more</button>',
        _MORE + "onscroll = async () => { if (at < 2) await more(); go.hidden = at < 2 };",
    ),
    "recycled rows": (
        '<div id="box" style="height:450px;overflow:auto"><div id="works"></div></div>',
        """Promise.all(Array.from({length: LAST}, (_, n) =>
          fetch('/batch/' + (n + 1)).then(r => r.json())))
        .then(batches => {
          const all = batches.flat();
          (box.onscroll = () => {
            const from = Math.floor(box.scrollTop / 90);
            works.style.cssText = `box-sizing:border-box;height:${all.length * 90}px;` +
              `padding-top:${from * 90}px`;
            works.innerHTML = all.slice(from, from + 6).join('');
          })();
        });
        document.head.insertAdjacentHTML('beforeend',
          '<style>h3 {margin:0} #box {overflow-anchor:none}</style>');""",
    ),
    "next button": (
        '<div id="works"></div><button id="go" aria-label="Next page">›</button>',
        _SHOW + "const draw = () => go.disabled = at >= LAST;"
        "go.onclick = () => show(at + 1); show(1);",
    ),
    "numbers in the fragment": (
        '<div id="works"></div><p class="pagination" id="pager"></p>',
        _SHOW + """const draw = () => pager.innerHTML = Array.from({length: LAST}, (_, n) =>
          n + 1 == at ? `<b>${at}</b>` : `<a href="#/${n + 1}">${n + 1}</a>`).join(' ');
        onhashchange = () => show(+location.hash.slice(2)); show(1);""",
    ),
    "real links": (
        '<div id="works"></div><p id="pager"></p>',
        _SHOW + """const draw = () => pager.innerHTML =
          at < LAST ? `<a href="?page=${at + 1}">Next</a>` : '';
        show(+new URLSearchParams(location.search).get('page') || 1);""",
    ),
}  # fmt: skip


def serve_scripted(site, kind, pages=3, size=12):
    """Put the listing at /list, and return its URL."""
    body, script = BODIES[kind]
    html = page(
        f"{body.replace('FIRST', cards(1, size))}"
        f"<script>{script.replace('LAST', str(pages))}</script>"
    )
    site.pages |= {
        f"/list{query}": html for query in ("", *(f"?page={n}" for n in range(pages + 1)))
    }
    serve_batches(site, pages, size)
    return f"{site.url}/list"
