from gleanery.html.document import Document
from gleanery.html.structured_data import MicrodataReader, read_json_ld


def parsed(html):
    return Document(html, "https://example.org/a")


def things(html, syntax="microdata", **options):
    document = parsed(html)
    reader = MicrodataReader(document, syntax, lambda element: element.text)
    return [thing for _, thing in reader.read(document.tree.elements, **options)]


def test_json_ld_is_read_when_its_type_has_a_charset():
    html = """<script type="application/ld+json; charset=utf-8">{"name": "A",}</script>"""
    assert read_json_ld(parsed(html)) == [{"name": "A"}]


def test_a_meta_tag_is_found_by_name_or_property_and_an_empty_one_does_not_count():
    document = parsed(
        '<meta property="og:title" content=""><meta name="OG:Title" content=" A &amp;amp; B ">'
    )
    assert document.meta("og:title") == "A & B"
    assert document.meta("og:image") == ""


def test_microdata_and_rdfa_give_things_of_one_shape():
    microdata = '<p itemscope itemtype="Person"><a itemprop="url" href="/b">Ana</a></p>'
    rdfa = '<p typeof="Person"><a property="schema:url" href="/b">Ana</a></p>'
    expected = [{"@type": "Person", "url": ["https://example.org/b"]}]
    assert things(microdata) == things(rdfa, "rdfa") == expected


def test_an_email_is_the_address_of_its_link():
    html = '<p itemscope><a itemprop="email" href="mailto:a@example.org?subject=Hi">Write</a></p>'
    assert things(html)[0]["email"] == ["a@example.org"]


def test_properties_outside_any_thing_are_the_pages():
    page = {}
    assert things('<h1 itemprop="name">Title</h1>', page=page) == []
    assert page == {"name": ["Title"]}


def test_an_event_can_be_lifted_out_of_its_list():
    html = '<ul itemscope itemtype="ItemList"><li itemprop="item" itemscope itemtype="Event">'
    assert [thing["@type"] for thing in things(html)] == ["ItemList"]
    assert [thing["@type"] for thing in things(html, lift_events=True)] == ["ItemList", "Event"]
