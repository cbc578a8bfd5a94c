"""Candidates in running text, after words such as "works by" or "featuring"."""

import re
from collections.abc import Iterator

from gleanery.extract.entities.artists.billing import split_billing
from gleanery.extract.entities.artists.names import name_features, personal
from gleanery.extract.entities.artists.setting import NameMention, Setting
from gleanery.extract.entities.vocabulary import NAME_PARTICLES

_CUE = re.compile(
    r" (?:(?:(?P<works_by>(?:(?:art)?works?|paintings|drawings|photographs|sculptures|prints"
    r"|exhibition|show|performances?|sets?|music) (?:by|from)|exhibition (?:of|with)"
    r"|(?:werken?|arbeiten|bildern?|ausstellung) (?:von|des künstlers|der künstlerin)"
    r"|(?:œuvres|oeuvres|exposition(?: personnelle)?|obras?|exposición(?: individual)?) de"
    r"|(?:opere|personale) di|(?:werk|werken) van|(?:verk|værker) a[vf])"
    r"(?: (?:[\w-]+ ){0,3}?(?:artists?|painter|sculptor|photographer))?"
    r"|(?P<featuring>featuring|features|feat\.|starring|joined by|support (?:comes )?from"
    r"|brings? together|special guests?|headlined by|line-?up includes|künstler\S{0,7}|artistes"
    r"|(?:artists|performers|acts)(?: include| are)?|artistas|kunstenaars)):? (?=[^\W\d_a-z])"
    r"|(?P<list>)(?=(?:[A-Z][\w-]++ [A-Z][\w-]++, ){3}))"
)
_PARTICLES = "|".join(NAME_PARTICLES)
_NAMES = re.compile(
    r"(?:(?:(?:[A-Z]\.)+|[^\W\d_a-zß-ÿ][\w'’\u0300-\u036f-]*+|\([^()]{1,60}\)"
    rf"|(?:and|und|et|y|e|en|och|og|sowie|the|{_PARTICLES})(?= )|[&+/])[,;]? ?)+"
)
_LOOSE_END = re.compile(rf"(?:,? (?:and|und|et|y|e|en|the|{_PARTICLES}))* *$|['’]s .*")
_BIOGRAPHY = re.compile(
    r"\b(?:ha(?:s|ve|d) (?:also )?\w+(?:ed|n)|was|were|previous\w*|past|inspired|studied|trained"
    r"|toured|played|worked|fans|influenced|such as|collection|hat|wurde)\b"
)
_PRESENTING = re.compile(
    r"(?i)exhibit|exposi|ausstell|mostra|\b(?:shows?|artist\w*|present\w*|line-?up|perform|works"
    r"|stage|zeigt|künstler\w*|réunit|reúne)\b"
)
_MAX_TEXT, _MIN_LINE = 30_000, 30


def find_in_prose(setting: Setting) -> Iterator[NameMention]:
    room = _MAX_TEXT
    for line in setting.page.content_lines:
        if len(line.text) < _MIN_LINE or " " not in line.text:
            continue
        text = f" {line.text[0].lower()}{line.text[1:room]}"
        at = 0
        while cue := _CUE.search(text, at):
            listed = _NAMES.match(text, cue.end())
            at = max(cue.end(), listed.end() - 1 if listed else 0)
            if not listed:
                continue
            names = split_billing(_LOOSE_END.sub("", listed[0][:3_000] + " "))
            sentence = text[max(0, cue.start() - 120) : cue.start() + 1].rpartition(". ")[2]
            is_past = bool(_BIOGRAPHY.search(sentence))
            if cue.lastgroup == "list" and (is_past or not _PRESENTING.search(sentence)):
                continue
            people = sum(personal(name_features(one.name, "en")) for one in names)
            features = {
                f"prose_{cue.lastgroup}": True,
                "prose_of_the_past": is_past,
                "long_list": len(names) > 3,
                "list_personal": max(0, people - 1) / (len(names) + 1),
            }
            source = line.text[max(0, cue.start() - 200) : listed.end() + 100]
            yield from (
                NameMention.of(one, features, source, setting.show_at(line)) for one in names
            )
        if (room := room - len(text)) <= 0:
            return
