"""Texts as words to compare, and the words that say little about which thing is meant."""

import html
import re

from gleanery.core.text import caseless

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0900-\u0dff\u0e00-\u0eff"  # Indic and Thai vowel signs are not \w
_WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:\.\d\d?(?!\d))?|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|'")
_NUMERALS = {
    word: str(number)
    for row in (
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "one two three four five six seven eight nine ten",
        "- ii iii iv - vi vii viii ix",
    )
    for number, word in enumerate(row.split(), 1)
}
_SPELLINGS = _NUMERALS | {"junior": "jr", "senior": "sr", "saint": "st", "street": "st"}

PARTICLES = frozenset(
    """the an and of for in on at to with by from de del della di da du des la le les el los las il
    der die das den het und et von van zu fur""".split()
)
FORMALITIES = frozenset(
    """inc incorporated ltd limited llc llp plc co corp corporation company cie gmbh ag kg sa sarl
    srl spa bv nv ab pty mr mrs ms miss dr prof sir dame""".split()
)
SORTS = frozenset(
    """gallery galleries galerie galleria galeria galerij museum musee museo museu art arts fine
    studio studios atelier centre center foundation institute collection theatre theater hall club
    restaurant ristorante cafe bar grill hotel group holdings international press editions shop
    store sons son associates associes partners brothers bros fils freres sohn edition kunsthandel
    kunsthandlung antiques projects workshop publishing publishers society trust estate services
    solutions enterprises industries""".split()
)


def plain(text: str) -> str:
    """The text without case, accents or HTML character references."""
    if "&" in text:
        text = html.unescape(text)
    return caseless(text).replace("’", "'")


def words_of(text: str) -> list[str]:
    """Runs of letters and runs of digits, with one spelling for each small number."""
    return [_SPELLINGS.get(word, word) for word in _WORD.findall(_ORDINAL.sub("", plain(text)))]


def salience(word: str) -> float:
    """How far a word tells things apart, as known before counting any."""
    if word in PARTICLES or word in FORMALITIES:
        return 0.06
    return 0.25 if word in SORTS else 1.0


def acronyms(words: list[str]) -> set[str]:
    """What a name of several words may be shortened to."""
    if len(words) < 3:
        return set()
    kept = [word for word in words if word not in FORMALITIES]
    if kept and kept[0] in PARTICLES:
        kept = kept[1:]
    forms = (
        words,
        kept,
        [word for word in kept if word not in PARTICLES],
        [word for word in kept if word not in PARTICLES or word == "of"],
    )
    return {"".join(word[0] for word in form) for form in forms if 3 <= len(form) <= 8}
