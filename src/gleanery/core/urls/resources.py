"""Gives one URL and one key to each linked resource, such as a paper, a video or a post.

It unwraps redirect links that carry their target, drops tracking parameters, and knows the sites
that have several URLs for one resource. The keys are stored, so they must not change.
"""

import base64
import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

import ada_url

from gleanery.core.urls import (
    canonical_url,
    is_web,
    join_query,
    resolve,
    split_host,
    split_login,
    without_anchor,
    without_tracking,
)

_INDEX_PAGE = re.compile(r"/(?:index\.(?:html?|php))?$")
_ESCAPE = re.compile(r"%(?!2[5Ff]|3[FfDd]|2[36B])[0-9A-Fa-f]{2}")

_MAX_REDIRECT_LAYERS = 5
_REDIRECTOR = re.compile(
    r"(?:^|[./_-])(?:url|urls|redir|redirect(?:or|ion)?|r|l|lm|out|outbound|outgoing|away|go|goto"
    r"|link|links|click|clicks|ck|track|tracking|leave|leaving|exit|external|jump|safelinks"
    r"|linkfilter|forward|urldefense)(?:$|[./_-])",
    re.IGNORECASE,
)
# A share button or a login also carries an address, but does not lead to it.
_NO_REDIRECTOR = re.compile(r"share|intent|submit|log-?in|sign-?(?:in|up)|auth|search|/wiki/", re.I)
_TARGET_PARAMETERS = frozenset(
    """url u q r l to target dest destination link href goto redirect redirect_url redirect_to
    redirecturl uddg""".split()
)
_LIBRARY_PROXY = re.compile(r"proxy|^ezp|\.idm\.oclc\.org$|\.openathens\.net$")
_BASE64_URL = re.compile(r"(?:^|/|^a1)(aHR0c[\w=-]+)")
_BASE64_JSON = re.compile(r"/(eyJ[\w-]+)")

_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?/?"
_ARXIV = re.compile(
    r"https?://(?:(?:[\w-]+\.)*(?:arxiv|ar5iv)\.org/(?:abs|pdf|html|format|ps)/"
    rf"|(?:dx\.)?doi\.org/10\.48550/arxiv\.){_ARXIV_ID}(?:[?#].*)?",
    re.IGNORECASE,
)
_PUBLISHED_DOI = re.compile(
    r"/(?:doi|articles?|chapter|content)/(?:(?:abs|full|fullhtml|e?pdf|pdfdirect|epub)/)?"
    r"(10\.\d{4,9}/.+?)(?:\.pdf|/full|/pdf|/abstract)?$"
)
_PUBMED = re.compile(r"(?:^pubmed\.[^/]+|/pubmed|/articles(?=/PMC))/((?:PMC)?\d+)(?:/|$)")
_GOOGLE_FILE = re.compile(r"(?:docs|drive)\.google\.com/\w+(?:/u/\d)?/d/(?:e/)?([\w-]{20,})")
_X = ("x.com", "twitter.com")
_YOUTUBE = ("youtube.com", "youtu.be", "youtube-nocookie.com")
_TRACKING_ON_ANY_SITE = frozenset(
    """ref_src ref_url ref_source smid smtyp cmpid ncid sr_share twclid ttclid li_fat_id vero_id
    oly_enc_id oly_anon_id ck_subscriber_id _bhlid guccounter guce_referrer guce_referrer_sig
    triedredirect showwelcomeonshare isfreemail __s mbid wt.mc_id pk_campaign pk_kwd mtm_campaign
    mtm_source mtm_medium igsh srsltid gad_source _kx""".split()
)
_TRACKING_BY_SITE = {
    **dict.fromkeys(_X, frozenset(("s", "t", "lang"))),
    **dict.fromkeys(_YOUTUBE, frozenset(("si", "feature", "ab_channel", "pp"))),
    "spotify.com": frozenset(("si",)),
    "medium.com": frozenset(("source", "gi")),
    "substack.com": frozenset(("r", "s", "sd", "publication_id", "post_id")),
    "linkedin.com": frozenset(("trk", "trackingid", "rcm")),
    "google.com": frozenset(("usp",)),
    "github.com": frozenset(("tab",)),
}
# `ref=a-newsletter.com` says who sent the reader. `ref=4711` or `ref=main` names a thing.
_REFERRER = re.compile(
    r"(?:[\w-]+\.)+[a-z]{2,}|.*(?:news|mail|rss|feed|twitter|share|social|blog|hunt).*", re.I
)
_FILE_NAME = re.compile(
    r"\.(?:pdf|html?|xml|json|csv|txt|md|docx?|xlsx?|pptx?|od[tsp]|epub|zip|jpe?g|png)$|%2f|/"
)


class Resource(NamedTuple):
    url: str
    """The address to show and to fetch."""
    key: str
    """Equal for all addresses of the resource."""


def find_resource(url: str) -> Resource:
    """`url` is absolute, and http or https."""
    address = _clean_url(_unwrap(url))
    parts = ada_url.URL(canonical_url(address))
    host = parts.host.removeprefix("www.")
    path = _INDEX_PAGE.sub("", parts.pathname)
    rest = path + parts.search + parts.hash
    identity = _site_specific_key(parts) or host + _normalise_escapes(rest)
    return Resource(address, hashlib.sha256(identity.encode()).hexdigest()[:32])


def _clean_url(url: str) -> str:
    url = split_login(url)[0]
    if paper := arxiv_id(url):
        return f"https://arxiv.org/abs/{paper}"
    parts = ada_url.URL(without_tracking(url))
    pairs = [pair for pair in parts.search[1:].split("&") if pair]
    parts.search = join_query([pair for pair in pairs if not _is_tracking(parts, pair)])
    return without_anchor(parts.href)


def _normalise_escapes(text: str) -> str:
    """Undo each percent escape, unless that would change the URL's structure."""
    return _ESCAPE.sub(lambda e: quote(unquote(e[0], "latin-1"), "!$'()*,:;@[]", "latin-1"), text)


def _unwrap(url: str) -> str:
    for _ in range(_MAX_REDIRECT_LAYERS):
        texts = filter(is_web, _embedded_targets(ada_url.URL(url)))
        target = next(filter(None, (resolve(text, text) for text in texts)), None)
        if target is None:
            break
        url = target
    return url


def _embedded_targets(parts: ada_url.URL) -> Iterator[str]:
    """The texts in a redirect link that may be its target. Nothing for any other link."""
    host, path = parts.hostname, parts.pathname
    pairs = (pair.partition("=") for pair in parts.search[1:].split("&"))
    values = [value for name, _, value in pairs if name.lower() in _TARGET_PARAMETERS]
    if host in ("href.li", "anonym.to"):
        yield parts.search[1:]
    elif _LIBRARY_PROXY.search(host) and (asked := re.match(r"\?q?url=(.+)", parts.search)):
        yield asked[1] if "://" in asked[1] else unquote(asked[1])
    elif host.startswith("urldefense."):
        yield from re.findall(r"/v3/__([^*]+?)__;", parts.href)
        yield from (unquote(value.replace("-", "%").replace("_", "/")) for value in values)
    elif host.endswith(".awstrack.me") or path.startswith(("/L0/", "/CL0/")):
        yield from map(unquote, path.split("/")[2:3])
    elif _is_redirector(host, path):
        yield from map(unquote, values)
        for text in (path, *values):
            yield from map(_decode_base64, _BASE64_URL.findall(text))
        for token in _BASE64_JSON.findall(path):
            yield from re.findall(r'"(?:e|url)":\s*"([^"\\]+)"', _decode_base64(token))


def _is_redirector(host: str, path: str) -> bool:
    subdomains, _ = split_host(host)
    return bool(_REDIRECTOR.search(f"{subdomains}/{path}")) and not _NO_REDIRECTOR.search(path[:40])


def _decode_base64(token: str) -> str:
    try:
        return base64.urlsafe_b64decode(token.rstrip("=") + "==").decode()
    except ValueError:
        return ""  # it only looked like base64, so the link stands for itself


def arxiv_id(url: str) -> str | None:
    found = _ARXIV.fullmatch(unquote(url))
    return found[1] if found else None


def _is_tracking(parts: ada_url.URL, pair: str) -> bool:
    name, _, value = pair.lower().partition("=")
    if name in ("ref", "via", "source", "src") and _REFERRER.fullmatch(value[:100]):
        return not _FILE_NAME.search(value)
    if name == "tab" and not value.endswith("-ov-file"):
        return False
    if name in _TRACKING_ON_ANY_SITE:
        return True
    return name in _TRACKING_BY_SITE.get(split_host(parts.hostname)[1], ())


def _site_specific_key(parts: ada_url.URL) -> str | None:
    """What names the resource, on a site that has several addresses for one."""
    site, path = split_host(parts.hostname)[1], parts.pathname.rstrip("/")
    if site in _X:
        post = re.search(r"/status(?:es)?/(\d+)", path)
        return f"x:{post[1]}" if post else f"x.com{path.lower()}{parts.search}"
    if site in _YOUTUBE:
        pattern = r"^/([\w-]{11})" if site == "youtu.be" else r"(?:[?&]v=|/embed/|/live/)([\w-]+)"
        video = re.search(pattern, path + parts.search)
        return f"youtube:{video[1]}" if video else None
    if doi := _doi_in(site, unquote(path).lower()):
        return f"doi:/{doi}"
    if site == "nih.gov" and (entry := _PUBMED.search(parts.hostname + path)):
        return f"pubmed:{entry[1].lower()}"
    if site == "google.com" and (file := _GOOGLE_FILE.match(parts.hostname + path)):
        return f"google:{file[1]}"
    if site == "aclanthology.org":
        return site + path.removesuffix(".pdf")
    if site == "openreview.net" and path in ("/forum", "/pdf"):
        paper = re.search(r"[?&]id=([^&]+)", parts.search)
        return f"openreview:{paper[1]}" if paper else None
    if parts.hostname.removeprefix("www.") == "github.com" and path.count("/") <= 2:
        return f"github.com{path.lower().removesuffix('.git')}{parts.search}"
    if site == "wikipedia.org":
        return parts.hostname.replace(".m.", ".") + unquote(path) + parts.search
    if parts.hostname == "open.substack.com" and (post := re.fullmatch(r"/pub/([^/]+)(/.+)", path)):
        return f"{post[1]}.substack.com{post[2]}"
    return None


def _doi_in(site: str, path: str) -> str | None:
    if site == "doi.org":
        return path[1:]
    if site == "nature.com" and (article := re.fullmatch(r"/articles/([^/]+?)(?:\.pdf)?", path)):
        return f"10.1038/{article[1]}"
    found = _PUBLISHED_DOI.search(path)
    if found and site in ("biorxiv.org", "medrxiv.org"):
        return re.sub(r"v\d+(?:\.[a-z+-]+)*$", "", found[1])
    return found[1] if found else None
