import io
from pathlib import Path

import openpyxl
import pytest
from support.hubs import stored

from gleanery import NotFoundError, UsageError

A, B = "https://a.example.org/list?x=1,2&copy=3", "https://b.example.org/"
LISTS = {
    "plain.txt": f"# hubs\n\n{A}  # the best\n  b.example.org\n",
    "notes.txt": f"1. Ada's list: {A}.\n- <{B}>\n",
    "headed.csv": f'Name,Logo,URL\nAda,https://c.example.org/a.png,"{A}"\nBo,,b.example.org\n',
    "bare.csv": f"Ada;{A}\nBo;{B}\n",
    "one_column.csv": f"url\n{A}\n{B}\n",
    "declared.csv": f"sep=|\nAda|{A}\nBo|{B}\n",
    "sitemap.xml": f"<urlset><url><loc><![CDATA[{A}]]></loc></url><url><loc>{B}</loc></url>",
    "tabs": f"{A}\tAda\n{B}\tBo\n",
    "notes.md": f'# Hubs\nSome prose.\n\n- [https://c.example.org]({A} "Ada") ![](https://c.example.org/p)'
    f"\n<!-- https://c.example.org -->\n\n[bo]: {B}\n",
    "bookmarks.html": "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><H3>Hubs</H3>\n<DL><p>"
    f'<DT><A HREF="{A}" ICON_URI="https://c.example.org/i">Ada</A>\n'
    f'<DT><A HREF="{B}">Bo</A></DL></DL>',
    "feeds.opml": '<?xml version="1.0"?><opml><body><outline text="Folder">'
    f'<outline text="a > b" htmlUrl="https://c.example.org" xmlUrl="{A.replace("&", "&amp;")}"/>'
    f"<outline type='link' url='{B}'/></outline></body></opml>",
    "list.json": f'[{{"url": "{A}", "icon": "https://c.example.org/i"}}, "b.example.org"]',
}


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_lists_are_read_as_people_have_them(workspace, name, encoding, newline):
    Path(name).write_text(LISTS[name], encoding, newline=newline)
    report = workspace.add(name)
    assert (report["added"], report["invalid"]) == ([A, B], [])


@pytest.mark.parametrize("name", LISTS)
def test_a_list_with_no_name_is_known_by_what_it_holds(workspace, name):
    assert workspace.add(io.StringIO(LISTS[name]))["added"] == [A, B]


def test_a_workbook_gives_its_urls_with_their_labels(workspace):
    book = openpyxl.Workbook()
    for row in (["Hubs"], ["Link", "Source"], [A, "Ada"], [B, None], ["later", "Cy"]):
        book.active.append(row)
    book.save("hubs.xlsx")
    report = workspace.add(Path("hubs.xlsx"))
    assert [(row["url"], row["source"]) for row in stored(workspace, "collect_sources")] == [
        (A, "Ada"),
        (B, None),
    ]
    assert [entry["place"] for entry in report["invalid"]] == ["row 5 of hubs.xlsx"]


def test_the_report_tells_what_was_added_known_and_no_url(each_workspace):
    each_workspace.add(B, source="first")
    lines = [A, "http://www.b.example.org/?utm_source=x", A, "todo", "ada@b.example.org"]
    lines += [
        "notes.txt",
        "ftp://b.example.org/",
        "https://ada:secret@c.example.org/",
        B + "x" * 2000,
    ]
    report = each_workspace.add(io.StringIO("\n".join(lines)), source="second")
    assert (report["added"], report["existing"]) == ([A], [B, A])
    assert [entry["place"][:6] for entry in report["invalid"]] == [
        f"line {n}" for n in range(4, 10)
    ]
    assert "secret" not in str(report)
    rows = stored(each_workspace, "collect_sources", "added_at")
    assert [(row["url"], row["source"], row["status"]) for row in rows] == [
        (B, "first", "new"),
        (A, "second", "new"),
    ]
    unset = ("processed_at", "data", "error", "preprocessing_stats")
    assert [rows[0][name] for name in unset] == [None] * 4


@pytest.mark.parametrize("name", ["hubs.txt", "hubs.md", "lists/hubs.csv", "./hubs"])
def test_a_missing_file_is_not_taken_for_a_site(workspace, name):
    with pytest.raises(UsageError, match="No such file"):
        workspace.add([B, name])
    assert stored(workspace, "collect_sources") == []


def test_links_for_the_reading_list_are_added_and_removed_by_hand(workspace):
    workspace.add(["arxiv.org/pdf/2401.05566v2", B], phase="classify")
    assert workspace.remove(B, phase="classify") == [B]
    assert [row["link"] for row in workspace.rows("collected")] == [
        "https://arxiv.org/abs/2401.05566"
    ]
    with pytest.raises(NotFoundError, match="no source"):
        workspace.remove("arxiv.org/abs/2401.05566")
    with pytest.raises(UsageError, match="no phase 'read'"):
        workspace.add(B, phase="read")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_works_are_added_by_number_and_from_bibtex(workspace, line_end):
    Path("works.bib").write_text(
        "@article{a,\n url={https://a.example/x\\_y},\n doi = {10.1000/1}}\n"
        '@misc{b, title={T}, eprint = "2401.05566"}\n@book{c, title={No address}}\n',
        newline=line_end,
    )
    report = workspace.add(["works.bib", "doi:10.1000/2", "10.1000/3.ab", "arXiv:2402.00001v2"])
    assert report["added"] == [
        "https://a.example/x_y",
        "https://arxiv.org/abs/2401.05566",
        "https://doi.org/10.1000/2",
        "https://doi.org/10.1000/3.ab",
        "https://arxiv.org/abs/2402.00001",
    ]
    assert [entry["place"] for entry in report["invalid"]] == ["entry c of works.bib"]


def test_a_list_labels_and_removes_what_it_added(workspace):
    Path("hubs.txt").write_text("a.example/1\na.example/2\n")
    workspace.add("hubs.txt")
    workspace.add("hubs.txt", source="Mail")
    assert [row["label"] for row in workspace.collect_status()["sources"]["by_label"]] == ["Mail"]
    assert len(workspace.remove("hubs.txt")) == 2
