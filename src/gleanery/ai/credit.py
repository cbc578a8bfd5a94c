"""Tells an account that is out of credit from a rate limit, whichever status it comes with."""

import re
from collections.abc import Iterator
from functools import cache

from gleanery.core.word_lists import read_text

_PAYMENT_REQUIRED = 402
# The rest of an error, and the end of a long message, may quote the page that was sent.
_TELLING_KEYS, _TELLING_LENGTH = ("error", "code", "type", "message", "detail"), 300


def is_out_of_credit(status: int, body: object) -> bool:
    texts = [re.sub(r"[_-]", " ", text.lower()) for text in _texts_in(body)]
    return status == _PAYMENT_REQUIRED or any(map(_signs().search, texts))


def _texts_in(body: object) -> Iterator[str]:
    if isinstance(body, dict):
        yield from _texts_in([body[key] for key in _TELLING_KEYS if key in body])
    elif isinstance(body, list):
        for part in body:
            yield from _texts_in(part)
    else:
        yield str(body)[:_TELLING_LENGTH]


@cache
def _signs() -> re.Pattern[str]:
    lines = read_text(__package__, "credit.txt").splitlines()
    return re.compile("|".join(line for line in lines if line and not line.startswith("#")))
