"""Candidates in a page's short lines and lists: line-ups, casts, timetables and rosters."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from gleanery.extract.entities.artists.billing import (
    NO_FORMATION,
    WITH,
    Billed,
    is_role,
    split_billing,
)
from gleanery.extract.entities.artists.names import name_features, personal, phrases
from gleanery.extract.entities.artists.setting import ROSTER, NameMention, Setting, Show
from gleanery.extract.entities.page import TextLine
from gleanery.extract.entities.vocabulary import (
    class_words,
    is_address,
    name_key,
    normalize,
)
from gleanery.html.tree import HEADINGS, Element

Label = Literal["artists", "speakers", "others"]

OTHER_CREDITS = phrases("other_credits")
_BILLING = phrases("billing_labels") | phrases("unspaced", "billing_labels")
_FILLERS, _SPEAKERS = phrases("label_fillers"), phrases("speaker_labels")
_CLASSES = {
    f"{kind}_class": phrases("classes", kind) for kind in ("performer", "subtitle", "other")
}
_LABELLED = re.compile(r"([^:：]{1,45}?) ?(?::(?!\d)|：) *(.*)")
_CUE = re.compile(rf"(?:\+|&|(?P<with>{WITH})\b\.?|w/|(?P<by>by|von|par|de|di)(?= )) *", re.I)
_CREDIT = re.compile(r"(.{2,40}?) (?:by|von|par|por|de|di|door|av) ", re.I)
_CLOCK = r"\d\d?(?:[:.h]\d\d)? ?(?:[ap]m|h|uhr)?"
_SLOT = re.compile(
    rf"^(?=\d\d?(?:[:.h]\d\d| ?[ap]m| ?[-–]))(?:{_CLOCK})(?: ?[-–] ?(?:{_CLOCK}|end|close))?\W+"
    rf"|\W+\d\d?[:.]\d\d(?: ?[-–] ?{_CLOCK})?\)?$",
    re.I,
)
_ASIDE = re.compile(rf" (?://|[–—|-]|\.{{3,}}|as|als) {NO_FORMATION}|: ")
_NO_BILLING = re.compile(r"://|www\.|\w@\w|[€$£©%]|\d{5}|\d[:./]\d")
_AND_MORE = re.compile(r"\W*(?:and |und |et |y )?(?:many more|more t|viele weitere|weitere)", re.I)
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*")
_BRACKETED = re.compile(r"\([^()]*\)")
_CONTROLS, _IMAGES = ("button", "label", "form"), (".jpg", ".jpeg", ".png", ".webp")
_MAX_LINE, _MAX_LIST, _MAX_LABEL = 100, 3_000, 45
_ARTICLES = ("article", "main")
_MAX_DISTANCE = 2_500
_MAX_LINES = 12_000


class _LineupSection(NamedTuple):
    """The lines that follow a label."""

    label: Label
    line: TextLine
    show: Show | None
    article: Element | None
    """The `article` or `main` that it is in."""


class Lineups:
    """Reads the page's lines from top to bottom, keeping in mind the label that they are under."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._page = setting, setting.page
        self.mentions: list[NameMention] = []
        self.speakers: list[NameMention] = []
        self._alike: defaultdict[object, list[NameMention]] = defaultdict(list)
        """By the style of their lines and their place in them."""
        self._run: list[list[NameMention]] = []
        """The lines just read, if they have one style and may all be names."""
        self._run_start = 0
        self._last: TextLine | None = None
        self._section: _LineupSection | None = None
        numbers = (show.title_line for show in setting.shows if show.title_line is not None)
        self._titles = {self._page.lines.all[number].start for number in numbers}
        self._is_cultural = max(setting.subjects.music, setting.subjects.art) >= 0.25
        self._is_about_art = setting.subjects.art > setting.subjects.music
        self._host = urlsplit(self._page.document.url).netloc
        for line in self._page.lines.all[:_MAX_LINES]:
            self._read(line)
        self._end_run()
        self._compare_peers()

    def _read(self, line: TextLine) -> None:
        page, text = self._page, line.text
        if page.is_boilerplate(line.block):
            if self._setting.is_roster and len(text) < _MAX_LINE and self._is_linked(line):
                self._add(line, text, {"in_menu": True}, None)
            return
        show = self._setting.show_at(line)
        self._leave_section(line, show)
        if line.start in self._titles:
            self._end_run()
            return
        if text.startswith(("http", "www.")):
            return  # a link below each act does not end the line-up
        if _AND_MORE.match(text):
            self._section = None
            self._end_run()
            return
        if self._last and self._last.end + 1 == line.start and len(text) < _MAX_LABEL:
            self._read_caption(line)
        labelled = _LABELLED.fullmatch(text)
        head = labelled[1] if labelled else text
        label = _read_label(head, is_marked=bool(labelled)) if len(head) <= _MAX_LABEL else None
        if label and normalize(head).startswith("support") and self._is_about_art:
            label = "others"  # an exhibition's supporters give money
        if label == "artists" and self._setting.is_profile:
            label = "others"  # those whom its subject has worked with, or is like
        if label and labelled and labelled[2]:
            self._end_run()
            self._add(line, labelled[2], {}, label, "after_label")
        elif label == "others" and not labelled and self._is_caption(line):
            self._end_run()
        elif label:
            self._end_run()
            article = next((e for e in line.block.ancestors() if e.tag in _ARTICLES), None)
            self._section = _LineupSection(label, line, show, article)
        elif (credit := _CREDIT.match(text)) and _is_other_credit(credit[1]):
            self._end_run()
        elif not self._read_names(line, show):
            self._end_run()
            if self._section and self._section.line.block.tag not in HEADINGS:
                self._section = None

    def _read_caption(self, line: TextLine) -> None:
        """Note what a line in another style says of the name above it, as "Director" does."""
        assert self._last
        if line.style != self._last.style and line.block.tag not in (*HEADINGS, "dt", "th"):
            is_credit = ":" not in line.text and _is_other_credit(line.text.split()[-1])
            for mention in self._run[-1]:
                mention.features["credited_below"] = is_credit
                mention.features["has_role"] = mention.features["has_role"] or is_role(line.text)

    def _is_caption(self, line: TextLine) -> bool:
        """Whether it only describes an entry under a heading of artists."""
        is_under_heading = self._section and self._section.line.block.tag in HEADINGS
        return bool(is_under_heading) and line.block.tag not in (*HEADINGS, "dt", "th")

    def _leave_section(self, line: TextLine, show: Show | None) -> None:
        if section := self._section:
            own, tag = section.line.block.tag, line.block.tag
            is_next_heading = tag in HEADINGS and (tag <= own if own in HEADINGS else tag < "h3")
            is_outside = section.article and not section.article.contains(line.block)
            if is_next_heading or is_outside or (section.show and show is not section.show):
                self._section = None

    def _read_names(self, line: TextLine, show: Show | None) -> bool:
        """Whether the line may be a part of a line-up."""
        label = self._section.label if self._section else None
        is_wanted = label or self._setting.is_roster or self._may_bill(line, show)
        if len(line.text) > _MAX_LIST or not (is_wanted or self._is_linked(line)):
            return False
        text = _SLOT.sub("", line.text) if len(line.text) < _MAX_LINE else line.text
        features: dict[str, float] = {"time_slot": text != line.text}
        bare = _BRACKETED.sub("", text) if "(" in text else text
        links = self._links_in(line)
        if len(links) > 1 and sum(map(len, links)) > 0.7 * len(text):
            return self._add(line, " | ".join(links), features, label)
        if not _is_list(bare) or _NO_BILLING.search(bare) or is_address(bare):
            return False
        if any(map(str.isdigit, bare)) and self._page.mentions_in(line.start, line.end):
            return False
        if (cue := _CUE.match(text)) and text[cue.end() :] and (show or not cue["by"]):
            features["after_by" if cue["by"] else "after_with"] = True
            text = text[cue.end() :]
        return self._add(line, text, features, label)

    def _may_bill(self, line: TextLine, show: Show | None) -> bool:
        """Whether unlabelled names may be a line-up here: near a title or date, or in a list."""
        if self._run or line.text.count(",") > 2 or _SLOT.match(line.text):
            return bool(show or self._is_cultural)
        if show and show.title_line is not None:
            return abs(line.start - self._page.lines.all[show.title_line].start) < _MAX_DISTANCE
        is_dated = bool(self._page.mentions_in(line.start - _MAX_LINE, line.start))
        return bool(show) or (self._is_cultural and (is_dated or not self._setting.shows))

    def _add(
        self,
        line: TextLine,
        text: str,
        features: dict[str, float],
        label: Label | None,
        labelled: str = "under_label",
    ) -> bool:
        if label == "others":
            return True
        show = self._setting.show_at(line)
        parts = list(_split_line(text[:_MAX_LIST]))
        if not parts or self._page.is_in_pager(line):
            return False
        features = features | self._describe_line(line, show) | {labelled: label == "artists"}
        if (above := self._last) and above.end + 1 == line.start and len(parts) == 1:
            is_below_heading = above.block.tag in HEADINGS and line.block.tag not in HEADINGS
            first, own = (
                personal(name_features(name, self._setting.language))
                for name in (self._run[-1][0].name, parts[0][0].name)
            )
            features["caption"] = is_below_heading and first >= own
        mentions, column = [], line.block.cell.nth if line.block.cell else 0
        for billed, place in parts:
            mention = NameMention.of(billed, features | place, line.text, show)
            mention.method = mention.method if show else "list"
            mentions.append(mention)
            is_remark = "aside" in place or bool(place.get("work_after_name"))
            self._alike[line.style, column, label, is_remark, "in_menu" in features].append(mention)
        if label == "speakers":
            self.speakers += mentions
            return True
        if len(mentions) > 2:
            self._set_share(mentions, "list_personal")
            genres = sum(name_features(m.name, self._setting.language)["genre"] for m in mentions)
            for mention in mentions:
                mention.features["among_genres"] = genres / len(mentions)
        self.mentions += mentions
        if self._last and (
            self._last.style != line.style or self._setting.show_at(self._last) != show
        ):
            self._end_run()
        if not self._run:
            self._run_start = line.start
        self._run.append(mentions)
        self._last = line
        return True

    def _describe_line(self, line: TextLine, show: Show | None) -> dict[str, float]:
        page = self._page
        holder = page.lines.around(line.start + 1, line.end)
        near = [e for e in holder.with_ancestors(2) if e.length < len(line.text) + 150]
        classes = {word for element in near for word in class_words(element)[-3:]}
        features: dict[str, float] = {
            name: True for name, words in _CLASSES.items() if not words.isdisjoint(classes)
        }
        features |= {"line": True, "outside_events": not show, "artist_link": self._is_linked(line)}
        target = holder.link or page.lines.holder_at(line.start).link
        is_inner = target and target.get("href").partition("//")[2].partition("/")[0] in (
            "",
            self._host,
        )
        features["inner_link"] = bool(is_inner) and not self._setting.is_roster
        features["advert"] = bool(target and not is_inner and _is_advert(target, line.text))
        features["button"] = line.block.tag in _CONTROLS or holder.tag in _CONTROLS
        features["italic"] = page.lines.holder_at(line.start).tag in ("em", "i", "cite")
        features["image_link"] = bool(target and target.get("href").endswith(_IMAGES))
        features["repeats_title"] = bool(show and line.text == show.events[0].name)
        features["sentence"] = (
            line.text.endswith((".", "!", "?", ":")) and line.text[-3:-1].islower()
        )
        features["roster_page"] = self._setting.is_roster
        features["related"] = any(part.contains(line.block) for part in page.related_sections)
        if show and show.title_line is not None:
            distance = page.lines.number_at(line.end) - show.title_line
            features |= {"below_title": distance == 1, "above_title": distance == -1}
            away = abs(line.start - page.lines.all[show.title_line].start)
            features["far_from_title"] = min(1.0, away / 1_000)
        return features

    def _links_in(self, line: TextLine) -> list[str]:
        lines = self._page.lines
        if len(runs := lines.runs_in(line.start, line.end)) < 2:
            return []
        links = dict.fromkeys(run.holder.link for run in runs)
        return [lines.text_of(link) for link in links if link] if len(links) > 1 else []

    def _is_linked(self, line: TextLine) -> bool:
        """Whether it links to a page within a section of artists."""
        link = self._page.lines.holder_at(line.start).link
        if link is None or self._setting.is_profile:  # a profile links to works and other artists
            return False
        path = _ORIGIN.sub("", link.get("href")[:300]).rstrip("/").replace("=", "/")
        return _is_roster_path(path.rpartition("/")[0])

    def _end_run(self) -> None:
        if len(self._run) > 1:
            mentions = [m for line in self._run for m in line if "aside" not in m.features]
            follows_title = any(m.features.get("below_title") for m in self._run[0])
            start, language = self._run_start, self._setting.language
            is_repertoire = any(name_features(m.name, language)["composer"] for m in mentions)
            is_dated = not self._run[0][0].show and self._page.mentions_in(start - 40, start)
            for mention in mentions:
                mention.features["run_below_date"] = bool(is_dated) and mention not in self._run[0]
                mention.features["among_composers"] = is_repertoire
                mention.features["in_run"] = min(1.0, (len(self._run) - 1) / 3)
                mention.features["run_below_title"] = follows_title
            self._set_share(mentions, "list_personal")
        self._run, self._last = [], None

    def _compare_peers(self) -> None:
        groups = [*self._alike.values()]
        people = [self._set_share(mentions, "peers_personal") for mentions in groups]
        most = max(people, default=0)
        for mentions, own in zip(groups, people, strict=True):
            count = len({mention.name for mention in mentions})
            for mention in mentions:
                mention.peers = id(mentions)
                if most > 2 and (
                    mention.features["roster_page"] or mention.features.get("under_label")
                ):
                    mention.features["lesser_style"] = 1 - max(own, 0) / most
                if mention.features["roster_page"] and count < 3:
                    mention.features["roster_page"] = False

    def _set_share(self, mentions: list[NameMention], feature: str) -> float:
        """Give each the share of the others that look like people, and return how many do."""
        forms = {m.name: name_features(m.name, self._setting.language) for m in mentions}
        scores = {n: personal(form) - form["occasion_word"] / 2 for n, form in forms.items()}
        total = sum(scores.values())
        for mention in mentions:
            mention.features[feature] = (total - scores[mention.name]) / (len(scores) + 1)
        return total


def _is_advert(link: Element, text: str) -> bool:
    """Whether the address of a link to another site lacks its text. An act's has the act's name."""
    return name_key(text)[:5] not in name_key(link.get("href")[:200])


@lru_cache(maxsize=1024)
def _is_roster_path(path: str) -> bool:
    return bool(ROSTER.search(normalize(path)))


@lru_cache(maxsize=4096)
def _read_label(text: str, is_marked: bool) -> Label | None:
    """`is_marked` if a colon follows. A label without one must be nothing but label words."""
    words = [word for word in normalize(text).split() if not word.isdigit()]
    own = [word for word in words if word not in _FILLERS]
    if not words:
        return None
    if not _BILLING.isdisjoint((" ".join(words), " ".join(own))) or (
        own and _BILLING.issuperset(own)
    ):
        return "artists" if is_marked or words != ["live"] else None
    if own and _SPEAKERS.issuperset(own):
        return "speakers"
    if _is_other_credit(text) and (is_marked or len(own) < 4):
        return "others"
    has_billing = not _BILLING.isdisjoint((*words[-1:], " ".join(words[-2:]), " ".join(words[:2])))
    return "artists" if is_marked and has_billing else None


def _is_other_credit(text: str) -> bool:
    return not OTHER_CREDITS.isdisjoint(normalize(text).split())


@lru_cache(maxsize=4096)
def _is_list(text: str) -> bool:
    """Whether it is short, or made of names, and not a sentence."""
    words = text.split()
    lower = sum(word[0].islower() and len(word) > 3 for word in words)
    opening = text.partition(",")[0].split()
    if text.endswith(".") and sum(word.islower() for word in opening[1:]) > 2:
        return False
    if len(text) < _MAX_LINE:
        return lower < 3 or text.count(",") >= lower
    return lower < len(words) / 8 and sum(map(text.count, ",;•·|/+")) > len(words) / 6


def _is_work_after_name(text: str, names: tuple[Billed, ...], billed: Billed) -> bool:
    """As "Low Water" is in "Ada Reyl, Low Water"."""
    if text.count(",") != 1 or billed.name not in text.partition(",")[2]:
        return False
    first, own = (personal(name_features(one.name, "en")) for one in (names[0], billed))
    return first > 0 and not own


def _split_line(text: str) -> Iterator[tuple[Billed, dict[str, float]]]:
    """Each name with its place. In "Ada Reyl – Salt", one half is likely a remark on the other."""
    masked = _BRACKETED.sub(lambda found: "_" * len(found[0]), text) if "(" in text else text
    breaks = list(_ASIDE.finditer(masked))
    if len(breaks) != 1:
        # A list keeps to one separator. "Kiln – Deep Sounds | All Night" is a name with slogans.
        is_mixed = len({found[0] for found in breaks} - {": "}) > 1
        for found in reversed(breaks):
            text = f"{text[: found.start()]} | {text[found.end() :]}"
        names = split_billing(text)
        is_credited = len(names) == 2 and _is_other_credit(names[1].name)
        for billed in () if is_credited else names:
            if is_mixed and billed is not names[0]:
                yield billed, {"aside": True}
                continue
            place = {"among_names": len(names) > 1, "long_list": len(names) > 3}
            yield billed, {**place, "work_after_name": _is_work_after_name(text, names, billed)}
        return
    head, tail = text[: breaks[0].start()], text[breaks[0].end() :]
    if _is_other_credit(tail) or _is_other_credit(head):
        return
    halves = [split_billing(head), split_billing(tail)]
    people = [any(personal(name_features(b.name, "en")) for b in half) for half in halves]
    if breaks[0][0] == ": ":  # a label or a part in a play, unless only that looks like a name
        is_cast = people[1] or not people[0]
    else:
        is_cast = people[1] and not people[0] and breaks[0][0] != " // "
    main = int(is_cast or not halves[0])
    for billed in halves[main]:
        has_role = billed.has_role or is_role((tail, head)[main])
        place = {"among_names": len(halves[main]) > 1, "after_remark": is_cast and not has_role}
        yield billed._replace(has_role=has_role), {**place}
    for billed in halves[1 - main]:
        yield billed, {"aside": True}
