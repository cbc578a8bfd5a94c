"""Tells a page that stands in for the one asked for: a challenge, a paywall, a false 404."""

import re

from gleanery.reading.document import Document
from gleanery.reading.text import text_of

_LONGEST_WALL = 1_500
_MOST_LINKS = 4
_CHALLENGES = (
    "#challenge-form, #challenge-running, #cf-wrapper, #px-captcha, #anubis_challenge, "
    "script[src*='captcha-delivery'], iframe[src*='captcha-delivery'], "
    "iframe[src*='_Incapsula_Resource']"
)
_CAPTCHAS = ".g-recaptcha, .h-captcha, .cf-turnstile, iframe[src*=captcha], img[src*=captcha i]"
_WALLS = {
    "a challenge for robots": re.compile(
        r"^just a moment|^attention required|checking if the site"
        r"|(?:checking|verifying) your (?:browser|connection)"
        r"|(?:verify|verifying|confirm|prove|making sure)(?: that)? you(?: are|['’]re) "
        r"(?:a |not a )?(?:human|robot|bot)|are you (?:a )?(?:robot|human)|unusual traffic"
        r"|(?:complete|solve) the (?:captcha|security check)|enable javascript and cookies"
        r"|pardon our interruption|human verification|^captcha\b"
    ),
    "a refusal": re.compile(
        r"^(?:403 )?(?:access denied|forbidden) *(?:$|[\n|.!(–—-])"
        r"|you have been blocked|request (?:was )?blocked"
        r"|(?:do not|don['’]t) have (?:permission|access) to"
        r"|not available in your (?:country|region)"
    ),
    "a login": re.compile(
        r"(?:log|sign) ?in (?:or \w+ (?:\w+ ){0,2})?to (?:continue|view|see|read|access)"
        r"|(?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in|login required|you need access"
    ),
    "a paywall": re.compile(
        r"subscribe (?:now )?to (?:continue|read|keep reading|unlock)|(?:subscribers|members) only"
        r"|(?:is|available) (?:only )?(?:for|to) (?:our )?(?:paid |paying )?(?:subscribers|members)"
    ),
    "a consent form": re.compile(r"^before you continue"),
}
_MISSING = re.compile(
    r"(?:(?:oops|sorry|error)\W* )?(?:404\W* ?)?(?:(?:this|that|the) )?(?:(?:page|file|post) )?"
    r"(?:(?:was )?not found|(?:cannot|can['’]t|could not) be found|does(?: not|n['’]t) exist)\W*"
    r"(?:404\W*)?|(?:error )?404(?: error)?"
)
_PARKED = re.compile(
    r"(?:this|the) domain(?: name)?(?: \S+)? (?:is|may be) (?:for sale|parked)|buy this domain"
    r"|^\S+\.\w+ is for sale"
)


def absence_in(document: Document) -> str | None:
    """Why the page is not there, though its server answered as if it were."""
    title = document.title.lower()
    if _MISSING.fullmatch(re.split(r" [|·•–—] | - (?!page|not|file)", title)[0]):
        return "the site says that there is no such page"
    body = document.parser.body
    text = text_of(body).lower() if body else ""
    if len(text) <= _LONGEST_WALL and (_PARKED.search(title) or _PARKED.search(text)):
        return "its domain is parked or for sale"
    return None


def wall_in(document: Document, content: str, links: int) -> str | None:
    """What blocks the page. `content` and `links` are what it has beside its furniture."""
    if len(content) > _LONGEST_WALL or links > _MOST_LINKS:
        return None  # it may well be about such things
    if document.parser.css_first(_CHALLENGES):
        return "a challenge for robots"
    for wall, pattern in _WALLS.items():
        if pattern.search(document.title.lower()) or (
            links < 3 and pattern.search(content.lower())
        ):
            return wall
    if links < 2 and len(content) < _LONGEST_WALL // 3:
        if document.parser.css_first("input[type=password i]:not(header *, nav *, aside *)"):
            return "a login"
        if document.parser.css_first(_CAPTCHAS):
            return "a challenge for robots"
    return None
