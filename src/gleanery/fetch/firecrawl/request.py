"""A request to Firecrawl's `POST /v2/scrape`: its endpoint, and its body."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, resolve, split_login
from gleanery.core.word_lists import read_text
from gleanery.fetch.options import HARMLESS_HEADERS, USER_AGENT, Access, FetchOptions

_HOSTED_URL = "https://api.firecrawl.dev"

MAX_ACTIONS = 50
MAX_WAIT_MS = 60_000
DEFAULT_WAIT_MS = 1000
LONG_WAIT_MS = 5000
_MAX_TIMEOUT_MS = 300_000
_SELECTOR_WAIT_MS = 1000  # what Firecrawl counts for a wait on a selector, however long it takes
# A step makes two tries, each paced and awaited, and must be over before the wait for it expires.
_MAX_SCRIPTED_PACE_MS = 3000
_MAX_TRY_MS = 10_000

_STEP = (
    'window.__gleaneryStep || (0, eval)(sessionStorage.gleaneryScript ?? ""); '
    "window.__gleaneryStep?.();"
)
_WAIT_FOR_STEP = {"type": "wait", "selector": "html:not([data-gleanery-busy])"}


@dataclass(frozen=True)
class FirecrawlEndpoint:
    url: str
    key: str | None = field(repr=False)


def find_endpoint(settings: Settings) -> FirecrawlEndpoint:
    """The endpoint in the settings. No error shows a value, since either may hold a key."""
    key = (settings.firecrawl_key or os.environ.get("FIRECRAWL_API_KEY", "")).strip()
    if not key and not settings.firecrawl_url:
        raise UsageError(
            "The firecrawl engine needs a key: set GLEANERY_FIRECRAWL_KEY or FIRECRAWL_API_KEY. "
            "For a Firecrawl that you host, set GLEANERY_FIRECRAWL_URL."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError("The Firecrawl key holds a space or a character that cannot be sent.")
    typed = settings.firecrawl_url or _HOSTED_URL
    base = resolve(typed, typed)
    if base is None or not is_web(base) or split_login(base)[1] or re.search(r"[?#]", base):
        raise UsageError(
            "firecrawl_url must be an http or https URL with no login and no query, "
            "such as http://localhost:3002."
        )
    root = re.sub(r"(?:/v2(?:/scrape)?)?/*$", "", base)
    return FirecrawlEndpoint(f"{root}/v2/scrape", key or None)


def refuse_credentials(access: Access) -> None:
    """Credentials go only to their own origin, and Firecrawl is another."""
    private = [f"the header {name}" for name in access.headers if name not in HARMLESS_HEADERS]
    if access.cookies:
        private.append("cookies")
    if private:
        message = (
            f"The firecrawl engine would hand {' and '.join(private)} to a third party, so it "
            f"takes no login, no cookies and no header but {' and '.join(HARMLESS_HEADERS)}."
        )
        raise UsageError(Notice(message, "credentials_need_browser"))


class CssQuery(NamedTuple):
    """Plain CSS. Before it runs, the elements that hold each text get that search's attribute."""

    css: str
    searches: tuple[tuple[str, str, str], ...] = ()
    """Each is an attribute, a selector of the elements to look among, and the text."""


@dataclass(frozen=True)
class PagingActions:
    """How to page a listing: click the control, else the next number, else scroll."""

    items: CssQuery
    control: CssQuery | None
    first_number: int | None
    """The number of page one, if page numbers are to be clicked."""


def build_page_body(options: FetchOptions, wait_ms: int = DEFAULT_WAIT_MS) -> dict[str, Any]:
    """The request for one page, less its URL. It has no actions, so any Firecrawl can serve it."""
    return {
        "formats": ["rawHtml"],
        "maxAge": 0,
        "storeInCache": False,
        "onlyMainContent": False,
        "skipTlsVerification": False,
        "proxy": "basic",  # else a site's refusal is retried through stealth proxies
        "parsers": [],  # else a link to a PDF costs a credit for each of its pages
        "headers": {"User-Agent": USER_AGENT} | options.access.headers,
        "waitFor": wait_ms,
        "timeout": min(round(options.timeout * 1000) + 2 * wait_ms, _MAX_TIMEOUT_MS),
    }


def build_actions_body(
    options: FetchOptions, moves: PagingActions, pace: float, max_pages: int | None
) -> dict[str, Any]:
    """The request for page one and as many paging steps as fit, at least `pace` seconds apart.

    Firecrawl's own click fails the whole request once its element is gone, which is how listings
    end, and its scroll moves by a fixed distance. So each step runs our script.
    """
    pace_ms, timeout_ms = round(pace * 1000), round(options.timeout * 1000)
    pause = [{"type": "wait", "milliseconds": pace_ms}] if pace_ms > _MAX_SCRIPTED_PACE_MS else []
    step = [
        {"type": "scrape"},
        *pause,
        {"type": "executeJavascript", "script": _STEP},
        _WAIT_FOR_STEP,
    ]
    steps = min(
        (MAX_ACTIONS - 2) // len(step),
        (MAX_WAIT_MS - DEFAULT_WAIT_MS - _SELECTOR_WAIT_MS) // (pace_ms + _SELECTOR_WAIT_MS),
    )
    arguments = asdict(moves) | {
        "most_moves": max_pages and max(1, max_pages - 1),
        "pace": min(pace_ms, _MAX_SCRIPTED_PACE_MS),
        "patience": min(timeout_ms // 10, _MAX_TRY_MS),
        "longest_try": min(timeout_ms, _MAX_TRY_MS),
        "longest_tour": _MAX_TIMEOUT_MS * 2 // 3,
    }
    steps_js = _read_script("firecrawl/steps.js").rstrip(";")
    agent_js = _read_script("browser/page_agent.js")
    script = (
        f"(function install(options) {{ ({steps_js})"
        f"(options, install, () => {{ {agent_js} }}); }})({json.dumps(arguments)});"
    )
    # The last step needs no scrape, since the answer's rawHtml is the page as it then stands.
    opening = [{"type": "executeJavascript", "script": f"{script} {_STEP}"}, _WAIT_FOR_STEP]
    return build_page_body(options) | {
        "timeout": _MAX_TIMEOUT_MS,
        "actions": opening + step * steps,
    }


@cache
def _read_script(name: str) -> str:
    """A script of this package, without its comments and indentation."""
    lines = map(str.strip, read_text("gleanery.fetch", name).splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))
