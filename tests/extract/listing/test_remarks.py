"""Badges, counts and bylines, which stand close to a field and are not it."""

import pytest
from support.catalogue import page, titles, work

from gleanery import read_listing

NUMBERS = range(1, 9)


def read(content):
    cards = "".join(f'<li class="card">{content(n, work(n)["title"])}</li>' for n in NUMBERS)
    return read_listing(page(f"<ul>{cards}</ul>"), "https://example.org/list").items


def heading(n, text):
    return f'<h3><a href="/works/{n}">{text}</a></h3><span class="price">${n}0</span>'


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize(
    "badged",
    [
        '<span class="kq highlight">Just listed</span><!-- -->{}',
        '<span class="kq">Sponsored</span> {}',
        "<span>Neu</span>{}",
        "{}<b>SOLD</b>",
    ],
)
def test_badge_is_no_part_of_the_title(badged):
    rows = read(lambda n, title: heading(n, title if n % 3 else badged.format(title)))
    assert column(rows, "title") == titles(8)


@pytest.mark.parametrize(
    ("marked", "plain"), [("<b>New</b> {}", "New {}"), ("<b>New</b>port {}", "Newport {}")]
)
def test_highlighted_word_stays_in_the_title(marked, plain):
    rows = read(lambda n, title: heading(n, marked.format(title)))
    assert column(rows, "title") == list(map(plain.format, titles(8)))


@pytest.mark.parametrize("count", ["{} Reviews", "({})"])
def test_number_of_reviews_is_not_the_rating(count):
    rows = read(lambda n, t: f'{heading(n, t)}<div class="rating">{count.format(17 * n)}</div>')
    assert column(rows, "reviews") == [17 * n for n in NUMBERS]
    assert "rating" not in rows[0]


def test_linked_count_of_reviews_is_neither_title_nor_link():
    rows = read(
        lambda n, title: (
            f'<a href="/w/{n}"><img src="/{n}.jpg"></a><div>{title}</div>'
            f'<a href="/w/{n}#all_reviews"><div>({n},204 verified reader reviews)</div></a>'
        )
    )
    assert column(rows, "title") == titles(8)
    assert rows[0]["link"] == "https://example.org/w/1"


def test_words_before_an_author_are_not_the_author_though_they_vary():
    def content(n, title):
        words = "Started by" if n % 2 else "Last reply by"
        name = f'<a href="/u/{n}">{work(n)["artist"]}</a>'
        return f'{heading(n, title)}<p class="author">{words} {name}</p>'

    assert column(read(content), "author") == [work(n)["artist"] for n in NUMBERS]
