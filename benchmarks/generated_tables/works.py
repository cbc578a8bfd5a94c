"""Books, films, episodes and albums. A sequel, a volume or a remake is another work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from .noise import Noise, draw_digits
from .table import LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import Vocabulary, draw_rank

# Each entry holds the ways of writing one kind of numbering.
PARTS = {
    "book": [["{t}, Volume {n}", "{t} Vol. {n}", "{t}, Vol. {r}"], ["{t}: Book {n}", "{t} #{n}"]],
    "film": [["{t} {n}", "{t} {r}"], ["{t}: Part {r}", "{t} Part {n}"]],
    "album": [["{t} {r}", "{t} {n}"], ["{t}, Vol. {n}", "{t} Volume {n}"]],
}
EDITIONS = ["{t}, {o} Edition", "{t} ({o} ed.)"]
REMARKS = {
    "book": [": A Novel", " (Paperback)", " [Hardcover]"],
    "film": [" ({year})", " [DVD]", " (film)"],
    "album": [" [Explicit]", " (CD)", " ({year})"],
    "episode": [" [HD]", " (repeat)"],
}


@dataclass(frozen=True)
class Work:
    titles: list[str]
    subtitle: str
    creator: str
    year: int
    publisher: str
    genre: str
    length: int = 0
    code: str = ""
    series: str = ""
    episode: str = ""


def generate_works(rng: Random, size: int) -> LabelledTable:
    words = Vocabulary(rng, rng.choice(["en"] * 9 + ["de", "fr", "es"]))
    kind = rng.choice(["book", "book", "film", "film", "album", "episode"])
    others = choose_columns(rng, year=0.8, category=0.4, length=0.45, rating=0.2)
    if kind == "episode":
        keys = ["series", "episode"] if rng.random() < 0.6 else []
    else:
        keys = ["year"] if kind == "film" and rng.random() < 0.5 else ["creator"]
        others += choose_columns(rng, creator=0.4, publisher=0.4, code=0.15)
    zero_years, surname_first = rng.choice([0, 0.1, 0.4]), rng.random() < 0.25

    def write(work: Work, noise: Noise) -> Row:
        title = rng.choice(work.titles) if noise.happens(0.6) else work.titles[0]
        if work.series and not keys:
            title = f"{work.series} {work.episode} - {title}"
        title = noise.respell(noise.move_article(title))
        if work.subtitle and not noise.happens(0.5):
            title += f": {work.subtitle}"
        elif noise.happens(0.2):
            title += rng.choice(REMARKS[kind]).format(year=work.year)
        creator = work.creator
        if kind != "album":
            given, family = creator.split(" ", 1)
            given = f"{given[0]}." if noise.happens(0.2) else given
            inverted = surname_first != noise.happens(0.25)
            creator = f"{family}, {given}" if inverted else f"{given} {family}"
        year = work.year + rng.choice([-1, 1]) * noise.happens(0.15)
        return {
            "title": title,
            "creator": noise.respell(noise.move_article(creator)),
            "year": "0" if "year" not in keys and noise.happens(zero_years) else str(year),
            "publisher": work.publisher,
            "category": words.pick("genre") if noise.happens(0.15) else work.genre,
            "length": str(work.length + rng.randint(-3, 3) * noise.happens(0.5)),
            "rating": f"{5 + work.length % 37 / 10 + rng.random() / 2 * noise.happens(0.7):.1f}",
            "code": work.code,
            "series": work.series,
            "episode": work.episode,
        }

    works = _invent_episodes(words, size) if kind == "episode" else _invent_works(words, kind, size)
    layout = Layout(["title"], keys, [column for column in others if column not in keys])
    return build_table(words, size, works, write, layout)


def invent_title(words: Vocabulary) -> str:
    return words.pick("title").format(
        a=words.pick("adjective", flatness=10),
        n=words.pick("noun", tail=60, flatness=15),
        m=words.pick("noun", flatness=15),
        p=words.invent_word(),
    )


def _invent_works(words: Vocabulary, kind: str, size: int) -> Iterator[Work]:
    rng = words.rng
    publishers = [words.pick_brand() for _ in range(30)]
    trade = {"book": "Press", "film": "Pictures", "album": "Records"}[kind]
    serial, prolific = rng.choice([0.05, 0.15, 0.4]), min(size // 2, rng.choice([3, 10, 40]))
    while True:
        creator = words.pick_person()
        if kind == "album" and rng.random() < 0.5:
            creator = f"The {words.pick('adjective', 200)} {words.pick('noun')}s"
        debut, genre = rng.randint(1950, 2008), words.pick("music" if kind == "album" else "genre")
        publisher = f"{publishers[draw_rank(rng, 30)]} {trade}"
        for title in dict.fromkeys(
            invent_title(words) for _ in range(1 + draw_rank(rng, prolific, 1))
        ):
            if kind == "album" and rng.random() < 0.1:
                title = rng.choice(["Greatest Hits", "Live", creator])
            subtitle = invent_title(words) if rng.random() < 0.15 else ""
            first = Work([title], subtitle, creator, debut + rng.randrange(10), publisher, genre)
            for work in _invent_series(words, first, kind) if rng.random() < serial else [first]:
                low, high = {"book": (120, 700), "film": (80, 160), "album": (30, 75)}[kind]
                yield replace(work, length=rng.randint(low, high), code=draw_digits(rng, 13))


def _invent_series(words: Vocabulary, first: Work, kind: str) -> Iterator[Work]:
    """A work with its namesake, its named sequels, its editions or its numbered parts."""
    rng, title, manner = words.rng, first.titles[0], words.rng.random()
    if manner < 0.25:
        yield first
        year = first.year - rng.randint(12, 40)
        yield replace(first, subtitle="", creator=words.pick_person(), year=year)
        return
    forms = EDITIONS if kind == "book" and manner > 0.85 else rng.choice(PARTS[kind])
    for at in range(rng.randint(2, 4)):
        marks = {"n": at + 1, "r": ["I", "II", "III", "IV"][at]}
        titles = [
            form.format(t=title, o=["1st", "2nd", "3rd", "4th"][at], **marks) for form in forms
        ]
        if manner < 0.45:
            titles = [f"{title}: {invent_title(words)}"]
        elif at == 0 and kind != "book":
            titles = [title]
        yield replace(first, titles=titles, subtitle="", year=first.year + at * rng.randint(1, 2))


def _invent_episodes(words: Vocabulary, size: int) -> Iterator[Work]:
    rng = words.rng
    numbering = rng.choice(["S{:02}E{:02}", "{}x{:02}", "Season {} Episode {}"])
    while True:
        year, length = rng.randint(1990, 2020), rng.choice([22, 44, 58])
        show = Work([], "", words.pick_person(), year, "", words.pick("genre"))
        series, untitled = invent_title(words), rng.random() < 0.2
        episodes = min(rng.choice([6, 10, 13]), size // 3)
        for season in range(1, rng.randint(2, 4)):
            for number in range(1, episodes + 1):
                title = "Pilot" if season == number == 1 else invent_title(words)
                yield replace(
                    show,
                    titles=[f"Episode {number}" if untitled else title],
                    year=year + season,
                    length=length + rng.randint(-2, 2),
                    series=series,
                    episode=numbering.format(season, number),
                )
