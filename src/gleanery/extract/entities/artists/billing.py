"""Cuts a billing, such as "Ada Reyl b2b Kiln (UK) + support", into the names in it."""

import re
from functools import lru_cache
from typing import NamedTuple

from gleanery.core.word_lists import phrase_pattern
from gleanery.extract.entities.artists.names import (
    GROUPS,
    ROLES,
    SIDEMEN,
    STYLES,
    name_features,
    personal,
    phrases,
)
from gleanery.extract.entities.vocabulary import is_placeholder, normalize

WITH = (
    r"w/|with|feat\.?|ft\.?|featuring|starring|mit|avec|con|com|met|med|plus"
    r"|support(?:ed by| from)?|(?:very )?special guests?"
)
"""Words that lead to further names."""
NO_FORMATION = rf"(?!(?i:sound ?system|{phrase_pattern(GROUPS - {'dj', 'mc'})})\s*$)"
"""After a dash, it keeps a name such as "Kiln – Sound System" whole."""
_COUNT = re.compile(rf"[ ,·|–-]+\d+ {phrase_pattern(phrases('counted'))}\W*$", re.I)
_ROLE_WORDS = ROLES | phrases("role_fillers")
_MAX_NAME, _MAX_WORDS = 60, 8
_BRACKETED = re.compile(r" *[(\[（]([^)\]）]*)(?:[)\]）]|$)")
_BETWEEN = re.compile(
    r",(?! ?(?:jr|sr|ltd|inc)\b) *|[;•·|、，／◆★●] *|(?:^| )(?:\+|/+|\*|b[23]b|vs\.?|f2f|w/|feat\.?"
    r"|ft\.?|featuring|(?-i:x|×|with|meets|invites)):? +|(?<=[\u4e00-\u9fff]) ?[/ ](?=\w\w)",
    re.I,
)
_AND = re.compile(r" (&|and|AND|und|et|y|e|en|och|og|sowie) ")
_BEFORE = re.compile(
    rf"^[^\w\"“„'‘(¡$]*(?:(?:{WITH}|and|und|et|guests?|live(?=:)):? +(?=(?-i:[^a-z]))|w/ ?"
    r"|(?:the )?estate of |nachlass )*",
    re.I,
)
_AFTER = re.compile(
    r"(?: +[-–*]? ?(?:live(?: set| band| a/?v| in .*| at .*| on .*)?|dj[- ]?set|hybrid(?: set)?"
    r"|in concerto?|en concert|en concierto|solo|acoustic|unplugged|all night long|u\. ?a\."
    r"|u\.?v\.?m\.?|y más|et al\.?|est\.? ?\d{4}.*|(?:b\.|\*) ?\d{4}.*"
    r"|(?:and|&|und) (?:many |viele |special )?(?:more|others|guests?|support|weitere).*))+\W*$",
    re.I,
)
_EDGE = re.compile(r"[^\w.!?)'’\"”]+$|(?<=\w{4})\.+$")
_ACT_NOTE = re.compile(
    r"(?i:\b(?:live|dj|set|konzert|concert|solo|band|acoustic)\b)|^[A-Z]{1,3}(?:[/, ]+[A-Z]{2,3})*$"
    r"|(?:b\.|\*) ?\d{4}|^1\d{3} ?[-–]"
)
_SHORT_ROLES = re.compile(r"(?:(?:voc|git|g|b|dr|p|keys|sax|ts|as|tp|tb|perc|vl|vc|cl|fl)\b ?)+")


class Billed(NamedTuple):
    name: str
    note: str
    """What stands in brackets after it."""
    has_role: bool
    """Whether an instrument or a voice is given for it."""
    is_marked_as_act: bool
    """Whether something such as "live", "(UK)" or "b2b" goes with it."""


@lru_cache(maxsize=4096)
def split_billing(text: str) -> tuple[Billed, ...]:
    """Generous: whether each is an artist is judged later."""
    notes: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        notes.append(found[1])
        return "\0"  # keeps its place, so that the note finds its name

    plain = _BRACKETED.sub(set_aside, _COUNT.sub("", text.replace("\0", "")))
    parts = _BETWEEN.split(plain)
    is_paired = " b2b " in plain.lower()
    names: list[Billed] = []
    follows_role = False
    for part in (
        one for some in parts for one in _split_pair(some, len(parts) > 1 and "," in plain)
    ):
        note = " ".join(notes.pop(0) for _ in range(part.count("\0")))
        whole = _BEFORE.sub("", part.replace("\0", "").strip())
        if is_role(whole):
            follows_role = not names
            names[-1:] = [one._replace(has_role=True) for one in names[-1:]]
            continue
        bare = _AFTER.sub("", whole)
        before, _, last = bare.rpartition(" ")
        if has_role := " " in before and is_role(last) and _may_precede(before, last):
            bare = before
        name = _EDGE.sub("", bare)
        if _may_be_a_name(name):
            has_role = (
                has_role
                or follows_role
                or is_role(note)
                or bool(_SHORT_ROLES.fullmatch(normalize(note)))
            )
            is_act = is_paired or bare != whole or bool(_ACT_NOTE.search(note))
            is_act = is_act or not STYLES.isdisjoint(normalize(note).split())
            names.append(Billed(name, note, has_role, is_act))
    return tuple(names)


def _may_precede(name: str, role: str) -> bool:
    """A role with a capital, as German writes it, may be the last word of a group's name."""
    return role.islower() or (len(role) > 4 and bool(name_features(name, "en")["given_name"]))


def _may_be_a_name(text: str) -> bool:
    is_brief = 1 < len(text) <= _MAX_NAME and text.count(" ") < _MAX_WORDS
    return is_brief and not is_placeholder(text)


def is_role(text: str) -> bool:
    """Whether it only names instruments or voices."""
    words = normalize(text).split()
    return _ROLE_WORDS.issuperset(words) and not ROLES.isdisjoint(words)


def _split_pair(text: str, ends_list: bool) -> list[str]:
    """Two acts joined by "and", unless they are one, as "Salt & Iron" is."""
    first, *rest = _AND.split(text)
    parts = [first]
    for joint, right in zip(rest[::2], rest[1::2], strict=True):
        left = parts[-1]
        sides = [side.replace("\0", "").strip() for side in (left, right)]
        words = [normalize(side).split() for side in sides]
        if not all(words):
            is_two = True
        elif words[1][0] in SIDEMEN or words[1][-1].isdigit():
            is_two = ends_list and joint != "&" and words[1][0] in ("the", "die", "los", "les")
        else:
            people = [personal(name_features(side, "en")) > 0 for side in sides]
            is_plain = joint.lower() in ("&", "and", "und")
            is_two = (
                all(people)
                or "\0" in left
                or (ends_list and joint != "&")
                or (is_plain and (people[0] or min(map(len, words)) > 1))
                or (joint == "&" and people[1])
            )
        parts[-1:] = [left, right] if is_two else [f"{left} {joint} {right}"]
    return parts
