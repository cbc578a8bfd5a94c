"""Reads whether an event is cancelled or postponed from a notice, a title or a cell.

A status word alone proves nothing: "Cancelled Futures" is a title, and "if the show is cancelled" a
policy. A text is a notice only if all around the word is understood.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from gleanery.core.text import fold
from gleanery.core.word_lists import load_toml, phrase_pattern

SCHEDULED, POSTPONED, CANCELLED = STATUSES = ("scheduled", "postponed", "cancelled")
"""From the best to the worst."""

# The lists in status_words.toml that name a status.
PARTICIPLES = ("cancelled", "postponed", "moved")
_NOUNS = ("cancellation", "postponement")

_UNSPACED = re.compile("[\u3040-\u9fff]")
_SCHEMA_ORG = {
    "eventscheduled": SCHEDULED, "eventrescheduled": SCHEDULED, "eventmovedonline": SCHEDULED,
    "eventpostponed": POSTPONED, "eventcancelled": CANCELLED, "eventcanceled": CANCELLED,
}  # fmt: skip
_SIGNS = "❌✖✘⚠\ufe0f⛔🚫❗‼🔴🚨"
_BREAK = re.compile(rf"[:：!！|*+/~•·\[\]()（）【】<>«»{_SIGNS}]+|\s[-–—]+|[-–—]+\s|[–—]|\.\s")
_BRACKETED = re.compile(r"[(\[（【]([^()\[\]（）【】]+)[)\]）】](?! ?[+&,])")
_MARK = re.compile(r"\s*(?:[^\w\s'’-]|-(?!\w)|\s-)[\W_]*")
_EDGES = " :：!！|*+/~•·-–—," + _SIGNS
_LONGEST_NOTICE = 400


class StatusNotice(NamedTuple):
    status: str
    """`scheduled` if it only says that the event was moved."""
    new_date: str = ""
    """The words that follow "postponed to"."""
    is_about_this: bool = False
    """Whether it points at its event, as "this show is cancelled" does."""
    is_vague: bool = False
    """Whether it is a bare "rescheduled", or only a word at the end of a title in capitals."""
    rest: str = ""
    """What follows it, after a mark."""
    former_date: str = ""
    """The words from "from" on, in "rescheduled from 4 March"."""

    def status_on(self, start: str | None) -> str:
        """An event takes place on the day that it was moved to, and not on the day it left."""
        if start and names_day(self.former_date, start):
            return worst_status([self.status, POSTPONED])
        return SCHEDULED if start and names_day(self.new_date, start) else self.status


class Language(NamedTuple):
    """One language's word lists, as patterns."""

    code: str

    def any_of(self, *keys: str) -> re.Pattern[str]:
        return _pattern(self.code, keys)

    def skip_fillers(self, text: str) -> str:
        """The text without the fillers that open it, or the marks between them."""
        return re.sub(rf"(?i)^(?:[\W_]*+{self.any_of('fillers', 'this').pattern})*+", "", text)


def worst_status(statuses: Iterable[str | None]) -> str:
    return max((one for one in statuses if one in STATUSES), key=STATUSES.index, default=SCHEDULED)


def read_status(text: str) -> str | None:
    """The status that a property, a cell or a curator names. None if the text is no status."""
    if known := _SCHEMA_ORG.get(re.split("[/:#]", text.strip().rstrip("/"))[-1].lower()):
        return known
    if notice := read_notice(text, is_label=True):
        return notice.status
    return SCHEDULED if in_any_language("live").fullmatch(text.replace("_", " ")) else None


@lru_cache(maxsize=4096)
def read_notice(text: str, *, is_label: bool = False) -> StatusNotice | None:
    """`is_label` lets a noun count too, such as "Absage"."""
    if len(text) > _LONGEST_NOTICE or not may_state_a_status(text):
        return None
    keys = PARTICIPLES + _NOUNS if is_label else PARTICIPLES
    found = (
        _parse_notice(language, text[: word.start()], word[0], text[word.end() :])
        for language in languages()
        if (word := language.any_of(*keys).search(text))
    )
    return next(filter(None, found), None)


def split_title(title: str) -> tuple[str, StatusNotice | None]:
    """The title without the notice that is set off in it, and that notice."""
    if len(title) > _LONGEST_NOTICE or not may_state_a_status(title):
        return title, None
    for rest, mark in _title_splits(title):
        notice = read_notice(mark, is_label=True)
        if notice and any(map(str.isalnum, rest)):
            rest = f"{rest} – {notice.rest}" if notice.rest and title.endswith(mark) else rest
            rest, further = split_title(" ".join(rest.split()))
            if further and STATUSES.index(further.status) > STATUSES.index(notice.status):
                return rest, further
            is_set_off = len(rest) + len(mark) + 1 < len(title) or rest != rest.upper()
            if title.isupper() and not is_set_off:
                notice = notice._replace(is_vague=True)
            return rest, notice
    return title, None


def _title_splits(title: str) -> Iterator[tuple[str, str]]:
    """The ways to take a title apart, each as what is left and what may be a notice."""
    for found in _BRACKETED.finditer(title):
        yield f"{title[: found.start()]} {title[found.end() :]}".strip(" -–—:|"), found[1]
    breaks = [found for found in _BREAK.finditer(title) if found[0][0] not in "([（【)]）】"]
    first = next((found for found in breaks if title[: found.start()].strip(_EDGES)), None)
    if first:
        yield title[first.end() :].lstrip(_EDGES), title[: first.start()]
    for found in breaks:
        yield title[: found.start()].rstrip(" *+~"), title[found.end() :]
    for word in in_any_language("cancelled", "postponed").finditer(title):
        before, after = title[: word.start()], title[word.end() :]
        others = before + after
        is_at_an_end = not (any(map(str.isalnum, before)) and any(map(str.isalnum, after)))
        stands_out = word[0].isupper() and (others != others.upper() or " " in others.strip())
        if is_at_an_end and (stands_out or before.endswith(", ")):
            if not re.search(r"(?i)\b(?:not|is|are|get|got|be) $", before):
                yield others.strip(_EDGES), word[0]


def _parse_notice(language: Language, head: str, word: str, tail: str) -> StatusNotice | None:
    """`word` is the status word, and `head` and `tail` are the text before and after it."""
    head, tail = _with_dates_last(language, head, tail)
    has_subject = any(map(str.isalpha, head))
    if not _opens_a_notice(language, head) or re.match(r"[^.!:–—-]*\?", tail):
        return None
    if not has_subject and language.any_of("verbs").fullmatch(word):
        return None
    is_cancelled = language.any_of("cancelled", "cancellation").fullmatch(word)
    is_postponed = language.any_of("postponed", "postponement").fullmatch(word)
    is_about_this = bool(language.any_of("this").search(head))
    notice = StatusNotice(CANCELLED if is_cancelled else POSTPONED, is_about_this=is_about_this)
    if not is_cancelled and (moved := _parse_move(language, notice, word, tail)):
        return moved
    if not (is_cancelled or is_postponed):
        if word.lower() == "moved" or any(map(str.isalpha, language.skip_fillers(tail))):
            return None  # to another place, as a rule
        return notice._replace(status=SCHEDULED, is_vague=True)
    return _check_tail(language, notice, tail, has_subject=has_subject)


def _check_tail(
    language: Language, notice: StatusNotice, whole_tail: str, *, has_subject: bool
) -> StatusNotice | None:
    """The notice, if the words after its status are only a reason or a separate remark."""
    tail = language.skip_fillers(whole_tail)
    mark = _MARK.match(tail)
    rest = tail[mark.end() :] if mark else tail.strip()
    continuations = ("because", "and") if has_subject else ("because",)
    if not rest or language.any_of(*continuations).match(rest):
        return notice
    other_status = POSTPONED if notice.status == CANCELLED else CANCELLED
    if "/" in tail[:3] and language.any_of(other_status).match(rest):
        return None  # "Cancelled / postponed shows"
    if not mark and has_subject and re.match(r"[.!] ", whole_tail):
        return notice._replace(rest=whole_tail[2:])  # the next sentence opens with a filler
    is_condition = mark and "," in mark[0] and language.any_of("unless").match(rest)
    return notice._replace(rest=rest) if mark and not is_condition else None


def _with_dates_last(language: Language, head: str, tail: str) -> tuple[str, str]:
    """German and Dutch put them before the verb: "wurde auf den 6. Mai verschoben"."""
    found = language.any_of("to", "from").search(head) if language.code in ("de", "nl") else None
    dates = head[found.start() :] if found else ""
    if found and len(dates) < 50 and _has_date(dates):
        # In "Das Konzert vom 4. März wird ...", the date is part of the subject.
        if not language.any_of("fillers").search(dates, len(found[0])):
            return head[: found.start()], f" {dates}{tail}"
    return head, tail


def _opens_a_notice(language: Language, head: str) -> bool:
    """Whether the words before a status leave it a plain statement about the event."""

    def has_only_fillers(text: str) -> bool:
        return not any(map(str.isalnum, language.skip_fillers(text)))

    sold_out = in_any_language("sold_out").match(head.lstrip(_EDGES))
    if has_only_fillers(sold_out.string[sold_out.end() :] if sold_out else head):
        return True
    if language.any_of("unless").search(head):
        return False
    pointers = language.any_of("this").finditer(head)
    if any(has_only_fillers(head[this.start() :]) for this in pointers):
        return True
    reason = language.any_of("because").search(head)
    if reason is None or not has_only_fillers(head[: reason.start()]):
        return False
    _, comma, clause = head.rpartition(",")
    return has_only_fillers(clause if comma else " ".join(head[reason.end() :].split()[3:]))


def _parse_move(
    language: Language, notice: StatusNotice, word: str, tail: str
) -> StatusNotice | None:
    """The notice, if its tail gives the new date or the former one."""
    rest = re.sub(r"^[\W_]+", "", tail)
    if label := language.any_of("new_date").search(rest):
        return notice._replace(new_date=rest[label.end() :])
    origin = language.any_of("from").match(rest)
    if origin and _has_date(rest):
        ahead = (rest[to.end() :] for to in language.any_of("to").finditer(rest))
        new_date = next(filter(_has_date, ahead), "")
        former = rest.removesuffix(new_date)
        return StatusNotice(notice.status if new_date else SCHEDULED, new_date, former_date=former)
    if to := language.any_of("to").match(rest):
        if _has_date(rest[:40]) or not language.any_of("moved").fullmatch(word):
            return notice._replace(new_date=rest[to.end() :])
    return None


def _months_in(text: str) -> set[int]:
    from gleanery.core.values.dates.words import vocabularies  # Babel is slow to import

    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    return {
        month
        for number, vocabulary in enumerate(vocabularies("en"))
        for word in words
        if (number < 3 or len(word) > 3) and (month := vocabulary.months.get(word))
    }


def _has_date(text: str) -> bool:
    return bool(re.search(r"\d[./月-]\d|\b20\d\d\b", text) or _months_in(text))


def names_day(text: str, start: str) -> bool:
    """Whether a few words, in any language, name the day of an ISO 8601 moment."""
    if not text or not (parts := re.match(r"(\d{4})-(\d\d)-(\d\d)", start)):
        return False
    year, month, day = map(int, parts.groups())
    text = re.sub(r"\d\d?:\d\d", " ", text[:60])
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if day not in numbers or any(number > 1900 and number != year for number in numbers):
        return False
    numbers.remove(day)
    return month in (_months_in(text) or numbers)


@cache
def languages() -> list[Language]:
    return [Language(code) for code in load_toml(__package__, "status_words.toml")["languages"]]


def in_any_language(*keys: str) -> re.Pattern[str]:
    return _pattern(None, keys)


def may_state_a_status(text: str) -> bool:
    """A quick test that rules out most texts before the patterns are run."""
    if not text.isascii() and _UNSPACED.search(text):
        return True
    return not _key_words().isdisjoint(re.findall(r"\w+", fold(text)))


@cache
def _key_words() -> frozenset[str]:
    """The longest word of each phrase, as the least likely to be there by chance."""
    phrases = _phrases(None, PARTICIPLES + _NOUNS)
    return frozenset(max(re.findall(r"\w+", fold(phrase)), key=len) for phrase in phrases)


def _phrases(code: str | None, keys: Iterable[str]) -> set[str]:
    """The phrases of these lists in one language or in all, also without their accents."""
    words = load_toml(__package__, "status_words.toml")
    tables = [table for name, table in words["languages"].items() if code in (None, name)]
    phrases = {p for table in tables for key in keys for p in table.get(key, "").split(", ") if p}
    return phrases | {fold(phrase) for phrase in phrases - {*words["need_accents"]}}


@cache
def _pattern(code: str | None, keys: tuple[str, ...]) -> re.Pattern[str]:
    pattern = phrase_pattern(_phrases(code, keys), whole_words=True, unspaced=_UNSPACED)
    return re.compile(pattern, re.IGNORECASE)
