"""HTML as Markdown: whole, or cut between its records into chunks that fit a model's prompt."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from typing import Any, NamedTuple

import html_to_markdown as converter
from selectolax.lexbor import LexborNode

from gleanery.core.text import storable
from gleanery.core.tokens import estimate_tokens, first_tokens
from gleanery.html.document import Document

_OPTIONS: dict[str, Any] = {
    "extract_metadata": False,
    # The default drops forms, and some sites wrap the whole page in one.
    "preprocessing": converter.PreprocessingOptions(
        enabled=False, preset=converter.PreprocessingPreset.STANDARD, remove_forms=False
    ),
    # These are the defaults. Left as names, they would be looked up again for every page.
    "heading_style": converter.HeadingStyle.ATX,
    "list_indent_type": converter.ListIndentType.SPACES,
    "highlight_style": converter.HighlightStyle.DOUBLE_EQUAL,
    "whitespace_mode": converter.WhitespaceMode.NORMALIZED,
    "newline_style": converter.NewlineStyle.SPACES,
    "code_block_style": converter.CodeBlockStyle.BACKTICKS,
    "inline_data_media": converter.InlineDataMedia.KEEP,
    "hidden_content": converter.HiddenContent.DROP,
    "url_escape_style": converter.UrlEscapeStyle.ANGLE,
    "link_style": converter.LinkStyle.INLINE,
    "output_format": converter.OutputFormat.MARKDOWN,
    "tier_strategy": converter.TierStrategy.AUTO,
}

_SKIPPED_TAGS = frozenset("script style noscript template svg -comment".split())
_HEADING = re.compile(r"(#{1,6}) .*")
_IMAGE = re.compile(r"!\[([^\]\n]*+)\]\([^)\n]*+\)")
_LINK = re.compile(r"\[([^\]\n]*+)\]\((?:<[^>\n]*+>|[^)\n]*+)\)")
_DECORATION = re.compile(r"\*\*|`|\\(?=\W|_)|^[ |:-]+$|^ *[-*+>] ")
_SENTENCE_END = re.compile(r"\. |[。！？।]")
_SHORT_BLOCK = 200
# The converter escapes only what opens a line, or else nearly every punctuation mark.
_MARKUP = re.compile(r"[*`]|<(?![ \d=])|\](?=[(:])|(?<!\w)_|&(?=#?\w+;)|~(?=~)")
_BACKSLASH = "\ufdd0"
"""A noncharacter stands in for it, since the converter doubles a real one."""


def escape_text(text: str) -> str:
    """Text as HTML, marked so that `to_markdown` makes none of it markup."""
    return escape(_MARKUP.sub(rf"{_BACKSLASH}\g<0>", text.replace(_BACKSLASH, "")))


def to_markdown(html: str, base_url: str, *, is_escaped: bool = False) -> str:
    """With `is_escaped`, the HTML's text has been through `escape_text`."""
    options = converter.ConversionOptions(base_url=base_url, **_OPTIONS)
    if html[:100].lstrip()[:4] in ("<tr ", "<tr>"):
        html = f"<table>{html}</table>"
    markdown = converter.convert(html, options).content or ""
    return storable(markdown.replace(_BACKSLASH, "\\") if is_escaped else markdown).strip()


class Chunk(NamedTuple):
    headings: tuple[str, ...]
    """The headings in force where it starts, such as a month, or the head of a table."""
    blocks: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n\n".join((*self.headings, *self.blocks))


def split_page(document: Document, limit: int) -> list[Chunk]:
    """The page as chunks. An element that fits in `limit` tokens is never cut."""
    return _pack(Chunk((), tuple(_blocks(document, limit))), limit)


def split_chunk(chunk: Chunk) -> list[Chunk]:
    """Smaller chunks, cut between its paragraphs, lines or sentences if it is one element."""
    blocks = chunk.blocks
    for gap in ("\n\n", "\n"):
        if max(map(estimate_tokens, blocks)) > estimate_tokens(chunk.text) * 0.6:
            blocks = tuple(piece for block in blocks for piece in block.split(gap) if piece)
    limit = int(sum(map(estimate_tokens, blocks)) * 0.6)
    blocks = tuple(
        piece for block in blocks for piece in _split_text(block, max(limit, _SHORT_BLOCK))
    )
    return _pack(Chunk(chunk.headings, blocks), limit)


def split_passages(markdown: str, limit: int) -> list[str]:
    """Its words in passages of about `limit` tokens, each with the heading that it is under."""
    passages: list[str] = []
    text = _LINK.sub(r"\1", _IMAGE.sub("", markdown))
    for section in re.split(r"(?m)^(?=#{1,6} )", text):
        first, _, rest = section.partition("\n")
        heading = first.lstrip("# ")[:_SHORT_BLOCK] if _HEADING.fullmatch(first) else ""
        lines = (
            " ".join(_DECORATION.sub("", line).split())
            for line in (rest if heading else section).split("\n")
        )
        blocks = tuple(piece for line in lines for piece in _split_text(line, limit))
        for chunk in _pack(Chunk((), blocks), limit) or [Chunk((), ())]:
            passages.append(": ".join(filter(None, (heading, " ".join(chunk.blocks)))))
    return list(filter(None, passages))


def _blocks(document: Document, limit: int) -> Iterator[str]:
    pending: list[LexborNode] = [document.parser.body] if document.parser.body else []
    while pending:
        node = pending.pop()
        if node.tag in _SKIPPED_TAGS:
            continue
        if node.is_text_node:
            yield from _split_text(" ".join((node.text_content or "").split()), limit)
            continue
        is_long = estimate_tokens(node.text(strip=True)) > limit
        text = "" if is_long else _markdown(node, document.base)
        # The body is a record only on a page so short that cutting it loses nothing.
        if is_long or estimate_tokens(text) > limit or node.tag == "body":
            pending += reversed(list(node.iter(include_text=True)))
        elif text:
            yield text


def _markdown(node: LexborNode, base: str) -> str:
    if node.tag == "thead" or (node.tag == "tr" and not node.css_first("td")):
        return "###### " + " | ".join(" ".join(cell.text().split()) for cell in node.css("th, td"))
    markup = f"<table>{node.html}</table>" if node.tag == "tbody" else node.html or ""
    return unescape(_IMAGE.sub(r"\1", to_markdown(markup, base))).strip()


def _split_text(text: str, limit: int) -> Iterator[str]:
    while len(start := first_tokens(text, limit)) < len(text):
        ends = [found.end() for found in _SENTENCE_END.finditer(start, len(start) // 2)]
        cut = ends[-1] if ends else start.rfind(" ", len(start) // 2) + 1 or len(start)
        yield text[:cut].strip()
        text = text[cut:].strip()
    if text:
        yield text


def _pack(whole: Chunk, limit: int) -> list[Chunk]:
    blocks, chunks, start = whole.blocks, [], 0
    headings, seen = whole.headings, 0
    while start < len(blocks):
        end, size = start + 1, estimate_tokens(blocks[start])
        while end < len(blocks) and (size := size + estimate_tokens(blocks[end]) + 1) <= limit:
            end += 1
        if end < len(blocks):
            # Cut before the second half's last heading, which may open a record of several blocks.
            later = range(end, max(start + 1, (start + end) // 2), -1)
            end = next((at for at in later if blocks[at].startswith("#")), end)
        headings, seen = _headings_after(headings, blocks[seen:start]), start
        chunks.append(Chunk(headings, blocks[start:end]))
        # A record that is a run of siblings may open with a short line, such as its date.
        is_shared = start + 2 < end < len(blocks) and len(blocks[end - 1]) < _SHORT_BLOCK
        start = end - 1 if is_shared else end
    return chunks


def _headings_after(headings: tuple[str, ...], blocks: Sequence[str]) -> tuple[str, ...]:
    """The headings in force after the blocks. One inside a block ends with that."""
    for block in blocks:
        if len(block) < _SHORT_BLOCK and (found := _HEADING.fullmatch(block)):
            headings = (*(h for h in headings if h.index(" ") < len(found[1])), block)
    return headings
