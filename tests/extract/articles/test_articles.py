import json

import pytest
from support.hubs import pdf

from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date
from gleanery.extract.articles import read_page_article, read_pdf_article
from gleanery.extract.content.pdf import UnreadablePdfError, read_pdf
from gleanery.html.document import Document

SUMMARY = "We counted mites in forty hives over three winters, and found fewer after each frost."
PEOPLE = ["Ines Varga", "Bo Lund"]
LINKED_DATA = {
    "@graph": [
        {"@type": "Person", "@id": "#ines", "name": "Ines Varga"},
        {
            "@type": "NewsArticle",
            "headline": "Mites in Winter",
            "author": [{"@id": "#ines"}, {"name": "Bo Lund"}],
            "datePublished": "2024-03-05T23:30:00-05:00",
            "description": SUMMARY,
        },
    ]
}


def described(article):
    return article.title, article.authors, article.date, article.kind, article.summary


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        (
            f"""<title>[1] Mites</title><meta name=citation_title content="Mites in Winter">
            <meta name=citation_author content="Varga, Ines">
            <meta name=citation_author content="Bo Lund">
            <meta name=citation_date content="2024/03/05">
            <meta name=description content="{"Site. " * 9}">
            <blockquote><span>Abstract:</span> {SUMMARY}</blockquote>""",
            "paper",
        ),
        (f"<script type=application/ld+json>{json.dumps(LINKED_DATA)}</script>", "news"),
        (
            f"""<meta property=og:title content="Mites in Winter | Hive Notes">
            <meta property=og:site_name content="Hive Notes"><meta property=og:type content=article>
            <meta name=author content="Ines Varga and Bo Lund">
            <meta name=description content="{SUMMARY}">
            <meta property=article:published_time content="2024-03-05T10:00:00Z">""",
            "blog_post",
        ),
        (
            f"""<title>Mites in Winter - Hive Notes</title><nav>{"Menu " * 30}</nav>
            <h1>Mites in Winter</h1><p>By Ines Varga and Bo Lund · March 5, 2024<p>{SUMMARY}""",
            "blog_post",
        ),
    ],
)
def test_a_page_is_described_from_its_tags_or_else_from_what_it_shows(html, kind):
    article = read_page_article(Document(html, "https://works.example/a"))
    assert described(article) == ("Mites in Winter", PEOPLE, "2024-03-05", kind, SUMMARY)


def test_what_a_page_does_not_say_is_left_empty():
    html = "<title>Apis</title><meta name=author content=admin><p>Posted 3 days ago<p>Weighs hives."
    article = read_page_article(Document(html, "https://github.com/ada/apis"))
    assert (article.authors, article.date, article.kind) == ([], None, "code")


def test_a_paper_is_described_from_its_first_page_and_not_from_the_name_of_its_file():
    lines = [(9, "Preprint"), (18, "Mites in"), (18, "Winter"), (11, "Ines Varga1, Bo Lund2*")]
    lines += [(9, "University of Tartu"), (10, "March 5, 2024"), (12, "Abstract")]
    lines += [(10, "We counted mites in forty hives over three win-"), (10, SUMMARY[46:])]
    body = pdf(
        [*lines, (12, "1 Introduction"), (10, "Bees.")], {"Title": "v3.docx", "Author": "Pc Two"}
    )
    article = read_pdf_article(read_pdf(body, 3), "https://works.example/a.pdf")
    assert described(article) == ("Mites in Winter", PEOPLE, "2024-03-05", "paper", SUMMARY)


def test_a_report_is_described_from_the_entries_of_its_file():
    info = {"Title": "Hive census", "Author": "Ines Varga; Bo Lund", "CreationDate": "D:20240305"}
    article = read_pdf_article(
        read_pdf(pdf([(20, "CENSUS"), (10, SUMMARY)], info), 3), "https://w.example/"
    )
    assert described(article) == ("Hive census", PEOPLE, "2024-03-05", "report", SUMMARY)


@pytest.mark.parametrize(
    ("body", "cause"), [(b"%PDF-1.4 junk", "cannot be read"), (pdf([]), "no text")]
)
def test_a_pdf_that_cannot_be_read_says_why(body, cause):
    with pytest.raises(UnreadablePdfError, match=cause):
        read_pdf_article(read_pdf(body, 3), "https://works.example/a.pdf")


def test_placeholders_notices_and_revisions_do_not_describe_a_work():
    html = f"""<title>Untitled Document</title><h1>Mites in Winter</h1><p>Mar 4, 2023 • Jo Ng</p>
    <p>We use cookies to {"improve " * 12}</p><p>{SUMMARY}</p>
    <time class=updated datetime=2025-01-01></time><time datetime=2023-03-04></time>"""
    article = read_page_article(Document(html, "https://a.example/mites"))
    assert described(article) == ("Mites in Winter", ["Jo Ng"], "2023-03-04", "blog_post", SUMMARY)


def test_an_organisation_is_one_author():
    name = "Centre for Ecology and Hydrology"
    page = Document(f'<meta name=author content="{name}">', "https://a.example/")
    assert read_page_article(page).authors == [name]


def test_a_venues_year_counts_before_the_day_that_the_file_was_made():
    lines = [(9, "Published as a conference paper at ICLR 2024"), (18, "Mites in Winter")]
    file = read_pdf(pdf(lines, {"CreationDate": "D:20260101"}), 3)
    assert read_pdf_article(file, "https://a.example/a.pdf").date == "2024"


def test_a_date_is_read_in_the_only_order_that_fits():
    assert (
        parse_absolute_date("03/25/2024", Culture.of_page("de", "https://a.example/"))
        == "2024-03-25"
    )


@pytest.mark.parametrize("date", ["on 5 March 2024", "March 5, 2024"])
def test_a_byline_keeps_a_surname_that_starts_like_a_month(date):
    html = f"<h1>Mites in Winter</h1><p>By Ines Martin {date}<p>{SUMMARY}"
    assert read_page_article(Document(html, "https://works.example/a")).authors == ["Ines Martin"]
