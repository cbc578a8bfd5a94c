import csv
import io

from playwright.sync_api import expect
from support.catalogue import card, cards, page, serve_listing, titles
from support.site import Reply


def test_a_url_becomes_a_downloaded_csv(site, server, visitor):
    visitor.open(server.url)
    visitor.fill("URL of a listing", f"{site.url}/nothing")
    visitor.press("Find the rows")
    visitor.sees("404")
    visitor.was_refused(409)
    visitor.fill("URL of a listing", serve_listing(site))
    visitor.page.keyboard.press("Enter")
    visitor.sees("5 rows on this page · A link leads to the next page")
    visitor.sees(titles(1)[0])
    visitor.finds_it_accessible()
    visitor.fill("Name of artist", "painter")
    visitor.page.get_by_label("Keep link").uncheck()
    visitor.page.get_by_label("Type of price").select_option("Text")
    visitor.page.get_by_label("Name", exact=True).fill("works")
    visitor.fill("Stop after", "3")
    visitor.page.get_by_label("Schedule").select_option("At other times…")
    visitor.fill("Cron expression", "often")
    visitor.press("Run")
    visitor.sees("is not a cron expression")
    visitor.was_refused(422)
    visitor.fill("Cron expression", "0 9 1 1 *")
    visitor.page.get_by_label("Type of artist").select_option("Number")
    visitor.press("Run")
    visitor.sees("artist cannot be a number")
    visitor.was_refused(422)
    visitor.page.get_by_label("Type of artist").select_option("Text")
    visitor.press("Run")
    visitor.sees_heading("works Complete")
    visitor.finds_it_accessible()
    rows = list(csv.DictReader(io.StringIO(visitor.downloads("CSV"))))
    assert [row["title"] for row in rows] == titles(15)
    assert ("link" in rows[0], rows[0]["painter"], rows[0]["price"]) == (
        False,
        "Tomás Brel",
        "$137.50",
    )
    assert server.workspace.recipe("works")["schedule"]["cron"] == "0 9 1 1 *"
    relearned = server.workspace.run("works", relearn=True)
    assert next(server.workspace.rows(relearned.dataset_id))["painter"] == "Tomás Brel"


def test_saving_settings_keeps_a_schedule_that_is_switched_off(site, server, visitor):
    server.workspace.scrape(serve_listing(site), name="works")
    server.workspace.schedule("works", "0 9 1 1 *", enabled=False)
    visitor.open(f"{server.url}/datasets/works/settings")
    visitor.press("Save")
    visitor.sees("Saved.")
    assert server.workspace.recipe("works")["schedule"]["cron"] == "0 9 1 1 *"


def test_a_job_that_is_no_analysis_cannot_be_kept_as_a_draft(site, server):
    run = server.workspace.scrape(serve_listing(site))
    assert server.post(f"/new/{run.job_id}", data={"keep": "title"}).status_code == 422


def test_another_of_the_pages_lists_can_be_picked(site, server, visitor):
    news = "".join(
        f"<li><a href=/n/{n}>Notice {n} from us</a> <i>{n} May 2025</i>" for n in range(1, 6)
    )
    site.pages["/list"] = page(f"<div>{cards(1, 12)}</div><ul class=news>{news}</ul>")
    visitor.open(f"{server.url}/?url={site.url}/list")
    visitor.press("Find the rows")
    visitor.page.get_by_text("Pick another list").click()
    visitor.page.get_by_role("button", name="Notice 1").click()
    visitor.sees("5 rows on this page")


def test_the_table_sorts_filters_and_searches_by_its_address(site, server, visitor):
    server.workspace.scrape(serve_listing(site, pages=2, size=40), name="works")
    visitor.open(f"{server.url}/datasets/works")
    first = visitor.page.locator("tbody tr").first
    visitor.follow("Last")
    visitor.sees("51–80 of 80")
    for order in ("ascending", "descending"):
        visitor.follow("price")
        expect(visitor.page.locator(f"[aria-sort={order}]")).to_be_visible()
    expect(first).to_contain_text("no. 80")
    visitor.page.get_by_text("Filter", exact=True).click()
    visitor.page.get_by_label("Column").select_option("price")
    visitor.page.get_by_label("Condition").select_option("<")
    visitor.fill("Value", "$300")
    visitor.press("Apply")
    expect(first).to_contain_text("no. 5")
    exported = csv.DictReader(io.StringIO(visitor.downloads("CSV")))
    assert [row["title"] for row in exported] == titles(5)[::-1]
    visitor.page.get_by_role("searchbox").press_sequentially("viaduct")
    expect(first).to_contain_text("Viaduct")
    expect(visitor.page.get_by_role("searchbox")).to_be_focused()
    visitor.page.reload()
    visitor.sees("5 rows, the best match first")
    visitor.open(f"{server.url}/datasets/works?where=price<cheap")
    visitor.sees("holds numbers")


def test_runs_show_their_changes_and_why_one_is_incomplete(site, server, visitor):
    server.workspace.scrape(serve_listing(site), name="works")
    serve_listing(site, card=lambda n: card(n, price="$1.00") if n == 7 else card(n))
    visitor.open(f"{server.url}/datasets/works")
    visitor.press("Run again")
    visitor.sees("Runs 2")
    visitor.sees_heading("Complete")
    visitor.follow("Changes")
    expect(visitor.page.locator("del")).to_have_text("362.50")
    site.pages["/list?page=3"] = Reply(status=500)
    visitor.press("Run again")
    visitor.sees("This run is incomplete")
    visitor.sees("500")
    visitor.finds_it_accessible()
    visitor.open(server.url)
    visitor.sees("Incomplete")
    site.pages["/list?page=3"] = site.hang
    visitor.open(f"{server.url}/datasets/works")
    visitor.press("Run again")
    visitor.sees_heading("Running")
    visitor.press("Cancel")
    visitor.sees_heading("Cancelled")
    visitor.follow("Open the last complete run")
    visitor.follow("Send to review")
    visitor.press("Send 20 rows")
    visitor.sees_heading("Review")
    visitor.sees("Tomás Brel")


def test_a_repaired_recipe_asks_for_attention(site, server):
    server.workspace.scrape(serve_listing(site), name="works")
    serve_listing(site, card=lambda n: card(n).replace('class="', 'class="new-'))
    assert server.workspace.run("works").repairs
    assert "Repaired</span>" in server.get("/").text
