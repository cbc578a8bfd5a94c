"""Redirect links that carry their target, which can therefore be had with no request."""

import base64
import binascii
import re
from collections.abc import Iterator
from urllib.parse import unquote

import ada_url

from gleanery.core.urls import is_web, resolve

_MOST_LAYERS = 5
_FORWARDS = re.compile(
    r"(?:^|[./_-])(?:url|urls|redir|redirect(?:or|ion)?|r|l|lm|out|outbound|outgoing|away|go|goto"
    r"|link|links|click|clicks|ck|track|tracking|leave|leaving|exit|external|jump|safelinks"
    r"|linkfilter|forward|urldefense)(?:$|[./_-])",
    re.IGNORECASE,
)
# A share button or a login also carries an address, but does not lead to it.
_STAYS = re.compile(r"share|intent|submit|log-?in|sign-?(?:in|up)|auth|search|/wiki/", re.I)
_TARGETS = frozenset(
    """url u q r l to target dest destination link href goto redirect redirect_url redirect_to
    redirecturl uddg""".split()
)
_LIBRARY_PROXY = re.compile(r"proxy|^ezp|\.idm\.oclc\.org$|\.openathens\.net$")
_BASE64_URL = re.compile(r"(?:^|/|^a1)(aHR0c[\w=-]+)")
_BASE64_JSON = re.compile(r"/(eyJ[\w-]+)")


def unwrapped(url: str) -> str:
    for _ in range(_MOST_LAYERS):
        texts = filter(is_web, _carried(ada_url.URL(url)))
        target = next(filter(None, (resolve(text, text) for text in texts)), None)
        if target is None:
            break
        url = target
    return url


def _carried(parts: ada_url.URL) -> Iterator[str]:
    host, path = parts.hostname, parts.pathname
    pairs = (pair.partition("=") for pair in parts.search[1:].split("&"))
    values = [value for name, _, value in pairs if name.lower() in _TARGETS]
    if host in ("href.li", "anonym.to"):
        yield parts.search[1:]
    elif _LIBRARY_PROXY.search(host) and (asked := re.match(r"\?q?url=(.+)", parts.search)):
        yield asked[1] if "://" in asked[1] else unquote(asked[1])
    elif host.startswith("urldefense."):
        yield from re.findall(r"/v3/__([^*]+?)__;", parts.href)
        yield from (unquote(value.replace("-", "%").replace("_", "/")) for value in values)
    elif host.endswith(".awstrack.me") or path.startswith(("/L0/", "/CL0/")):
        yield from map(unquote, path.split("/")[2:3])
    elif _forwards(host, path):
        yield from map(unquote, values)
        for text in (path, *values):
            yield from map(_decoded, _BASE64_URL.findall(text))
        for token in _BASE64_JSON.findall(path):
            yield from re.findall(r'"(?:e|url)":\s*"([^"\\]+)"', _decoded(token))


def _forwards(host: str, path: str) -> bool:
    subdomains = ".".join(host.split(".")[:-2])
    return bool(_FORWARDS.search(f"{subdomains}/{path}")) and not _STAYS.search(path[:40])


def _decoded(token: str) -> str:
    try:
        return base64.urlsafe_b64decode(token.rstrip("=") + "==").decode()
    except (binascii.Error, UnicodeDecodeError):
        return ""  # it only looked like base64, so the link stands for itself
