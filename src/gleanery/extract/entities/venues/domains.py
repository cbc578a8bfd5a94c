"""Compares a name with a site's domain, and finds how the page spells that domain."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from gleanery.core.urls import split_host
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues.names import (
    JOINERS,
    WORDS,
    Terms,
    core_of,
    initials,
    is_locality,
    spelling_key,
)
from gleanery.extract.entities.vocabulary import is_generic, normalize
from gleanery.extract.weights import Features

_WORD = re.compile(r"[^\s,:;!?|()\"“”„#®™]+")
_HOSTING = Terms(WORDS["lists"]["hosting"])
_MAX_DOMAIN_WORDS = 6
_MIN_SHARED = 0.4
_MAX_TRIES = 40
WEB_ADDRESS = re.compile(r"\w\.[a-z]{2,6}$|https?:|\w_\w|^[a-z\d]+(?:-[a-z\d]+){2,}$")
MAX_NAME = 70


def domain_labels(url: str) -> list[str]:
    """The domain's own name, then its subdomain, which is the name on a hosting service."""
    subdomains, domain = split_host(urlsplit(url).hostname or "")
    if "." not in domain or domain[-1].isdigit():
        return []
    label, subdomain = domain.partition(".")[0], subdomains.rpartition(".")[2]
    if label in _HOSTING and subdomain:
        return [subdomain]
    return [label, subdomain] if len(subdomain) > 4 and not is_generic(subdomain) else [label]


def domain_keys(labels: list[str]) -> list[str]:
    """A name's key has no leading "The", and a domain may or may not."""
    forms = (form for label in labels for form in (label, label.removeprefix("the")))
    return list(dict.fromkeys(spelling_key(form) for form in forms if len(form) > 1))


def without_topic(name: str, domains: list[str]) -> str:
    """The title "Kelder Programme" names the site kelder.example as "Kelder"."""
    words = name.split()
    if spelling_key(name) not in domains:
        for n in range(1, len(words)):
            head, tail = " ".join(words[:n]), " ".join(words[n:])
            for own, rest in ((head, tail), (tail, head)):
                if is_generic(rest) and normalize(rest) != "the" and spelling_key(own) in domains:
                    return own
    return name


def spellings_of_domain(page: TextPage, domains: list[str]) -> Iterator[str]:
    """How the page writes the name that its domain runs together: "Grüner Saal" for gruenersaal."""
    head = f"{page.document.title[:200]}\n{page.document.meta('description')[:300]}"
    text = f"{head}\n{page.text[:4_000]}\n{page.text[4_000:][-2_000:]}"
    lowered = text.lower()
    for domain in domains if len(lowered) == len(text) else ():
        at = -1
        for _ in range(_MAX_TRIES):
            at = lowered.find(domain[:2], at + 1)
            while at > 0 and lowered[at - 1].isalnum():
                at = lowered.find(domain[:2], at + 1)
            if at < 0:
                break
            if text[at - 1 : at] not in ("@", "/", ".") and (
                name := _spelled(text[at : at + MAX_NAME].partition("\n")[0], domain)
            ):
                yield name


def _spelled(line: str, domain: str) -> str | None:
    for _, word in zip(range(_MAX_DOMAIN_WORDS), _WORD.finditer(line), strict=False):
        name = line[: word.end()].rstrip(".'’")
        key = spelling_key(name)
        if key == domain:
            return None if WEB_ADDRESS.search(name) or is_locality(name) else name
        if not domain.startswith(key):
            break
    return None


def domain_features(name: str, domains: list[str]) -> Features:
    key = spelling_key(name)
    is_domain = key in domains
    is_within = not is_domain and len(key) > 2 and any(key in domain for domain in domains)
    holds = not is_domain and any(len(domain) > 3 and domain in key for domain in domains)
    is_akin = any(_is_akin(name, domain) for domain in domains)
    return {
        "is_domain": is_domain,
        "within_domain": is_within,
        "holds_domain": holds,
        "akin_to_domain": is_akin and not (is_domain or is_within or holds),
    }


def _is_akin(name: str, domain: str) -> bool:
    """Whether the domain has the name's initials, starts with a word of it, or is much of it."""
    words = [w for w in normalize(name).split() if len(w) > 2 and w not in JOINERS.whole]
    shared = [word for word in words if word in domain]
    is_much = sum(map(len, shared)) >= len(domain) * _MIN_SHARED
    starts = tuple(part for part in (*shared, core_of(name)) if len(part) > 2)
    return is_much or domain.startswith(starts) or any(form in domain for form in initials(name))
