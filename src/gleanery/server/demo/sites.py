"""The pages of the demo's made-up sites: three galleries, a print shop and a newsletter."""

import json
import random
import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta
from html import escape
from typing import Any, NamedTuple

from gleanery.core.records import utc_now
from gleanery.core.word_lists import read_text

Pages = dict[str, str]


class Artist(NamedTuple):
    name: str
    born: str
    nationality: str
    bio: str

    @property
    def slug(self) -> str:
        return re.sub(r"\W+", "-", _strip_accents(self.name).lower())


class Gallery(NamedTuple):
    name: str
    address: str
    roster: slice
    spelling: Callable[[str], str]
    shown_facts: tuple[str, ...]
    """The schema.org properties that its artists' pages give beside the name."""


def _strip_accents(name: str) -> str:
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()


def _put_family_name_first(name: str) -> str:
    given, _, family = name.partition(" ")
    return f"{family}, {given}"


ARTISTS = [Artist(*line.split("|")) for line in read_text(__package__, "artists.txt").splitlines()]
GALLERIES = (
    Gallery(
        "Northlight Gallery",
        "4 Quay Lane, Saltmere",
        slice(0, 22),
        str,
        ("birthDate", "description"),
    ),
    Gallery(
        "The Kiln Room",
        "18 Potters Row, Saltmere",
        slice(2, 24),
        _strip_accents,
        ("birthDate", "nationality", "description", "sameAs"),
    ),
    Gallery(
        "Galerie Weidenhof",
        "Am Wehr 7, Lindwasser",
        slice(0, 24, 2),
        _put_family_name_first,
        ("description", "nationality", "url"),
    ),
)
_SHOWS = ("Ships at Dusk", "Lost Streets", "Thaw", "Weights and Measures", "Paper Railways")


def _make_page(title: str, body: str, *things: dict[str, Any]) -> str:
    markup = "".join(
        f'<script type="application/ld+json">{json.dumps({"@context": "https://schema.org"} | one)}'
        "</script>"
        for one in things
    )
    style = "<style>body{font:17px/1.5 Georgia,serif;max-width:46em;margin:3em auto}</style>"
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>{style}{markup}'
    top = f'<nav><a href="/">Home</a></nav><main><h1>{escape(title)}</h1>'
    return (
        f'<!doctype html><html lang="en"><head>{head}</head><body>{top}{body}</main></body></html>'
    )


def make_gallery(gallery: Gallery) -> Pages:
    """The galleries share artists and exhibitions, and spell them differently."""
    pages = {f"/artists/{a.slug}": _artist_page(gallery, a) for a in ARTISTS[gallery.roster]}
    is_host = gallery is GALLERIES[0]
    for number, title in enumerate(_SHOWS if is_host else _SHOWS[:2]):
        opens = utc_now().date() + timedelta(days=12 + 21 * number)
        pages[f"/exhibitions/{number + 1}"] = _show_page(title, opens, is_host)
    links = " ".join(f'<a href="{path}">{number}</a>' for number, path in enumerate(pages, 1))
    place = {"@type": "ArtGallery", "name": gallery.name, "address": gallery.address}
    body = f"<address>{gallery.address}</address><p>Open daily. Turn to page: {links}</p>"
    return pages | {"/": _make_page(gallery.name, body + '<a href="/press">Press</a>', place)}


def _artist_page(gallery: Gallery, artist: Artist) -> str:
    name = gallery.spelling(artist.name)
    short = f"{artist.bio.partition(',')[0].rstrip('.')}. Lives in Saltmere."
    facts = {
        "birthDate": artist.born,
        "nationality": artist.nationality,
        "description": artist.bio if gallery is GALLERIES[0] else short,
        "url": f"https://{artist.slug}.example/",
        "sameAs": f"https://pictures.example/{artist.slug}",
    }
    shown = {key: facts[key] for key in gallery.shown_facts}
    body = "".join(f"<p>{escape(text)}</p>" for text in shown.values())
    return _make_page(name, body, {"@type": "Person", "name": name, **shown})


def _show_page(title: str, opens: date, is_host: bool) -> str:
    host = GALLERIES[0]
    venue = host.name if is_host else host.name.removesuffix(" Gallery")
    about = f"{title} gathers new work from the coast." if is_host else "We recommend this show."
    show = {
        "@type": "ExhibitionEvent",
        "name": title if is_host else f"{title}: New Work",
        "startDate": f"{opens}T18:00",
        "endDate": str(opens + timedelta(days=18)),
        "description": about,
        "location": {"@type": "ArtGallery", "name": venue, "address": host.address},
    }
    body = f"<p>Opens {opens.day} {opens:%B %Y}, 18:00, at {venue}.</p><p>{about}</p>"
    return _make_page(str(show["name"]), body, show)


_SUBJECTS = "Harbour;Orchard;Viaduct;Fishing boats;Meadow;Lighthouse;Estuary;Night train;Market"
_MOODS = ("at dawn", "in fog", "after rain", "in a gale", "under snow", "at low tide", "in June")
_MEDIA = ("Etching", "Woodcut", "Lithograph", "Screen print", "Linocut")
_PER_PAGE = 12


def make_shop(day: int) -> Pages:
    """A listing that changes: each day some prints are sold, more arrive, and a few are reduced."""
    numbers = range(36 + 5 * day, 2 * day, -1)
    starts = range(0, len(numbers), _PER_PAGE)
    pages = {
        f"/prints/{n}": _make_page(_print_title(n), f"<p>Edition of {20 + n}.</p>") for n in numbers
    }
    for page, start in enumerate(starts, 1):
        cards = "".join(_print_card(number, day) for number in numbers[start : start + _PER_PAGE])
        body = f'<div class="prints">{cards}</div>'
        if page < len(starts):
            body += f'<a rel="next" href="/prints?page={page + 1}">Next</a>'
        pages["/prints" if page == 1 else f"/prints?page={page}"] = _make_page("Prints", body)
    return pages | {"/": pages["/prints"]}


def _print_title(number: int) -> str:
    subjects = _SUBJECTS.split(";")
    return f"{subjects[number % len(subjects)]} {_MOODS[number % len(_MOODS)]}"


def _print_card(number: int, day: int) -> str:
    generator = random.Random(number)
    price = generator.randrange(9, 190) * 10 * (0.8 if number % 11 == day else 1)
    added = utc_now() - timedelta(days=60 - number)
    parts = {
        "artist": escape(generator.choice(ARTISTS).name),
        "technique": generator.choice(_MEDIA) if number % 6 else "",
        "price": f"€{price:,.2f}",
        "date": f"{added.day} {added:%B %Y}",
    }
    facts = " ".join(f'<span class="{name}">{text}</span>' for name, text in parts.items() if text)
    heading = f'<h2><a href="/prints/{number}">{_print_title(number)}</a></h2>'
    return f'<article class="print">{heading}{facts}</article>'


TOPIC = "Printmaking: etching, woodcuts, lithography, presses, inks and editions of art prints."
ISSUES = ("/issues/1", "/issues/2", "/issues/3")


def make_newsletter() -> Pages:
    """Its issues link to articles on and off its topic."""
    lines = read_text(__package__, "readings.txt").splitlines()
    pages, entries = {}, []
    for number, line in enumerate(lines):
        title, about = line.split("|")
        article = {"@type": "BlogPosting", "headline": title, "description": about}
        article |= {"author": ARTISTS[number].name, "datePublished": f"2025-03-{number + 1:02}"}
        pages[f"/articles/{number}"] = _make_page(title, f"<p>{about}</p>", article)
        entries.append(
            f'<li><a href="/articles/{number}?utm_source=newsletter">{title}</a> – {about}'
        )
    for number, path in enumerate(ISSUES):
        chosen = dict.fromkeys([*entries[number :: len(ISSUES)], entries[0]])
        pages[path] = _make_page(
            f"The Proof newsletter, issue {number + 1}", f"<ul>{''.join(chosen)}</ul>"
        )
    return pages
