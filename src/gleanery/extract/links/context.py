"""Chooses the one sentence that says what a link is."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from gleanery.core.text import first_sentence, sentence_spans, shorten
from gleanery.extract.links.lines import ContentLine, LineLink

MAX_CONTEXT = 400

_ENOUGH_WORDS = 3
_LINES_OF_AN_ENTRY = 4
_WORD = re.compile(r"[^\W\d_]{2,}")
_LABEL = re.compile(
    r"\W*(?:(?:read|learn|see|view|download|watch|listen|continue|click|full|the|project) ){0,2}"
    r"(?:pdf|html|paper|arxiv|abs|abstract|preprint|code|github|slides|poster|video|talk|link|doi"
    r"|bib|bibtex|data|demo|website|page|post|article|more|here|this|reading|download|openreview"
    r"|source|details|read|watch|listen|forum|supp|supplement|appendix|reviews|\d{0,3}"
    r"|(?:https?://|www\.|doi:? ?10\.|10\.\d{4}|arxiv: ?)\S+)\W*|\[\w+\]",
    re.IGNORECASE,
)
_CITED_YEAR = re.compile(r"[,.] \(?(?:19|20)\d\d[a-z]?\)?[.:] | \((?:19|20)\d\d[a-z]?\)[.:] ")
_HEADLINE = re.compile(r".{8,120}[^.!?:…]")


def is_label(text: str) -> bool:
    """Whether the link's text, as `pdf` or `read more`, does not name what it leads to."""
    return bool(_LABEL.fullmatch(text))


class LineContext:
    """Finds the context of the links of one line, in it or in the lines round it."""

    def __init__(self, lines: Sequence[ContentLine], index: int) -> None:
        self._lines, self._index, self._line = lines, index, lines[index]
        whole = [(anchor.start, anchor.end) for anchor in self._line.anchors]
        self._sentences = list(sentence_spans(self._line.text, whole)) or [(0, 0)]

    @cached_property
    def is_prose(self) -> bool:
        """Whether the line has words of its own, beside its links."""
        return _has_enough_words(self._unlinked)

    def context_of(self, anchor: LineLink) -> str:
        text = self._line.text
        at = max(bisect_right(self._sentences, (anchor.start, len(text) + 1)) - 1, 0)
        start, end = self._sentences[at]
        before = text[max(anchor.start - 2, 0) : anchor.start]
        is_bracketed = before.endswith("[") and " " not in anchor.text
        says_little = not _has_enough_words(self._unlinked[start : min(end, start + MAX_CONTEXT)])
        if (is_label(anchor.text) or is_bracketed) and not re.fullmatch(r"[^\W\d] ", before):
            if self._stands_apart(anchor, end):
                return self._whole_entry() or anchor.text
        elif at and self._is_citation(says_little):
            return text
        elif says_little and at == 0:
            if len(self._sentences) > 1:
                end = self._sentences[1][1]
            elif description := self._description():
                return description
        return _text_around(text, anchor, start, end) or anchor.text

    @cached_property
    def _unlinked(self) -> str:
        """The line with its links blanked out."""
        letters = list(self._line.text)
        for anchor in self._line.anchors:
            letters[anchor.start : anchor.end] = " " * (anchor.end - anchor.start)
        return "".join(letters)

    def _stands_apart(self, anchor: LineLink, end: int) -> bool:
        """Whether the label closes an entry, as in `Title. Authors. [pdf]`, and not a paragraph."""
        is_last = not _WORD.search(self._unlinked, anchor.end)
        return is_last and end == len(self._line.text) <= MAX_CONTEXT

    def _is_citation(self, says_little: bool) -> bool:
        """Whether the line is about one work, whose title is in a sentence before the link's."""
        named = sum(not is_label(anchor.text) for anchor in self._line.anchors)
        is_single = named <= 1 and len(self._line.text) <= MAX_CONTEXT
        return is_single and (says_little or bool(_CITED_YEAR.search(self._line.text)))

    def _whole_entry(self) -> str:
        """The line, after those lines above it that belong to the same entry."""
        last, lines = self._index, self._lines
        if self._line.opens_item:  # a button or a sub-item belongs to the text above it
            while last > max(self._index - _LINES_OF_AN_ENTRY, 0) and _is_button(lines[last]):
                last -= 1
        first = last
        if last < self._index or len(_WORD.findall(self._unlinked)) <= _ENOUGH_WORDS:
            while first > max(last - _LINES_OF_AN_ENTRY, 0):
                line, above = lines[first], lines[first - 1]
                is_other_entry = any(is_label(a.text) and a.text for a in above.anchors)
                is_further = first < last and line.common_depth < lines[first + 1].common_depth - 1
                if line.opens_item or line.is_heading or is_other_entry or is_further:
                    break
                first -= 1
        elif first and not self._line.opens_item and _is_headline(lines[first - 1]):
            first -= 1
        own = [self._line] if last < self._index else []
        texts = [line.text for line in (*lines[first : last + 1], *own) if line.text]
        return shorten(" ".join(texts), MAX_CONTEXT) or self._description()

    def _description(self) -> str:
        """The sentence under a link that has a line to itself, past any date or byline."""
        is_sentence = not self._line.is_heading and bool(_WORD.search(self._unlinked))
        for line in self._lines[self._index + 1 : self._index + _LINES_OF_AN_ENTRY]:
            if is_sentence and not all(is_label(anchor.text) for anchor in line.anchors):
                break  # each line introduces a link of its own
            is_elsewhere = line.common_depth < self._line.common_depth and not self._line.is_heading
            opens_with_link = line.anchors and line.anchors[0].start == 0
            if line.opens_item or line.is_heading or is_elsewhere or opens_with_link:
                break
            is_date = len(line.text) < 50 and sum(map(str.isdigit, line.text)) > 4
            if len(_WORD.findall(line.text[:MAX_CONTEXT])) > _ENOUGH_WORDS and not is_date:
                return first_sentence(line.text, MAX_CONTEXT)
        return ""


def _is_button(line: ContentLine) -> bool:
    """Whether the line has only words such as `Paper` or `Read more`."""
    labels = [a for a in line.anchors if is_label(a.text) and re.fullmatch(r"[^\d./]+", a.text)]
    return bool(labels) and sum(len(label.text) + 3 for label in labels) >= len(line.text)


def _is_headline(line: ContentLine) -> bool:
    return not (line.anchors or line.is_heading) and bool(_HEADLINE.fullmatch(line.text))


def _has_enough_words(text: str) -> bool:
    words = _WORD.findall(text[: 20 * MAX_CONTEXT])
    return len(words) >= _ENOUGH_WORDS or sum(len(w) for w in words if w[0] > "\u2e80") > 5


def _text_around(text: str, anchor: LineLink, start: int, end: int) -> str:
    """The sentence, or as much of it round the link as there is room for."""
    if end - start > MAX_CONTEXT and anchor.start - start > MAX_CONTEXT // 2:
        start = text.find(" ", anchor.start - MAX_CONTEXT // 2, anchor.start) + 1 or anchor.start
        return "…" + shorten(
            text[start : min(end, start + 2 * MAX_CONTEXT)].strip(), MAX_CONTEXT - 1
        )
    return shorten(text[start : min(end, start + 2 * MAX_CONTEXT)].strip(), MAX_CONTEXT)
