"""What speaks against a match in names, addresses and other short texts."""

import numpy as np
import pytest

import gleanery
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.model_numbers import ModelComparer
from gleanery.matching.compare.names import NameComparer
from gleanery.matching.compare.places import AddressComparer, parse_address, spell_out
from gleanery.matching.compare.texts import TextComparer


def shown(kind, one, other, among=()):
    """The signals that two values of one kind of column give, by their keys."""
    values = [one, other, *among]
    records = [{"name": f"row {chr(97 + n) * 3}"} for n in range(len(values))]
    table = Table(records)
    role = "label" if kind in ("person", "name") else "detail"
    column = Column("field", kind, role, [(value,) if value else () for value in values])
    pair = np.array([0]), np.array([1])
    if role == "label":
        signals = NameComparer(table, column).compare(*pair).signals
        signals += ModelComparer(table, column).compare(*pair)
    else:
        comparer = (AddressComparer if kind == "address" else TextComparer)(table, column)
        signals = [signal.about(column, 1) for signal in comparer.compare(*pair)]
    return {signal.key: signal for signal in signals if signal.values[0] > 0.1}


def objections(*args):
    return {signal.reason for signal in shown(*args).values() if signal.weight < 0} - {""}


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("Walter Okafor", "Judith Okafor", "different first name"),
        ("Mark Ellis", "Mary Ellis", "different first name"),
        ("Daniel Roy", "Danielle Roy", "different first name"),
        ("Rossi, Mario", "Maria Rossi", "different first name"),
        ("OKAFOR PAUL", "OKAFOR PAULA", "different first name"),
        ("Mary J. Smith", "John Smith", "different first name"),
        ("K. Smith", "John Smith", "different first name"),
        ("Tendai Moyo", "Rufaro Moyo", "different first name"),
        ("Иван Петров", "Сергей Петров", "different first name"),
        ("Jürgen van der Berg", "Anke van der Berg", "different first name"),
        ("王伟", "王芳", "different first name"),
        ("Mr J. Smith", "Mrs J. Smith", "a man and a woman"),
        ("Mrs John Smith", "John Smith", "a man and a woman"),
        ("Sr. J. García", "Sra. J. García", "a man and a woman"),
        ("John Smith Jr.", "Smith, John, Sr.", "junior and senior"),
        ("John Smith Jr.", "John Smith III", "junior and senior"),
        ("John A. Smith", "John B. Smith", "different middle name"),
        ("Judith Okafor", "Judith Brandt", "different family name"),
    ],
)
def test_two_people_are_told_apart(one, other, reason):
    assert reason in objections("person", one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Bill Okafor", "William Okafor"),
        ("Bill Okafor", "W. Okafor"),
        ("Bill Okafor", "Wiliam Okafor"),
        ("J. Okafor", "John Okafor"),
        ("Jhon Okafor", "John Okafor"),
        ("Th0mas Okafor", "Thomas Okafor"),
        ("Steven Hale", "Stephen Hale"),
        ("Phillip Hale", "Philip Hale"),
        ("Pepe García", "José García"),
        ("J. Robert Hale", "Robert Hale"),
        ("Mary Ann Hale", "Maryann Hale"),
        ("Okafor Walter", "Walter Okafor"),
        ("Smith JA", "John A. Smith"),
        ("Dr. Walter Okafor, PhD", "Mr Okafor"),
        ("John A. Smith", "Smith, John Albert"),
        ("Mr and Mrs J. Smith", "John Smith"),
        ("Judith Okafor-Brandt", "Judith Okafor"),
    ],
)
def test_forms_of_one_name_raise_no_objection(one, other):
    assert not objections("person", one, other)


def test_another_first_name_is_a_clash():
    assert shown("person", "John Okafor", "Jane Okafor")["label given differs"].force == "clash"


def test_a_first_name_that_is_frequent_in_the_table_is_no_slip():
    others = [f"{first} {last}" for first in ("Tendai", "Tendau") for last in ("Dube", "Zulu")]
    assert not objections("person", "Tendai Moyo", "Tendau Moyo")
    assert objections("person", "Tendai Moyo", "Tendau Moyo", others) == {"different first name"}


def test_a_table_that_puts_family_names_first_is_read_so():
    others = ["Dube Walter", "Zulu Judith", "Banda Peter"]
    assert "label family differs" in shown("person", "Moyo Tendai", "Moyo Rufaro")
    assert objections("person", "Moyo Tendai", "Moyo Rufaro", others) == {"different first name"}


def test_people_among_firms_are_told_apart():
    assert "label given differs" in shown("name", "Daniel Roy", "Danielle Roy")


@pytest.mark.parametrize(
    ("one", "other", "key"),
    [
        ("Nova stick 16 GB", "Nova stick 32GB", "label size differs"),
        ("Nova 16GB RAM 256GB", "Nova 16GB RAM 512 Go", "label size differs"),
        ("Olive oil 500 ml", "Olive oil 1 l", "label size differs"),
        ("Cola 12-pack", "Cola, pack of 6", "label size differs"),
        ("Cola 6x330ml", "Cola 24 x 330 ml", "label size differs"),
        ('Vista TV 55"', "Vista TV 65 inch", "label size differs"),
        ("Oxford shirt XL", "Oxford shirt M", "label size differs"),
        ("Oxford shirt - S - Blue", "Oxford shirt - L - Blue", "label size differs"),
        ("Trail boot size 9", "Trail boot size 9.5", "label size differs"),
        ("Kettle, black", "Kettle weiß", "label colour differs"),
        ("Rocky II", "Rocky", "label edition in one"),
        ("Rocky II", "Rocky 3", "label edition differs"),
        ("Collected Poems vol. 2", "Collected Poems, Volume III", "label edition differs"),
        ("Calculus, 3rd ed.", "Calculus (Second Edition)", "label edition differs"),
        ("Ledger v8.0", "Ledger version 8.1", "label edition differs"),
        ("Harbour S02E03", "Harbour season 3 episode 2", "label edition differs"),
        ("Lumo 5D Mark III", "Lumo 5D MkII", "label edition differs"),
        ("Tax Guide 2019", "Tax Guide 2020", "label year differs"),
        ("Slow River (Live)", "Slow River", "label version in one"),
        ("Slow River (Live)", "Slow River - Remix", "label version differs"),
        ("Nova 12 Pro", "Nova 12", "label tier in one"),
        ("Nova 12 Pro", "Nova 12", "label tier is all"),
        ("Weir Art Museum", "Weir Asian Art Museum", "label sole word inside"),
        ("Nova S21+", "Nova S21", "label tier in one"),
        ("Case for Nova 12", "Nova 12", "label for the other"),
        ("Nova 12 charger", "Nova 12", "label accessory in one"),
        ("Recorder H2", "Recorder H5", "model code differs"),
        ("lumo dsc w 55", "Lumo DSC-W70", "model code differs"),
        ("Lumo D300", "Lumo D3000", "model code differs"),
        ("Lumo A100", "Lumo D100", "model prefix differs"),
        ("Router 4500", "Router 4500X", "model suffix in one"),
        ("Router 4500S", "Router 4500X", "model suffix differs"),
        ("Weir Art Museum", "Weir Asian Art Museum", "label word inside"),
        ("University of Weir", "Weir State University", "label word inside"),
        ("Weir Museum", "Weir Museum (Leeds)", "label word bracketed"),
        ("Weir Museum", "Weir Museum, Leeds", "label word trailing"),
        ("Weir Museum", "Abbey Museum", "label first words differ"),
        ("Weir North Clinic", "Weir South Clinic", "label opposite differs"),
        ("Men's trail boot", "Women's trail boot", "label opposite differs"),
        ("Lecture Hall A", "Lecture Hall B", "label letter differs"),
    ],
)
def test_variants_are_told_apart(one, other, key):
    assert key in shown("name", one, other)
    assert key in shown("name", other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Nova drive 1 TB", "Nova drive 1000GB"),
        ("Nova drive 1TB", "Nova drive 1,024 GB"),
        ("Olive oil 0,5 l", "Olive oil 500ml"),
        ('Vista TV 55"', "Vista TV 140 cm"),
        ("Oxford shirt X-Large", "Oxford shirt XL"),
        ("Kettle, black", "Kettle schwarz"),
        ("Rocky Part II", "Rocky 2"),
        ("Calculus, 1st ed.", "Calculus"),
        ("Ledger v8.0", "Ledger version 8"),
        ("Nova S21+", "Nova S21 Plus"),
        ("Nova 12 (with charger)", "Nova 12"),
        ("lumo dsc w 55", "Lumo DSCW55"),
        ("Lumo SD3500 IS", "Lumo SD3500IS"),
    ],
)
def test_one_variant_in_other_words_raises_no_objection(one, other):
    assert not objections("name", one, other)


def test_a_size_that_lost_its_decimal_point_agrees():
    assert "label size agrees" in shown("name", "lumo camera 20 2 mp", "Lumo camera 20.2MP")


def test_a_model_is_not_within_a_longer_number():
    assert "model within" not in shown("name", "Lumo D300", "Lumo D3000")
    assert "model within" in shown("name", "Lumo KX-410B", "Lumo kx 410 b")


def test_a_word_that_is_frequent_in_the_table_is_no_slip():
    others = [f"{town} {sort}" for town in ("Bolton", "Boston") for sort in ("Inn", "Zoo", "Spa")]
    assert "label lookalike" not in shown("name", "Bolton Library", "Boston Library")
    assert "label lookalike" in shown("name", "Bolton Library", "Boston Library", others)


@pytest.mark.parametrize(
    ("text", "street", "house", "unit"),
    [
        ("12 N. Main St., Apt 4B, Dayton, OH 45402", "main", 12, "4b"),
        ("St. George Street, 89", "george", 89, ""),
        ("Hauptstraße 12a, 10115 Berlin", "haupt", 12, "a"),
        ("10115 Berlin, Hauptstr. 12", "haupt", 12, ""),
        ("8, rue de la Paix, 75002 Paris", "paix", 8, ""),
        ("Calle Mayor, nº 5, Madrid", "mayor", 5, ""),
        ("3/12 Smith Rd Carlton VIC 3053", "smith", 12, "3"),
        ("Flat 2, Rose House, 7 Mill Lane, Leeds LS1 4AB", "mill", 7, "2"),
        ("34 E. 61st St. between Park and Madison", "61", 34, ""),
        ("240 Avenue Road", "avenue", 240, ""),
        ("P.O. Box 118", "box", 118, ""),
        ("?!", "", -1, ""),
    ],
)
def test_an_address_is_read_in_any_order(text, street, house, unit):
    found = parse_address(spell_out(text))
    assert (found.street, found.first, found.unit) == (street, house, unit)


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("12 Main St", "14 Main Street", "another house number"),
        ("12 Main St, Dayton OH 45402", "12 Elm St, Dayton OH 45402", "another street"),
        ("12 Queen St W", "Queen Street East, 12", "another street"),
        ("34 E 61st St", "34 E 62nd St", "another street"),
        ("12 Main St Apt 4", "12 Main St #5", "another flat or unit"),
        ("12 Main St, Dayton", "12 Main St, Akron", "partly different field"),
    ],
)
def test_two_addresses_are_told_apart(one, other, reason):
    assert reason in objections("address", one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("12 N Main St", "North Main Street, 12"),
        ("Hauptstraße 12", "Haupt Str. 12, Berlin"),
        ("12 Burdett Cres", "12 Burdtet Crescent"),
        ("531 Queen St W", "Queen Street West, 529-531"),
        ("604 Highland Sreet", "604 Highlend St"),
        ("55 St. Clair West", "Saint Clair Avenue West, 55"),
        ("600 Fifth Ave.", "600 5th Avenue"),
        ("790 Bay St., at College St.", "790 Bay Street"),
        ("Unit 3, 12 Smith Rd", "3/12 Smith Road"),
    ],
)
def test_one_address_in_other_words_raises_no_objection(one, other):
    assert not objections("address", one, other)
    assert "field same house" in shown("address", one, other)


@pytest.mark.parametrize(
    ("one", "other", "key"),
    [
        ("Leeds", "Oporto", "field unrelated"),
        ("VLDB J.", "VLDB Journal", "field respelt"),
        ("NY", "New York", "field agrees"),
        ("1 TB", "1000 GB", "field agrees"),
        ("Schwarz", "Black", "field agrees"),
        ("jazz; folk; blues", "Blues | Soul", "field shares items"),
        ("bottle, 500 ml", "bottle, 1 l", "field other size"),
        ("fits H2", "fits H5", "field other model"),
    ],
)
def test_other_texts_are_compared_by_what_they_say(one, other, key):
    assert key in shown("text", one, other)


def test_a_value_that_is_frequent_in_the_table_is_no_slip():
    assert not objections("text", "Austria", "Austira")
    assert objections("text", "Austria", "Australia", ["Austria", "Australia"] * 3)


@pytest.mark.parametrize("kind", ["person", "name", "address", "text"])
def test_a_missing_value_raises_no_objection(kind):
    assert not objections(kind, "Mrs Mary Hale Pro II, 12 Main St, 16 GB", "")


@pytest.mark.parametrize("kind", ["person", "name", "address", "text"])
@pytest.mark.parametrize("text", ["9" * 1500, "0 ml 0x0 cm", "Mr", ", ,", "² ٣ ① #", "1.2.3.4 in"])
def test_odd_values_agree_with_themselves(kind, text):
    assert not objections(kind, text, text)


@pytest.mark.parametrize("partner", ["Judith A. Okafor", "Mrs W. Okafor", "Walter K. Okafor"])
def test_a_household_that_shares_all_else_stays_apart(partner):
    home = {"address": "12 Main St", "phone": "555-201-3344", "email": "okafors@example.org"}
    names = ["Walter A. Okafor", partner, "Okafor, Walter A."]
    walter, other, again = gleanery.dedupe([{"name": name} | home for name in names])
    assert walter == again != other
