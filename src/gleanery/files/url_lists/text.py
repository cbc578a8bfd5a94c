"""The URLs of plain text and Markdown."""

import re
from collections.abc import Iterator

from gleanery.core.urls.in_text import find_urls, without_punctuation
from gleanery.files.url_lists.entries import Entry, is_bare_url, looks_like_url

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_REMARK = re.compile(r"#|//\s|//https?:|;|```|~~~|[-=*_|:\s]+$")
_BULLET = re.compile(r"(?:(?:[-*+•>]|\d+[.)]|\[[ xX]\])\s+)+")
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_LINK = re.compile(r"\]\(\s*(?:<([^<>]*)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+[\"'][^)]*)?\s*\)")
_LINK_TEXT = re.compile(r"\[[^\[\]]*(?=\]\()")
_NEXT_URL = re.compile(r"[,;|](?=https?://)", re.IGNORECASE)


def entries_of_text(text: str, name: str, *, is_markdown: bool) -> Iterator[Entry]:
    """Each line's URLs, or else the line itself. In Markdown, prose is not a faulty entry."""
    is_markdown = is_markdown or bool(_LINK.search(text))
    uncommented = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, written in enumerate(re.split(r"\r*\n|\r", uncommented), 1):
        line = written.strip(" \t\xa0\ufeff\u200b")
        is_heading = is_markdown and line.startswith("#") and _LINK.search(line)
        if not line or (_REMARK.match(line) and not is_heading):
            continue
        bullet = _BULLET.match(line)
        rest = _IMAGE.sub("", line[bullet.end() if bullet else 0 :])
        urls = urls_in(re.split(r"\s#\s", rest)[0] if not is_markdown else rest)
        is_entry = not is_markdown or (bullet and rest and "](#" not in rest)
        for url in urls or [rest] * bool(is_entry):
            yield Entry(url, f"line {number:,} of {name}")


def urls_in(line: str) -> list[str]:
    if not re.search(r"[\s<>\"\[]", line) and looks_like_url(line):
        return [url.rstrip(",;") for url in _NEXT_URL.split(line)]
    found = [(link.start(), link[1] or link[2] or "") for link in _LINK.finditer(line)]
    blanked = line
    for pattern in (_LINK_TEXT, _LINK):
        blanked = pattern.sub(lambda part: " " * len(part[0]), blanked)
    for url, start, _ in find_urls(_NEXT_URL.sub(" ", blanked)):
        if "://" in blanked or "](" not in line:  # a DOI beside a link names the same work
            found.append((start, url))
    urls = [url for _, url in sorted(found) if not url.startswith("#")]
    words = [without_punctuation(word.strip("<>\"“”'`(")) for word in line.split()]
    # With no scheme, a word in a sentence must be plainly an address, unlike `Node.js`.
    is_list = all(map(is_bare_url, words))
    return urls or [
        word
        for place, word in enumerate(words)
        if is_bare_url(word) and (is_list or _is_plain_address(word, is_first=place == 0))
    ]


def _is_plain_address(word: str, *, is_first: bool) -> bool:
    is_usual = re.search(r"\.(?:com|org|net|edu|gov|io|ai)(?:/|$)", word)
    return word.startswith("www.") or bool(is_usual) or (is_first and "/" in word)
