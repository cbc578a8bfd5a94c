"""The pages of a made-up print shop: a listing that changes from day to day."""

import random
from datetime import timedelta
from html import escape

from gleanery.core.records import utc_now
from gleanery.server.demo.galleries import ARTISTS, Pages, document

_SUBJECTS = "Harbour;Orchard;Viaduct;Fishing boats;Meadow;Lighthouse;Estuary;Night train;Market"
_MOODS = ("at dawn", "in fog", "after rain", "in a gale", "under snow", "at low tide", "in June")
_MEDIA = ("Etching", "Woodcut", "Lithograph", "Screen print", "Linocut")
_PER_PAGE = 12


def shop_on(day: int) -> Pages:
    """Each day some prints are sold, more arrive, and a few are reduced."""
    numbers = range(36 + 5 * day, 2 * day, -1)
    starts = range(0, len(numbers), _PER_PAGE)
    pages = {f"/prints/{n}": document(_title(n), f"<p>Edition of {20 + n}.</p>") for n in numbers}
    for page, start in enumerate(starts, 1):
        cards = "".join(_card(number, day) for number in numbers[start : start + _PER_PAGE])
        following = f'<a rel="next" href="/prints?page={page + 1}">Next</a>' * (page < len(starts))
        body = f'<div class="prints">{cards}</div>{following}'
        pages["/prints" if page == 1 else f"/prints?page={page}"] = document("Prints", body)
    return pages | {"/": pages["/prints"]}


def _title(number: int) -> str:
    subjects = _SUBJECTS.split(";")
    return f"{subjects[number % len(subjects)]} {_MOODS[number % len(_MOODS)]}"


def _card(number: int, day: int) -> str:
    chance = random.Random(number)
    price = chance.randrange(9, 190) * 10 * (0.8 if number % 11 == day else 1)
    added = utc_now() - timedelta(days=60 - number)
    parts = {
        "artist": escape(chance.choice(ARTISTS).name),
        "technique": chance.choice(_MEDIA) if number % 6 else "",
        "price": f"€{price:,.2f}",
        "date": f"{added.day} {added:%B %Y}",
    }
    facts = " ".join(f'<span class="{name}">{text}</span>' for name, text in parts.items() if text)
    heading = f'<h2><a href="/prints/{number}">{_title(number)}</a></h2>'
    return f'<article class="print">{heading}{facts}</article>'
