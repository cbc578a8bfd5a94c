import json

import pytest
from support.catalogue import cards, page, titles, work

pytestmark = pytest.mark.usefixtures("chromium")

COMPONENTS = """<work-list></work-list><script>
const define = (name, html, start = () => {}) => customElements.define(name,
  class extends HTMLElement {
  connectedCallback() { this.attachShadow({mode: "open"}).innerHTML = html; start(this.shadowRoot) }
});
define("work-card", `<style>i { display: none }</style>
  <h3><slot name=title></slot></h3><i>Draft</i><p class=artist><slot></slot></p>`);
define("fancy-button", "<button><slot></slot></button>");
define("work-list", "<div></div><fancy-button>Load more</fancy-button>", (root) => {
  const works = %s, more = root.lastChild;
  more.onclick = () => setTimeout(() => {
    for (const w of works.splice(0, 8)) root.firstChild.insertAdjacentHTML("beforeend",
      `<work-card>${w.artist}<span slot=title>${w.title}</span>
       <b slot=unused>Gone</b></work-card>`);
    if (!works.length) more.remove();
  }, 20);
  more.onclick();
})</script>"""

# Rows are recycled, the first column is pinned, and a new page keeps the old scroll position.
GRID = """<div role=grid aria-rowcount=%d>
<div role=row aria-rowindex=1><div role=columnheader aria-colindex=1>Title</div>
<div role=columnheader aria-colindex=2>Painter</div>
<div role=columnheader aria-colindex=3>Sold</div></div>
<div id=box style="height:200px;overflow:auto"><div style="height:900px;position:relative">
<div id=pinned></div><div id=rest></div></div></div></div>
<div><button id=back disabled><svg width=9 height=9></svg></button>
<button id=on><svg width=9 height=9></svg></button></div>
<script>
const works = %s;
let page = 0;
const cell = (n, text) => `<div role=gridcell class="xy-cell" aria-colindex=${n}>${text}</div>`;
const draw = () => {
  const top = Math.min(22, Math.floor(box.scrollTop / 30));
  const shown = Array.from({length: 8}, (_, n) => top + n).sort((a, b) => a %% 8 - b %% 8);
  const rows = (left, cells) => shown.map((n) => `<div role=row class="xy-row"
    aria-rowindex=${page * 30 + n + 2}
    style="position:absolute;display:flex;top:${n * 30}px;left:${left}px">
    ${cells(works[page * 30 + n])}</div>`).join("");
  pinned.innerHTML = rows(0, (w) => cell(1, w.title));
  rest.innerHTML = rows(400, (w) => cell(3, w.date) + cell(2, w.artist));
};
box.onscroll = draw;
on.onclick = () => { page++; back.disabled = false; on.disabled = page == 1; draw() };
draw()</script>"""

BANNER = """<div id=works></div><div id=banner style="position:fixed;inset:0;background:white">
<p>%s</p><button onclick="answer('yes')">%s</button> %s</div><script>
const answer = (word) => { fetch("/answer/" + word); banner.remove(); works.innerHTML = %s };
</script>"""

# As with a script whose start is overtaken by its data: the first click shows only an error.
FRAGILE = """<table><thead><tr><th>Title<th>Artist</thead><tbody id=body></table>
<button id=next>Next</button><script>
const works = %s, isBroken = %s;
let page = 0;
const draw = () => body.innerHTML = works.slice(page * 8, page * 8 + 8)
  .map((w) => `<tr><td>${w.title}<td>${w.artist}`).join("");
next.onclick = () => {
  if (isBroken) return body.insertAdjacentHTML("beforeend", "<tr><td role=alert>An error happened");
  next.disabled = ++page == 2;
  draw();
};
draw()</script>"""


def works(count):
    return json.dumps([work(n) for n in range(1, count + 1)])


def titles_in(rows):
    return [row["title"] for row in rows]


def test_nested_shadow_trees_are_read_through_their_slots_and_clicked(site, scrape):
    site.pages["/"] = page(COMPONENTS % works(24))
    run, rows = scrape(site.url + "/")
    assert (run.strategy, run.complete) == ("load_more_button", True)
    assert rows == [{"title": work(n)["title"], "artist": work(n)["artist"]} for n in range(1, 25)]


def test_a_virtual_grid_with_pinned_columns_and_a_pager_of_icons_is_read_in_order(site, scrape):
    site.pages["/"] = page(GRID % (61, works(60)))
    run, rows = scrape(site.url + "/")
    assert (run.strategy, run.complete, run.warnings) == ("spa", True, [])
    expected = map(work, range(1, 61))
    assert rows == [
        {"title": w["title"], "painter": w["artist"], "sold": w["date"]} for w in expected
    ]


def test_a_grid_is_held_to_the_rows_that_it_states(site, scrape):
    site.pages["/"] = page(GRID % (71, works(60)))
    run, _ = scrape(site.url + "/", attempts=1)
    assert (run.stop_reason, run.items) == ("shortfall", 60)


@pytest.mark.parametrize(
    ("text", "accept", "decline"),
    [
        ("We use cookies.", "Accept all", "Accept only necessary cookies"),
        ("Wir verwenden Cookies.", "Weiter", "Alle ablehnen"),
        ("Nous utilisons des traceurs.", "Tout accepter", "Continuer sans accepter →"),
        ("クッキーを使用します。", "同意する", "すべて拒否"),
    ],
)
def test_a_consent_banner_is_declined(site, scrape, text, accept, decline):
    button = f"<button onclick=\"answer('no')\">{decline}</button>"
    site.pages["/"] = page(BANNER % (text, accept, button, json.dumps(cards(1, 8))))
    site.pages["/answer/no"] = "{}"
    assert titles_in(scrape(site.url + "/", engine="browser")[1]) == titles(8)
    assert {path for path in site.paths if "answer" in path} == {"/answer/no"}


@pytest.mark.parametrize(
    "other", ["", "<button onclick=\"answer('pay')\">Reject and subscribe</button>"]
)
def test_a_banner_that_cannot_be_declined_is_not_taken_for_a_pager(site, scrape, other):
    site.pages["/"] = page(cards(1, 8) + BANNER % ("Wir verwenden Cookies.", "Weiter", other, "''"))
    run, rows = scrape(site.url + "/", engine="browser")
    assert (run.complete, titles_in(rows)) == (True, titles(8))
    assert not [path for path in site.paths if "answer" in path]


def test_a_reject_button_of_the_pages_own_is_left_alone(site, scrape):
    own = "<button onclick=\"fetch('/answer/no')\">Reject</button> <a href=/legal>Cookie policy</a>"
    site.pages["/"] = page(f'<div style="position:fixed">{cards(1, 8)}{own}</div>')
    assert titles_in(scrape(site.url + "/", engine="browser")[1]) == titles(8)
    assert "/answer/no" not in site.paths


@pytest.mark.parametrize("broken_load", [1, 3])
def test_a_page_whose_script_fails_is_opened_again_and_its_message_is_no_row(
    site, scrape, broken_load
):
    def serve(request):
        is_broken = site.paths.count("/") == broken_load
        return page(FRAGILE % (works(24), json.dumps(is_broken)))

    site.pages["/"] = serve
    run, rows = scrape(site.url + "/", engine="browser")
    assert (run.strategy, run.complete, titles_in(rows)) == ("spa", True, titles(24))


WIDE_GRID = """<div role=grid id=grid aria-colcount=12 style="width: 500px; overflow-x: auto"></div>
<script>
const names = %s;
const draw = () => {
  const count = Math.min(12, Math.ceil(grid.clientWidth / 200));
  const row = (role, cell) => `<div role=row style="width: 2400px">${[...Array(count).keys()]
    .map((n) => `<div role=${role} aria-colindex=${n + 1}>${cell(n)}</div>`).join("")}</div>`;
  grid.innerHTML = row("columnheader", (n) => n ? `Week ${n}` : "Title")
    + names.map((name, r) => row("gridcell", (n) => n ? 100 * n + r : name)).join("");
};
new ResizeObserver(draw).observe(grid)</script>"""


def test_a_grid_that_draws_only_the_columns_in_sight_gives_them_all(site, scrape):
    site.pages["/"] = page(WIDE_GRID % titles(8))
    run, rows = scrape(site.url)
    assert [row["week_11"] for row in rows] == list(range(1100, 1108))
    assert run.warnings == []
