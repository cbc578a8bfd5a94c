import json
from datetime import date

import pytest
from spellchecker import SpellChecker

from gleanery import read_entities
from gleanery.core.entities.found import DOUBTFUL
from gleanery.core.entities.types import preset_types
from gleanery.extract.entities.artists.billing import split_billing
from gleanery.extract.entities.artists.dictionary import count_word
from gleanery.extract.entities.drafts import Draft, build_entities
from gleanery.extract.entities.page import TextPage
from gleanery.html.document import Document


def read(title, body, url="https://kelder.example/programme"):
    html = f"<html lang=en><title>{title}</title><body>{body}</body></html>"
    return read_entities(html, url, fetched_at="2027-02-20")


def names(found):
    return [artist["name"] for artist in found["artists"]]


def concerts(*cards):
    """Each card is a title, and perhaps further lines."""
    body = "".join(
        f"<article><h3>{title}</h3>{more}<p>{day} March 2027, doors 19:00, show 20:00</p></article>"
        for day, (title, _, more) in enumerate((card.partition("\n") for card in cards), 4)
    )
    return read("Concerts | Kelder", f"<h1>Upcoming concerts</h1>{body}")


@pytest.mark.parametrize(
    ("billing", "expected"),
    [
        ("Ada Reyl b2b Kiln (UK) + support", ["Ada Reyl", "Kiln"]),
        ("Salt & Iron", ["Salt & Iron"]),
        ("Ada Reyl & the Tides", ["Ada Reyl & the Tides"]),
        ("Ada Reyl & Dev Malhotra", ["Ada Reyl", "Dev Malhotra"]),
        ("Kiln, Marl, and Loam", ["Kiln", "Marl", "Loam"]),
        ("Omar Diallo, Jr. / Kiln live", ["Omar Diallo, Jr.", "Kiln"]),
        ("Pia Holm (piano, voice), Ilse Varga, cello", ["Pia Holm", "Ilse Varga"]),
        ("Estate of Ada Reyl", ["Ada Reyl"]),
    ],
)
def test_a_billing_is_cut_into_its_names(billing, expected):
    assert [one.name for one in split_billing(billing) if one.name != "support"] == expected


def test_titles_give_their_acts_and_each_event_its_participants():
    found = concerts(
        "Late Series: Ada Reyl, Dev Malhotra",
        "Earthquake Fundraiser",
        "Pia Holm: Songs for Winter",
        "Winter Night with Ilse Varga & Omar Diallo",
        "Kiln + support\n<p>Support: Loam Choir</p>",
    )
    billed = [["Ada Reyl", "Dev Malhotra"], [], ["Pia Holm"], ["Ilse Varga", "Omar Diallo"]]
    billed += [["Kiln", "Loam Choir"]]
    assert [event["participants"] or [] for event in found["events"]] == billed
    assert sorted(names(found)) == sorted(name for some in billed for name in some)


def test_a_line_up_is_read_from_its_lines_up_to_the_next_label():
    acts = "<p>Line-up:</p><p>Vorn (live)<br>Ada Reyl b2b Marl<br>DJ Loam</p>"
    body = f"<h1>Undertow</h1><p>Sat 6 March 2027, 23:00</p>{acts}<p>Photo: Pia Holm</p>"
    assert names(read("Undertow | Kelder", body)) == ["Vorn", "Ada Reyl", "Marl", "DJ Loam"]


def test_a_cast_counts_but_not_the_author_or_the_director():
    credits = "<p>Written by Omar Diallo</p><p>Director: Pia Holm</p>"
    cast = "<p>Cast: Ada Reyl, Dev Malhotra and Ilse Varga</p>"
    body = f"<h1>Low Water</h1><p>6 March 2027, 19:30</p><p>A new play</p>{credits}{cast}"
    assert names(read("Low Water | Kelder", body)) == ["Ada Reyl", "Dev Malhotra", "Ilse Varga"]


def test_a_group_show_counts_but_not_the_people_of_a_biography():
    show = "The exhibition has works by Ada Reyl, Bo van Dijk and Céline Okoro, all made of salt."
    life = "Reyl has exhibited with Omar Diallo, Pia Holm, Ilse Varga, and Dev Malhotra."
    body = f"<h1>Tidelines</h1><p>4 March – 2 May 2027</p><p>{show}</p><p>{life}</p>"
    found = read("Tidelines | Weir Gallery", body, "https://weir.example/exhibitions/tidelines")
    assert names(found) == ["Ada Reyl", "Bo van Dijk", "Céline Okoro"]


def test_a_site_has_its_owner_if_she_is_an_artist():
    def owner(menu, text):
        links = " ".join(f"<a href=/{entry}>{entry}</a>" for entry in menu)
        body = f"<nav>{links}</nav><p>{text}</p><footer>© 2027 Ada Reyl</footer>"
        return names(read("Ada Reyl", body, "https://adareyl.example/"))

    assert owner(["Works", "CV"], "Paintings, drawings and exhibitions") == ["Ada Reyl"]
    assert owner(["Services", "Team"], "Tax advice for small firms") == []
    assert owner(["Artists", "Visit"], "Paintings, drawings and exhibitions") == []


def test_a_speaker_takes_part_in_an_event_without_being_an_artist():
    body = "<h1>Tides Explained</h1><p>6 March 2027, 14:00</p><p>Speaker: Omar Diallo</p>"
    found = read("Tides Explained | Events", body, "https://kelder.example/events/tides")
    assert (found["events"][0]["participants"], names(found)) == (["Omar Diallo"], [])


def test_markup_is_believed_unless_it_gives_an_occasion_as_the_performer():
    def performer(title, name):
        event = {"@type": "Event", "name": title, "startDate": "2027-03-04T20:00"}
        event["performer"] = {"@type": "PerformingGroup", "name": name}
        return read(title, f"<script type=application/ld+json>{json.dumps(event)}</script>")

    (artist,) = performer("Spring Concert", "Wet Paint")["artists"]
    assert (artist["name"], artist["method"], artist["flags"]) == ("Wet Paint", "json-ld", [])
    assert artist["confidence"] >= 0.9
    found = performer("Quiz Night", "Quiz Night")
    assert (names(found), found["events"][0]["participants"]) == ([], None)


@pytest.mark.parametrize("type_name", ["artists", "galleries", "events"])
def test_only_an_entity_of_low_confidence_is_flagged(type_name):
    page = TextPage(
        Document("<p>Kiln, Marl, Loam</p>", "https://kelder.example"), date(2027, 2, 20)
    )
    readings = [("Kiln", 0.69), ("Marl", 0.7), ("Loam", 0.5), ("Loam", 0.9)]
    drafts = [Draft((), {"name": name}, "page", confidence, name) for name, confidence in readings]
    found = build_entities(page, preset_types()[type_name], drafts, None)
    assert [(one.confidence, one.flags) for one in found] == [
        (0.69, (DOUBTFUL,)),
        (0.7, ()),
        (0.9, ()),
    ]


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_dictionary_is_searched_as_the_spell_checker_reads_it(language):
    counts = SpellChecker(language).word_frequency.dictionary
    words = sorted(counts)
    for word in (*words[::5_000], words[-1], "", "zzzzz", "reylx"):
        assert count_word(word, language) == counts.get(word, 0)
