import json

import pytest
from support.catalogue import page, titles

pytestmark = pytest.mark.usefixtures("chromium")

NAMES = iter(titles(40))
# By month of 2025 and day. A cell has room for two.
EVENTS = {
    month: {day: [next(NAMES) for _ in range(count)] for day, count in days.items()}
    for month, days in {3: {2: 1, 8: 4, 15: 2, 22: 3}, 4: {5: 5, 9: 1}, 5: {11: 1, 12: 2}}.items()
}
WANTED = [
    (title, f"2025-{month + 1:02}-{day:02}", f"/e/{month}-{day}-{n}")
    for month, days in EVENTS.items()
    for day, names in days.items()
    for n, title in enumerate(names)
]
GRID = """<div><button aria-label="Previous month">‹</button><h2 id=caption></h2>
<button id=on aria-label="Next month">›</button></div><div id=view></div><div id=popup></div>
<script>
const byMonth = %s;
let month = 3;
const link = (day, n) => `href="/e/${month}-${day}-${n}"`;
const chips = (day, names) =>
  names.map((t, n) => `<a class=event ${link(day, n)}>${t}</a>`).join("");
const lines = (day) => "<ul>" + byMonth[month][day].map((t, n) =>
  `<li><b>Hall ${n}</b> <a ${link(day, n)}>${t}</a></li>`).join("") + "</ul>";
const rest = (day, control) => { %s };
const show = () => {
  caption.textContent = new Date(2025, month).toLocaleString("en", {month: "long"}) + " 2025";
  let cells = "";
  for (let day = 1; day <= new Date(2025, month + 1, 0).getDate(); day++) {
    const names = byMonth[month][day] ?? [], left = names.length - 2;
    cells += `<div class=day><span>${day}</span>${chips(day, names.slice(0, 2))}
      ${left > 0 ? `%s` : ""}</div>`;
  }
  view.innerHTML = cells;
  on.disabled = month === 5;
};
on.onclick = () => { month++; show() };
show()</script>"""
BUTTON = '<button class=more onclick="rest(${day}, this)">+${left} more</button>'
WAYS = {
    "the cell grows": "control.parentNode.innerHTML = `<span>${day}</span>`"
    " + chips(day, byMonth[month][day])",
    "a popup that never closes": "popup.innerHTML = chips(day, byMonth[month][day])",
    "a popup in other markup": "popup.innerHTML = lines(day);"
    " onkeydown = () => popup.innerHTML = ''",
    "a view of the day": "caption.textContent = 'Day'; view.innerHTML = lines(day)",
}


def serve(site, script, control=BUTTON):
    site.pages["/"] = page(GRID % (json.dumps(EVENTS), script, control))
    return site.url + "/"


def events_in(rows, site):
    return [(row["title"], row["date"], row["link"].removeprefix(site.url)) for row in rows]


@pytest.mark.parametrize("way", WAYS)
def test_events_behind_more_are_read_with_their_day(site, scrape, way):
    run, rows = scrape(serve(site, WAYS[way]))
    assert run.complete
    assert events_in(rows, site) == WANTED


def test_a_link_to_the_days_own_page_is_followed(site, scrape):
    for month, days in EVENTS.items():
        for day, names in days.items():
            items = (
                f'<article><h3><a href="/e/{month}-{day}-{n}">{name}</a></h3><p>Hall {n}</article>'
                for n, name in enumerate(names)
            )
            site.pages[f"/day/{month}-{day}"] = page("".join(items))
    control = '<a class=event href="/day/${month}-${day}">${left} weitere Termine</a>'
    run, rows = scrape(serve(site, "", control))
    assert run.complete
    assert events_in(rows, site) == WANTED


def test_a_day_that_does_not_open_makes_the_run_incomplete(site, scrape):
    script = "if (month < 4) " + WAYS["the cell grows"]
    run, rows = scrape(serve(site, script), attempts=1)
    assert not run.complete
    assert "'+3 more' on 2025-05-05" in " ".join(run.warnings)
    assert events_in(rows, site) == WANTED[:10]
