"""Where analysis had to guess, it names the other answer and an example that picks it."""

from datetime import UTC, datetime

from support.catalogue import ARTISTS, cards, page, titles

from gleanery.core.values.context import Context
from gleanery.extract.examples.lists import ExampleSearch
from gleanery.extract.examples.runners_up import find_runners_up
from gleanery.extract.listing.analysis import analyse_page
from gleanery.extract.listing.extraction import extract
from gleanery.html.document import Document

TALKS = [f"On {title.lower()}" for title in titles(8, 20)]
BANDS = ["Low Tide Choir", "The Gaslamps", "Marrow and Pine", "Velvet Anchor", "Nine Ferries"]
RECORDS = ["Salt and Signal", "After the Flood", "Paper Moons", "Winter Radio", "Slow Lightning"]


def analyse(body):
    document = Document(page(body), "https://example.org/list")
    context = Context(document.culture, datetime(2025, 6, 1, tzinfo=UTC))
    analysis = analyse_page(document, context)
    return analysis, context, find_runners_up(analysis, context)


def titles_by_example(analysis, context, example):
    name, value = example.split("=", 1)
    search = ExampleSearch(analysis.document, {name: value}, context)
    plan = search.choose_list(analysis.plan)
    field = search.choose_columns(plan)[name].field
    return [row.cells[field.name] for row in extract(analysis.document, plan)]


def talks(names):
    entries = (
        f'<li class="talk"><h3><a href="/talks/{n}">{name}</a></h3><p class="speaker">'
        f'{ARTISTS[n % 4]}</p><p class="fee">${n + 101}.00</p>'
        f'<p class="day">2025-03-1{n}</p></li>'
        for n, name in enumerate(names)
    )
    return f"<ol>{''.join(entries)}</ol>"


def test_second_list_as_likely_as_the_first_is_named_with_an_example_that_picks_it():
    analysis, context, (other,) = analyse(f"<div>{cards(1, 8)}</div>{talks(TALKS)}")
    taken = [row.cells["title"] for row in analysis.rows]
    picked = titles_by_example(analysis, context, other.example)
    assert other.judgement == "list"
    assert sorted([taken, picked]) == sorted([titles(8), TALKS])
    assert other.description.startswith(f"8 items, such as {picked[0]!r}")


def test_second_title_as_likely_as_the_first_is_named_with_an_example_that_picks_it():
    entries = (
        f'<li><span class="one">{band}</span> <span class="two">{record}</span></li>'
        for band, record in zip(BANDS, RECORDS, strict=True)
    )
    analysis, context, (other,) = analyse(f"<ul>{''.join(entries)}</ul>")
    assert [row.cells["title"] for row in analysis.rows] == BANDS
    assert (other.judgement, other.example) == ("title", "title=Salt and Signal")
    assert other.description == "the column two, such as 'Salt and Signal' and 'After the Flood'"
    assert titles_by_example(analysis, context, other.example) == RECORDS


def test_clear_choice_has_no_runner_up():
    assert analyse(f"<div>{cards(1, 20)}</div><aside>{talks(TALKS[:4])}</aside>")[2] == []


def test_same_items_in_a_second_layout_are_no_runner_up():
    assert analyse(f"<div>{cards(1, 8)}</div>{talks(titles(8))}")[2] == []
