"""HTML as Markdown."""

import html_to_markdown

from gleanery.core.text import storable


def to_markdown(html: str, base_url: str) -> str:
    options = html_to_markdown.ConversionOptions(
        base_url=base_url,
        extract_metadata=False,
        # The default drops forms, and some sites wrap the whole page in one.
        preprocessing=html_to_markdown.PreprocessingOptions(enabled=False, remove_forms=False),
    )
    if html.lstrip()[:4] in ("<tr ", "<tr>"):
        html = f"<table>{html}</table>"
    return storable(html_to_markdown.convert(html, options).content or "").strip()
