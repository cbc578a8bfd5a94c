"""Names that differ by a word are two things, unless it is a slip or other fields tie them."""

from random import Random

import pytest

from benchmarks.generated_tables import FAMILIES
from benchmarks.pairwise import count_pairs
from gleanery import dedupe
from gleanery.matching.clustering import Confidence
from gleanery.matching.dictionaries import LANGUAGES, are_words
from gleanery.matching.matcher import Matcher

OTHERS = ["Benzene", "Copper wire", "Oslo", "Granite worktop", "Harp", "Yellow kayak"]


def table(header, *rows):
    return [dict(zip(header.split("|"), row.split("|"), strict=True)) for row in rows]


def are_joined(one, other, column="name"):
    found = dedupe(table(column, one, other, *OTHERS))
    return found[0] == found[1]


def doubtful_pairs(rows):
    matcher = Matcher(rows)
    found = Confidence(matcher.clusters(), matcher.pairs(0.02), {}).doubtful_pairs()
    return [(pair.a, pair.b) for pair in found]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Fast R-CNN", "Faster R-CNN"),
        ("Alien", "Aliens"),
        ("The Long Night", "The Long Night Rises"),
        ("Night Runner", "Night Runner 2049"),
        ("Night Runner", "Night Runner: Homecoming"),
        ("Housing Act", "Housing (Scotland) Act"),
    ],
)
def test_a_title_with_another_word_is_another_work(one, other):
    assert not are_joined(one, other, "title")


PAPERS = [
    ("Supervised learning of tide tables", "Unsupervised learning of tide tables"),
    ("Mixing in shear layers. Part I: Theory", "Mixing in shear layers. Part II: Experiments"),
    ("Salt and root growth in winter wheat", "Erratum to: Salt and root growth in winter wheat"),
    (
        "Clay membranes for the desalting of water",
        "Clay membranes for the desalting of water: Reply",
    ),
    ("Effects of nitrogen on leaf fall in old oaks", "Effects of drought on leaf fall in old oaks"),
]


@pytest.mark.parametrize("repeated", [0, 80])
def test_papers_of_one_author_and_year_are_told_apart_by_a_word(repeated):
    chance = Random(1)

    def word():
        return "".join(chance.choice("bdfgklmnprst") + chance.choice("aeiou") for _ in range(4))

    rows = [
        f"{title}|{author}|{2001 + 3 * n}"
        for n, titles in enumerate(PAPERS)
        for author in [f"{word()}, {word()}"]
        for title in titles
    ]
    for n in range(repeated):
        title, rest = " ".join(word() for _ in range(5)), f"{word()}|{1990 + n % 30}"
        rows += [f"{title}|{rest}", f"{title.title()}.|{rest}"]
    found = dedupe(table("title|authors|year", *rows))
    assert found == [*range(10), *(10 + n // 2 for n in range(2 * repeated))]


def test_a_subtitle_may_be_left_out_where_the_author_and_year_agree():
    rows = ["Tides|Ada Reyl|2014", "Tides: A Brief History|Reyl, Ada|2014"]
    rows += ["Middlemarch|George Eliot|1871", "Beloved|Toni Morrison|1987"]
    assert dedupe(table("title|author|year", *rows)) == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Siemens", "Siemens Healthineers"),
        ("Halden University", "Halden University Press"),
        ("University of Halden", "Halden University Hospital"),
        ("Halden University", "Halden University Art Gallery"),
        ("Universität Halden", "Universitätsklinikum Halden"),
        ("Corvane Nordisk", "Corvane Nordisk Foundation"),
        ("Corvane Motor Company", "Corvane Motor Credit Company"),
    ],
)
def test_a_part_of_an_organisation_is_left_doubtful(one, other):
    assert not are_joined(one, other)
    assert doubtful_pairs(table("name", one, other, *OTHERS)) == [(0, 1)]


def test_a_country_and_trade_do_not_tie_a_firm_to_its_subsidiary_but_a_phone_does():
    rows = table(
        "company|country|industry|phone",
        "Corvane|Sweden|Vehicles|",
        "Corvane Penta|Sweden|Vehicles|031 496 0777",
        "Harlow Plumbing|UK|Building|0113 496 0101",
        "Harlow Plumbing & Heating|UK|Building|0113 496 0101",
    )
    assert dedupe(rows) == [0, 1, 2, 2]


def test_se_among_firms_is_a_legal_form():
    names = ["Corvane", "Corvane SE", "Halden GmbH", "Brisco AG"]
    assert dedupe(table("company", *names)) == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Handtuch", "Handbuch"),
        ("Eichenweg", "Eschenweg"),
        ("Marburg", "Warburg"),
        ("Salade de moules", "Salade de poules"),
        ("Mermelada de cereza", "Mermelada de cerveza"),
        ("Torta di mele", "Torta di miele"),
        ("Kaas winkel", "Kaars winkel"),
        ("Bolo de milho", "Bolo de molho"),
        ("Prednisone", "Prednisolone"),
        ("Citalopram", "Escitalopram"),
        ("Java Developer", "JavaScript Developer"),
    ],
)
def test_words_that_look_alike_are_no_slips(one, other):
    assert not are_joined(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Schraubendreher Set", "Schraubendrher Set"),
        ("Nürnberg", "Nuernberg"),
        ("Soupe de poisson", "Soupe de poissons"),
        ("Leche entera", "Leche entrea"),
        ("Sulphuric acid", "Sulfuric acid"),
        ("Harbour Colour Lab", "Harbor Color Lab"),
        ("Corvane Pharmaceuticals", "Corvane Pharma"),
        ("Corvane Mfg", "Corvane Manufacturing"),
        ("Univ. de Halden", "Universidad de Halden"),
    ],
)
def test_slips_spellings_and_short_forms_are_one_word(one, other):
    assert are_joined(one, other)


@pytest.mark.parametrize(
    ("language", "word"),
    list(zip(LANGUAGES, "house strasse fenetre manana citta kaas coracao".split(), strict=True)),
)
def test_each_dictionary_knows_its_words_without_their_accents(language, word):
    assert are_words([word, word + "qx"], language).tolist() == [True, False]


def test_two_real_family_names_are_two_people_unless_a_contact_agrees():
    rows = table(
        "name|email|city",
        "Anna Berger||Wien",
        "Anna Burger||Wien",
        "Jonas Meier|jm@a.example|Bonn",
        "Jonas Maier|jm@a.example|Bonn",
    )
    assert dedupe(rows) == [0, 1, 2, 2]


@pytest.mark.parametrize(
    "rows",
    [
        ["Kestrel 5420 laptop|7HQ2KL3|Sales", "Kestrel 5420 laptop|9XB4TM3|Sales"],
        ["Water meter|40118273|North", "Water meter|40118274|North"],
        ["Trail Runner|41|129.00", "Trail Runner|42|129.00"],
        ["Hex bolt|M6|0.12", "Hex bolt|M8|0.12"],
    ],
)
def test_serial_numbers_and_sizes_need_no_header(rows):
    _, code, rest = rows[0].split("|")
    others = [f"{other}|{code[:-1]}{n}|{rest}" for other, n in (("Oak desk", 9), ("Harp", 0))]
    assert dedupe(table("col1|col2|col3", *rows, *others, rows[0])) == [0, 1, 2, 3, 0]


def test_an_unheaded_id_does_not_part_firms_at_one_address():
    rows = table(
        "col1|col2|col3",
        "Rowan Vets|73301|18 Park Lane",
        "Rowan Vets|29984|18 Park Ln",
        "Ashby Tyres|61877|55 Ring Road",
        "Elgin Foods|33409|2 Station Road",
    )
    assert dedupe(rows) == [0, 0, 1, 2]


def test_an_unheaded_price_does_not_part_two_offers():
    rows = ["Oak desk|129.00", "Oak desk|119.00", "Harp|899.00", "Yellow kayak|349.50"]
    assert dedupe(table("col1|col2", *rows)) == [0, 0, 1, 2]


def test_look_alikes_in_a_table_with_no_duplicate_are_not_even_doubtful():
    species = "Canis lupus,Panthera tigris,Ursus arctos,Cervus elaphus,Lynx lynx,Bos taurus"
    names = [f"{s}{sub}" for s in species.split(",") for sub in ("", " minor", " altaica")]
    rows = table("name", *names)
    assert dedupe(rows) == list(range(len(rows)))
    assert doubtful_pairs(rows) == []


@pytest.mark.parametrize("size", [8, 40, 300])
def test_the_relatives_in_tidy_lists_stay_apart_and_their_duplicates_are_found(size):
    hits = joined = true = 0
    for seed in range(6):
        made = FAMILIES["lists"](Random(f"unseen {size} {seed}"), size)
        found = dedupe(made.records)
        hits += count_pairs(zip(found, made.clusters, strict=True))
        joined, true = joined + count_pairs(found), true + count_pairs(made.clusters)
    assert hits >= 0.9 * joined
    assert hits >= 0.8 * true > 0
