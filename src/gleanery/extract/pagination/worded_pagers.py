"""Pagers that say where they lead: "Next", "Older posts", "Load more", or an arrow."""

import re

from gleanery.core.word_lists import phrase_pattern
from gleanery.extract.pagination.controls import PAGE_WORD, PAGER_WORDS, Control, compile_words

_NEXT = compile_words("next")
_OLDER = compile_words("older")
_PREVIOUS = compile_words("previous")
_FIRST_OR_LAST = compile_words("first_or_last")
_SINGLE_THING = compile_words("single_thing")
_NOT_ITEMS = re.compile(phrase_pattern(PAGER_WORDS["not_items"]))
_ARROW = re.compile(r"[>›→⟩❯▶►▸⇒➔➜⟶＞〉]|->|=>")
_DOUBLE_ARROW = re.compile(r"[»≫⟫]|>>|››")
_BACK_ARROW = re.compile(r"[<‹←⟨❮◀◄◂⇐⟵＜〈«≪]+")
_NEXT_NAMES = frozenset(("next", "nxt", "nextpage", "nextpostslink", "older"))
_BACK_NAMES = frozenset(("last", "prev", "previous"))
# The weight of what a control shows. 3 is enough by itself to follow it.
_WORDING_WEIGHTS = {
    "next": 3.0,
    "older": 2.5,
    "next_among_other_words": 1.5,
    "previous_posts": 1.5,  # a blog's older pages, perhaps: the URL must decide
    "load_more": 1.5,
    "arrow": 1.5,
    "double_arrow": 1.0,  # as often the last page
    "forward_icon": 1.0,
    "nothing": 0.0,
    "elsewhere": -1.0,
}
# What a class such as `next` adds, by the control's text.
_NEXT_NAME_WEIGHTS = {"no_text": 2.5, "fitting_text": 1.5, "other_text": 0.5}


def score_wording(control: Control) -> float:
    """How strongly its words and classes say "next page". Negative if it leads elsewhere."""
    wording = _find_decisive_wording(control)
    if wording:
        return _WORDING_WEIGHTS[wording]
    score = _WORDING_WEIGHTS[_find_forward_wording(control)]
    if not control.names & _NEXT_NAMES:
        return score
    if not control.text:
        return score + _NEXT_NAME_WEIGHTS["no_text"]
    fits = score > 0 or not re.search(r"\w{3}", control.text)
    return score + _NEXT_NAME_WEIGHTS["fitting_text" if fits else "other_text"]


def _find_decisive_wording(control: Control) -> str | None:
    """Wording that no class can overrule."""
    label = control.label
    if _NOT_ITEMS.search(label) or (_SINGLE_THING.search(label) and not PAGE_WORD.search(label)):
        return "elsewhere"
    if control.says(_OLDER):
        return "older"
    if "prev" in control.element.get("rel") or control.says(_FIRST_OR_LAST):
        return "elsewhere"
    if _PREVIOUS.search(label) or _BACK_ARROW.fullmatch(control.text):
        return "previous_posts" if re.search(r"posts|entries|articles", label) else "elsewhere"
    return None


def _find_forward_wording(control: Control) -> str:
    label, text = control.label, control.text
    if control.says(_NEXT) or text == "次":
        others = re.findall(r"[^\W\d]{3,}", PAGE_WORD.sub("", _NEXT.sub("", label)))
        allowed = 1 if PAGE_WORD.search(label) else 0
        return "next" if len(others) <= allowed else "next_among_other_words"
    if control.loads_more:
        return "load_more"
    if control.names & _BACK_NAMES and not control.names & _NEXT_NAMES:
        return "elsewhere"
    if _ARROW.fullmatch(text):
        return "arrow"
    if _DOUBLE_ARROW.fullmatch(text):
        return "double_arrow"
    return "forward_icon" if not text and control.names & {"right", "forward"} else "nothing"
