"""A stand-in for Firecrawl on loopback: the contract of `POST /v2/scrape`, over real Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

from playwright.sync_api import Error, sync_playwright
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from support.site import Reply, Site

KEY = "fc-0123456789abcdef"


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Wait(Strict):
    type: Literal["wait"]
    milliseconds: int | None = Field(None, gt=0)
    selector: str | None = None

    @model_validator(mode="after")
    def has_one_of_the_two(self):
        assert (self.milliseconds is None) != (self.selector is None)
        return self


class Scrape(Strict):
    type: Literal["scrape"]


class Script(Strict):
    type: Literal["executeJavascript"]
    script: str


class Body(Strict):
    """The part of the API that Gleanery may use, with the API's defaults and limits."""

    url: str = Field(pattern=r"^https?://")
    formats: list[Literal["markdown", "html", "rawHtml"]] = ["markdown"]
    headers: dict[str, str] = {}
    maxAge: int = Field(172_800_000, ge=0)
    storeInCache: bool = True
    onlyMainContent: bool = True
    skipTlsVerification: bool = True
    proxy: Literal["basic", "stealth", "auto"] = "auto"
    parsers: list[Literal["pdf"]] = ["pdf"]
    waitFor: int = Field(0, ge=0, le=60_000)
    timeout: int = Field(30_000, ge=1000, le=300_000)
    actions: list[Annotated[Wait | Scrape | Script, Field(discriminator="type")]] = Field(
        [], max_length=50
    )

    @model_validator(mode="after")
    def waits_within_the_limits(self):
        waits = [action.milliseconds or 1000 for action in self.actions if action.type == "wait"]
        assert self.waitFor + sum(waits) <= 60_000, "Total wait time cannot exceed 60 seconds"
        assert self.waitFor <= self.timeout / 2, "waitFor must not exceed half of timeout"
        return self


def answer(content, status=200, **headers):
    return Reply(json.dumps(content), status, {"Content-Type": "application/json", **headers})


def refusal(status, error, code=None, **headers):
    return answer({"success": False, "code": code, "error": error}, status, **headers)


class Renderer:
    """One Chromium, on the one thread from which Playwright may be used."""

    def __init__(self, path):
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(self._start, path).result()

    def render(self, body):
        return self._thread.submit(self._render, body).result()

    def close(self):
        self._thread.submit(self._browser.close).result()
        self._thread.submit(self._playwright.stop).result()
        self._thread.shutdown()

    def _start(self, path):
        self._playwright = sync_playwright().start()
        self._browser = self._playwright.chromium.launch(
            executable_path=path,
            args=[
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )

    def _render(self, body):
        agent = body.headers.get("User-Agent")
        with self._browser.new_context(
            extra_http_headers=body.headers, user_agent=agent
        ) as context:
            page, scrapes = context.new_page(), []
            response = self._open(page, body)
            for action in body.actions:
                if action.type == "scrape":
                    scrapes.append({"url": page.url, "html": self._content(page)})
                elif action.type == "executeJavascript":
                    page.evaluate(f"() => {{ {action.script} }}")  # which awaits no promise
                elif action.selector:
                    page.wait_for_selector(f"css={action.selector}", state="attached")
                else:
                    page.wait_for_timeout(action.milliseconds)
            metadata = {
                "sourceURL": body.url,
                "url": page.url,
                "statusCode": response.status,
                "contentType": response.headers.get("content-type"),
            }
            data = {"metadata": metadata}
            if "rawHtml" in body.formats:
                data["rawHtml"] = self._content(page)
            return data | ({"actions": {"scrapes": scrapes}} if body.actions else {})

    @staticmethod
    def _open(page, body):
        """To keep the tests short, waitFor ends once the page has no request under way."""
        under_way = set()
        page.on("request", lambda request: under_way.add(request))
        page.on("requestfinished", lambda request: under_way.discard(request))
        page.on("requestfailed", lambda request: under_way.discard(request))
        response, calm = page.goto(body.url), 0
        for _ in range(body.waitFor // 25):
            page.evaluate("new Promise(done => setTimeout(done, 25))")
            calm = 0 if under_way else calm + 1
            if calm == 2:
                break
        return response

    @staticmethod
    def _content(page):
        return page.evaluate("document.documentElement.outerHTML")


class Firecrawl(Site):
    """`served` has the body of each request that cost a credit. `interruptions` come first."""

    def __init__(self, renderer):
        super().__init__()
        self.served = []
        self.interruptions = []
        self.credits = 1000
        self.is_self_hosted = False
        self._renderer = renderer
        self.pages["/v2/scrape"] = self._scrape

    def _scrape(self, request):
        if self.interruptions and (reply := self.interruptions.pop(0)):
            return reply
        token = request.headers.get("Authorization")
        if not self.is_self_hosted and token != f"Bearer {KEY}":
            return refusal(401, f"Unauthorized: Invalid token {token}")
        if len(self.served) >= self.credits:
            return refusal(402, "Insufficient credits to perform this request.")
        try:
            assert request.headers["Content-Type"] == "application/json"
            body = Body.model_validate_json(request.body)
        except ValidationError as error:
            return refusal(400, str(error), "BAD_REQUEST")
        if body.actions and self.is_self_hosted:
            code = "SCRAPE_ACTIONS_NOT_SUPPORTED"
            return refusal(400, "Actions are not supported by any available engines.", code)
        try:
            data = self._renderer.render(body)
        except Error as error:
            return refusal(500, error.message, "SCRAPE_ACTION_ERROR")
        self.served.append(json.loads(request.body))
        return answer({"success": True, "data": data})
