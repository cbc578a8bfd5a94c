"""Writes the chosen blocks of a page as Markdown, by way of plain HTML that holds nothing else."""

import re
from collections.abc import Collection
from html import escape

from selectolax.lexbor import LexborNode

from gleanery.core.values.currencies import ANY_SIGN
from gleanery.extract.content.blocks import Block, BlockPage, Sums
from gleanery.extract.content.parts import BOILERPLATE_PARTS, PageParts
from gleanery.extract.content.spacing import are_apart, has_text
from gleanery.extract.listing.cells import read_cell
from gleanery.html.markdown import escape_text, to_markdown
from gleanery.html.sections import outbound_url
from gleanery.html.text import STRUCK_TAGS, is_inline, text_of
from gleanery.html.tree import HEADINGS, Element, is_small

_STRUCTURE = frozenset((*HEADINGS, "p", "ul", "ol", "li", "blockquote", "hr"))
_TABLE_PARTS = frozenset("table caption thead tbody tfoot tr td th".split())
_EMPHASIS = {"b": "b", "strong": "b", "i": "i", "em": "i", "dt": "b", "summary": "b"}
_EMPHASIS |= dict.fromkeys(STRUCK_TAGS, "del")
_CODE_TAGS = ("code", "kbd", "samp", "tt")
_LANGUAGE = re.compile(r"\b(?:lang(?:uage)?-|highlight-(?:source-)?|brush: ?)([\w+#]+)")
_LINE_NUMBERS = re.compile(r"\b(?:line-?n(?:o|os|umber)|gutter|lnt?|line-numbers-rows)(?![\w-])")
_DECORATION = re.compile(r"material-(?:icons|symbols)|katex-html|headerlink|mwe-math-fallback")
_SMALL_PICTURE = re.compile(r"icon|avatar|logo|emoji|spacer|pixel|badge", re.IGNORECASE)
_EMPTY_ITEM = re.compile(r"<li>(?: |</?(?:p|div|b|i|br|ul)>)*+</li>")
_SPACES = re.compile(r"[ \t\r\n]+")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_MIN_PICTURE = 50
_MAX_PICTURES, _MAX_IN_A_ROW = 400, 3
_MAX_DEPTH = 40
"""Deeper structure is flattened, since the converter cuts off what nests too deep."""

_Step = LexborNode | str
"""A node to write, the end tag of one that has been written, or a space."""


def render_blocks(
    page: BlockPage, parts: PageParts, blocks: list[Block], labels: Collection[Element] = ()
) -> str:
    """Each of the `labels`, which only a style sheet sets apart from its value, gets a colon."""
    if not blocks:
        return ""
    markup = _EMPTY_ITEM.sub("", _Writer(page, parts, blocks, labels).write())
    markdown = to_markdown(markup, page.document.base, is_escaped=True)
    return re.sub(r" +\n(?=\n)", "\n", markdown)


class _Writer:
    def __init__(
        self, page: BlockPage, parts: PageParts, blocks: list[Block], labels: Collection[Element]
    ) -> None:
        self._page, self._parts, self._labels = page, parts, labels
        self._document = page.document
        self._kept = {block.element for block in blocks}
        self._kept_within = Sums(page, [block.element in self._kept for block in page.blocks])
        self._blocks_within = Sums(page, [1] * len(page.blocks))
        self._dropped = {block.element for block in page.blocks} - self._kept
        self._span = self._find_span(blocks)
        self._elements = {element.node.mem_id: element for element in page.elements}
        self._card_links: dict[Element, str] = {}
        """For a link round several blocks, the one block that is written as the link."""
        self._block_of = {block.element: block for block in blocks}
        self._pictures: set[str] = set()
        self._has_headers: dict[Element, bool] = {}
        self._depth = self._pictures_in_a_row = 0

    def _find_span(self, blocks: list[Block]) -> range:
        """The indexes of the elements among which pictures are content."""
        last = blocks[-1].element
        end = max(block.element.end for block in blocks)
        for sibling in last.siblings:
            if sibling.index == end + 1 and (sibling.tag == "figure" or not sibling.length):
                end = sibling.end
        return range(min(block.element.index for block in blocks), end + 1)

    def write(self) -> str:
        pieces: list[str] = []
        root = self._page.elements[0]
        pending: list[tuple[_Step, Element]] = [(root.node, root)]
        while pending:  # a loop, since pages nest deeper than Python
            step, parent = pending.pop()
            if isinstance(step, str):
                pieces.append(step)
                self._depth -= step.startswith("</")
            elif step.is_text_node:
                pieces.append(self._text(step, self._page.owners[parent.index]))
            elif element := self._elements.get(step.mem_id):
                if (whole := self._write_whole(element)) is not None:
                    pieces.append(whole)
                    continue
                start, end = self._tags(element)
                pieces.append(start)
                self._depth += end.startswith("</")
                pending.append((end, element))
                pending += ((child, element) for child in self._children(element)[::-1])
        return "".join(pieces)

    def _children(self, element: Element) -> list[_Step]:
        """Its nodes, with a space between those that are separate values."""
        nodes = element.node.iter(include_text=True)
        if not element.children or self._page.owners[element.index] not in self._kept:
            return list(nodes)
        steps: list[_Step] = []
        previous = None
        for node in nodes:
            if not node.is_text_node and not is_inline(node.tag or "") and node.is_element_node:
                previous = None
            elif has_text(node, self._elements):
                if previous is not None and are_apart(previous, node, element, self._elements):
                    steps.append(" ")
                previous = node
            steps.append(node)
        return steps

    def _text(self, node: LexborNode, owner: Element) -> str:
        # Text in no block is only signs: decoration, or a dash in a cell.
        is_sign = owner not in self._dropped and owner.tag in ("td", "th")
        if owner not in self._kept and not is_sign:
            return ""
        text = _SPACES.sub(" ", node.text_content or "")
        if text.strip():
            self._pictures_in_a_row = 0
        return escape_text(text)

    def _write_whole(self, element: Element) -> str | None:
        """The markup for an element whose children need no visit. None for any other."""
        page, tag = self._page, element.tag
        if page.unseen[element.index] or _DECORATION.search(element.get("class")):
            return ""
        if self._is_left_out(element):
            return "" if page.owners[element.index] is not element else "<p></p>"
        if tag == "img":
            return self._picture(element)
        if tag == "br":
            return "<br>"
        if tag == "pre":
            return _code_block(element)
        if self._holds_blocks(element) or page.owners[element.index] in self._dropped:
            return None
        return _inline_value(element)

    def _is_left_out(self, element: Element) -> bool:
        page = self._page
        owner = page.owners[element.index]
        if self._kept_within.of(element) or (owner in self._kept and owner is not element):
            return False
        if (unit := page.units[element.index]) and page.is_in_table(element):
            return not self._kept_within.of(unit)  # an empty cell holds its column
        if owner in self._dropped or element.index not in self._span:
            return True
        # It has no text that is kept, but may have a picture.
        return bool(self._blocks_within.of(element)) and element.tag != "figure"

    def _holds_blocks(self, element: Element) -> bool:
        is_owner = self._page.owners[element.index] is element
        is_block = is_owner and (element in self._kept or element in self._dropped)
        return self._blocks_within.of(element) > is_block

    def _tags(self, element: Element) -> tuple[str, str]:
        page, tag = self._page, element.tag
        is_owner = page.owners[element.index] is element
        if self._depth > _MAX_DEPTH:
            return ("<br>", "<br>") if is_owner else ("", "")
        if is_owner and element.link is element:
            self._link_title(element)
        start, end = self._block_tags(element) if is_owner else self._inline_tags(element)
        if element.length and tag in _EMPHASIS and not self._holds_blocks(element):
            start, end = f"{start}<{_EMPHASIS[tag]}>", f"</{_EMPHASIS[tag]}>{end}"
        if url := self._card_links.get(element):
            start, end = f'{start}<a href="{escape(url)}">', f"</a>{end}"
        if element in self._labels:
            end += ": "
        return start, end

    def _block_tags(self, element: Element) -> tuple[str, str]:
        tag, unit = element.tag, self._page.units[element.index]
        if tag in _TABLE_PARTS and unit and unit.tag == "table":
            return f"<{tag}{self._spans(element, unit)}>", f"</{tag}>"
        if tag == "ol" and element.get("start").isdecimal():
            return f'<ol start="{element.get("start")[:9]}">', "</ol>"
        if tag == "li" and "in_card" in self._parts.of(element):
            if any(inner.tag in HEADINGS for inner in self._document.tree.within(element)):
                return "<div>", "</div>"
        if tag in _STRUCTURE:
            return f"<{tag}>", f"</{tag}>"
        return ("<div>", "</div>") if element in self._kept else ("", "")

    def _spans(self, cell: Element, table: Element) -> str:
        """`Document` has already repeated the spanning cells of a table with a row of headers."""
        if table not in self._has_headers:
            self._has_headers[table] = table.node.css_first("tr:has(> th + th)") is not None
        names = () if self._has_headers[table] else ("colspan", "rowspan")
        spans = (name for name in names if re.fullmatch(r"\d\d?", cell.get(name)))
        return "".join(f' {name}="{cell.get(name)}"' for name in spans)

    def _inline_tags(self, element: Element) -> tuple[str, str]:
        gap = "" if is_inline(element.tag) else " "
        url = self._document.link(element.get("href")) if element.link is element else None
        if url is None:
            return gap, ""
        if self._holds_blocks(element):
            self._link_title(element)
            return gap, ""
        is_to_itself = outbound_url(self._document, element) is None
        if is_to_itself and self._page.owners[element.index].tag in HEADINGS:
            return gap, ""
        return (f'{gap}<a href="{escape(url)}">', "</a>") if element.length else (gap, "")

    def _link_title(self, link: Element) -> None:
        """Of the blocks in a link, choose the one that is written as the link."""

        def rank(block: Block) -> tuple[bool, float]:
            weight = 1 / 3 if ANY_SIGN.search(block.text) else 1  # a price is seldom the title
            return block.element.tag in HEADINGS, weight * min(block.length, 25)

        within = self._document.tree.within(link)
        blocks = [self._block_of[e] for e in within if e in self._block_of]
        blocks = [block for block in blocks if not self._holds_blocks(block.element)]
        if blocks and (url := self._document.link(link.get("href"))):
            self._card_links[max(blocks, key=rank).element] = url

    def _picture(self, element: Element) -> str:
        sides = (element.get(name).removesuffix("px")[:9] for name in ("width", "height"))
        is_tiny = any(side.isdecimal() and int(side) < _MIN_PICTURE for side in sides)
        label = escape_text(element.get("alt"))
        if is_tiny or _SMALL_PICTURE.search(element.get("class")):
            is_value = (
                self._page.is_in_table(element) and not self._page.owners[element.index].length
            )
            return label if is_value or len(label) <= 2 else ""  # a tick, or an emoji
        is_in_text = self._page.owners[element.index] in self._kept
        if not (is_in_text or BOILERPLATE_PARTS.isdisjoint(self._parts.of(element))):
            return ""
        source = read_cell(self._document, element.node, "src")
        if not source or source in self._pictures or len(self._pictures) >= _MAX_PICTURES:
            return ""
        is_gallery = self._pictures_in_a_row >= _MAX_IN_A_ROW or label in self._pictures
        if is_gallery and not self._page.is_in_table(element):
            return ""
        self._pictures.update(filter(None, (source, label)))
        self._pictures_in_a_row += 1
        picture = f'<img src="{escape(source)}" alt="{label}">'
        return picture if is_in_text else f"<p>{picture}</p>"


def _inline_value(element: Element) -> str | None:
    """Code, a formula, a raised number or a price, none of which is written tag by tag."""
    tag, node = element.tag, element.node
    if tag in _CODE_TAGS and node.css_first("a") is None:
        return f"<code>{escape(node.text())}</code>"
    if tag == "math":
        source = node.css_first("annotation")
        formula = element.get("alttext") or (source or node).text()
        return f"<code>{escape(formula.strip())}</code>"
    if tag == "a" and not element.length:
        return None
    if tag == "a" and element.get("href").startswith("#") and element.text in ("#", "¶", "§", "🔗"):
        return ""
    if tag == "sup" and element.length and node.css_first("a") is None:
        raised = element.text.translate(_RAISED)
        return escape_text(raised) if not raised.isascii() else None
    if tag == "sup" and element.length and not element.text.startswith("["):
        return escape_text(f"[{element.text}]")  # a footnote's mark, which is no part of a number
    if is_inline(tag) and tag != "a" and element.children and is_small(element, 16):
        is_plain = node.css_first("a, img, s, del, strike, br") is None and tag not in STRUCK_TAGS
        if is_plain and re.search(r"\d[.,]\d\d\b", element.text):  # with cents set apart
            return f" {escape_text(text_of(node))} "
    return None


def _code_block(element: Element) -> str:
    """Highlighters put each line in an element of its own, perhaps after its number."""
    pieces: list[str] = []
    pending: list[LexborNode | None] = [element.node]
    while pending:
        node = pending.pop()
        if node is None:
            pieces += [] if not pieces or pieces[-1].endswith("\n") else ["\n"]
        elif node.is_text_node:
            pieces.append(node.text_content or "")
        elif node.tag == "br":
            pieces.append("\n")
        elif node.is_element_node and node.tag not in ("button", "svg", "script", "style"):
            is_inner = node.mem_id != element.node.mem_id
            if not (is_inner and _LINE_NUMBERS.search(node.attributes.get("class") or "")):
                pending += [None] if node.tag == "div" else []
                pending += [*node.iter(include_text=True)][::-1]
    code = "".join(pieces).strip("\n")
    if code.split() == [str(n) for n in range(1, code.count("\n") + 2)] and "\n" in code:
        return ""  # a column of line numbers
    holders = [*element.children[:1], *element.with_ancestors(2)]
    names = " ".join(f"{e.get('class')} lang-{e.get('data-lang')}" for e in holders)
    language = _LANGUAGE.search(names)
    named = f' class="language-{language[1]}"' if language else ""
    return f"<pre><code{named}>{escape(code)}</code></pre>"
