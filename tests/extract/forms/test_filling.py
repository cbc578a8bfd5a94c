from urllib.parse import parse_qsl, urlsplit

import pytest

from gleanery import UsageError
from gleanery.extract.forms.filling import find_search
from gleanery.extract.forms.submission import build_submission
from gleanery.html.document import Document

FORM = """<form action="/find?old=1"><input type="hidden" name="token" value="t">
<label for="w">Key words:</label><input id="w" name="kw"><input name="town" placeholder="Your town">
<label>Medium <select name="m"><option value="">Any<option value="7">Oil (12)
<option value="8">C++<option value="9">C</select></label>
<label><input type="checkbox" name="sold" value="1" checked> Also sold</label>
<fieldset><legend>Size</legend><label><input type="radio" name="s" value="a" checked>Small</label>
<label><input type="radio" name="s" value="b">Large</label></fieldset>
<input type="checkbox" name="c" value="r"> Red <input type="checkbox" name="c" value="g"> Green
<input name="off" value="x" disabled><button name="do" value="clear">Clear</button>
<button name="do" value="find">Search</button></form>"""
DEFAULTS = {"token": ["t"], "kw": [""], "town": [""], "m": [""], "sold": ["1"], "s": ["a"]}


def submit(html, **values):
    search = find_search(Document(html, "https://example.org/page?x=1"), values)
    return build_submission(search.form, search.entries_for(values), search.button, "utf-8")


def query_of(html, **values):
    found = {}
    for name, value in parse_qsl(urlsplit(submit(html, **values).url).query, True):
        found.setdefault(name, []).append(value)
    return found


@pytest.mark.parametrize(
    ("field", "value", "changed"),
    [
        ("kw", "a&b é", {"kw": ["a&b é"]}),
        ("w", "x", {"kw": ["x"]}),
        ("key words", "x", {"kw": ["x"]}),
        ("Your town", "Leeds", {"town": ["Leeds"]}),
        ("m", "7", {"m": ["7"]}),
        ("Medium", "oil", {"m": ["7"]}),
        ("Medium", "c", {"m": ["9"]}),
        ("Also sold", "no", {"sold": None}),
        ("sold", "yes", {}),
        ("Size", "Large", {"s": ["b"]}),
        ("Large", "yes", {"s": ["b"]}),
        ("c", "red, g", {"c": ["r", "g"]}),
        ("Green", "on", {"c": ["g"]}),
        ("token", "u", {"token": ["u"]}),
    ],
)
def test_a_field_is_found_and_sent_with_the_defaults_of_the_others(field, value, changed):
    expected = DEFAULTS | {"do": ["find"]} | changed
    assert query_of(FORM, **{field: value}) == {n: v for n, v in expected.items() if v}


def test_an_unknown_option_is_answered_with_the_options():
    with pytest.raises(UsageError, match=r"no option 'Ink'. It has: Any, Oil \(12\) \(7\), C\+\+"):
        submit(FORM, Medium="Ink")


def test_the_pages_own_form_comes_before_the_box_in_its_header():
    html = '<header><form action="/site"><input name=q></form></header><form><input name=q></form>'
    assert submit(html, q="x").url == "https://example.org/page?q=x"


def test_a_form_between_the_rows_of_a_table_keeps_its_fields():
    html = "<table><form action=/f><tr><td>Name<td><input name=n><input type=image name=go></table>"
    assert query_of(html, Name="x") == {"n": ["x"], "go.x": ["1"], "go.y": ["1"]}


def test_a_post_is_encoded_as_its_form_asks():
    form = '<form method=POST {}><input name="q"></form>'
    assert (
        submit(form.format('accept-charset="latin1"'), q="é€猫").body == b"q=%E9%80%26%2329483%3B"
    )
    parts = submit(form.format('enctype="multipart/form-data"'), q="é")
    assert 'name="q"\r\n\r\né\r\n'.encode() in parts.body
    assert parts.headers["Origin"] == "https://example.org"


@pytest.mark.parametrize(
    "form",
    [
        "<form method=post><input name=q><input type=password name=p><button>Go</button>",
        "<form method=post><input name=q type=email><button>Go</button>",
        "<form method=post><input name=q><button>Abonnieren</button>",
        "<form class=newsletter-form><input name=q><button>OK</button>",
        "<form method=post><input name=q><textarea name=t></textarea><button>Send</button>",
        "<form method=post><input name=q><button>Delete</button>",
        "<form method=post><input name=q><button>Save this search</button>",
        "<form method=post action=/items/delete><input name=q><button>OK</button>",
        "<form method=post><input type=hidden name=_method value=DELETE><input name=q>",
        "<form method=post><input name=q type=number><button>Add to cart</button>",
        "<form method=post><input name=q><button>Register</button>",
        "<form method=post><select name=q><option>-<option value=x>Delete all</select><button>Go",
        "<form>Bulk action <select name=q><option>-<option value=x>Publish</select><button>Filter",
    ],
)
def test_a_form_that_is_no_search_is_refused(form):
    with pytest.raises(UsageError, match="Only a search is submitted"):
        submit(form, q="x")


@pytest.mark.parametrize(
    "form",
    [
        "<form method=post action=/register/><input name=q><input type=submit>",
        "<form method=post><input name=q type=email><button>Search contacts</button>",
        "<form method=post><input name=q><button name=d>Delete</button><button>Suchen</button>",
        "<form method=post action=/post/><input name=q><button>Find a post</button>",
        "<form method=post><input name=q><button>Apply</button>",
    ],
)
def test_a_search_is_sent_whatever_it_is_a_search_of(form):
    assert submit(form, q="x").body == b"q=x"


@pytest.mark.parametrize(
    ("below", "label"),
    [
        ("<button>Go</button>", "Go"),
        ("<div></div><button>Previous</button><button>Next</button>", None),
        ("<button>Show more</button>", None),
        (f"<div>{'A bowl of glazed clay. ' * 12}<button>View</button></div>", None),
    ],
)
def test_a_search_in_no_form_is_not_sent_by_a_button_of_its_results(below, label):
    document = Document(f'<input type="search" name="q">{below}', "https://example.org/")
    button = find_search(document, {"q": "bowl"}).button
    assert (button and button.label) == label
