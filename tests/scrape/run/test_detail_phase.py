import json
import threading
from contextlib import closing

import pytest
import sqlalchemy as sa
from support.catalogue import card, serve_listing, titles
from support.item_pages import MEDIA, artwork, framed, serve_artworks, story
from support.site import Reply, in_turn, redirect

from gleanery.core.errors import StopRequested, UsageError
from gleanery.datasets.catalog import update_dataset
from gleanery.extract.listing.plan import Field
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import FetchOptions, checked_access
from gleanery.scrape.extraction import choose_link_field
from gleanery.scrape.pages import Pages
from gleanery.scrape.run import job
from gleanery.scrape.run.checkpoint import DetailState
from gleanery.scrape.run.detail_phase import DetailPhase
from gleanery.store.database import Database
from gleanery.store.pacing import SharedPacer
from gleanery.store.schema import items

ADDED = ["medium", "weight", "insured_for", "insured_for_currency", "availability"]
ADDED = ["detail_markdown", *ADDED, "edition", "description", "detail_error"]


class Phase:
    """Scrapes a listing, and then drives its detail phase as the scrape job does."""

    def __init__(self, workspace, database, url, after=None, engine="http", **options):
        self.workspace, self.database, self.url = workspace, database, url
        self.dataset_id = workspace.scrape(url, **options).dataset_id
        self.listing = workspace.dataset(self.dataset_id)["schema"]["fields"]
        self.saved = DetailState(
            link_field="link",
            listing=[field["name"] for field in self.listing],
            engine=engine,
            earlier_plan=after and after.details.state.final_plan(),
            earlier_dataset_id=after and after.dataset_id,
        ).model_dump_json()

    def run(self, steps=10_000, stop=None, attempts=1):
        """Each call starts from the saved state, as a resumed job does."""
        access = checked_access(self.url, {}, {}, None)
        options = FetchOptions(access, delay=0, concurrency=2, attempts=attempts, backoff=0)
        state = DetailState.model_validate_json(self.saved)
        with closing(Pages(Fetcher(options, SharedPacer(self.database), stop))) as pages:
            self.details = DetailPhase(pages, self.database, self.dataset_id, state)
            for _ in range(steps):
                try:
                    if any(self.details.advance() for _ in range(job.STEP_PAGES)):
                        break
                finally:
                    self._commit(state)
        return self

    def rows(self, **options):
        return list(self.workspace.rows(self.dataset_id, **options))

    def column(self, name):
        return [row[name] for row in self.rows()]

    @property
    def names(self):
        return [field["name"] for field in self.details.schema]

    def _commit(self, state):
        with self.database.write() as connection:
            self.details.store(connection)
            update_dataset(connection, self.dataset_id, fields=self.listing + self.details.schema)
        self.saved = state.model_dump_json()


@pytest.fixture
def phase(workspace, site, tmp_path):
    """A listing of 30 works, each with its page."""
    serve_artworks(site, 30)
    url = serve_listing(site, pages=3, size=10)
    with closing(Database(tmp_path / "workspace.db")) as database:
        yield lambda **options: Phase(workspace, database, url, **options)


@pytest.fixture
def each_phase(each_workspace, database, site):
    serve_artworks(site, 30)
    url = serve_listing(site, pages=3, size=10)
    return lambda **options: Phase(each_workspace, database, url, **options)


@pytest.fixture
def short_steps(monkeypatch):
    monkeypatch.setattr(job, "STEP_PAGES", 4)


def asked(site):
    return sorted(path for path in site.paths if path.startswith("/works/"))


def with_rows(rows):
    return lambda n: artwork(n, rows(n))


def test_each_item_gets_typed_fields_and_markdown_and_keeps_its_own(each_phase, site):
    run = each_phase()
    before = run.rows()
    rows = run.run().rows()
    assert run.names == ADDED
    assert all(field["detail"] for field in run.details.schema)
    assert [{name: row[name] for name in before[0]} for row in rows] == before
    assert [row["medium"] for row in rows] == [MEDIA[n % 3] for n in range(1, 31)]
    third = rows[2]
    assert (third["weight"], third["insured_for"]) == (3.5, 3200)
    assert (third["insured_for_currency"], third["detail_error"]) == ("EUR", None)
    assert third["detail_markdown"].startswith(f"# {third['title']}")
    assert run.rows(displayed=True)[2]["insured_for"] == "€3,200.00"
    assert asked(site) == sorted(f"/works/{n}" for n in range(1, 31))
    assert (run.details.state.warnings(), run.details.progress) == ([], (30, 30))


def test_the_size_of_the_dataset_stays_right(each_phase, short_steps):
    run = each_phase().run()
    with run.database.read() as connection:
        texts = (items.c.extracted_data, items.c.displayed, items.c.raw_markdown, items.c.raw_html)
        stored = [tuple(row) for row in connection.execute(sa.select(*texts))]
    size = run.workspace.dataset(run.dataset_id)["storage"]["size_bytes"]
    assert size == len(json.dumps(stored, ensure_ascii=False).encode())


def test_a_killed_run_goes_on_where_it_was(each_phase, site, short_steps):
    site.pages["/works/4"] = Reply("Gone", 404)
    whole = each_phase().run()
    run = each_phase().run(steps=1).run(steps=4)
    done = [row["link"] for row in run.rows() if row["detail_markdown"] or row["detail_error"]]
    assert 10 < len(done) < 30
    site.requests.clear()
    assert run.run().rows() == whole.rows()
    assert not {site.url + path for path in asked(site)} & set(done)
    assert (run.details.state.failed, run.details.progress) == (1, (30, 30))


def test_an_interrupted_wait_loses_no_page(phase, site):
    stop, run = threading.Event(), phase()
    site.pages["/works/20"] = lambda request: (stop.set(), site.hang(request))[1]
    with pytest.raises(StopRequested):
        run.run(stop=stop)
    serve_artworks(site, 30)
    assert run.run().column("weight") == [n + 0.5 for n in range(1, 31)]
    assert run.details.progress == (30, 30)


def test_dead_pages_are_counted_and_lose_no_row(each_phase, site):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /works/30"
    site.pages["/works/1"] = Reply("Gone", 404)
    site.pages["/works/2"] = Reply(b"%PDF-1.7", headers={"Content-Type": "application/pdf"})
    site.pages["/works/5"] = framed("Page not found", "<h1>Page not found</h1>")
    run = each_phase().run()
    errors = {n: error for n, error in enumerate(run.column("detail_error"), 1) if error}
    wanted = {1: "404", 2: "application/pdf", 5: "no such page", 30: "robots.txt"}
    assert errors.keys() == wanted.keys()
    assert all(wanted[n] in errors[n] for n in wanted)
    assert (run.column("title"), run.names) == (titles(30), ADDED)
    assert (run.details.state.failed, run.details.state.has_missed_pages) == (4, False)
    assert run.details.state.warnings()[0].startswith("4 of 30 detail pages failed")


@pytest.mark.parametrize("bad", [(2,), (25,), (2, 25), range(9, 31)])
@pytest.mark.parametrize(
    "notice",
    [
        lambda n: framed("Works", f"<h1>Itxaron</h1><p>Eskaera gehiegi. Kodea {9000 + n}</p>"),
        lambda n: artwork(n).partition("</h1>")[0],
        lambda n: framed("Works", f"<h1>{titles(1, n)[0]}</h1><p>Too many requests.</p>"),
        lambda n: redirect("/works/1"),
        lambda n: redirect("/"),
        lambda n: Reply(status=500),
    ],
    ids=["unknown language", "cut off", "own heading", "other item", "home", "500"],
)
def test_a_page_that_exists_and_was_missed_makes_the_run_incomplete(phase, site, bad, notice):
    site.pages["/"] = framed("Welcome", "<h1>Welcome</h1>")
    site.pages |= {f"/works/{n}": notice(n) for n in bad}
    run = phase().run()
    assert [n for n, row in enumerate(run.rows(), 1) if row["detail_error"]] == list(bad)
    assert (run.details.state.has_missed_pages, run.names) == (True, ADDED)


def test_a_notice_that_passes_costs_nothing(phase, site):
    site.pages["/works/4"] = in_turn(framed("Too many requests", "<p>Wait.</p>"), artwork(4))
    run = phase().run(attempts=2)
    assert (run.details.state.failed, run.column("weight")[3]) == (0, 4.5)


@pytest.mark.parametrize("dead", [(1, 4), (1, 29), (20, 29)])
@pytest.mark.parametrize("redirects", [True, False])
def test_one_page_shown_for_several_items_is_dead_for_each(
    phase, site, short_steps, dead, redirects
):
    site.pages["/login"] = wall = framed("Sign in", "<h1>Sign in</h1><p>For members.</p>")
    site.pages |= {f"/works/{n}": redirect("/login") if redirects else wall for n in dead}
    run = phase().run(steps=4).run()
    assert [n for n, row in enumerate(run.rows(), 1) if row["detail_error"]] == list(dead)
    assert not any("Sign in" in (text or "") for text in run.column("detail_markdown"))
    assert (run.details.state.failed, run.details.progress, run.names) == (2, (30, 30), ADDED)


def test_a_redirect_to_the_items_own_page_is_followed(phase, site):
    site.pages |= {"/works/7": redirect("/art/seven"), "/art/seven": artwork(7)}
    assert phase().run().column("weight")[6] == 7.5


def test_it_says_so_when_every_page_fails(phase, site):
    serve_artworks(site, 30, lambda n: Reply("No", 403))
    run = phase().run()
    assert (run.details.state.has_missed_pages, run.details.state.failed, len(run.rows())) == (
        True,
        30,
        30,
    )
    assert run.names == ["detail_markdown", "detail_error"]


def test_a_link_to_an_origin_that_was_not_granted_is_refused(phase, site, other_site):
    away = f'"{other_site.url}/works/2"'
    serve_listing(site, 3, 10, card=lambda n: card(n).replace('"/works/2"', away))
    run = phase().run()
    assert [n for n, error in enumerate(run.column("detail_error"), 1) if error] == [2]
    assert other_site.requests == []


def test_a_page_that_several_items_share_is_fetched_once(each_phase, site):
    def sharing(n):
        html = card(n).replace(f'"/works/{n}"', f'"/works/{n % 3 + 1}#part-{n}"')
        return html.replace("href", "name") if n == 5 else html

    serve_listing(site, 3, 10, card=sharing)
    run = each_phase().run()
    assert asked(site) == ["/works/1", "/works/2", "/works/3"]
    assert run.column("weight") == [None if n == 5 else n % 3 + 1.5 for n in range(1, 31)]
    assert run.details.state.warnings() == ["1 item had no link to a detail page."]


def test_links_are_followed_though_their_column_is_not_kept(phase):
    run = phase(fields=["title"]).run()
    assert run.column("weight")[:2] == [1.5, 2.5]


def test_a_name_that_the_listing_has_gets_a_prefix(phase, site):
    serve_artworks(site, 30, with_rows(lambda n: f"<tr><th>Date</th><td>19{n:02}</td></tr>"))
    row = phase().run().rows()[0]
    assert (row["date"], row["detail_date"]) == ("2025-12-30", 1901)


def test_a_late_label_gets_a_column_and_a_late_value_retypes_the_earlier_rows(
    each_phase, site, short_steps
):
    def rows(n):
        framing = "<tr><th>Frame</th><td>Gilt</td></tr>" * (n == 29)
        return f"<tr><th>Shelf</th><td>{'007' if n == 30 else n * 11}</td></tr>{framing}"

    serve_artworks(site, 30, with_rows(rows))
    run = each_phase().run()
    assert run.column("frame") == [None] * 28 + ["Gilt", None]
    assert run.column("shelf") == [str(n * 11) for n in range(1, 30)] + ["007"]


def test_a_rerun_keeps_its_columns_and_names_the_labels_that_are_new(phase, site):
    first = phase().run()
    serve_artworks(site, 30, with_rows(lambda n: "<tr><th>Frame</th><td>Gilt</td></tr>"))
    second = phase(after=first).run()
    assert (second.names, second.details.state.lost) == (ADDED, [])
    (warning,) = second.details.state.warnings()
    assert "(frame)" in warning


def test_a_redesign_keeps_the_names_and_values(each_phase, site):
    first = each_phase().run()
    serve_artworks(site, 30, lambda n: artwork(n, edition_class="xq", medium_label="Technique"))
    second = each_phase(after=first).run()
    for name in ADDED[1:]:
        assert second.column(name) == first.column(name)
    assert (second.names, second.details.state.lost) == (ADDED, [])
    assert "medium is now read from label:technique" in second.details.state.warnings()[0]
    assert each_phase(after=second).run().details.state.warnings() == []


def test_a_redesign_with_no_earlier_values_is_mended_by_name(phase, site):
    first = phase().run()
    first.dataset_id = None
    serve_artworks(site, 30, lambda n: artwork(n, edition_class="work__edition"))
    assert phase(after=first).run().column("edition")[0] == "Edition of 21, signed"


def test_places_that_swap_their_content_are_told_apart(phase, site):
    def page(order):
        def html(n):
            lines = [f"<p>Shown at fair {n} in spring</p>", f"<p>Bought by family {n}0</p>"]
            return artwork(n, extra=f"<div id='notes'>{''.join(lines[::order])}</div>")

        return html

    serve_artworks(site, 30, page(1))
    first = phase().run()
    serve_artworks(site, 30, page(-1))
    second = phase(after=first).run()
    assert len(first.names) == len(ADDED) + 2
    assert all(second.column(name) == first.column(name) for name in first.names[1:])


def test_values_that_merely_change_are_no_redesign(phase, site):
    first = phase().run()
    serve_artworks(site, 30, lambda n: artwork(n).replace(",200.00", ",900.00"))
    second = phase(after=first).run()
    assert (second.column("insured_for")[0], second.details.state.warnings()) == (1900, [])


def test_a_column_that_cannot_be_found_again_is_reported_each_time(phase, site):
    first = phase().run()
    serve_artworks(site, 30, lambda n: artwork(n).replace(story(n), ""))
    second = phase(after=first).run()
    assert (second.names, second.details.state.lost) == (ADDED, ["description"])
    assert "description was full in the last run" in second.details.state.warnings()[0]
    assert phase(after=second).run().details.state.lost == ["description"]


def test_the_browser_is_used_only_where_it_shows_more(phase, site, chromium):
    plain = phase(engine="browser", items=6).run()
    assert len(asked(site)) == 6 + 3
    script = "<script>document.querySelector('td').textContent = 'Ink no. %d'</script>"
    serve_artworks(site, 30, lambda n: artwork(n, extra=script % n))
    scripted = phase(engine="browser", items=3).run()
    assert plain.column("medium")[:2] == MEDIA[1:]
    assert scripted.column("medium") == ["Ink no. 1", "Ink no. 2", "Ink no. 3"]


def test_the_link_is_the_link_field_or_the_only_address_that_is_no_picture():
    def url(name, attribute="href"):
        return Field(type="url", name=name, selector="a", attribute=attribute)

    picture = url("image", "src")
    assert choose_link_field([url("shop"), url("link")], ["shop"]) == "link"
    assert choose_link_field([picture, url("shop")]) == "shop"
    assert choose_link_field([url("shop"), url("map")], ["map"]) == "map"
    with pytest.raises(UsageError, match="items have none"):
        choose_link_field([picture])
    with pytest.raises(UsageError, match="one of shop, map"):
        choose_link_field([url("shop"), url("map")])
