"""Which URLs a crawl may go to."""

import fnmatch
import re
from collections.abc import Sequence
from urllib.parse import unquote

from gleanery.core.errors import UsageError
from gleanery.core.urls import is_web, origin
from gleanery.crawl.request import CrawlRequest
from gleanery.crawl.urls import path_and_query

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
    def __init__(self, request: CrawlRequest) -> None:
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
        forms = (unquote(rest), unquote(url))
        if any(pattern.match(form) for pattern in self._exclude for form in forms):
            return "It matches an exclude pattern."
        if self._include and not any(p.match(form) for p in self._include for form in forms):
            return NOT_INCLUDED
        return "It would log out or fill a basket." if _HARMFUL_ACTION.search(rest) else None


def _host_and_port(url: str) -> tuple[str, int | None]:
    site = origin(url)
    return site.host.removeprefix("www."), None if site.on_default_port else site.port
