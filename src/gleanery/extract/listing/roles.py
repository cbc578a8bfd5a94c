"""Which column is an item's title, and which its link."""

import re

from gleanery.extract.listing.columns import Column
from gleanery.html.regions import words_of
from gleanery.html.tree import HEADINGS, Element

_TITLE_WORDS = frozenset(
    """title name headline heading subject topic caption titel titre titulo título
    titolo nom nombre nome naam tytuł nazwa название заголовок тема 標題 标题 主旨 名稱
    名称 タイトル 제목 bezeichnung""".split()
)
_NOT_TITLE_WORDS = frozenset(
    """author user username byline poster category categories tag tags date time price
    brand breadcrumb url site domain source count location company venue meta label
    badge button btn more rating last lastpost number no id subtitle type status avatar""".split()
)
_PROSE_WORDS = frozenset("description desc summary snippet excerpt abstract teaser".split())
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/\S*)?")
_SIDE_LINK = re.compile(
    r"/(?:authors?|users?|members?|profiles?|tags?|categor\w+)\b|^mailto:", re.I
)


def choose_title(columns: list[Column], item_count: int) -> Column | None:
    texts = [column for column in columns if not column.is_url]
    scores = {
        column: _title_score(column, item_count) / (1 + 0.06 * position) ** 0.8
        for position, column in enumerate(column for column in texts if column.variety > 0)
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0.02 else None


def choose_link(columns: list[Column], title: Column | None, item_count: int) -> Column | None:
    links = [c for c in columns if c.attribute == "href" and not c.multiple]
    if title is not None:
        titles = title.members

        def wraps_title(link: Column) -> int:
            pairs = ((held[0], titles[n][0]) for n, held in link.members.items() if n in titles)
            return sum(a.contains(b) or (b.contains(a) and _is_most_of(a, b)) for a, b in pairs)

        best = max(links, key=wraps_title, default=None)
        if best and wraps_title(best) >= 0.5 * len(titles):
            return best
    own = [
        link
        for link in links
        if len(link.values) >= 0.5 * item_count
        and link.variety >= (0.5 if link.header else 0.9)
        and not all(_SIDE_LINK.search(url) for url in link.texts)
    ]
    echoes = {link: sum(other.values == link.values for other in links) for link in own}
    return max(
        own,
        key=lambda link: round(link.variety * len(link.values) / item_count, 1) * echoes[link],
        default=None,
    )


def _is_most_of(inner: Element, outer: Element) -> bool:
    return inner.length * 2 >= outer.length or outer.tag in HEADINGS


def _title_score(column: Column, item_count: int) -> float:
    slot, texts = column.slot, column.texts
    heading_words = set(re.findall(r"\w+", f"{column.header} {column.label}".lower()))
    near = [set(words) for words in column.words[: max(1, min(3, slot.depth))]]
    targets = [element.link.get("href") for element in slot.elements if element.link]
    links = [child for child in slot.children if child.tag == "a"]
    targets = targets or [element.get("href") for link in links for element in link.elements]
    linked = min(1.0, len(set(targets)) / len(slot.elements))
    if targets and all(_SIDE_LINK.search(target) for target in targets):
        linked *= 0.2
    ranks = [HEADINGS.index(holder.tag) for holder in slot.lineage() if holder.tag in HEADINGS]

    score = 1 + 1.5 * linked + (2 - 0.15 * ranks[0] if ranks else 0)
    spoken = set().union(*near) & _TITLE_WORDS
    score += 0 if not spoken else 1.0 if spoken == {"name"} else 1.5
    score += 0.3 * column.within("b", "strong", "th", "dt")
    named = bool(heading_words & _TITLE_WORDS)
    score += (4 if "title" in heading_words else 2.5) * named
    telling = next((words for words in near if words & (_TITLE_WORDS | _NOT_TITLE_WORDS)), set())
    if telling & _NOT_TITLE_WORDS or heading_words & _NOT_TITLE_WORDS:
        score *= 0.6 if "title" in telling else 0.35
    elif not ranks and not linked and (near[0] | set(words_of(column.header))) & _PROSE_WORDS:
        score *= 0.5
    score *= (len(column.values) / item_count) ** 2 * (0.3 + 0.7 * column.variety)
    score *= min(1.0, 0.25 + column.length / 30) * min(1.0, 150 / column.length) ** 0.7
    letters = sum(map(str.isalpha, "".join(texts))) / sum(map(len, texts))
    if column.format.type != "string":
        score *= 0.5 if named or ranks else 0.01
    elif letters < 0.5 and not named:
        score *= max(0.15, letters)
    if sum(bool(_ADDRESS.fullmatch(text)) for text in texts) > len(texts) / 2:
        score *= 0.3
    if column.multiple or slot.share(lambda element: element.hidden) > 0.5:
        score *= 0.4
    return float(score) * (0.25 if column.attribute == "alt" else 1)
