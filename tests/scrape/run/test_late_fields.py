"""Fields and section headings that a listing's first pages do not show."""

import pytest
from support.catalogue import card, next_link, page, path_of, serve_listing, titles


def with_extra(extra):
    return lambda n: card(n).replace("</div>", f"{extra(n)}</div>")


@pytest.mark.parametrize(
    "extra",
    [
        lambda n: f'<span class="medium">oil, {n} cm</span>' * (n > 55),
        lambda n: f"<p>oil, {n} cm</p>" * (n > 55),
        lambda n: f'<span class="medium">oil, {n} cm</span>' * (n == 57),
        lambda n: '<span class="medium">oil, 57 cm</span>' * (n > 55),
        lambda n: f'<span class="medium">{f"oil, {n} cm" * (n > 55)}</span>',
        lambda n: (
            f"<dl><dt>Lot</dt><dd>L{n}</dd>{f'<dt>Made</dt><dd>oil, {n} cm</dd>' * (n > 55)}</dl>"
        ),
    ],
    ids=["classed", "bare", "once", "constant", "was empty", "labelled"],
)
def test_a_field_of_a_late_page_is_a_column_and_stays_one(site, scrape, workspace, extra):
    run, rows = scrape(serve_listing(site, pages=14, card=with_extra(extra)), name="works")
    [name] = [name for name, value in rows[56].items() if value == "oil, 57 cm"]
    assert (run.complete, len(rows), rows[0][name]) == (True, 70, None)
    again = workspace.run("works")
    assert (again.complete, again.warnings) == (True, [])
    assert list(workspace.rows(again.dataset_id)) == rows
    assert f'name = "{name}"' in workspace.export_recipe("works")


def test_a_field_that_most_rows_have_is_not_missed_on_page_one(site, scrape, workspace):
    extra = with_extra(lambda n: f'<span class="technique">oil, {n} cm</span>' * (n > 30))
    url = serve_listing(site, pages=40, card=extra)
    workspace.scrape(url, name="works", pages=2)
    _, rows = scrape(url, name="works")
    again = workspace.run("works")
    assert (again.complete, rows[40]["technique"]) == (True, "oil, 41 cm")
    assert list(workspace.rows(again.dataset_id)) == rows


def test_a_value_that_was_the_same_until_a_late_page_is_given_to_every_row(site, scrape):
    extra = with_extra(lambda n: f'<b class="state">{"Sold" if n > 17 else "For sale"}</b>')
    _, rows = scrape(serve_listing(site, card=extra))
    assert [row["state"] for row in rows] == ["For sale"] * 17 + ["Sold"] * 3


def test_a_price_in_other_markup_stays_in_its_column(site, scrape):
    def reduced(n):
        return card(n).replace('span class="price"', 'span class="offer"') if n > 15 else card(n)

    _, rows = scrape(serve_listing(site, card=reduced))
    assert [row["price"] for row in rows] == [100 + n * 37.5 for n in range(1, 21)]


def test_chosen_fields_are_not_added_to(site, scrape):
    extra = with_extra(lambda n: f'<span class="medium">oil, {n} cm</span>' * (n > 10))
    assert list(scrape(serve_listing(site, card=extra), fields=["title"])[1][15]) == ["title"]


def serve_sections(site, heading_of, heading, pages=5):
    """A heading is shown only above the first item of its section."""
    for number in range(1, pages + 1):
        rows = "".join(
            heading(heading_of(n), heading_of(n - 1)) * (heading_of(n) != heading_of(n - 1))
            + f'<tr><td><a href="/e/{n}">{titles(1, n)[0]}</a></td><td>Hall {n % 3}</td></tr>'
            for n in range(number * 6 - 5, number * 6 + 1)
        )
        table = f"<table><tr><th>Title</th><th>Venue</th></tr>{rows}</table>"
        site.pages[path_of(number)] = page(table + next_link(number, pages), lang="de")
    return f"{site.url}/list"


def banner(text, kind="day"):
    return f'<tr class="{kind}"><th colspan="2">{text}</th></tr>'


@pytest.mark.usefixtures("loopback_allowed")
def test_a_day_goes_on_over_pages_also_in_a_rerun_and_a_recipe_file(
    site, scrape, workspace, tmp_path
):
    def day(n):
        return sum(n >= start for start in (1, 3, 5, 21, 23, 28))

    url = serve_sections(site, day, lambda now, _: banner(f"{now}. Mai 2027"))
    _, rows = scrape(url, name="days")
    assert [row["date"] for row in rows] == [f"2027-05-0{day(n)}" for n in range(1, 31)]
    file = tmp_path / "copy.toml"
    file.write_text(workspace.export_recipe("days").replace('"days"', '"copy"'), "utf-8")
    for again in (workspace.run("days"), workspace.run("days"), workspace.run(file)):
        assert (again.complete, again.warnings) == (True, [])
        assert list(workspace.rows(again.dataset_id)) == rows


@pytest.mark.parametrize("change", [9, 21])
def test_a_section_that_fills_the_first_pages_is_a_column_once_another_comes(site, scrape, change):
    def part(n):
        return n and ("Malerei" if n < change else "Skulptur")

    _, rows = scrape(serve_sections(site, part, lambda now, _: banner(now)))
    assert [row["section"] for row in rows] == list(map(part, range(1, 31)))


def test_nested_sections_go_on_over_pages(site, scrape):
    def parts(n):
        return (n and ("Malerei" if n < 10 else "Skulptur"), f"Saal {'ABCDEFGHIJK'[(n + 2) // 3]}")

    def headings(now, before):
        return banner(now[0], "part") * (now[0] != before[0]) + banner(now[1], "room")

    _, rows = scrape(serve_sections(site, parts, headings))
    got = [{row["section"], row["subsection"]} for row in rows]
    assert got == [set(parts(n)) for n in range(1, 31)]
