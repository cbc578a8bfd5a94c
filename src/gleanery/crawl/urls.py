"""A crawl's URLs: cleaning them of session ids, hashing them into keys, and which are in scope."""

import fnmatch
import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from gleanery.core.errors import UsageError
from gleanery.core.urls import is_route, is_web, origin, page_key, split_login, without_tracking

if TYPE_CHECKING:
    from gleanery.crawl.request import CrawlRequest

_TOKEN = r"(?=[a-z_-]*\d)(?!\d{1,9}(?![\w-]))[\w-]{8,}"
_PLAINLY_SESSION = r"phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cfid|cftoken|sessid"
_MAYBE_SESSION = r"sid|sess|session|session[_-]?id"  # a conference has sessions too
_SESSION_PAIR = re.compile(
    rf"(?:{_PLAINLY_SESSION})=.*|(?:{_MAYBE_SESSION})={_TOKEN}", re.IGNORECASE
)
_SESSION_IN_PATH = re.compile(
    rf";(?:{_PLAINLY_SESSION}|{_MAYBE_SESSION})=[^/;]*|/\((?:[a-z]\(\w+\))+\)(?=/)", re.IGNORECASE
)
_WHOLE_TOKEN = re.compile(rf"(?<=[/=]){_TOKEN}(?=[/&;]|$)", re.IGNORECASE)
_ANY_SESSION = re.compile(rf"\b(?:{_PLAINLY_SESSION}|{_MAYBE_SESSION})=[\w.-]*", re.IGNORECASE)
_MIN_PATHS_WITH_TOKEN = 3
_MIN_SHARE_WITH_TOKEN = 0.8

OFF_SITE = "It is on another site."
NOT_INCLUDED = "It matches no include pattern."

_FILE_ENDINGS = frozenset(
    """7z aac apk atom avi avif bin bmp bz2 css csv deb dmg doc docx eot eps epub exe flac flv gif
    gpx gz heic ical ico ics iso jar jpeg jpg json kml kmz m3u8 m4a m4v mid mjs mkv mov mp3 mp4
    mpeg mpg msi odp ods odt ogg ogv otf pdf png pps ppt pptx psd rar rpm rss rtf svg swf tar tgz
    tif tiff ttf txt vcf vcs wasm wav webm webp wma wmv woff woff2 xls xlsx xml xz zip""".split()
)
_SCRIPT = re.compile(r"/(?:js|scripts?|assets|static|dist)/.*\.js$")  # /tag/node.js is a page
_HARMFUL_ACTION = re.compile(
    r"(?:[/?&=]|\bwp-)(?:log[-_]?o(?:ut|ff)|sign[-_]?out|add[-_]to[-_](?:cart|basket))(?:[/?&=.]|$)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def clean_url(url: str) -> str:
    """The URL without its login, tracking parameters, session id and anchor."""
    address, _, fragment = split_login(url)[0].partition("#")
    base, _, query = without_tracking(address).partition("?")
    site = base.removesuffix(path_and_query(base))
    cleaned = site + _SESSION_IN_PATH.sub("", base.removeprefix(site))
    if kept := "&".join(pair for pair in query.split("&") if not _SESSION_PAIR.fullmatch(pair)):
        cleaned += f"?{kept}"
    return f"{cleaned}#{fragment}" if is_route(fragment) else cleaned


@lru_cache(maxsize=4096)
def hash_url(url: str) -> str:
    """The page's key: equal for the URLs of one page, with or without `www.` and https."""
    return hashlib.sha256(page_key(clean_url(url), keep_slash=True).encode()).hexdigest()[:32]


def path_and_query(url: str) -> str:
    start = url.find("/", len("https://"))
    return url[start:] if start > 0 else "/"


def find_shared_token(urls: Sequence[str]) -> str | None:
    """A token that nearly all of a page's links carry, and so is a session id of any name."""
    carriers: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        for token in _WHOLE_TOKEN.findall(path_and_query(url)):
            carriers[token].append(url)
    for token, found in carriers.items():
        is_random = not re.search(r"[_-]", token) and not re.fullmatch(r"[a-z]+\d{1,4}", token)
        paths = {url.partition("?")[0] for url in found}
        is_everywhere = len(found) >= _MIN_SHARE_WITH_TOKEN * len(urls)
        if is_random and is_everywhere and len(paths) >= _MIN_PATHS_WITH_TOKEN:
            return token
    return None


def without_token(url: str, token: str) -> str:
    """For making a key only. The site may need the token, so the result is never fetched."""
    return re.sub(rf"/{token}(?=/|$)|(?<=[?&])[^=&]*={token}(?:&|$)", "", url)


def without_sessions(text: str, token: str | None) -> str:
    """Text less whatever may be a session id, to compare pages by."""
    text = text.replace(token, "") if token else text
    return _ANY_SESSION.sub("", text) if "=" in text else text


def compile_patterns(patterns: Sequence[str]) -> list[re.Pattern[str]]:
    """`*` is any text, and a last `$` the end. A path or a URL must match from its start."""
    compiled = []
    for pattern in patterns:
        if not isinstance(pattern, str) or not pattern.strip():
            raise UsageError("A pattern is text such as /events/*, and cannot be empty.")
        text = unquote(pattern.strip())
        lead = "" if text.startswith("/") or is_web(text) else "*"
        whole = lead + (text[:-1] if text.endswith("$") else f"{text}*")
        compiled.append(re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", whole))))
    return compiled


class Scope:
    def __init__(self, request: "CrawlRequest") -> None:
        self._subdomains = request.include_subdomains
        self._include = compile_patterns(request.include)
        self._exclude = compile_patterns(request.exclude)
        self._sites = frozenset([_host_and_port(request.url)])

    def add_site(self, home: str) -> None:
        """Wherever the first URL redirected to is in scope too."""
        self._sites |= {_host_and_port(home)}

    def has_host(self, url: str, *, or_subdomain: bool = False) -> bool:
        host, port = site = _host_and_port(url)
        if site in self._sites:
            return True
        is_subdomain = any(host.endswith(f".{name}") and port == own for name, own in self._sites)
        return is_subdomain and (self._subdomains or or_subdomain)

    def skip_reason(self, url: str) -> str | None:
        """Why the URL is out of scope, as a sentence. None if it is in scope."""
        if not self.has_host(url):
            return OFF_SITE
        rest = path_and_query(url)
        path = rest.partition("?")[0].lower()
        if (ending := path.rpartition(".")[2]) in _FILE_ENDINGS or _SCRIPT.search(path):
            return f"It is a .{ending} file."
        return self._pattern_reason(url)

    def feed_skip_reason(self, url: str, *, anywhere: bool) -> str | None:
        """As `skip_reason`, for a feed. With `anywhere`, it may be on another site."""
        return self._pattern_reason(url) if anywhere or self.has_host(url) else OFF_SITE

    def _pattern_reason(self, url: str) -> str | None:
        rest = path_and_query(url)
        forms = (unquote(rest), unquote(url))
        if any(pattern.match(form) for pattern in self._exclude for form in forms):
            return "It matches an exclude pattern."
        if self._include and not any(p.match(form) for p in self._include for form in forms):
            return NOT_INCLUDED
        return "It would log out or fill a basket." if _HARMFUL_ACTION.search(rest) else None


def _host_and_port(url: str) -> tuple[str, int | None]:
    site = origin(url)
    return site.host.removeprefix("www."), None if site.on_default_port else site.port
