import pytest
from support.catalogue import page, titles

from gleanery import read_listing

CELLS = {
    "del and ins": "<del>${old}.00</del> <ins>${new}.00</ins>",
    "bare new price": "<s>${old}.00</s> ${new}.00",
    "new price first": "<b>${new}.00</b> <strike>${old}.00</strike>",
    "no currency": "<del>{old}.00</del> <ins>{new}.00</ins>",
}


def read_table(headers, cells):
    rows = "".join(
        f'<tr><td><a href="/item/{n}">{title}</a></td><td>{cell}</td></tr>'
        for n, (title, cell) in enumerate(zip(titles(len(cells)), cells, strict=True))
    )
    head = "".join(f"<th>{header}</th>" for header in ("Name", *headers))
    html = page(f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>")
    return read_listing(html, "https://shop.example/list").items


@pytest.mark.parametrize("header", ["Price", "Preis"])
@pytest.mark.parametrize("reduced", [range(6), (1, 4)], ids=["all", "some"])
@pytest.mark.parametrize("cell", CELLS)
def test_a_header_names_the_price_that_is_asked_now(cell, reduced, header):
    sign = "$" * ("$" in CELLS[cell])
    cells = [
        CELLS[cell].format(old=50 + n, new=30 + n) if n in reduced else f"{sign}{30 + n}.00"
        for n in range(6)
    ]
    name = header.lower()
    assert [(row[name], row.get(f"old_{name}")) for row in read_table([header], cells)] == [
        (30 + n, 50 + n if n in reduced else None) for n in range(6)
    ]


@pytest.mark.parametrize(
    "mark", ['class="old-price"', 'class="line-through"', 'style="text-decoration: line-through"']
)
def test_a_class_or_a_style_marks_the_former_price(mark):
    cells = [f"<span {mark}>${50 + n}.00</span> <span>${30 + n}.00</span>" for n in range(6)]
    first = read_table(["Price"], cells)[0]
    assert (first["price"], first["old_price"]) == (30, 50)


@pytest.mark.parametrize(("header", "name"), [("RRP", "rrp"), ("Price", "old_price")])
def test_a_column_of_struck_out_prices_is_kept(header, name):
    cells = [f"<del>${50 + n}.00</del></td><td>${30 + n}.00" for n in range(6)]
    first = read_table([header, "Offer"], cells)[0]
    assert (first[name], first["offer"]) == (50, 30)
