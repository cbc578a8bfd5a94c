"""Lists of URLs and taxonomies, as people save them."""

from pathlib import Path

import pytest

from gleanery.files.readers.taxonomy import read_taxonomy
from gleanery.files.readers.url_lists import read_url_list


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_source_column_before_the_urls_gives_their_labels(separator):
    text = "source|url\nClub|https://a.example/\nBlog|https://b.example/\n".replace("|", separator)
    entries = read_url_list(text.encode(), "hubs.csv", wants_feeds=False).entries
    assert [(entry.text, entry.label) for entry in entries] == [
        ("https://a.example/", "Club"),
        ("https://b.example/", "Blog"),
    ]


def test_one_column_headed_source_url_keeps_the_commas_in_its_urls():
    raw = b"Source URL\nhttps://a.example/?ids=1,2\n"
    entries = read_url_list(raw, "hubs.csv", wants_feeds=False).entries
    assert [entry.text for entry in entries] == ["https://a.example/?ids=1,2"]


def test_a_taxonomy_may_be_pasted_with_its_code_fence():
    Path("topics.yaml").write_text("```yaml\nHealth: of bees\n```\n")
    assert read_taxonomy(Path("topics.yaml")) == ([("Health", "of bees")], [])
