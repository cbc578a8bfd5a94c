import json

import pytest
from support.catalogue import card, cards, page, titles
from support.site import Reply

pytestmark = pytest.mark.usefixtures("chromium")

TABS = """<div role=tablist>%s</div><div id=works></div><button id=more hidden>Load more</button>
<script>
const tabs = [...document.querySelectorAll("[role=tab]")];
let batches;
more.onclick = () => {
  works.insertAdjacentHTML("beforeend", batches.shift());
  more.hidden = !batches.length;
};
tabs.forEach((tab, n) => tab.onclick = async () => {
  tabs.forEach((other) => other.setAttribute("aria-selected", other == tab));
  batches = (await (await fetch(`/tab/${n}`)).text()).split("|");
  works.innerHTML = "";
  more.onclick();
});
tabs[0].onclick()</script>"""

CALENDAR = """<div><button id=back aria-label="Previous month">‹</button><h2 id=caption></h2>
<button id=on aria-label="Next month">›</button></div><div id=events></div><script>
const byMonth = %s, last = %s;
let month = 0;
const show = () => {
  const first = new Date(2025, month, 1), name = first.toLocaleString("en", {month: "long"});
  caption.textContent = `${name} ${first.getFullYear()}`;
  events.innerHTML = (byMonth[month] ?? []).map((title, n) => `<h3>${n + 3} ${name}</h3>
    <div class=event><a href="/events/${month}-${n}">${title}</a>
    <i>Room ${month + n}</i></div>`).join("");
  on.disabled = month === last;
};
on.onclick = () => { month++; show() };
show()</script>"""


def serve_tabs(site, **tabs):
    site.pages["/"] = page(TABS % "".join(f"<button role=tab>{name}</button>" for name in tabs))
    site.pages |= {f"/tab/{n}": content for n, content in enumerate(tabs.values())}
    return site.url + "/"


def serve_calendar(site, months, last=None):
    """Three events in each of these months, which count from January 2025."""
    events = {month: titles(3, start=3 * n + 1) for n, month in enumerate(months)}
    site.pages["/"] = page(CALENDAR % (json.dumps(events), json.dumps(last)))
    return site.url + "/"


def titles_in(rows):
    return [row["title"] for row in rows]


def test_every_tab_of_one_list_is_read_with_its_own_paging(site, scrape):
    url = serve_tabs(site, Oil=cards(1, 8), Ink=f"{cards(9, 16)}|{cards(17, 20)}", Clay=card(21))
    run, rows = scrape(url)
    assert (run.strategy, run.complete, run.warnings) == ("spa", True, [])
    assert titles_in(rows) == titles(21)


def test_tabs_are_read_when_the_first_has_paging(site, scrape):
    run, rows = scrape(serve_tabs(site, Oil=f"{cards(1, 8)}|{cards(9, 12)}", Ink=cards(13, 20)))
    assert (run.complete, titles_in(rows)) == (True, titles(20))


def test_a_tab_of_other_things_is_left_out_and_named(site, scrape):
    people = cards(30, 36).replace("/works/", "/people/")
    run, rows = scrape(serve_tabs(site, Oil=cards(1, 8), Staff=people, Ink=cards(9, 16)))
    assert (run.complete, titles_in(rows)) == (True, titles(16))
    assert "the tab 'Staff'" in run.warnings[0]


def test_tabs_that_sort_or_filter_the_same_rows_add_none(site, scrape):
    backwards = "".join(card(n) for n in range(10, 0, -1))
    url = serve_tabs(site, All=cards(1, 10), Reversed=backwards, Oil=cards(2, 5))
    run, rows = scrape(url, keep_duplicates=True)
    assert (run.strategy, run.complete, titles_in(rows)) == ("none", True, titles(10))


def test_a_tab_that_fails_makes_the_run_incomplete(site, scrape):
    run, _ = scrape(serve_tabs(site, Oil=cards(1, 8), Ink=cards(9, 16), Clay=Reply(status=500)))
    assert run.stop_reason == "page_failed"


def test_a_calendar_is_read_past_empty_months_and_its_days_get_their_year(site, scrape):
    run, rows = scrape(serve_calendar(site, [1, 2, 6], last=7))
    assert (run.strategy, run.complete, run.warnings) == ("spa", True, [])
    assert titles_in(rows) == titles(9)
    assert [row["date"] for row in rows[::4]] == ["2025-02-03", "2025-03-04", "2025-07-05"]


def test_a_calendar_with_nothing_to_come_is_still_read_as_one(site, scrape):
    run, rows = scrape(serve_calendar(site, [0], last=2))
    assert (run.strategy, run.complete, titles_in(rows)) == ("spa", True, titles(3))


def test_an_endless_calendar_stops_at_the_horizon_and_says_so(site, scrape):
    run, rows = scrape(serve_calendar(site, [0, 12, 13]))
    assert (run.stop_reason, run.complete, titles_in(rows)) == ("date_range", True, titles(6))
    assert "up to 2026-01, which is the horizon" in run.warnings[0]


@pytest.mark.parametrize(
    ("limit", "count", "reason"),
    [({"until": "2026-03-03"}, 7, "date_range"), ({"pages": 3}, 6, "page_limit")],
)
def test_the_users_limit_replaces_the_horizon(site, scrape, limit, count, reason):
    run, rows = scrape(serve_calendar(site, [0, 1, 14, 15]), **limit)
    assert (run.stop_reason, run.complete, titles_in(rows)) == (reason, True, titles(count))


def test_links_to_the_next_month_are_followed_past_an_empty_one(site, scrape):
    for month, name, events in (
        (1, "January", cards(1, 8)),
        (2, "February", ""),
        (3, "March", cards(9, 16)),
    ):
        link = f'<a href="/?month=2025-0{month + 1}">Next month</a>' if month < 3 else ""
        site.pages[f"/?month=2025-0{month}"] = page(
            f"<div><h2>{name} 2025</h2>{link}</div><div>{events}</div>"
        )
    run, rows = scrape(site.url + "/?month=2025-01")
    assert (run.complete, titles_in(rows)) == (True, titles(16))
