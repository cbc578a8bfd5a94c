"""Reads people's names from a list of authors, or from a line such as "By Ada Reyl, 3 May 2024"."""

import re
from collections.abc import Iterable

from gleanery.core.text import clean
from gleanery.core.word_lists import words_in
from gleanery.extract.content.wording import (
    BY,
    BY_IF_PUBLISHED,
    DATE,
    PUBLISHED,
    REVISED,
    SEPARATOR,
    WORDS,
    compile_phrases,
)

_MAX_AUTHORS = 100
_NOBODY = re.compile(
    r"admin\w*|user|unknown|anonymous|author|owner|editor|staff|https?:.*|www\..*|.*@.*|[\W\d]*"
)
_ORGANISATION = re.compile(
    r"(?:\S+ ){0,3}(?:Cent(?:er|re)s?|Institute|Department|Ministry|Office|Agency|Council|Committee"
    r"|Association|Society|Foundation|Commission|School) (?:for|of|on) "
    r"|\w+ (?:and|&) (?:\w+ ){1,2}(?:Institute|Agency|Council|Organi[sz]ation|Administration)\b"
)
_AND = f"(?:{'|'.join(sorted(words_in(WORDS['and'])))}|&)"
_JOINED = re.compile(rf"\s*(?:;|、|,? (?:{_AND}|AND) )\s*")
_SUFFIX = re.compile(r"[JS]r\.?|Inc\.?|Ltd\.?|LLC")
_DEGREE = re.compile(r"Ph\.?D\.?|M\.D\.|[A-Z]{2,5}(?:-[A-Z]+)?\.?")
_OTHER_CREDIT = compile_phrases("other_credits", r"\W*$")
_ROLE = compile_phrases("roles")
_PARTICLES = words_in(WORDS["name_particles"]) | words_in(WORDS["and"]) | {"&"}


def parse_authors(stated: Iterable[str], *, one_each: bool = False) -> list[str]:
    """People's names, the given name first. With `one_each`, no text holds several."""
    names: list[str] = []
    for text in stated:
        text = re.sub(r"(?i)^(?:written |posted )?by:? ", "", clean(text))
        if _ORGANISATION.match(text) and not re.search("[,;]", text):
            names.append(text)
            continue
        for part in [text] if one_each else _JOINED.split(text):
            pieces = [piece.strip() for piece in part.split(",") if piece.strip()]
            if pieces and _SUFFIX.fullmatch(pieces[-1]):
                names.append(part)
                continue
            if pieces and " " in pieces[0]:
                pieces[1:] = [piece for piece in pieces[1:] if not _DEGREE.fullmatch(piece)]
            if len(pieces) == 2 and (one_each or " " not in pieces[0]):
                names.append(f"{pieces[1]} {pieces[0]}")
            else:
                names += pieces
    people = (name for name in names if len(name) <= 100 and not _NOBODY.fullmatch(name.lower()))
    return list(dict.fromkeys(people))[:_MAX_AUTHORS]


def credits_another(line: str) -> bool:
    """Whether the line names someone who is no author, as "Photos by Bo Lund" does."""
    return _OTHER_CREDIT.search(BY.split(line)[0]) is not None


def names_after_by(line: str) -> list[str]:
    """The names in a line such as "Posted on 3 May 2024 by Ada Reyl and Bo Lund in News"."""
    marks = list(BY.finditer(line))
    if PUBLISHED.match(line):
        marks += BY_IF_PUBLISHED.finditer(line)
    for found in marks:
        before = SEPARATOR.split(line[: found.start()])[-1].strip()
        opens = not before or PUBLISHED.match(before) or DATE.match(before)
        if not opens or _OTHER_CREDIT.search(before):
            continue
        rest = SEPARATOR.split(line[found.end() :])[0]
        name = leading_name(rest, is_marked=bool(before or DATE.search(line)))
        after = rest[len(name) :]
        # "By Monday the river had risen." and "Von Berlin nach Rom" are no bylines.
        is_sentence = not re.match(
            r"\W*(?:$|[A-Z(]|\w+[:：]|(?:\w+ ){0,2}\w*\W*\d)|,| in [A-Z]", after
        )
        is_lone_word = " " not in name and name.isascii() and after.strip() and not before
        if name and not is_sentence and not (is_lone_word and not DATE.search(after)):
            return parse_authors([name])
    return []


def leading_name(text: str, *, is_marked: bool = False) -> str:
    """The names that open the text. If markup calls it an author, one word may be a user name."""
    text = SEPARATOR.split(BY.sub("", text, count=1) if BY.match(text) else text)[0]
    text = re.split(rf"\(|{PUBLISHED.pattern}|{REVISED.pattern}", DATE.split(text)[0])[0].strip()
    words: list[str] = []
    for word in text.split():
        is_capital = word[0].isalpha() and not word[0].islower()
        if not (is_capital or word in _PARTICLES) or re.search("[:：]", word):
            break
        words.append(word)
    while words and words[-1] in _PARTICLES:
        words.pop()
    rest = text.split()[len(words) :]
    if is_marked and words and len(rest) > 1 and not words[-1].endswith(",") and len(words) == 1:
        return ""  # the first word of a sentence, as in "Learn more about us"
    if not words:
        return text if is_marked and re.fullmatch(r"[^\W\d][\w.-]{2,30}", text) else ""
    names = [name.strip() for name in " ".join(words).split(",")]
    # After a comma may come a role, as in "Ada Reyl, Staff Writer".
    people = [n for n in names if n and not _ROLE.search(n)]
    if people[:1] != names[:1]:
        return ""
    return ", ".join(people) if people == names[: len(people)] else people[0]
