"""What is known of the addresses of sites that reading lists often link to."""

import re
from urllib.parse import unquote

import ada_url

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
_EVERYWHERE = frozenset(
    """ref_src ref_url ref_source smid smtyp cmpid ncid sr_share twclid ttclid li_fat_id vero_id
    oly_enc_id oly_anon_id ck_subscriber_id _bhlid guccounter guce_referrer guce_referrer_sig
    triedredirect showwelcomeonshare isfreemail __s mbid wt.mc_id pk_campaign pk_kwd mtm_campaign
    mtm_source mtm_medium igsh srsltid gad_source _kx""".split()
)
_ON_SITES = {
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
_A_FILE = re.compile(
    r"\.(?:pdf|html?|xml|json|csv|txt|md|docx?|xlsx?|pptx?|od[tsp]|epub|zip|jpe?g|png)$|%2f|/"
)


def arxiv_id(url: str) -> str | None:
    found = _ARXIV.fullmatch(unquote(url))
    return found[1] if found else None


def is_tracking_on_site(parts: ada_url.URL, pair: str) -> bool:
    name, _, value = pair.lower().partition("=")
    if name in ("ref", "via", "source", "src") and _REFERRER.fullmatch(value[:100]):
        return not _A_FILE.search(value)
    if name == "tab" and not value.endswith("-ov-file"):
        return False
    return name in _EVERYWHERE or name in _ON_SITES.get(_site(parts), ())


def identity_on_site(parts: ada_url.URL) -> str | None:
    """What names the resource, on a site that has several addresses for one."""
    site, path = _site(parts), parts.pathname.rstrip("/")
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


def _site(parts: ada_url.URL) -> str:
    return ".".join(parts.hostname.split(".")[-2:])
