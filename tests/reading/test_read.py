import io
import json
from pathlib import Path

import pypdf
import pytest
from support.assistant import assistant
from support.hubs import pdf
from support.server import served
from support.site import Reply, redirect
from support.text_pages import H1, ONE, PAGES, TEXT, TITLE, TWO, framed

from gleanery import GleaneryError, UsageError, read_page
from gleanery.reading.local import find_file

POST = PAGES["wordpress"].html
URL = "https://skerry.example/a.pdf"
REPORT = [
    (20, TITLE),
    (10, "Ines Varga"),
    (10, "5 March 2024"),
    (14, "The pier"),
    (10, "Engineers say that the pier needs new piles, which can-"),
    (10, "not be driven before the calm season."),
    (10, "- Oak"),
    (10, "- Steel <b>"),
]


def bound(*files, password=None, scan=False):
    """The pages of several PDFs in one, perhaps with a last page that is only a picture."""
    writer = pypdf.PdfWriter()
    for file in files:
        writer.append(io.BytesIO(file))
    if scan:
        picture = pypdf.generic.DecodedStreamObject()
        picture.set_data(b"BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI")
        writer.add_blank_page(612, 792).replace_contents(picture)
    if password:
        writer.encrypt(password)
    writer.write(stream := io.BytesIO())
    return stream.getvalue()


def test_a_page_is_read_at_the_address_where_it_ends_up(site, workspace):
    site.pages = {
        "/old": redirect("/news/"),
        "/news/": framed(f"{H1}{TEXT}<p>A <a href=map>map</a>."),
    }
    site.pages["/news/"] = site.pages["/news/"].replace("<p>A ", "<p>There is also a ")
    page = workspace.read(f"{site.url}/old")
    assert (page.url, page.title) == (f"{site.url}/news/", TITLE)
    assert f"[map]({site.url}/news/map)" in page.markdown


def test_robots_txt_is_obeyed_unless_the_user_says_otherwise(site, workspace):
    site.pages = {"/robots.txt": "User-agent: *\nDisallow: /", "/a": POST}
    with pytest.raises(GleaneryError, match=r"robots\.txt"):
        workspace.read(f"{site.url}/a")
    assert site.paths == []
    assert ONE in workspace.read(f"{site.url}/a", ignore_robots=True).markdown


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Gone", 404), "404"),
        ("<title>Page not found</title><h1>Page not found</h1>", "no such page"),
        (Reply(b"\x89PNG", headers={"Content-Type": "image/png"}), "image/png"),
        (Reply(pdf(REPORT)[:-200]), "cut off"),
    ],
)
def test_what_is_not_the_page_is_an_error(site, workspace, reply, cause):
    site.pages["/a"] = reply
    with pytest.raises(GleaneryError, match=cause):
        workspace.read(f"{site.url}/a")


def test_a_page_that_scripts_build_is_read_in_the_browser(site, workspace, chromium):
    script = f"app.innerHTML = {json.dumps(H1 + TEXT)}"
    site.pages["/a"] = f"<title>{TITLE}</title><div id=app></div><script>{script}</script>"
    assert ONE in workspace.read(f"{site.url}/a").markdown


def test_markdown_that_a_site_serves_stays_as_it_is(site, workspace):
    text = f"# Notes\n\n{ONE}\n\n* [a](b)"
    site.pages["/a.md"] = Reply(text, headers={"Content-Type": "text/markdown"})
    page = workspace.read(f"{site.url}/a.md")
    assert (page.title, page.markdown) == ("Notes", text)


def test_a_pdf_gets_headings_paragraphs_and_lists(site, workspace):
    site.pages["/a"] = Reply(pdf(REPORT, links=[(6, "https://oak.example/")]))
    page = workspace.read(f"{site.url}/a")
    assert (page.title, page.authors, page.date) == (TITLE, ["Ines Varga"], "2024-03-05")
    assert page.markdown == (
        f"# {TITLE}\n\nInes Varga\n\n5 March 2024\n\n## The pier\n\n{TWO}\n\n"
        "- Oak [link](https://oak.example/)\n- Steel \\<b>"
    )


def test_whoever_saved_a_pdf_and_when_are_not_its_author_and_date():
    page = read_page(pdf([(10, ONE)], {"Author": "Pc Two", "CreationDate": "D:20240305"}), URL)
    assert (page.title, page.authors, page.date) == (None, None, None)


def test_running_headers_and_page_numbers_are_left_out():
    texts = (TWO, "It rained.", "It cleared.")
    pages = [pdf([(8, "Harbour Board"), (10, t), (8, f"Page {n}")]) for n, t in enumerate(texts, 1)]
    assert read_page(bound(*pages), URL).markdown == "\n\n".join(("Harbour Board", *texts))


def test_a_running_header_goes_though_it_ends_in_a_number():
    texts = ("The wind rose.", "It rained.", "It cleared.")
    pages = [[(8, "Bulletin 12"), (10, text)] for text in texts]
    pages[0].insert(1, (20, "The Pier"))
    markdown = read_page(bound(*map(pdf, pages)), URL).markdown
    assert markdown == "\n\n".join(("# The Pier", *texts))


def test_a_scanned_page_among_others_is_named():
    page = read_page(bound(pdf(REPORT), scan=True), URL)
    assert TWO in page.markdown
    assert page.warnings[0].endswith("left out: 2.")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (bound(scan=True), "scan"),
        (bound(pdf(REPORT), password="secret"), "password"),
        (b"%PDF-1.4 junk junk junk %%EOF", "cannot be read"),
        (pdf(REPORT)[:300], "cut off"),
        (b"PK\x03\x04\0\0", "not HTML"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(workspace, body, cause):
    Path("a.pdf").write_bytes(body)
    with pytest.raises(GleaneryError, match=rf"a\.pdf.*{cause}"):
        workspace.read("a.pdf")


@pytest.mark.parametrize("name", ["gone.html", "notes", "saved/page", "./a.b"])
def test_a_mistyped_file_is_not_taken_for_a_host(name):
    assert find_file(name) == Path(name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_page_links_to_the_site_that_it_came_from(workspace, encoding):
    head = '<link rel=canonical href="https://skerry.example/a/">'
    Path("a.html").write_text(framed(f"{H1}<p>{ONE} <a href=b>Café crème</a>", head), encoding)
    assert "[Café crème](https://skerry.example/a/b)" in workspace.read(Path("a.html")).markdown


def test_a_wrong_encoding_is_refused(workspace):
    Path("a.html").write_text("<p>Café", "cp1252")
    with pytest.raises(UsageError, match="not in utf-8"):
        workspace.read("a.html", encoding="utf-8")


def test_the_command_prints_or_writes_the_page(site, cli):
    Path("post.html").write_text(POST)
    assert cli("read", "post.html").stdout.startswith(f"# {TITLE}\n")
    assert not Path("workspace.db").exists()
    assert cli("read", "post.html", "-o", "post.html").returncode == 2
    site.pages["/a"] = POST
    page = json.loads(cli("read", f"{site.url}/a", "--json", "-o", "a.md").stdout)
    assert (page["authors"], page["date"]) == (["Ines Varga"], "2024-03-05")
    assert Path("a.md").read_text() == page["markdown"] + "\n"
    Path("shell.html").write_text("<div id=app></div>")
    assert cli("read", "shell.html", "-o", "a.md").returncode == 3
    assert ONE in Path("a.md").read_text()


def test_a_server_reads_pages_but_no_file(site, server):
    site.pages["/a"] = POST
    assert server.act("/read", url=f"{site.url}/a")["authors"] == ["Ines Varga"]
    Path("post.html").write_text(POST)
    assert (
        "not an http"
        in server.act("/read", 422, url=Path("post.html").absolute().as_uri())["detail"]
    )


def test_a_server_keeps_to_the_address_policy(site):
    site.pages["/a"] = POST
    with served() as server, assistant(server.url) as mcp:
        assert "GLEANERY_ALLOW_HOSTS" in server.act("/read", 409, url=f"{site.url}/a")["detail"]
        assert "GLEANERY_ALLOW_HOSTS" in mcp.refusal("read_page", url=f"{site.url}/a")
    assert site.requests == []


def test_an_assistant_reads_a_long_page_in_parts(site, server):
    site.pages["/a"] = framed(H1 + "".join(f"<p>Day {n}. {ONE}" for n in range(500)))
    with assistant(server.url) as mcp:
        first = mcp.call("read_page", url=f"{site.url}/a")
        rest = mcp.call("read_page", url=f"{site.url}/a", offset=first["next_offset"])
    assert rest["next_offset"] is None
    assert first["markdown"] + rest["markdown"] == read_page(site.pages["/a"], site.url).markdown
