import pytest
from playwright.sync_api import expect, sync_playwright
from support.server import served
from support.venue import marked

from gleanery.workspace.users import UserWorkspace


@pytest.fixture
def members(site, loopback_allowed, workspace):
    """A server with logins, on which one user has crawled with a key."""
    site.fallback = marked("Hush Night")
    token = workspace.create_token("ines")["token"]
    with served(login=True) as server:
        server.token = token
        server.job = UserWorkspace(server.workspace, "ines").crawl(f"{site.url}/?token=abc").job_id
        yield server


def log_in(page, server):
    page.goto(f"{server.url}/crawl/{server.job}")
    page.get_by_label("Token").fill(server.token)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Hush Night")).to_be_visible(timeout=60_000)


def test_back_shows_nothing_private_after_logout(members, chromium):
    with sync_playwright() as playwright:
        as_people_have_it = ["--disable-back-forward-cache"]
        browser = playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=as_people_have_it
        )
        page = browser.new_page()
        log_in(page, members)
        page.get_by_role("button", name="Log out").click()
        page.wait_for_url("**/login")
        page.go_back(wait_until="commit")
        page.wait_for_url("**/login?next=*")
        assert "Hush" not in page.content()
        browser.close()


def test_a_private_crawl_is_shared_and_deleted_from_its_page(members, visitor):
    visitor.open(members.url)
    log_in(visitor.page, members)
    visitor.sees("only you can see it")
    visitor.finds_it_accessible()
    visitor.press("Send entities to review")
    visitor.sees("Extracted from 1 page")
    visitor.open(f"{members.url}/crawl/{members.job}")
    visitor.press("Delete")
    visitor.sees("Deleted the crawl and 1 page")
    visitor.sees("No crawls yet")
    visitor.go("Review")
    assert [one["title"] for one in members.workspace.entities()] == ["Hush Night"]
