"""Finds the posts of a discussion, who wrote each, and the buttons and counts that they carry."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gleanery.core.word_lists import words_in
from gleanery.extract.content.wording import BY, DATE, WORDS, compile_phrases
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element, split_words

_THREAD_URL = re.compile(r"forum|//community\.|/(?:threads?|topic|questions|comments|t)/|viewtopic")
_PROFILE_URL = re.compile(r"(?:^|/)(?:u|users?|members?|memberlist|profile?)(?:[/.?]|$)")
_MEMBER, _POST = (words_in(WORDS["markup"][name]) for name in ("member", "post"))
_NOT_NAME = words_in(WORDS["markup"]["about_member"])
_APPENDED = words_in(WORDS["names"]["named_comments"]) | words_in(WORDS["names"]["named_reviews"])
_BUTTONS = words_in(WORDS["post_buttons"])
_COUNTED = compile_phrases("member_counts").pattern
_COUNT = re.compile(rf"{_COUNTED}\W*\d[\d.,\s]*[kK]?|\d[\d.,\s]*[kK]? ?{_COUNTED}")
_MAX_NAME = 40
_MAX_MEMBER_BOX = 300
_MAX_LABEL, _MAX_INTRODUCTION = 25, 60
_MAX_DEPTH = 25


class Thread(NamedTuple):
    posts: list[Element]
    """Empty if the markup does not tell them apart."""
    authors: list[Element]
    """The elements that hold the name of each post's author."""
    opening: Element | None
    """The first of the `posts`, unless the thread opens with a text that is marked up otherwise."""
    controls: set[Element]


def find_thread(document: Document, heading: Element | None) -> Thread | None:
    """The discussion, if the page is one. Comments under an article are not."""
    is_stated = document.mentions(b"discussionforumposting") or document.mentions(b"qapage")
    is_stated = is_stated or _THREAD_URL.search(document.url) is not None
    names = _find_names(document, heading)
    signed = _find_posts(names)
    posts = list(signed)
    start = heading.last_leaf if heading else 0
    opening = posts[0] if posts and _has_only_labels(document, start, posts[0]) else None
    if not (is_stated or (opening and _is_discussion(document, posts))):
        return None
    first = list(signed.values()) + names[: not opening]
    places = {_place(name) for name in first}  # a reply may stand within the post that it answers
    # A post may name its author twice, for narrow screens and for wide ones.
    copies = {
        name
        for before, name in pairwise(names)
        if name.text == before.text and _has_only_labels(document, before.last_leaf, name)
    }.difference(first)
    authors = [name for name in names if _place(name) in places and name not in copies]
    within = (element for post in posts for element in document.tree.within(post))
    return Thread(posts, authors, opening, copies | set(filter(_is_control, within)))


@lru_cache(maxsize=8192)
def _names_member(names: str) -> bool | None:
    """False for a member's rank or avatar, and None if the names say neither."""
    words = split_words(names[:300])
    if not _NOT_NAME.isdisjoint(words):
        return False
    return None if _MEMBER.isdisjoint(words) else True


def _find_names(document: Document, heading: Element | None) -> list[Element]:
    """The short texts after the title that their markup, or their link, calls a member's name."""
    names = []
    for leaf in document.tree.leaves[heading.last_leaf if heading else 0 :]:
        holder = leaf.holder
        if not 1 < leaf.length <= holder.length <= _MAX_NAME or holder.hidden:
            continue
        near = [e for e in holder.with_ancestors(3) if e.length < _MAX_MEMBER_BOX]
        said = (_names_member(f"{e.get('class')} {e.get('itemprop')}") for e in near)
        is_name = next((one for one in said if one is not None), None)
        if is_name is None and (link := holder.link) and link.parent:
            is_mention = link.parent.own_text and link.parent.length > 2 * _MAX_NAME
            is_name = not is_mention and _PROFILE_URL.search(link.get("href")) is not None
        if is_name and not (leaf.value[0] in "@#" or _is_label(leaf.value) or _is_control(holder)):
            if not any(e.tag in ("blockquote", "nav", "footer") for e in holder.with_ancestors(5)):
                names.append(holder)
    return list(dict.fromkeys(names))


def _is_label(text: str) -> bool:
    is_number = not any(map(str.isalpha, text))
    return is_number or text.endswith(":") or bool(BY.fullmatch(text) or DATE.search(text))


def _place(name: Element) -> tuple[str, str]:
    return name.place, name.parent.place if name.parent else ""


def _find_posts(names: list[Element]) -> dict[Element, Element]:
    """The largest group of like siblings that each have a name and more, with the first name."""
    groups: defaultdict[object, dict[Element, Element]] = defaultdict(dict)
    for name in names:
        for holder in name.with_ancestors(_MAX_DEPTH)[1:]:
            if holder.length > name.length and holder.leaf_count > 1:
                groups[holder.parent, holder.tag, holder.marks[:1]].setdefault(holder, name)
    several = (group for group in groups.values() if len(group) > 1)
    return max(several, key=lambda g: len(g) * sum(post.length for post in g), default={})


def _has_only_labels(document: Document, start: int, end: Element) -> bool:
    """Whether no text but links and short labels stands from that leaf up to the element."""
    between = document.tree.leaves[start : end.first_leaf]
    lengths = [leaf.length for leaf in between if not leaf.holder.link]
    return sum(length for length in lengths if length > _MAX_LABEL) < _MAX_INTRODUCTION


def _is_discussion(document: Document, posts: list[Element]) -> bool:
    """Whether they are dated messages, and neither teasers nor the reviews of something."""
    around = {word for e in posts[0].with_ancestors(3) for word in split_words(e.names[:300])}
    if _POST.isdisjoint(around) or not _APPENDED.isdisjoint(around):
        return False
    for post in posts[:3]:
        within = document.tree.within(post)
        titles = {e.text for e in within if e.tag in HEADINGS[:3]}
        is_dated = any(e.tag == "time" or "date" in e.names for e in within)
        if not (is_dated or DATE.search(post.text)):
            return False
        if (
            titles
            and post is not posts[0]
            and not any(t.startswith(("Re:", "AW:")) for t in titles)
        ):
            return False
    return True


def _is_control(element: Element) -> bool:
    """Whether it is a button such as "Quote", or a count such as "Posts: 412"."""
    if not 0 < element.length <= _MAX_NAME or (element.parent and element.parent.tag == "p"):
        return False
    if element.tag in ("a", "button") and element.text.lower() in _BUTTONS:
        return True
    is_text = element.tag in ("p", "code", "pre", "td")
    return not is_text and _COUNT.fullmatch(element.text) is not None
