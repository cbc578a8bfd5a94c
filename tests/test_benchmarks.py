import json

from benchmarks import listings

TITLES = ["Dune Messiah", "The Left Hand of Darkness", "Solaris Returns", "Kindred Spirits"]


def test_the_listing_benchmark_counts_missing_items_and_wrong_fields(tmp_path, capsys):
    cards = "".join(
        f'<li><h2><a href="/b/{n}">{title}</a></h2><span class="price">${n + 5}.50</span></li>'
        for n, title in enumerate(TITLES)
    )
    (tmp_path / "books.html").write_text(f"<main><ul>{cards}</ul></main>")
    items = [{"title": title, "price": n + 5.5} for n, title in enumerate(TITLES)]
    items[0]["price"] = 1
    items[3]["title"] = "Not on the page"
    labels = {"url": "https://shop.example/", "items": items, "next_url": None}
    (tmp_path / "books.json").write_text(json.dumps(labels))

    listings.main([str(tmp_path), "-v"])

    printed = capsys.readouterr().out
    assert "books.html: lacks 'Not on the page'" in printed
    assert "Item F1: 0.750" in printed
    assert "Other fields right: 0.667" in printed
    assert "Next link right: 1.000" in printed
