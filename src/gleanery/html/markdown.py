"""HTML as Markdown."""

from typing import Any

import html_to_markdown as converter

from gleanery.core.text import storable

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


def to_markdown(html: str, base_url: str) -> str:
    options = converter.ConversionOptions(base_url=base_url, **_OPTIONS)
    if html[:100].lstrip()[:4] in ("<tr ", "<tr>"):
        html = f"<table>{html}</table>"
    return storable(converter.convert(html, options).content or "").strip()
