"""The pages of three made-up galleries, which share artists and spell them differently."""

import json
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
        return re.sub(r"\W+", "-", _unaccented(self.name).lower())


class Gallery(NamedTuple):
    name: str
    address: str
    roster: slice
    spelling: Callable[[str], str]
    tells: tuple[str, ...]
    """What it says of an artist beside the name."""


def _unaccented(name: str) -> str:
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()


def _inverted(name: str) -> str:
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
        _unaccented,
        ("birthDate", "nationality", "description", "sameAs"),
    ),
    Gallery(
        "Galerie Weidenhof",
        "Am Wehr 7, Lindwasser",
        slice(0, 24, 2),
        _inverted,
        ("description", "nationality", "url"),
    ),
)
_SHOWS = ("Ships at Dusk", "Lost Streets", "Thaw", "Weights and Measures", "Paper Railways")


def document(title: str, body: str, *things: dict[str, Any]) -> str:
    marked = "".join(
        f'<script type="application/ld+json">{json.dumps({"@context": "https://schema.org"} | one)}'
        "</script>"
        for one in things
    )
    style = "<style>body{font:17px/1.5 Georgia,serif;max-width:46em;margin:3em auto}</style>"
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>{style}{marked}'
    top = f'<nav><a href="/">Home</a></nav><main><h1>{escape(title)}</h1>'
    return (
        f'<!doctype html><html lang="en"><head>{head}</head><body>{top}{body}</main></body></html>'
    )


def pages_of(gallery: Gallery) -> Pages:
    pages = {f"/artists/{a.slug}": _artist_page(gallery, a) for a in ARTISTS[gallery.roster]}
    is_host = gallery is GALLERIES[0]
    for number, title in enumerate(_SHOWS if is_host else _SHOWS[:2]):
        opens = utc_now().date() + timedelta(days=12 + 21 * number)
        pages[f"/exhibitions/{number + 1}"] = _show_page(title, opens, is_host)
    links = " ".join(f'<a href="{path}">{number}</a>' for number, path in enumerate(pages, 1))
    place = {"@type": "ArtGallery", "name": gallery.name, "address": gallery.address}
    body = f"<address>{gallery.address}</address><p>Open daily. Turn to page: {links}</p>"
    return pages | {"/": document(gallery.name, body + '<a href="/press">Press</a>', place)}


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
    told = {key: facts[key] for key in gallery.tells}
    body = "".join(f"<p>{escape(text)}</p>" for text in told.values())
    return document(name, body, {"@type": "Person", "name": name, **told})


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
    return document(str(show["name"]), body, show)
