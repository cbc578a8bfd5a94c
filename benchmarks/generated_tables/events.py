"""Event listings. The same title on another date or at another venue is another event."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from random import Random

from .formats import draw_date
from .noise import Noise, draw_digits, slugify
from .places import Address, Country
from .table import LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import draw_rank
from .works import invent_title


@dataclass(frozen=True)
class Event:
    # The usual title, then the others that it is listed under.
    titles: list[str]
    venue: str
    address: Address
    start: datetime
    price: int
    description: str


def generate_events(rng: Random, size: int) -> LabelledTable:
    country = Country(rng, rng.choice([1, 1, 4, 20]), "en")
    when = rng.choice([["date"], ["date", "time"], ["start"]])
    others = choose_columns(rng, street=0.35, town=0.4, price=0.45, description=0.4, url=0.3)
    site = country.invent_domain(country.words.invent_word())

    def write(event: Event, noise: Noise) -> Row:
        title = rng.choice(event.titles) if noise.happens(0.6) else event.titles[0]
        if noise.happens(0.2):
            title += rng.choice([f" at {event.venue}", " - Tickets", " (All Ages)", " | Book now"])
        venue = noise.respell(noise.move_article(event.venue))
        if noise.happens(0.15):
            venue += rng.choice([f", {event.address.town.name}", " - Main Room"])
        clock = f"{event.start:%H:%M}"
        if noise.happens(0.5):
            clock = f"{event.start:%I:%M %p}".lstrip("0")
        start = event.start.isoformat()
        if noise.happens(0.4):
            start = f"{event.start:%a %d %b %Y}, {clock}"
        price = event.price and event.price + rng.randint(1, 4) * noise.happens(0.3)
        return country.write_address(event.address, noise) | {
            "title": noise.mistype(title),
            "venue": venue,
            "date": str(event.start.date()),
            "time": clock,
            "start": start,
            "price": f"{price}.00",
            "description": event.description[: 40 if noise.happens(0.3) else None],
            "url": f"https://{site}/{slugify(title)[:20]}/{draw_digits(rng, 6)}",
        }

    events = _invent_events(country, size)
    layout = Layout(["title"], [*when, "venue"], others)
    return build_table(country.words, size, events, write, layout, several_sources=0.7)


def _invent_events(country: Country, size: int) -> Iterator[Event]:
    rng, words = country.rng, country.words
    names = (words.pick("venue").format(words.pick_brand()) for _ in range(3 + size // 15))
    venues = [(name, country.invent_address()) for name in dict.fromkeys(names)]
    opening, days = draw_date(rng, 2022, 4), rng.choice([14, 60, 300])
    recurring = rng.choice([0.1, 0.3, 0.7])
    while True:
        kind, act = rng.choice(["regular", "play", "concert", "concert"]), words.pick_person()
        if kind == "regular":
            titles = [words.pick("regular")]
            description = f"Join {act} for {titles[0].lower()}. All are welcome."
        elif kind == "play":
            titles = [invent_title(words)]
            description = f"A new {words.pick('genre').lower()} production, directed by {act}."
        else:
            titles = [words.pick("event").format(act), act, f"{act} with {words.pick_person()}"]
            description = f"{act} plays {words.pick('music').lower()} from {invent_title(words)}."
        hour = rng.randint(9, 19) if kind == "regular" else rng.randint(18, 20)
        day = opening + timedelta(rng.randrange(days))
        start = datetime.combine(day, time(hour, rng.choice([0, 0, 30])))
        price = 0 if kind == "regular" else rng.randrange(10, 80, 5)
        touring = kind != "play" and rng.random() < 0.4
        step = timedelta(7 if kind == "regular" else 1)
        venue = venues[draw_rank(rng, len(venues))]
        runs = rng.randint(2, min(12, 2 + size // 4)) if rng.random() < recurring else 1
        for _ in range(runs):
            yield Event(titles, *venue, start, price, description)
            if kind == "play" and rng.random() < 0.15:  # A matinee.
                yield Event(titles, *venue, start.replace(hour=14), price, description)
            venue = rng.choice(venues) if touring else venue
            # A library service holds one event at several of its branches on one day.
            if not (touring and kind == "regular" and rng.random() < 0.5):
                start += step
