"""Text that a linked style sheet hides."""

import pytest
from support.catalogue import card, serve_listing
from support.site import Reply


def serve_keyed(site):
    site.pages["/site.css"] = (
        ".card .k { display: none } @media print { .artist { display: none } }"
    )
    url = serve_listing(
        site,
        caption='<link rel="stylesheet" href="/site.css">',
        card=lambda n: card(n, price=f'<span class="k">{n:04}</span>${n},250'),
    )
    site.pages["/site.css"] = Reply(site.pages["/site.css"], headers={"Content-Type": "text/css"})
    return url


@pytest.mark.usefixtures("loopback_allowed")
def test_it_is_no_value_and_later_runs_need_no_sheet(site, scrape, workspace, tmp_path):
    _, rows = scrape(serve_keyed(site), name="works")
    assert [row["price"] for row in rows] == [n * 1000 + 250 for n in range(1, 21)]
    assert list(rows[0]) == ["title", "link", "artist", "price", "currency", "date"]
    file = tmp_path / "copy.toml"
    file.write_text(workspace.export_recipe("works").replace('"works"', '"copy"'), "utf-8")
    for again in (workspace.run("works"), workspace.run(file)):
        assert list(workspace.rows(again.dataset_id)) == rows
    assert site.paths.count("/site.css") == 1


@pytest.mark.usefixtures("chromium")
def test_it_is_no_value_in_the_browser(site, scrape):
    _, rows = scrape(serve_keyed(site), engine="browser", pages=1)
    assert rows[0]["price"] == 1250
