import pytest
from support.catalogue import page

NAMES = "Oak frame,Pine shelf,Brass lamp,Linen cloth,Clay jug,Wool rug".split(",")


def listing(price, lang="en"):
    cards = "".join(
        f'<li><h3><a href="/item/{n}">{name}</a></h3><div class="cost">{price(n + 2)}</div></li>'
        for n, name in enumerate(NAMES)
    )
    return page(f"<ul>{cards}</ul>", lang=lang)


@pytest.mark.parametrize("ending", ["+", " mil"])
def test_a_repair_cuts_nothing_off_a_price_to_make_it_a_number(site, workspace, ending):
    site.pages["/"] = listing(lambda n: f"${n}50")
    workspace.scrape(site.url + "/", name="shop")
    site.pages["/"] = listing(lambda n: f"${n}50{ending}")
    run = workspace.run("shop")
    assert not run.complete
    assert not run.repairs


def test_a_detail_page_has_its_own_scale_and_currency(site, scrape):
    head = '<meta property="og:price:currency" content="COP">'
    site.pages["/"] = listing(lambda n: f"Lote {n} del norte", "es")
    for n, name in enumerate(NAMES):
        amount = f'<b class="monto">$ {n + 2}50</b> <i class="u">mil</i> <i class="z">a tratar</i>'
        site.pages[f"/item/{n}"] = page(f"<h1>{name}</h1><div>{amount}</div>", head, "es")
    _, rows = scrape(site.url + "/", details=True)
    assert {250_000, "COP"} <= set(rows[0].values())
