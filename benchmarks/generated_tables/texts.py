"""Citations and job adverts: long, messy text whose fields are often shifted or run together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from .formats import draw_date
from .noise import Noise
from .places import Country, Town
from .table import LabelledTable, Layout, Row, build_table, choose_columns
from .vocabulary import Vocabulary, draw_rank

AUTHOR_FORMS = [
    "{given} {family}",
    "{initial}. {family}",
    "{family}, {initial}.",
    "{family} {initial}",
]
CITATION_FORMS = [
    "{authors} ({year}). {title}. {journal}, {volume}, {pages}.",
    '{authors}, "{title}," {journal}, vol. {volume}, pp. {pages}, {year}.',
    "{authors}. {title}. In {journal}, pages {pages}, {year}.",
    "{authors} {year} {title} {journal} {volume}:{pages}",
]


@dataclass(frozen=True)
class Paper:
    title: str
    authors: list[str]
    journal: str
    year: int
    first_page: int


@dataclass(frozen=True)
class Advert:
    title: str
    employer: str
    town: Town
    salary: int
    posted: date
    sentences: list[str]


def generate_texts(rng: Random, size: int) -> LabelledTable:
    return (_generate_citations if rng.random() < 0.6 else _generate_adverts)(rng, size)


def _generate_citations(rng: Random, size: int) -> LabelledTable:
    words = Vocabulary(rng, "en")
    layout = Layout(["citation"])
    if rng.random() < 0.7:
        others = choose_columns(rng, journal=0.9, year=0.9, volume=0.5, pages=0.6)
        layout = Layout(["title"], ["authors"], others)
    shifting, usual_form = rng.choice([0, 0.1, 0.4]), rng.choice(AUTHOR_FORMS)
    skew = rng.choice([0, 0.9, 1.5])

    def write(paper: Paper, noise: Noise) -> Row:
        form = rng.choice(AUTHOR_FORMS) if noise.happens(0.8) else usual_form
        authors = [
            form.format(given=given, initial=given[0], family=family)
            for given, family in (author.split(" ", 1) for author in paper.authors)
        ]
        if len(authors) > 2 and noise.happens(0.15):
            authors = [f"{authors[0]} et al."]
        journal = noise.abbreviate(paper.journal, 0.7)
        if noise.happens(0.2):
            journal = "".join(word[0] for word in paper.journal.split() if word[0].isupper())
        title = noise.drop_word(noise.mistype(paper.title, 0.25), 0.1)
        dash = rng.choice(["--", "–", " - "]) if noise.happens(0.4) else "-"
        row = {
            "title": title.title() if noise.happens(0.3) else title,
            "authors": noise.mistype(
                (rng.choice(["; ", " and "]) if noise.happens(0.4) else ", ").join(authors)
            ),
            "journal": journal,
            "year": str(paper.year + noise.happens(0.05)),
            "volume": str(paper.year - 1975 + len(paper.journal) % 9),
            "pages": f"{paper.first_page}{dash}{paper.first_page + len(paper.title) % 20 + 4}",
        }
        row["citation"] = CITATION_FORMS[rng.randrange(4) * noise.happens(0.8)].format(**row)
        for column in ("journal", "year", "pages"):
            if noise.happens(shifting):
                neighbour = rng.choice([c for c in ("title", "journal", "volume") if c != column])
                row[neighbour], row[column] = f"{row[neighbour]} {row[column]}".strip(), ""
        return row

    def count_rows() -> int:
        return min(int(rng.paretovariate(skew)), max(3, size // 8), 100)

    papers = _invent_papers(words, size)
    return build_table(words, size, papers, write, layout, count_rows=count_rows if skew else None)


def _invent_papers(words: Vocabulary, size: int) -> Iterator[Paper]:
    rng = words.rng
    journals = [
        words.pick("journal").format(f"{words.pick('method')} {words.pick('topic')}".title())
        for _ in range(rng.choice([3, 12, 60]))
    ]
    while True:
        group, year = [words.pick_person() for _ in range(5)], rng.randint(1985, 2018)
        subject = words.pick("topic", tail=200).lower()
        for _ in range(1 + draw_rank(rng, min(12, size // 3), 1)):
            title = words.pick("paper").format(
                a=words.pick("method"),
                b=words.pick("method", tail=100).lower(),
                n=subject,
                m=words.pick("topic", tail=300).lower(),
                p=words.invent_word(),
            )
            title = title[0].upper() + title[1:]
            authors = [group[0], *rng.sample(group[1:], rng.randint(0, 3))]
            rng.shuffle(authors)
            journal = journals[draw_rank(rng, len(journals))]
            paper = Paper(title, authors, journal, year + rng.randrange(6), rng.randint(1, 900))
            yield paper
            if rng.random() < 0.08:
                sequel = rng.choice(["{} II", "{} revisited", "Erratum: {}", "{}: further results"])
                later, page = paper.year + rng.randint(1, 3), rng.randint(1, 900)
                yield replace(paper, title=sequel.format(title), year=later, first_page=page)


def _generate_adverts(rng: Random, size: int) -> LabelledTable:
    country = Country(rng, rng.choice([4, 20, 100]), "en")
    words = country.words
    others = ["description", *choose_columns(rng, salary=0.6, date=0.6)]

    def write(advert: Advert, noise: Noise) -> Row:
        pay = f"${advert.salary:,}"
        if noise.happens(0.5):
            pay = rng.choice([f"{advert.salary // 1000}k", f"{pay} per year", str(advert.salary)])
        title, employer = noise.respell(advert.title), noise.respell(advert.employer)
        town = advert.town.name + f", {advert.town.region}" * noise.happens(0.4)
        if noise.happens(0.4):
            title += rng.choice([f" - {town}", f" at {employer}", f" ({pay})", " - Apply Now"])
        opening = f"{advert.employer} is hiring: {advert.title}, {advert.town.name}"
        sentences = [opening, *(s for s in advert.sentences if not noise.happens(0.12))]
        text = ". ".join(sentences) + "."
        if noise.happens(0.25):
            text = text[: rng.choice([120, 200])] + "..."
        elif noise.happens(0.15):
            text = "<p>" + text.replace(". ", ".<br>") + "</p>"
        if noise.happens(0.1):
            employer, town = f"{employer} - {town}", ""
        return {
            "title": title,
            "employer": employer,
            "town": town,
            "description": text,
            "salary": pay,
            "date": str(advert.posted + timedelta(rng.randint(1, 6) * noise.happens(0.7))),
        }

    layout = Layout(["title"], ["employer", "town"], others)
    adverts = _invent_adverts(country)
    return build_table(words, size, adverts, write, layout, several_sources=0.7)


def _invent_adverts(country: Country) -> Iterator[Advert]:
    rng, words = country.rng, country.words

    def invent_sentences(count: int) -> list[str]:
        duties = rng.sample(words.lists["duty"], count)
        return [
            duty.format(words.pick(rng.choice(["topic", "purpose"])).lower()) for duty in duties
        ]

    while True:
        employer, town = words.pick_company(), country.pick_town()
        boilerplate = [f"We were founded in {rng.randint(1950, 2018)}", *invent_sentences(2)]
        for job in dict.fromkeys(words.pick("job") for _ in range(1 + draw_rank(rng, 8, 1))):
            sentences = list(dict.fromkeys(invent_sentences(rng.randint(2, 5)) + boilerplate))
            salary, posted = rng.randrange(30, 120) * 1000, draw_date(rng, 2024)
            advert = Advert(job, employer, town, salary, posted, sentences)
            yield advert
            if rng.random() < 0.2:
                grade = rng.choice(["Senior {}", "Lead {}", "{} II"])
                yield replace(advert, title=grade.format(job), salary=salary + 15_000)
            if rng.random() < 0.2:
                yield replace(advert, town=country.pick_town())
