"""Parses pages into all that a crawl takes from them: text, links and a hash of their content.

Threads do the parsing. Python runs one at a time, so once pages come faster than that, each thread
starts a process to do its parsing. Those import this module, so it must stay quick to import.
"""

import gc
import hashlib
import logging
import os
import pickle
import queue
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.urls import is_web, resolve, same_site, without_anchor
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.urls import (
    clean_url,
    find_shared_token,
    hash_url,
    without_sessions,
    without_token,
)
from gleanery.curate.extraction.stored_pages import compress_html
from gleanery.extract.event_feeds.discovery import FeedLink, find_feeds
from gleanery.html.document import Document, refresh_target
from gleanery.html.markdown import to_markdown
from gleanery.html.page_status import PageShape, measure_page
from gleanery.html.page_status.shape import find_sign_of_scripts
from gleanery.html.text import text_of

# Each selector runs only if the HTML holds the bytes before it, which is much quicker to test.
_RARER_LINK_TAGS = (
    (b"<area", "area[href]"),
    (b"next", "link[rel~=next i][href]"),
    (b"frame", "frame[src], iframe[src]"),
)
_METADATA_TAGS = (
    (b"ld+json", "script[type*='ld+json' i]"),
    (b"<time", "time[datetime]"),
    (b"itemprop", "meta[itemprop]"),
)
_PLAIN_PATH = re.compile(r"[\w./-][^:]*$|https?://\w")
_LINK_TARGET = re.compile(r"\]\([^)\s]*+")
# The text around a link is its context only within these limits.
_MAX_CONTEXT_LENGTH, _MAX_CONTEXT_LINKS, _MAX_CONTEXT_CHILDREN = 400, 3, 12

# One thread fetches and one stores, and those two cannot keep more parsers busy.
_THREADS = min(os.cpu_count() or 1, 3)
_BATCH_SIZE = 12
_BACKLOG_WORTH_A_PROCESS = 60  # a process takes as long to start as a hundred pages to parse

_log = logging.getLogger(__name__)


class FoundLink(NamedTuple):
    key: str
    url: str
    score: float = 0.0
    """How well it matches the search term, from 0 to 1."""


class PageLinks(NamedTuple):
    found: list[FoundLink]
    canonical: str | None
    session: str | None
    """The session id that the links carry, if it has no name that gives it away."""
    feeds: list[FeedLink]


class ParsedPage(NamedTuple):
    title: str
    markdown: str
    language: str
    content_hash: str
    links: PageLinks
    html: bytes
    """Compressed."""
    shape: PageShape
    moves_to: str | None
    """The URL to which the page only redirects, by a meta refresh."""
    sign_of_scripts: str | None = None
    """Why the page may need a browser."""


class RawPage(NamedTuple):
    """A page as its server sent it, and what is needed to read it."""

    body: bytes
    url: str
    charset: str | None
    is_xhtml: bool
    key: str
    search: SearchTerm | None

    def to_document(self) -> Document:
        return Document(
            self.body, self.url, encoding=self.charset, xhtml=self.is_xhtml, has_columns=False
        )


def parse_raw(raw: RawPage) -> ParsedPage:
    document = raw.to_document()
    parsed = parse_document(document, raw.key, raw.search)
    if parsed.moves_to or parsed.shape.is_cut_off:  # a browser would hide the cut
        return parsed
    return parsed._replace(sign_of_scripts=find_sign_of_scripts(document))


def parse_document(document: Document, key: str, search: SearchTerm | None) -> ParsedPage:
    links, hrefs = read_links(document, key, search)
    markdown = to_markdown(document.html, document.base)
    return ParsedPage(
        document.title,
        markdown,
        document.culture.language,
        _hash_content(document, markdown, hrefs, links.session),
        links,
        compress_html(document),
        measure_page(document),
        refresh_target(document),
    )


def read_links(
    document: Document, key: str, search: SearchTerm | None
) -> tuple[PageLinks, list[str]]:
    """The page's links, and their `href`s as written. `key` is the page's own."""
    scores: dict[str, float] = {}
    rarer = [selector for sign, selector in _RARER_LINK_TAGS if document.mentions(sign)]
    nodes = document.parser.css(", ".join(["a[href]", *rarer]))
    hrefs = list(map(_href, nodes))
    addresses = {one: _absolute_url(document.base, one) for one in dict.fromkeys(hrefs)}
    if search is None:
        scores = dict.fromkeys(filter(None, addresses.values()), 0)
    else:
        for node, href in zip(nodes, hrefs, strict=True):
            if url := addresses[href]:
                score = search.score(url, _link_text(node), _link_context(node), document.title)
                scores[url] = max(score, scores.get(url, 0))
    session = _find_session_id(document.url, key, list(scores))
    found = [
        FoundLink(hash_url(without_token(url, session) if session else url), url, score)
        for url, score in scores.items()
    ]
    is_stated = document.mentions(b"canonical")
    stated = document.parser.css_first("head link[rel=canonical i][href]") if is_stated else None
    canonical = _absolute_url(document.base, _href(stated)) if stated else None
    return PageLinks(found, canonical, session, find_feeds(document, scores)), hrefs


def _hash_content(document: Document, markdown: str, hrefs: list[str], session: str | None) -> str:
    """Equal for pages that say the same, whatever their address, nonces and session ids."""
    pictures = document.parser.css("img[src]") if document.mentions(b"<img") else []
    kinds = ", ".join(kind for sign, kind in _METADATA_TAGS if document.mentions(sign))
    parts = [
        document.title,
        _LINK_TARGET.sub("", markdown),
        without_sessions("\n".join([*hrefs, *map(_href, pictures)]), session),
        *(node.html or "" for node in (document.parser.css(kinds) if kinds else ())),
    ]
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:32]


def _href(node: LexborNode) -> str:
    attributes = node.attributes
    return without_anchor(attributes.get("href") or attributes.get("src") or "")


def _absolute_url(base: str, href: str) -> str | None:
    # A path resolves alike from all the pages of a folder, so they can share the cached result.
    if _PLAIN_PATH.match(href) and "?" not in base and "#" not in base:
        base = base[: base.rfind("/") + 1] if base.count("/") > 2 else base
    return _resolve_cached(base, href) if href else None


@lru_cache(maxsize=8192)
def _resolve_cached(base: str, href: str) -> str | None:
    url = resolve(base, href)
    return clean_url(url) if url and is_web(url) else None


def _find_session_id(url: str, key: str, links: list[str]) -> str | None:
    samples = (links[:5], links[-5:], links[len(links) // 2 :][:5])
    if not any(map(find_shared_token, samples)):  # a quick test, which rules out most pages
        return None
    token = find_shared_token([link for link in links if same_site(link, url)])
    is_page_id = token is not None and token in url and hash_url(url) == key
    return None if is_page_id else token


def _link_text(link: LexborNode) -> str:
    names = (link.attributes.get(name) for name in ("title", "aria-label"))
    images = (image.attributes.get("alt") for image in link.css("img[alt]"))
    return " ".join(filter(None, (text_of(link), *names, *images)))


def _link_context(link: LexborNode) -> str:
    """The text of the card or the sentence that the link is in. A menu is neither."""
    context, node = "", link.parent
    for _ in range(3):
        if node is None or node.tag == "body" or _has_many_children(node):
            break
        if len(node.css("a")) > _MAX_CONTEXT_LINKS:
            break
        if len(text := text_of(node)) > _MAX_CONTEXT_LENGTH:
            break
        context, node = text, node.parent
    return context


def _has_many_children(node: LexborNode) -> bool:
    return any(count > _MAX_CONTEXT_CHILDREN for count, _ in enumerate(node.iter()))


class ParseTask(NamedTuple):
    raw: RawPage | None
    finish: Callable[[ParsedPage | None], None]
    """Takes the parsed page, or None if it must do the parsing itself. It must not raise."""


class ParserPool:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[ParseTask | None] = queue.SimpleQueue()
        self._backlog = 0
        self._threads = [
            threading.Thread(target=self._work, name="gleanery-parser", daemon=True)
            for _ in range(_THREADS)
        ]
        for thread in self._threads:
            thread.start()

    def add(self, task: ParseTask) -> None:
        self._waiting.put(task)

    def close(self) -> None:
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        process, may_start = None, _THREADS > 1
        with ExitStack() as closers:
            while tasks := self._take_batch():
                pages = [task.raw for task in tasks if task.raw]
                self._backlog += max(len(pages) - 1, 0)
                parsed = []
                try:
                    if may_start and self._backlog >= _BACKLOG_WORTH_A_PROCESS:
                        may_start = False
                        process = closers.enter_context(closing(ParserProcess()))
                    if process and pages:
                        parsed = process.parse(pages)
                except ParserLostError as error:
                    _log.warning("The crawl goes on without one of its parser processes: %s", error)
                    process = None
                answers = iter(parsed)
                for task in tasks:
                    task.finish(next(answers, None) if task.raw else None)

    def _take_batch(self) -> list[ParseTask]:
        """Wait for a task, and return those that are waiting. Empty once the pool is closed."""
        tasks: list[ParseTask] = []
        task = self._waiting.get()
        while task:
            tasks.append(task)
            if len(tasks) == _BATCH_SIZE:
                return tasks
            try:
                task = self._waiting.get_nowait()
            except queue.Empty:
                return tasks
        self._waiting.put(None)  # so that the other threads stop too
        return []


class ParserLostError(Exception):
    """The process did not start, or has ended."""


class ParserProcess:
    """It ends when its input does, so it does not outlive a crawl that is killed."""

    def __init__(self) -> None:
        # Unlike multiprocessing, this does not run the user's script again.
        start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", start, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the crawl
            )
        except OSError as error:
            raise ParserLostError(str(error)) from error

    def parse(self, pages: Sequence[RawPage]) -> list[ParsedPage | None]:
        """None stands for a page that the process could not parse."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(pickle.dumps(pages))
            requests.flush()
            answers: list[ParsedPage | None] = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ParserLostError(f"it has ended ({error})") from error
        return answers

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def serve() -> None:
    gc.freeze()
    with suppress(EOFError):
        while pages := pickle.load(sys.stdin.buffer):
            sys.stdout.buffer.write(pickle.dumps(list(map(_try_parse, pages))))
            sys.stdout.buffer.flush()


def _try_parse(raw: RawPage) -> ParsedPage | None:
    try:
        return parse_raw(raw)
    except Exception:  # noqa: BLE001  the crawl parses it again, and reports the error
        return None
