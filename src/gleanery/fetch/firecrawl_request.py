"""The body of a request to Firecrawl's `POST /v2/scrape`, within the limits of its API."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from gleanery.fetch.options import USER_AGENT, FetchOptions

Json = dict[str, Any]

MAX_ACTIONS = 50
MAX_WAIT_MS = 60_000
USUAL_WAIT_MS = 1000
LONG_WAIT_MS = 5000
_MAX_TIMEOUT_MS = 300_000
_SELECTOR_WAIT_MS = 1000  # what Firecrawl counts for a wait on a selector, however long it takes
# A step makes two tries, each paced and awaited, and must be over before the wait for it expires.
_MAX_SCRIPTED_PACE_MS = 3000
_MAX_TRY_MS = 10_000

_STEP = 'window.__gleaneryStep || (0, eval)(sessionStorage.gleaneryScript ?? ""); '
_STEP += "window.__gleaneryStep?.();"
_SETTLED = {"type": "wait", "selector": "html:not([data-gleanery-busy])"}


class Query(NamedTuple):
    """Plain CSS. Before it runs, the elements that hold each text get that search's attribute."""

    css: str
    searches: tuple[tuple[str, str, str], ...] = ()
    """Each is an attribute, a selector of the elements to look among, and the text."""


@dataclass(frozen=True)
class Moves:
    """How to page a listing: click the control, else the next number, else scroll."""

    items: Query
    control: Query | None
    first_number: int | None
    """The number of page one, if page numbers are to be clicked."""


def page_body(options: FetchOptions, wait_ms: int = USUAL_WAIT_MS) -> Json:
    """For one page, less its URL. It has no actions, so that any Firecrawl can serve it."""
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


def tour_body(options: FetchOptions, moves: Moves, pace: float, most_pages: int | None) -> Json:
    """For page one and as many steps as fit, each `pace` seconds or more after the last.

    Firecrawl's own click fails the whole request once its element is gone, which is how listings
    end, and its scroll moves by a fixed distance. So each step runs our script.
    """
    pace_ms, timeout_ms = round(pace * 1000), round(options.timeout * 1000)
    pause = [{"type": "wait", "milliseconds": pace_ms}] if pace_ms > _MAX_SCRIPTED_PACE_MS else []
    step = [{"type": "scrape"}, *pause, {"type": "executeJavascript", "script": _STEP}, _SETTLED]
    steps = min(
        (MAX_ACTIONS - 2) // len(step),
        (MAX_WAIT_MS - USUAL_WAIT_MS - _SELECTOR_WAIT_MS) // (pace_ms + _SELECTOR_WAIT_MS),
    )
    arguments = asdict(moves) | {
        "most_moves": most_pages and max(1, most_pages - 1),
        "pace": min(pace_ms, _MAX_SCRIPTED_PACE_MS),
        "patience": min(timeout_ms // 10, _MAX_TRY_MS),
        "longest_try": min(timeout_ms, _MAX_TRY_MS),
        "longest_tour": _MAX_TIMEOUT_MS * 2 // 3,
    }
    script = (
        f"(function install(options) {{ ({_source('firecrawl_steps.js').rstrip(';')})"
        f"(options, install, () => {{ {_source('page_agent.js')} }}); }})({json.dumps(arguments)});"
    )
    # The last step needs no scrape, since the answer's rawHtml is the page as it then stands.
    opening = [{"type": "executeJavascript", "script": f"{script} {_STEP}"}, _SETTLED]
    return page_body(options) | {"timeout": _MAX_TIMEOUT_MS, "actions": opening + step * steps}


@cache
def _source(name: str) -> str:
    lines = map(str.strip, (files(__package__) / name).read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))
