"""Finds a page's title, authors and date: in its citation tags, other metadata, or its byline."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property

from gleanery.core.records import utc_now
from gleanery.core.text import clean, label_key
from gleanery.core.urls import is_web, origin
from gleanery.core.urls.resources import arxiv_id
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date
from gleanery.core.values.dates.words import vocabularies
from gleanery.extract.content.authors import (
    credits_another,
    leading_name,
    names_after_by,
    parse_authors,
)
from gleanery.extract.content.blocks import Block, BlockPage
from gleanery.extract.content.parts import FRAME_PARTS, PageParts
from gleanery.extract.content.wording import (
    BY,
    DATE,
    PUBLISHED,
    REVISED,
    SEPARATOR,
    compile_phrases,
    is_named_date,
)
from gleanery.html.structured_data import Metadata
from gleanery.html.tree import HEADINGS, Element, split_words

_EVENT, _ADMISSION = compile_phrases("events"), compile_phrases("admission")
_ARTICLE = compile_phrases("articles")
_START_TIME = re.compile(
    r"(?i)(?<![\d:.])(?:\d\d?(?:[:.][03]0)? ?(?:[ap]\.?m\b|uhr|uur)|\d\d? ?h(?:[03]0)?\b"
    r"|(?:1\d|2[0-3]):[03]0(?![\d:]))"
)
_CITATION_DATES = """citation_publication_date citation_date citation_online_date citation_year
    dc.date.issued dc.issued dc.date eprints.date""".split()
_OTHER_DATES = "article:published_time datepublished uploaddate parsely-pub-date date".split()
_AUTHOR_NAMES = frozenset(("author", "authors", "byline", "writer", "autor", "auteur"))
_AUTHORS_PAGE = re.compile(r"/(?:authors?|autor|auteur|contributors?)/[^/]")
_DATE_NAMES = frozenset(("published", "pubdate", "posted", "dateline", "byline", "publish"))
_FOREIGN_PARTS = (FRAME_PARTS | {"named_related", "named_reviews", "in_card", "in_blockquote"}) - {
    "outside_main"
}
_BLOCKS_BEFORE, _BLOCKS_AFTER = 4, 10
_MAX_LINE = 200
_MIN_ARTICLE, _LONG_ARTICLE = 80, 1500


def date_from_url(url: str) -> str | None:
    if found := re.match(r"(\d\d)(0[1-9]|1[0-2])\.", arxiv_id(url) or ""):
        return f"20{found[1]}-{found[2]}"
    found = re.search(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])(?:[/-]([0-2]\d|3[01]))?(?=[/-])", url)
    if found is None or "/uploads/" in url:  # that is when a file was put there
        return None
    return parse_absolute_date("-".join(filter(None, found.groups())), Culture())


class Byline:
    """What the page says of itself. Whatever it does not say is left empty."""

    def __init__(self, page: BlockPage, parts: PageParts, content: list[Block]) -> None:
        self._page, self._parts, self._content = page, parts, content
        self._document = page.document

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self._document)

    @cached_property
    def title(self) -> str:
        """The main heading if the metadata bears it out, or else that less the site's name."""
        stated, heading = self.metadata.title, self._page.heading
        if heading is None or self.metadata.tag("citation_title", "dc.title", "eprints.title"):
            return self._without_site(stated)
        shown = heading.text.rstrip(" ¶#")
        key, pieces = label_key(shown), SEPARATOR.split(self._document.title)
        is_same = key in map(label_key, [stated, *SEPARATOR.split(stated), *pieces])
        is_same = is_same or stated.endswith(f": {shown}")
        is_own = heading.tag == "h1" and not self._is_site(shown)
        # A title for search engines may be worded otherwise, and a short heading be only a brand.
        is_fuller = len(shown) >= len(stated) / 2 or key not in label_key(stated)
        is_better = not stated or self._is_site(stated) or (is_own and is_fuller)
        return shown if is_same or is_better else self._without_site(stated)

    @cached_property
    def authors(self) -> list[str]:
        metadata = self.metadata
        cited = metadata.tags("citation_author", "dc.creator", "eprints.creators_name")
        if names := parse_authors(cited, one_each=";" not in "".join(cited)):
            return names
        tagged = metadata.tags("citation_authors", "author", "article:author", "parsely-author")
        stated = parse_authors(metadata.stated("author"))
        found = (stated, self._shown_authors, parse_authors(tagged))
        people = ([name for name in names if not self._is_site(name)] for names in found)
        return next(filter(None, people), [])

    @cached_property
    def date(self) -> str | None:
        """When it was published, in ISO 8601."""
        culture = self._document.culture
        dates = (parse_absolute_date(text, culture) for text in self._date_candidates())
        return next(
            (date for date in dates if date and date > "1000" and date != "1970-01-01"), None
        )

    @property
    def lines(self) -> list[str]:
        """The short lines by the title that are not content, in which a model may find more."""
        content = set(self._content)
        return [block.shown for block in self._lines if block not in content]

    @property
    def subject_dates(self) -> list[Block]:
        """The lines by the title that are marked as dates, and are not that of publishing."""
        content = set(self._content)
        lines = [b for b in self._lines if b not in content and is_named_date(b.element)]
        lines = [b for b in lines if not (PUBLISHED.search(b.text) or REVISED.search(b.text))]
        return lines if lines and (self._is_event or self.date is None) else []

    def _is_site(self, name: str) -> bool:
        """A person's own site may be named after them, and then its byline has the name too."""
        url, names = self._document.url, [self.metadata.tag("og:site_name", "application-name")]
        if not names[0] and is_web(url):
            names = origin(url).host.split(".")[:-1]
        keys = {label_key(one).replace(" ", "") for one in names if one}
        return label_key(name).replace(" ", "") in keys and name not in self._shown_authors

    def _without_site(self, title: str) -> str:
        pieces, marks = SEPARATOR.split(title), " |·•｜»–—/-"
        if len(pieces) > 1:
            opening = pieces[-1].partition(" ")[0]  # as in "Skerry Post", on skerry.example
            if self._is_site(pieces[-1]) or (len(pieces[-1]) < 25 and self._is_site(opening)):
                return title.removesuffix(pieces[-1]).rstrip(marks)
            if self._is_site(pieces[0]):
                return title.removeprefix(pieces[0]).lstrip(marks)
        return title

    @cached_property
    def _lines(self) -> list[Block]:
        """The short blocks where a byline stands: by the title, and just after the text."""
        blocks, heading = self._page.blocks, self._page.heading
        if not self._content or self._is_listing:
            return []
        opening = next((b for b in self._content if b.element is heading), self._content[0])
        start, end = blocks.index(opening), blocks.index(self._content[-1])
        near = blocks[start : start + _BLOCKS_AFTER]
        near += blocks[max(start - _BLOCKS_BEFORE, 0) : start][::-1]
        if (thread := self._page.thread) and thread.posts:  # the later posts are by others
            if post := thread.opening:
                near += [b for b in blocks if post.contains(b.element) and b not in near]
            limit = thread.posts[1 if thread.opening else 0].index
            near = [block for block in near if block.element.index < limit]
        if not self._parts.is_thread:
            closing = blocks[end : end + _BLOCKS_BEFORE]
            near += [b for b in closing if "named_byline" in self._parts.of(b.element)]
        short = (b for b in near if b.length < _MAX_LINE and b.element is not heading)
        return [block for block in short if self._is_own(block.element)]

    def _is_own(self, element: Element) -> bool:
        """Whether it is about this page, and not about another or about the site."""
        foreign, heading = self._parts.of(element) & _FOREIGN_PARTS, self._page.heading
        if self._parts.is_thread:
            return not foreign - {"in_card", "in_aside"}
        if foreign == {"in_footer"} or foreign == {"in_footer", "named_footer"}:  # the article's
            article = next((e for e in element.ancestors() if e.tag == "article"), None)
            own = [heading, *(b.element for b in self._content if b.prose)][:2]
            return any(article and one and article.contains(one) for one in own)
        return not foreign

    @cached_property
    def _is_listing(self) -> bool:
        """On a list of posts, each byline is that of one of them."""
        if self._parts.is_thread:
            return False
        listed = [b for b in self._content if "in_card" in self._parts.of(b.element)]
        titles = [b for b in self._content if b.element.tag in HEADINGS and b.linked == b.length]
        total = sum(block.length for block in self._content)
        is_teasers = len(titles) > 1 and total < 800 * len(titles)
        return is_teasers or sum(block.length for block in listed) * 2 > total

    def _marked(self, names: frozenset[str]) -> Iterator[Element]:
        """The elements in the byline that have one of these words in a name, innermost first."""
        tree = self._document.tree
        for block in self._lines:
            around = [e for e in block.element.with_ancestors(2)[1:] if e.length < _MAX_LINE]
            for element in [*tree.within(block.element)[:50][::-1], *around]:
                words = f"{element.names} {element.get('itemprop')} {element.get('rel')}"
                if element.tag == "a" and _AUTHORS_PAGE.search(element.get("href")):
                    words += " author"
                if not names.isdisjoint(split_words(words[:300])):
                    yield element

    def _spaced(self, element: Element) -> str:
        """Its text, with a space where only a style sheet parts a name from what follows it."""
        text = element.text
        for leaf in self._document.tree.leaves[element.first_leaf + 1 : element.last_leaf]:
            if leaf.length > 2 and (leaf.value[0].isupper() or leaf.value[0].isdigit()):
                text = text.replace(leaf.value, f" {leaf.value}", 1)
        return clean(text)

    @cached_property
    def _shown_authors(self) -> list[str]:
        if (thread := self._page.thread) and thread.opening:
            name = next(name for name in thread.authors if thread.opening.contains(name))
            return [BY.sub("", name.text, count=1) if BY.match(name.text) else name.text]
        lines = [self._spaced(b.element) for b in self._lines if b.element.length < _MAX_LINE]
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            if names := names_after_by(f"{line} {following}" if BY.fullmatch(line) else line):
                return names
        marked = [e for e in self._marked(_AUTHOR_NAMES) if 0 < e.length < _MAX_LINE]
        if self._signs_sections(marked):
            return []
        for element in marked:
            owner = self._page.owners[element.index]
            if credits_another(owner.text):
                continue
            alike = [e for e in marked if e.marks == element.marks and owner.contains(e)]
            texts = map(self._spaced, sorted({element, *alike}, key=lambda e: e.index))
            if names := parse_authors(leading_name(text, is_marked=True) for text in texts):
                return names
        for line in lines[:3]:  # "4 March 2023 • Jo Ng"
            pieces = SEPARATOR.split(line)
            if len(pieces) == 2 and DATE.fullmatch(pieces[0]) and self._may_be_article:
                is_name = len(pieces[1].split()) in (2, 3) and leading_name(pieces[1]) == pieces[1]
                return parse_authors(pieces[1:]) if is_name else []
        return []

    def _signs_sections(self, marked: list[Element]) -> bool:
        """Whether like bylines stand under several headings, each of which is another's text."""
        alike = [e.index for e in marked if (e.path, e.marks) == (marked[0].path, marked[0].marks)]
        between = self._page.elements[min(alike) : max(alike)] if alike else []
        is_title = (e.tag in HEADINGS[:3] and not any(map(e.contains, marked)) for e in between)
        return len(alike) > 2 and any(is_title)

    @cached_property
    def _names(self) -> str:
        """The words by which its address, and the markup round its title, describe the page."""
        around = self._page.heading.with_ancestors(3) if self._page.heading else []
        return " ".join([self._document.url, *(f"{e.tag} {e.names}" for e in around)])

    @cached_property
    def _is_event(self) -> bool:
        if any("Event" in kind for kind in self.metadata.stated("@type")):
            return True
        is_short = sum(block.prose for block in self._content) < _LONG_ARTICLE
        lines = [*self._lines, *(b for b in self._content if is_short and not b.prose)]
        return bool(_EVENT.search(self._names)) or any(_ADMISSION.search(b.text) for b in lines)

    @cached_property
    def _may_be_article(self) -> bool:
        return not self._is_event and sum(block.prose for block in self._content) >= _MIN_ARTICLE

    @cached_property
    def _has_bare_dates(self) -> bool:
        """Whether a date by the title needs no label to be that of publishing.

        An event's page looks the same once the day has passed, so something must say otherwise.
        """
        if self._parts.is_thread:
            return True
        if not self._may_be_article:
            return False
        if self._shown_authors or date_from_url(self._document.url):
            return True
        if any(_START_TIME.search(block.text) for block in self._lines if not block.prose):
            return False
        is_long = sum(block.prose for block in self._content) >= _LONG_ARTICLE
        return is_long or bool(_ARTICLE.search(f"{self._names} {self._document.meta('og:type')}"))

    def _date_candidates(self) -> Iterator[str]:
        metadata = self.metadata
        yield from map(metadata.tag, _CITATION_DATES)
        yield from metadata.stated("datePublished") + metadata.stated("uploadDate")
        yield from map(metadata.tag, _OTHER_DATES)
        labelled = {self._page.owners[e.index] for e in self._marked(_DATE_NAMES)}
        dated = [found for block in self._lines for found in self._dates_in(block)]
        for date, label, block in dated:
            is_signed = bool(names_after_by(block.shown)) or _is_signed(block)
            if PUBLISHED.search(label) or is_signed or block.element in labelled:
                yield date
        if self._has_bare_dates:
            bare = [date for date, label, block in dated if _is_bare(label, block)]
            if len(set(bare)) == 1 or self._parts.is_thread:
                yield from filter(self._is_past, bare)
        if self._page.thread and self._page.thread.opening:  # on one line with its author
            yield from (date for date, _, block in dated if not block.prose)
        if len(in_url := date_from_url(self._document.url) or "") > 7 and self._has_bare_dates:
            yield in_url

    def _is_past(self, text: str) -> bool:
        tomorrow = (utc_now() + timedelta(days=1)).date().isoformat()
        return (parse_absolute_date(text, self._document.culture) or "") <= tomorrow

    def _dates_in(self, block: Block) -> Iterator[tuple[str, str, Block]]:
        """Each date that is not called a revision, with the words before it."""
        element = block.element
        at = self._lines.index(block)
        earlier = self._lines[at - 1].text if at and self._lines[at - 1].length < 20 else ""
        stamps = [e for e in self._document.tree.within(element)[:50] if e.tag == "time"]
        found = [(e.get("datetime") or e.text, e.text, e.names + e.get("itemprop")) for e in stamps]
        text = self._spaced(element) if block.shown == element.text else block.text
        found = found or [(date, date, element.names) for date in DATE.findall(text)]
        for date, shown, names in found:
            before = text.partition(shown)[0] if shown else ""
            label = DATE.split(before)[-1]
            words = SEPARATOR.split(label)[-1] if before else earlier
            is_revision = (
                re.search("(?i)updated|modified", names) and "publish" not in names.lower()
            )
            if not (is_revision or REVISED.search(f"{words} {shown}")):
                is_read = parse_absolute_date(date, self._document.culture)
                label = words if before or PUBLISHED.search(earlier) else ""
                yield date if is_read else next(iter(DATE.findall(shown)), ""), label, block


def _is_signed(block: Block) -> bool:
    """Whether a date is followed by "by" and one word, which may be a user name such as admin."""
    rest = DATE.split(block.shown)[-1].strip()
    return bool((found := BY.match(rest)) and len(rest[found.end() :].split()) == 1)


def _is_bare(label: str, block: Block) -> bool:
    """Whether the date stands by itself, and is not a deadline, a range or part of a sentence."""
    is_named = "date" in block.element.names
    if (block.element.tag in (*HEADINGS[:3], "td", "dd") and not is_named) or len(
        DATE.findall(block.text)
    ) > 1:
        return False
    pieces = SEPARATOR.split(block.shown)
    piece = next((piece for piece in pieces if DATE.search(piece)), "")
    is_range = re.search(r"\d ?[–—-] ?\d\d?\b[ ,.]|^\w+ \w+ [–—-] ", block.element.text)
    weekdays = {day for words in vocabularies("en") for day in words.weekdays}
    rest = set(re.findall(r"[^\W\d]{3,}", f"{label} {DATE.sub('', piece)}".lower())) - weekdays
    return not rest and not (is_range and not re.search(r"\d{4}-\d\d-", block.text))
