"""Bytes to text, whether a page declares its encoding rightly, wrongly or not at all."""

import codecs
import re

import webencodings

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARATION = re.compile(
    rb"<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,50}?encoding)\s*=\s*[\"']?\s*([\w:.-]+)", re.I
)
# Browsers read these labels as their supersets.
_SUPERSETS = {"shift_jis": "cp932", "euc-kr": "cp949", "gbk": "gb18030", "big5": "cp950"}
_WESTERN = "cp1252"
_GUESSABLE = """cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 iso8859-2 koi8-r
    cp932 euc-jp cp949 gb18030 big5""".split()
_SAMPLE_BYTES = 60_000


def decode(body: bytes, declared: str | None = None) -> str:
    """The page's text. `declared` is the charset of the HTTP header, if it had one."""
    for mark, codec in _MARKS:
        if body.startswith(mark):
            return body.decode(codec, "replace")
    if body[:200].count(0) > len(body[:200]) // 3:
        return body.decode("utf-16-be" if body[0] == 0 else "utf-16-le", "replace")
    in_page = _DECLARATION.search(body, 0, _SAMPLE_BYTES)
    labels = (declared, in_page[1].decode("ascii") if in_page else None)
    claimed = list(filter(None, (_codec(label) for label in labels if label)))
    if body.isascii():
        return body.decode("iso2022_jp" if "iso2022_jp" in claimed else "ascii", "replace")
    # Text in another encoding is almost never valid UTF-8, so this outranks any declaration.
    text = body.decode("utf-8", "replace")
    if _damage(text) < (0.2 if "utf-8" in claimed else 0.05) or "\ufffd".encode() in body:
        return text
    # Servers send Latin-1 when they know nothing, so it ranks below any other claim.
    for codec in sorted(claimed, key=lambda name: name == _WESTERN):
        text = body.decode(codec, "replace")
        if _damage(text) < 0.02 and not (codec == _WESTERN and _is_garbled_western(text)):
            return text
    return body.decode(_guess(body), "replace")


def _codec(label: str) -> str | None:
    encoding = webencodings.lookup(label.replace("_", "-")) or webencodings.lookup(label)
    if encoding is None:
        try:  # Python's own spellings, such as cp932 and latin_1
            encoding = webencodings.lookup(codecs.lookup(label).name)
        except (LookupError, ValueError):
            return None
    if encoding is None or encoding.name.startswith(("utf-16", "x-user", "replacement")):
        return None
    return _SUPERSETS.get(encoding.name) or str(encoding.codec_info.name)


def _non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _damage(text: str) -> float:
    """The share of the characters beyond ASCII that could not be decoded."""
    broken = text.count("\ufffd")
    return broken and broken / _non_ascii(text)


def _is_garbled_western(text: str) -> bool:
    """Western words have neither runs of accented letters nor signs like ³ inside them."""
    odd = re.findall(r"[¡-ÿ]{4,}|(?<=[a-z])[³¹¿±¶¼](?=[a-z])", text)
    return sum(len(run) for run in odd if len(set(run)) > 2 or len(run) == 1) * 8 > _non_ascii(text)


def _guess(body: bytes) -> str:
    import chardet  # slow to load, and seldom needed

    texts = (text.strip() for text in re.split(rb"[<>]", body) if not text.isascii())
    sample = b" ".join(texts)[:_SAMPLE_BYTES]
    found = chardet.detect(sample, include_encodings=_GUESSABLE, empty_input_encoding=_WESTERN)
    name = found["encoding"] or _WESTERN
    return _codec(name) or name
