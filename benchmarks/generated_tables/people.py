"""Lists of people, where relatives and colleagues share most of a row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from random import Random

from .formats import draw_date
from .noise import Noise, draw_digits, slugify
from .places import Address, Country
from .table import LabelledTable, Layout, Row, build_table, choose_columns


@dataclass(frozen=True)
class Person:
    given: list[str]
    middle: str
    family: str
    sex: str
    born: date
    home: Address
    phone: str
    mobile: str
    email: str
    employer: str
    job: str
    suffix: str = ""
    # An initial would not say which member of the household or office is meant.
    has_company: bool = False


def generate_households(rng: Random, size: int) -> LabelledTable:
    """Contacts, donors or voters."""
    country = Country(rng)
    names = rng.choice([["person"], ["given", "family"], ["family", "given"]])
    address = country.choose_address_columns()
    birth = rng.choice([[], [], ["born"], ["born"], ["birth_year"]])
    contact = choose_columns(rng, email=0.6, phone=0.6, mobile=0.2)
    if contact and rng.random() < 0.25:
        address = choose_columns(rng, town=0.5)
        keys, contact = contact[:1], contact[1:]
    else:
        keys, address = address[:1], address[1:]
        if contact and rng.random() < 0.4:
            keys.append(contact.pop(0))
    extra = choose_columns(rng, employer=0.3, job=0.2, sex=0.2, amount=0.15)
    if country.language == "en":
        extra += choose_columns(rng, salutation=0.15, middle=0.2 * (len(names) - 1))
    layout = Layout(names, keys + birth, address + contact + extra)
    # One detail never goes stale, so that a person can always be known again.
    anchor = "born" if birth == ["born"] and rng.random() < 0.5 else rng.choice(keys)
    unknown_births = rng.choice([0, 0.1, 0.3]) if anchor != "born" else 0
    surname_first, middle_initials = rng.random() < 0.2, rng.random() < 0.25

    def write(person: Person, noise: Noise) -> Row:
        person = _make_stale(country, person, noise, anchor)
        given = person.given[0]
        if noise.happens(0.35):
            given = rng.choice(person.given)
        elif not person.has_company and noise.happens(0.12):
            given = given[0] + rng.choice(["", "."])
        given = noise.mistype(given, 0.1)
        family = f"{noise.respell(person.family)} {person.suffix}".strip()
        middle = "" if noise.happens(0.3) else person.middle
        if middle and "middle" not in extra and middle_initials != noise.happens(0.15):
            given += f" {middle[0]}" + rng.choice(["", "."])
        inverted = surname_first != noise.happens(0.15)
        full = f"{family}, {given}" if inverted else f"{given} {family}"
        if noise.happens(0.03):
            given, family = family, given
        born = person.born
        if born.day <= 12 and noise.happens(0.08):
            born = born.replace(month=born.day, day=born.month)
        birth_known = person.has_company or rng.random() >= unknown_births
        return country.write_address(person.home, noise) | {
            "person": full,
            "given": given,
            "middle": middle[:1] if noise.happens(0.4) else middle,
            "family": family,
            "sex": person.sex,
            "salutation": "Mr" if person.sex == "M" else rng.choice(["Ms", "Mrs"]),
            "born": str(born) if birth_known else "",
            "birth_year": str(born.year) if birth_known else "",
            "phone": noise.mistype_digits(person.phone),
            "mobile": person.mobile,
            "email": noise.mistype(person.email, 0.04),
            "employer": noise.respell(person.employer),
            "job": noise.abbreviate(person.job),
            "amount": f"{rng.choice([10, 20, 25, 25, 50, 50, 100, 100, 250, 1000])}.00",
        }

    people = _invent_people(country, has_birth=bool(birth), at_work="employer" in extra)
    return build_table(country.words, size, people, write, layout)


def _make_stale(country: Country, person: Person, noise: Noise, anchor: str) -> Person:
    """The person with another phone, e-mail or home, unless that is the `anchor` column."""
    change = noise.rng.choice(["phone", "email", "home"])
    kept = "home" if anchor in ("street", "road", "address") else anchor
    if change == kept or not noise.happens(0.35):
        return person
    if change == "phone":
        return replace(person, phone=country.invent_phone(person.home.town))
    if change == "email":
        return replace(person, email=_invent_email(country, person.given[-1], person.family))
    return replace(person, home=country.invent_address(noise.rng.choice([person.home.town, None])))


def _invent_email(country: Country, given: str, family: str, domain: str = "") -> str:
    rng, first, last = country.rng, slugify(given), slugify(family)
    if domain:
        return f"{first}.{last}@{domain}"
    user = rng.choice([f"{first}.{last}", first[0] + last, first + last, f"{last}_{first[:3]}"])
    number = rng.choice(["", draw_digits(rng, 2)])
    return f"{user}{number}@{country.words.pick('mail', flatness=1)}"


def _invent_person(country: Country, family: str = "", sex: str = "", year: int = 0) -> Person:
    rng, words = country.rng, country.words
    sex = sex or rng.choice("MF")
    given, home = words.pick_given_names(sex), country.invent_address()
    if not family:
        family = words.pick_surname()
        if country.language == "es" or rng.random() < 0.04:
            family += (" " if country.language == "es" else "-") + words.pick_surname()
    return Person(
        given=given,
        middle=words.pick_given_names(sex)[0] if rng.random() < 0.6 else "",
        family=family,
        sex=sex,
        born=draw_date(rng, year or rng.randint(1940, 2002)),
        home=home,
        phone=country.invent_phone(home.town),
        mobile=draw_digits(rng, 10),
        email=_invent_email(country, given[0], family),
        employer=words.pick_company(),
        job=words.pick("job"),
    )


def _invent_people(country: Country, has_birth: bool, at_work: bool) -> Iterator[Person]:
    rng = country.rng
    together = rng.choice([0.03, 0.15, 0.3, 0.5, 0.8])
    while True:
        head = _invent_person(country)
        if rng.random() >= together:
            yield head
        elif at_work and rng.random() < 0.6:
            yield from _invent_colleagues(country, head)
        else:
            yield from _invent_household(country, head, has_birth)
        if rng.random() < together / 10:  # An unrelated namesake.
            other = _invent_person(country, head.family, head.sex)
            email = _invent_email(country, head.given[0], head.family)
            yield replace(other, given=head.given, email=email)


def _invent_colleagues(country: Country, head: Person) -> Iterator[Person]:
    rng, domain = country.rng, country.invent_domain(head.employer)
    direct_lines = rng.random() < 0.4
    for _ in range(rng.choice([2, 2, 3, 5, 12])):
        person = _invent_person(country)
        yield replace(
            person,
            home=head.home,
            employer=head.employer,
            phone=head.phone[:-2] + draw_digits(rng, 2) if direct_lines else head.phone,
            email=_invent_email(country, person.given[0], person.family, domain),
            has_company=True,
        )


def _invent_household(country: Country, head: Person, has_birth: bool) -> Iterator[Person]:
    rng, year = country.rng, head.born.year
    kinds = {"partner": 10, "child": 4, "twin": 1, "flatmate": 3, "junior": 1}
    members = rng.choices(list(kinds), list(kinds.values()), k=rng.choice([1, 1, 1, 2, 3]))
    can_suffix = country.language == "en" and head.sex == "M"
    has_junior = "junior" in members and (has_birth or can_suffix)
    suffixed = has_junior and can_suffix and (not has_birth or rng.random() < 0.5)
    yield replace(head, has_company=True, suffix=rng.choice(["Sr", "Sr.", ""]) * suffixed)
    taken = set(head.given)
    for kind in dict.fromkeys(members):
        family = "" if kind == "flatmate" or rng.random() < 0.15 else head.family
        sex = {"M": "F", "F": "M"}[head.sex] if kind == "partner" and rng.random() < 0.9 else ""
        gap = rng.randint(22, 34) if kind in ("child", "junior") else rng.randint(-4, 4)
        person = _invent_person(country, family, sex, min(year + gap, 2020))
        if taken & set(person.given):
            continue
        taken.update(person.given)
        if kind == "twin":
            person = replace(person, born=head.born)
        elif kind == "junior" and has_junior:
            email = _invent_email(country, head.given[-1], head.family)
            person = replace(person, given=head.given, family=head.family, sex=head.sex)
            person = replace(person, email=email, suffix=rng.choice(["Jr", "Jr."]) * suffixed)
        elif kind == "partner" and rng.random() < 0.15:
            person = replace(person, email=head.email)
        phone = head.phone if rng.random() < 0.7 else country.invent_phone(head.home.town)
        yield replace(person, home=head.home, phone=phone, has_company=True)
