"""Reads a saved page, a PDF or a text file."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from gleanery.core.errors import GleaneryError, LimitError, UsageError
from gleanery.core.limits import MAX_PAGE_BYTES, MAX_PAGE_MEGABYTES
from gleanery.core.paths import expand_path, is_a_file, path_of_file_url
from gleanery.core.urls import is_web
from gleanery.extract.content.pdf import UnreadablePdfError, is_pdf
from gleanery.extract.content.pdf_markdown import read_pdf_page
from gleanery.extract.content.reader import MainContent, Page, read_plain_text
from gleanery.html.document import Document, decode

_PAGE_ENDINGS = (".html", ".htm", ".xhtml")
_TEXT_ENDINGS = (".md", ".markdown", ".txt")
_HOST = re.compile(r"(?i)[a-z][a-z\d+.-]+://|(?:localhost|[^./\\~ ][^/\\ ]*[.:][^/\\ ]+)(?:/|$)")
_MARKUP = re.compile(r"(?i)<(?:!doctype html|html|head|body|p|div|h1|article|main|table|ul)[\s>]")


def find_file(source: str | PathLike[str]) -> Path | None:
    """The path that the user named, or None for a URL. A mistyped name is not taken for a host."""
    if isinstance(source, str) and source.lower().startswith("file://"):
        return path_of_file_url(source)
    path = expand_path(source)
    if not isinstance(source, str) or is_a_file(str(path)):
        return path
    is_name = "/" not in source and path.suffix.lower() in (*_PAGE_ENDINGS, *_TEXT_ENDINGS, ".pdf")
    return None if _HOST.match(source.strip()) and not is_name else path


def read_file(path: Path, encoding: str | None = None) -> Page:
    body, url, ending = _read_bytes(path), path.absolute().as_uri(), path.suffix.lower()
    try:
        if is_pdf(body):
            return read_pdf_page(body, url)
        text = _decode(body, encoding, path)
        is_page = ending in _PAGE_ENDINGS or (ending not in _TEXT_ENDINGS and _is_markup(text))
        if "\0" in text[:2000] or not (is_page or ending in _TEXT_ENDINGS):
            raise UsageError(f"Cannot read {path}: it is not HTML, a PDF, Markdown or plain text.")
        if not is_page:
            return read_plain_text(text, url)
        document = Document(text, url)
        if (stated := _stated_address(document)) is not None:
            document = Document(text, stated)
        return replace(MainContent.of_whole_page(document).as_page(), url=stated or url)
    except (UnreadablePdfError, LimitError) as error:
        raise type(error)(f"Cannot read {path}: {error}.") from error


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_PAGE_BYTES + 1)
    except FileNotFoundError as error:
        raise UsageError(f"There is no file {path}. A web address starts with https://.") from error
    except OSError as error:
        raise GleaneryError(f"Cannot read {path}: {error.strerror or error}.") from error
    if len(body) > MAX_PAGE_BYTES:
        raise LimitError(f"{path} is larger than the limit of {MAX_PAGE_MEGABYTES} MB.")
    if not body.strip():
        raise UsageError(f"Cannot read {path}: it is empty.")
    return body


def _decode(body: bytes, encoding: str | None, path: Path) -> str:
    if encoding is None:
        return decode(body)
    try:
        return body.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise UsageError(f"There is no encoding {encoding!r}.") from error
    except UnicodeError as error:
        raise UsageError(f"Cannot read {path}: it is not in {encoding}.") from error


def _is_markup(text: str) -> bool:
    return text.lstrip().startswith("<") and _MARKUP.search(text[:5000]) is not None


def _stated_address(document: Document) -> str | None:
    """Where a saved page says that it came from, which its relative links start from."""
    link = document.parser.css_first("link[rel=canonical i][href]")
    stated = (link.attributes["href"] if link else None, document.meta("og:url"))
    return next((url for url in map(document.link, stated) if url and is_web(url)), None)
