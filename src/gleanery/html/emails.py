"""Restores the e-mail addresses that a page disguises from robots.

It works on the markup before it is parsed, so that listings, detail pages, entities and Markdown
all get the address that a visitor sees.
"""

import base64
import codecs
import re
from collections.abc import Iterator
from html import escape, unescape
from urllib.parse import unquote

from gleanery.core.word_lists import load_toml, phrase_pattern, words_in

_ADDRESS = re.compile(r"[\w.%+'-]{1,64}@(?:[\w-]{1,63}\.){1,6}[^\W\d_]{2,24}")
_ATTRIBUTE = re.compile(r"""([\w-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_USUAL_ENDING = re.compile(r"\.(?:[a-z]{2}|com|org|net|edu|gov|info|biz)$", re.I)
# A capital after the last dot starts a name or a sentence, as in "Jazz (at) St.Mary".
_NAME_ENDING = re.compile(r"\.(?![A-Z]{2}$|(?i:com|org|net|edu|gov|info|biz)$)[A-ZÀ-Þ]\w+$")

_CLOUDFLARE_TEXT = re.compile(
    r"""<(a|span)\b[^<>]{0,300}?data-cfemail=["']?([0-9a-f]++)[^<>]*+>[^<]*+</\1>""", re.I
)
_CLOUDFLARE_LINK = re.compile(
    r"""href=(["']?)[^"'\s<>]{0,200}?/cdn-cgi/l/email-protection#([0-9a-f]++)\1""", re.I
)
_JOOMLA_ELEMENT = re.compile(r"<joomla-hidden-mail\b([^<>]*+)>[^<]*+</joomla-hidden-mail>")
_JOOMLA_SCRIPT = re.compile(
    r"""<span id=["']cloak\w+["']>[^<]*+</span>\s*(<script\b.{0,3000}?</script>)""", re.S
)
_JOOMLA_PIECES = re.compile(r"\baddy[0-9a-f]+ = (?:addy[0-9a-f]+ \+ )?((?:'[^']*'(?: \+ )?)+)")
_SHIFTED_LINK = re.compile(r"<a\b([^<>]*?(?:data-mailto-token|UnCryptMailto)[^<>]*+)>")
_SHIFTED_TOKEN = re.compile(r"""UnCryptMailto\(['"]([^'"]+)""")
_SHIFTED_RANGES = ((0x2B, 0x3A), (0x40, 0x5A), (0x61, 0x7A))
_SPLIT = re.compile(r"<(a|span)\b([^<>]*?data-(?:domain|host)=[^<>]*+)>([^<]*+)</\1>")
_ROTATED_LINK = re.compile(r"""(?<=href=["'])znvygb:[^"'<>]++""")
_BACKWARDS = re.compile(r"(?<=>)\s*+([\w.-]{4,80}+@[\w.+-]{1,64}+)\s*+(?=<)")

_WORDS = load_toml(__package__, "words.toml")
_GAP = r"(?:[ \xa0]|&nbsp;|</?span\b[^<>]{0,80}>){0,4}"
_AT = rf"[\[({{] ?(?:{phrase_pattern(words_in(_WORDS['at']))}|@) ?[\])}}]"
_DOT = rf"{_GAP}[\[({{] ?(?:{phrase_pattern(words_in(_WORDS['dot']))}|\.) ?[\])}}]{_GAP}"
_BRACKETED_AT = re.compile(_AT, re.I)
_BRACKETED_DOT = re.compile(_DOT, re.I)
_BEFORE_AT = re.compile(rf"(?<![\w.+-])[\w.+-]++(?:{_DOT}[\w+-]++)*+{_GAP}\Z", re.I)
_AFTER_AT = re.compile(rf"{_GAP}[\w-]++(?:(?:\.|{_DOT})[\w-]++)++", re.I)
_SPAN_TAG = re.compile(r"</?span\b[^<>]*>", re.I)
# Bare words are also prose, so the address must be the whole text or all that follows a label.
_SPELLED = re.compile(
    r"(?:(?<=>)|(?<=: ))([\w.+-]++(?: dot [\w+-]++)*+ at [\w.-]++(?: dot [\w-]++)++)(?=\s*<)", re.I
)


def restore_emails(html: str) -> str:
    """The markup with each disguised address written out. One that does not decode is left."""
    for sign, pattern, restore in (
        ("data-cfemail", _CLOUDFLARE_TEXT, _cloudflare_text),
        ("/email-protection#", _CLOUDFLARE_LINK, _cloudflare_link),
        ("<joomla-hidden-mail", _JOOMLA_ELEMENT, _joomla_element),
        ("var addy", _JOOMLA_SCRIPT, _joomla_script),
        ("data-mailto-token", _SHIFTED_LINK, _shifted_link),
        ("UnCryptMailto", _SHIFTED_LINK, _shifted_link),
        ("data-domain=", _SPLIT, _split_attributes),
        ("data-host=", _SPLIT, _split_attributes),
        ("znvygb:", _ROTATED_LINK, _rotated_link),
        ("bidi-override", _BACKWARDS, _reversed_text),
        ("<bdo", _BACKWARDS, _reversed_text),
        (" dot ", _SPELLED, _spelled_text),
        (" DOT ", _SPELLED, _spelled_text),
    ):
        if sign in html:
            html = pattern.sub(restore, html)
    return "".join(_without_brackets(html))


def _attributes(markup: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(markup)
    return {name.lower(): unescape("".join(values)) for name, *values in found}


def _link(address: str, text: str) -> str:
    return f'<a href="mailto:{escape(address)}">{escape(text)}</a>'


def _decode_xor(digits: str) -> str | None:
    """The first byte is the key of the others."""
    try:
        key, *rest = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in rest).decode() or None
    except ValueError:
        return None


def _cloudflare_text(found: re.Match[str]) -> str:
    text = _decode_xor(found[2])
    return escape(text) if text else found[0]


def _cloudflare_link(found: re.Match[str]) -> str:
    target = _decode_xor(found[2])
    return f'href="mailto:{escape(unescape(target))}"' if target else found[0]


def _joomla_element(found: re.Match[str]) -> str:
    given = _attributes(found[1])
    try:
        user, domain, text = (
            base64.b64decode(given.get(name, "")).decode() for name in ("first", "last", "text")
        )
    except ValueError:
        return found[0]
    address = f"{user}@{domain}"
    if not _ADDRESS.fullmatch(address):
        return found[0]
    text = unescape(re.sub(r"<[^<>]*>", "", text)) or address
    return _link(address, text) if given.get("is-link") == "1" else escape(text)


def _joomla_script(found: re.Match[str]) -> str:
    pieces = re.findall(r"'([^']*)'", "".join(_JOOMLA_PIECES.findall(found[1])))
    address = unescape("".join(pieces))
    return _link(address, address) + found[1] if _ADDRESS.fullmatch(address) else found[0]


def _shifted_link(found: re.Match[str]) -> str:
    """Undo a Caesar cipher, by the distance that turns its start into `mailto:`."""
    given = _attributes(found[1])
    called = _SHIFTED_TOKEN.search(unquote(given.get("href", "")))
    token = given.get("data-mailto-token") or (called[1] if called else "")
    for distance in sorted(range(-25, 26), key=abs):
        if _shift(token[:7], distance) == "mailto:":
            return f'<a href="{escape(_shift(token, distance))}"{found[1]}>'
    return found[0]


def _shift(text: str, distance: int) -> str:
    table = {
        code: low + (code - low + distance) % (high - low + 1)
        for low, high in _SHIFTED_RANGES
        for code in range(low, high + 1)
    }
    return text.translate(table)


def _split_attributes(found: re.Match[str]) -> str:
    tag, markup, text = found.groups()
    given = _attributes(markup)
    user = given.get("data-user") or given.get("data-local") or given.get("data-name")
    domain = [given.get("data-domain") or given.get("data-host"), given.get("data-tld")]
    address = f"{user}@{'.'.join(filter(None, domain))}"
    is_mail = "mail" in f"{markup} {text}".lower() or not text.strip()
    if not (user and is_mail and _ADDRESS.fullmatch(address)):
        return found[0]
    target = f' href="mailto:{escape(address)}"' if tag == "a" else ""
    return f"<{tag}{target}{markup}>{text if text.strip() and target else escape(address)}</{tag}>"


def _rotated_link(found: re.Match[str]) -> str:
    return escape(codecs.decode(unescape(found[0]), "rot13"))


def _reversed_text(found: re.Match[str]) -> str:
    """An address that is written backwards, for a style rule to reverse."""
    written, turned = found[1], found[1][::-1]
    is_turned = _USUAL_ENDING.search(turned) and not _USUAL_ENDING.search(written)
    return found[0].replace(written, turned) if is_turned else found[0]


def _spelled_text(found: re.Match[str]) -> str:
    address = re.sub(r"(?i) dot ", ".", re.sub(r"(?i) at ", "@", found[0]))
    return address if _ADDRESS.fullmatch(address) and _USUAL_ENDING.search(address) else found[0]


def _without_brackets(html: str) -> Iterator[str]:
    """The markup in pieces, with "ana [at] example [dot] org" and its like as addresses."""
    done = 0
    for at in _BRACKETED_AT.finditer(html):
        after = _AFTER_AT.match(html, at.end(), at.end() + 400)
        before = after and _BEFORE_AT.search(html, max(done, at.start() - 200), at.start())
        if not (before and after):
            continue
        written = f"{before[0]}@{after[0]}"
        address = re.sub(_GAP, "", _BRACKETED_DOT.sub(".", written))
        is_name = _NAME_ENDING.search(address) and not _BRACKETED_DOT.search(written)
        if _ADDRESS.fullmatch(address) and not is_name:
            yield html[done : before.start()] + address + "".join(_SPAN_TAG.findall(written))
            done = after.end()
    yield html[done:]
