"""Finding the data behind a page, running by it, and going back to the page."""

import base64
import json
from datetime import UTC, datetime

import pytest
from support.apis import BY_PAGE, CARD, as_json, by_page, records, serve_api, serve_app
from support.catalogue import titles
from support.site import Reply

from gleanery import Workspace

pytestmark = pytest.mark.usefixtures("chromium")

WORKS = records(35)


def shown(site, works=WORKS):
    return [
        {"title": w["title"], "link": f"{site.url}/works/{w['id']}", "artist": w["artist"],
         "price": w["price"], "currency": "USD", "date": w["date"]}
        for w in works
    ]  # fmt: skip


def rows_of(workspace, run, **options):
    assert run.complete, run.warnings
    return list(workspace.rows(run.dataset_id, **options))


def engine_of(workspace):
    return workspace.source("works")["engine"]


@pytest.fixture
def without_browser(monkeypatch):
    def run(recipe="works"):
        with monkeypatch.context() as patch:
            patch.setenv("GLEANERY_BROWSER", "/nowhere")
            with Workspace.open() as workspace:
                return workspace.run(recipe)

    return run


def relay(body):
    first = int(body["variables"].get("after", "c0")[1:])
    info = {"endCursor": f"c{first + 10}", "hasNextPage": first + 10 < len(WORKS)}
    return {"data": {"works": {"nodes": WORKS[first : first + 10], "pageInfo": info}}}


APPS = {
    "page": (BY_PAGE, by_page(WORKS)),
    "offset with a cache buster": (
        """const load = n => get(`/api/works?o=${n}&_=${Date.now()}`)
          .then(got => show(got, got.length == 10 && (() => load(n + 10)))); load(0);""",
        lambda query: WORKS[int(query["o"]) :][:10],
    ),
    "graphql": (
        """const load = after => get('/api/works', {method: 'POST', body: JSON.stringify(
          {query: 'query($after: String) {works(after: $after) {nodes}}', variables: {after}})})
          .then(({data: {works: {nodes, pageInfo}}}) =>
            show(nodes, pageInfo.hasNextPage && (() => load(pageInfo.endCursor)))); load();""",
        relay,
    ),
    "all at once, sorted by the page": (
        """get('/api/works').then(all => { all.sort((a, b) => a.id - b.id);
          const load = n => show(all.slice(n, n + 10), n + 10 < all.length && (() => load(n + 10)));
          load(0); });""",
        lambda query: WORKS[::-1],
    ),
    "embedded": (
        f"""window.STATE = {json.dumps({"menu": [{"name": "Shop"}], "works": WORKS})};
          const load = n => show(STATE.works.slice(n, n + 10), n + 10 < 35 && (() => load(n + 10)));
          load(0);""",
        None,
    ),
}


@pytest.mark.parametrize("kind", APPS)
def test_a_rerun_needs_no_browser_and_gives_what_a_visitor_sees(
    site, workspace, without_browser, kind
):
    script, answer = APPS[kind]
    serve_api(site, answer)
    run = workspace.scrape(serve_app(site, script), name="works")
    assert (run.strategy, engine_of(workspace)) == ("load_more_button", "api")
    assert rows_of(workspace, run) == rows_of(workspace, without_browser()) == shown(site)


def test_the_wording_of_another_country_is_learned(site, workspace, without_browser):
    works = [
        w
        | {
            "cents": round(w["price"] * 1000),
            "sold": w["id"] % 3 == 0,
            "at": f"{w['date']}T19:30",
            "tags": ["oil", f"t{w['id']}"],
        }
        for w in WORKS
    ]
    price = "(w.cents / 100).toLocaleString('de', {style: 'currency', currency: 'EUR'})"
    date = "new Date(w.at).toLocaleString('de', {dateStyle: 'long', timeStyle: 'short'})"
    card = """`<div class="card"><h3>${w.title}</h3>
      <p class="artist">von ${w.artist.toUpperCase()}</p>
      <p class="price">${w.cents ? PRICE : 'Auf Anfrage'}</p><p class="date">${DATE}</p>
      <p class="status">${w.sold ? 'Verkauft' : 'Zu haben'}</p>
      <ul>${w.tags.map(t => `<li class="tag">${t}</li>`).join('')}</ul></div>`"""
    card = card.replace("PRICE", price).replace("DATE", date)
    for work in works[6::7]:
        work["cents"] = None
    serve_api(site, by_page(works))
    url = serve_app(site, card=card, lang="de")
    by_browser = workspace.scrape(url, name="seen", engine="browser")
    workspace.scrape(url, name="works")
    by_api = without_browser()
    for displayed in (False, True):
        seen = rows_of(workspace, by_browser, displayed=displayed)
        assert rows_of(workspace, by_api, displayed=displayed) == seen
    assert len(seen) == 35


def test_a_page_that_comes_with_its_first_rows_is_read_from_the_apis_first(
    site, workspace, without_browser
):
    serve_api(site, by_page(WORKS))
    script = BY_PAGE.replace("load(1);", "show(JSON.parse(atob('%s')), () => load(2));")
    first = base64.b64encode(json.dumps(WORKS[:10]).encode()).decode()
    workspace.scrape(serve_app(site, script % first), name="works")
    assert rows_of(workspace, without_browser()) == shown(site)


def test_records_that_the_page_filters_out_stay_out(site, workspace):
    serve_api(site, lambda query: WORKS)
    script = "get('/api/works').then(all => show(all.filter(w => w.id % 4)));"
    run = workspace.scrape(serve_app(site, script), name="works")
    assert rows_of(workspace, run) == shown(site, [w for w in WORKS if w["id"] % 4])
    assert engine_of(workspace) == "browser"


def test_a_value_that_the_page_works_out_keeps_the_browser(site, workspace):
    serve_api(site, by_page(WORKS))
    run = workspace.scrape(
        serve_app(site, card=CARD.replace("w.price", "w.price * 2")), name="works"
    )
    assert [row["price"] for row in rows_of(workspace, run)] == [2 * w["price"] for w in WORKS]
    assert engine_of(workspace) == "browser"


def test_values_that_the_first_pages_do_not_tell_apart_are_left_to_the_page(site, workspace):
    works = [w | {"sale": w["price"] if w["id"] < 33 else 1.5} for w in WORKS]
    serve_api(site, by_page(works))
    run = workspace.scrape(serve_app(site, card=CARD.replace("w.price", "w.sale")), name="works")
    assert [row["price"] for row in rows_of(workspace, run)] == [w["sale"] for w in works]
    assert "price" in run.warnings[0] and "so its page was read" in run.warnings[0]
    assert engine_of(workspace) == "browser"


@pytest.mark.parametrize("where", ["header", "query"])
@pytest.mark.parametrize("is_needed", [True, False])
def test_no_token_is_stored(site, workspace, tmp_path, where, is_needed):
    secret, answer = "k3x9Qm2Zp7Lw5Rt8", by_page(WORKS)

    def guarded(request):
        has_token = secret in request.path + request.headers.get("X-Key", "")
        query = {"page": request.path.partition("page=")[2].partition("&")[0] or 1}
        return as_json(answer(query)) if has_token or not is_needed else Reply(status=401)

    site.fallback = lambda request: (
        guarded(request) if "/api/" in request.path else Reply(status=404)
    )
    sent = f"+ '&t={secret}'" if where == "query" else f", {{headers: {{'X-Key': '{secret}'}}}}"
    run = workspace.scrape(
        serve_app(site, BY_PAGE.replace("+ n)", f"+ n {sent})", 1)), name="works"
    )
    assert rows_of(workspace, run) == shown(site)
    assert engine_of(workspace) == ("browser" if is_needed else "api")
    source = workspace.source("works") | {"sample": None}
    assert secret not in json.dumps(source) + workspace.export_recipe("works")


@pytest.mark.parametrize(
    "request_",
    [
        "'/api/works?from={today}'",
        "'/api/works', {{method: 'POST', body: '{{\"query\": \"mutation {{ works }}\"}}'}}",
    ],
)
def test_a_request_for_today_or_for_a_change_is_not_repeated(site, workspace, request_):
    serve_api(site, lambda query: WORKS)
    script = f"get({request_.format(today=datetime.now(UTC).date())}).then(all => show(all));"
    workspace.scrape(serve_app(site, script), name="works")
    assert engine_of(workspace) == "browser"
    calls = [request for request in site.requests if request.path.startswith("/api/")]
    assert all("Chrome" in request.headers["User-Agent"] for request in calls)


def test_an_api_that_robots_txt_forbids_is_not_asked(site, workspace):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /api/"
    serve_api(site, lambda query: WORKS)
    workspace.scrape(serve_app(site, "get('/api/works').then(all => show(all));"), name="works")
    calls = [request for request in site.requests if request.path.startswith("/api/")]
    assert all("Chrome" in request.headers["User-Agent"] for request in calls)


def test_a_moved_api_is_found_again_through_the_page(site, workspace, without_browser):
    serve_api(site, by_page(WORKS))
    workspace.scrape(serve_app(site), name="works")
    site.fallback = Reply(status=404)
    serve_api(site, by_page(WORKS), "/api/v2")
    serve_app(site, BY_PAGE.replace("/api/works", "/api/v2"))
    stuck = without_browser()
    assert (stuck.complete, stuck.stop_reason) == (False, "needs_browser")
    assert "HTTP 404" in stuck.warnings[0]
    run = workspace.run("works")
    assert rows_of(workspace, run) == shown(site)
    assert "so its page was read" in run.repairs[0]
    assert workspace.changes("works")["unchanged"] == len(WORKS)
    assert rows_of(workspace, without_browser()) == shown(site)


def test_an_api_that_refuses_later_pages_gives_way_to_the_page(site, workspace, without_browser):
    serve_api(site, by_page(WORKS))
    workspace.scrape(serve_app(site), name="works")
    third = as_json(by_page(WORKS)({"page": 3}))
    site.pages["/api/works?page=3"] = lambda request: (
        third if "Chrome" in request.headers["User-Agent"] else Reply(status=403)
    )
    stuck = without_browser()
    assert (stuck.complete, stuck.items) == (False, 20)
    run = workspace.run("works")
    assert rows_of(workspace, run) == shown(site)
    assert "HTTP 403" in run.warnings[0]


def test_a_limit_of_pages_counts_those_of_a_visitor(site, workspace):
    script, answer = APPS["all at once, sorted by the page"]
    serve_api(site, answer)
    run = workspace.scrape(serve_app(site, script), name="works", pages=2)
    assert [row["title"] for row in rows_of(workspace, run)] == titles(20)
    assert engine_of(workspace) == "api"


def test_its_recipe_file_needs_no_browser_either(
    site, workspace, without_browser, tmp_path, monkeypatch
):
    script, answer = APPS["graphql"]
    serve_api(site, answer)
    workspace.scrape(serve_app(site, script), name="works")
    workspace.export_recipe("works", tmp_path / "works.toml")
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    monkeypatch.setenv("GLEANERY_DB", str(tmp_path / "other.db"))
    run = without_browser(tmp_path / "works.toml")
    with Workspace.open() as other:
        assert (rows_of(other, run), run.repairs) == (shown(site), [])


def test_corrections_keep_the_api(site, workspace, without_browser):
    card = CARD.replace('class="card"', 'class="card" data-ref="K${w.id * 7 + 700}"')
    works = [work | {"ref": f"K{work['id'] * 7 + 700}"} for work in WORKS]
    serve_api(site, by_page(works))
    workspace.scrape(serve_app(site, card=card), name="works")
    workspace.run("works", examples={"ref": "K714"}, renames={"artist": "maker"})
    rows = rows_of(workspace, without_browser())
    assert [(row["ref"], row["maker"]) for row in rows] == [(w["ref"], w["artist"]) for w in works]


TABS = """const media = ['oil', 'ink', 'wax'];
  list.insertAdjacentHTML('beforebegin', '<div role="tablist">' +
    media.map(m => `<button role="tab" aria-selected="${m == 'oil'}">${m}</button>`).join(''));
  const tabs = [...document.querySelectorAll('[role=tab]')];
  const pick = n => LOAD.then(works => {
    tabs.forEach((tab, at) => tab.setAttribute('aria-selected', at == n));
    list.innerHTML = '';
    show(works);
  });
  tabs.forEach((tab, n) => tab.onclick = () => pick(n));
  pick(0);"""


@pytest.mark.parametrize(
    ("load", "engine"),
    [
        ("get('/api/works').then(all => all.filter(w => w.medium == media[n]))", "api"),
        ("get('/api/works?kind=' + (n + 1))", "browser"),
    ],
)
def test_tabs_are_read_from_the_data_only_if_it_has_them_all(site, workspace, load, engine):
    works = [work | {"medium": ("oil", "ink", "wax")[work["id"] % 3]} for work in WORKS]
    serve_api(
        site, lambda q: [w for w in works if w["id"] % 3 + 1 == int(q.get("kind", w["id"] % 3 + 1))]
    )
    run = workspace.scrape(serve_app(site, TABS.replace("LOAD", load)), name="works")
    assert sorted(row["title"] for row in rows_of(workspace, run)) == sorted(titles(35))
    assert engine_of(workspace) == engine


def test_records_that_the_page_hides_beyond_its_second_screen_stay_out(site, workspace):
    works = [work | {"is_draft": work["id"] == 33} for work in WORKS]
    serve_api(site, lambda query: works)
    script = APPS["all at once, sorted by the page"][0].replace(
        "all.sort(", "all = all.filter(w => !w.is_draft); all.sort("
    )
    run = workspace.scrape(serve_app(site, script))
    assert rows_of(workspace, run) == shown(site, [w for w in WORKS if w["id"] != 33])


def test_a_column_that_the_page_does_not_name_is_named_after_its_key(site, workspace):
    serve_api(site, by_page(WORKS))
    url = serve_app(site, card=CARD.replace('"artist"', '"text-sm mt-2"'))
    assert rows_of(workspace, workspace.scrape(url)) == shown(site)


def test_a_discount_that_the_first_screens_lack_is_left_to_the_page(site, workspace):
    works = [
        work | {"discount": 50 * (work["id"] == 33), "qty": 1 + work["id"] // 30} for work in WORKS
    ]
    serve_api(site, by_page(works))
    card = CARD.replace("w.price", "w.price * (100 - w.discount) / 100")
    run = workspace.scrape(serve_app(site, card=card))
    lowered = [w | {"price": w["price"] * (100 - w["discount"]) / 100} for w in works]
    assert rows_of(workspace, run) == shown(site, lowered)


def test_a_key_that_never_varied_on_screen_is_no_part_of_a_link(site, workspace, without_browser):
    serve_api(site, by_page([work | {"views": work["id"] // 30} for work in WORKS]))
    workspace.scrape(serve_app(site), name="works")
    assert rows_of(workspace, without_browser()) == shown(site)


def test_an_api_that_turns_to_cents_is_learned_again(site, workspace, without_browser):
    serve_api(site, by_page(WORKS))
    workspace.scrape(serve_app(site), name="works")
    serve_api(site, by_page([work | {"price": round(work["price"] * 100)} for work in WORKS]))
    serve_app(site, card=CARD.replace("w.price", "w.price / 100"))
    assert rows_of(workspace, workspace.run("works")) == shown(site)
    assert rows_of(workspace, without_browser()) == shown(site)


def test_a_second_price_that_was_always_empty_is_left_to_the_page_once_set(site, workspace):
    serve_api(site, by_page([work | {"memberPrice": None} for work in WORKS]))
    url = serve_app(site, card=CARD.replace("w.price", "w.memberPrice ?? w.price"))
    workspace.scrape(url, name="works")
    assert engine_of(workspace) == "api"
    serve_api(site, by_page([w | {"memberPrice": 5 if w["id"] == 25 else None} for w in WORKS]))
    assert rows_of(workspace, workspace.run("works"))[24]["price"] == 5


def test_a_new_code_gets_the_pages_own_label(site, workspace):
    works = [work | {"mode": ("remote", "hybrid")[work["id"] % 2]} for work in WORKS]
    serve_api(site, by_page(works))
    labels = "{remote: 'Remote', hybrid: 'Hybrid', on_site: 'In the office'}"
    card = CARD.replace("</div>", f'<i class="mode">${{({labels})[w.mode]}}</i></div>')
    workspace.scrape(serve_app(site, card=card), name="works")
    assert engine_of(workspace) == "api"
    works[24]["mode"] = "on_site"
    assert rows_of(workspace, workspace.run("works"))[24]["mode"] == "In the office"
