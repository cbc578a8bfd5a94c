"""Someone at the web app, in real Chromium. A console error or a foreign request fails the test."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from support.processes import until

PATIENCE = 60_000


class Visitor:
    def __init__(self, page):
        self.page, self.errors, self.requests, self.home = page, [], [], None
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())

    def open(self, url):
        self.home = self.home or "/".join(url.split("/")[:3])
        self.page.goto(url)

    def go(self, section):
        self.page.get_by_role("navigation", name="Main").get_by_text(section).click()
        self.sees_heading(section)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.waits_for_scripts()

    def follow(self, name):
        self.page.get_by_role("main").get_by_role("link", name=name).first.click()
        self.waits_for_scripts()

    def fill(self, label, text):
        self.page.get_by_label(label).first.fill(text)

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()
        self.waits_for_scripts()

    def sees_heading(self, text):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(text)
        self.waits_for_scripts()

    def waits_for_scripts(self):
        """Playwright can read and type into a page that is not yet shown, as no person can."""
        self.page.wait_for_load_state()

    def downloads(self, format):
        self.page.get_by_text("Export", exact=True).click()
        with self.page.expect_download() as download:
            self.follow(format)
        return download.value.path().read_text("utf-8-sig")

    def was_refused(self, status):
        """Chromium logs an answer of 4xx, which was expected here."""
        until(lambda: self.page.title() and self.errors)  # events arrive only during a call
        (error,) = self.errors
        assert str(status) in error
        self.errors.clear()

    def finds_it_accessible(self):
        found = Axe().run(self.page).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == [], self.page.url
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), (
            self.page.url
        )


@contextmanager
def browsing(chromium):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        yield (visitor := Visitor(page))
        browser.close()
    assert visitor.errors == [], visitor.errors
    assert [url for url in visitor.requests if visitor.home not in url] == []
