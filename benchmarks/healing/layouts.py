"""The templates of a listing's pages: its items as described, as a table or as cards, and the
navigation, sidebar, pager and footer around them.
"""

from random import Random

from benchmarks.healing.listing import Listing
from benchmarks.healing.markup import Node, map_nodes, parse, restyle
from benchmarks.healing.values import Row

# A card, and one fact on it.
CARDS = [
    ("div.cards[each[article.card[h3.card-title[{}] dl.facts[{}]]]]", "(dt['{}'] dd[{}])"),
    ("ul.tiles[each[li.tile[div.tile-head[{}] div.tile-body[{}]]]]", "p['{}: ' {}]"),
    ("div.deck[each[div.panel[h2[{}] {}]]]", "div.stat[span.stat-key['{}'] span.stat-value[{}]]"),
    ("section.grid[each[div.box[header[strong[{}]] ul[{}]]]]", "li[b['{}:'] {}]"),
]


def own_layout(listing: Listing) -> Node:
    return parse(f"{listing.box}[each[{listing.item}]]") if listing.item else as_table(listing)


def as_table(listing: Listing) -> Node:
    box = "table.listing" if listing.item else listing.box
    named = listing.classes == "semantic" and "." in box
    heads = " ".join(f"th[{name}]" for name in listing.fields)
    cells = " ".join(
        f"td{f'.col-{name}' if named else ''}[{_value(listing, name)}]" for name in listing.fields
    )
    return parse(f"{box}[thead[tr[{heads}]] tbody[each[tr[{cells}]]]]")


def as_cards(listing: Listing, rng: Random) -> Node:
    if listing.item and not listing.box.startswith("table"):
        return own_layout(listing)
    card, fact = rng.choice(CARDS)
    facts = " ".join(
        fact.format(field.label, _value(listing, name))
        for name, field in listing.fields.items()
        if name != listing.lead
    )
    return parse(card.format(_value(listing, listing.lead), facts))


def _value(listing: Listing, name: str) -> str:
    field = listing.fields[name]
    if field.kind.look == "image":
        return f"img[{name}]"
    if field.kind.look == "list":
        return f"{'a' if field.link else 'span'}*,[{name}]"
    return f"a[{name}]" if field.link else name


PATH = "/listing"
WORDS = {
    "en": "Home|Browse|About us|Help|Sign in|Privacy|Terms of use|Contact|Popular|Previous|Next",
    "de": "Start|Themen|Über uns|Hilfe|Anmelden|Datenschutz|AGB|Impressum|Beliebt|Zurück|Weiter",
    "fr": "Accueil|Rubriques|À propos|Aide|Connexion|Vie privée|CGU|Contact|À la une|Précédent|"
    "Suivant",
    "ja": "ホーム|カテゴリ|会社概要|ヘルプ|ログイン|個人情報|利用規約|お問い合わせ|人気|前へ|次へ",
}
FRAMES = [
    """body[header.site-header[nav.main-nav[ul.menu[MENU]]]
    div.layout[main.content[h1.page-title[HEADING] ITEMS PAGER] SIDEBAR]
    footer.site-footer[ul.footer-links[LEGAL] p.copyright['© 2025 Example']]]""",
    """body[div.topbar[ul.nav[MENU]] div.container[SIDEBAR
    div.results[h2.section-title[HEADING] ITEMS PAGER]]
    div.footer[ul.legal[LEGAL] small['© 2025 Example']]]""",
]


def page_path(page: int) -> str:
    return PATH if page == 1 else f"{PATH}?page={page}"


def build_body(listing: Listing, items: Node, page: int, popular: list[Row], seed: str) -> Node:
    """A page's body. One seed gives one look, so that only a redesign changes it."""
    rng, words = Random(seed), WORDS[listing.language].split("|")
    links = [_link(word, f"/info/{place}") for place, word in enumerate(words[:8])]
    entries = [Node("li", ("nav-item",), (link,)) for link in links]
    parts = {
        "MENU": Node("phrase", children=tuple(entries[:5])),
        "LEGAL": Node("phrase", children=tuple(entries[5:])),
        "HEADING": listing.heading,
        "PAGER": _pager(page, listing.pages, *words[9:], numbered=rng.random() < 0.6),
        "SIDEBAR": _sidebar(listing, words[8], popular) if listing.sidebar else "",
    }
    frame = restyle(parse(rng.choice(FRAMES), parts), listing.classes, seed)
    return map_nodes(frame, lambda node: items if node.field == "ITEMS" else node)


def _link(text: str, href: str, *classes: str) -> Node:
    return Node("a", classes, (text,), (("href", href),))


def _pager(page: int, pages: int, back: str, on: str, *, numbered: bool) -> Node | str:
    if pages == 1:
        return ""
    links = [_link(f"‹ {back}", page_path(page - 1), "prev")] if page > 1 else []
    for each in range(1, pages + 1) if numbered else ():
        link = _link(str(each), page_path(each), "page-link")
        links.append(Node("span", ("current",), link.children) if each == page else link)
    if page < pages:
        links.append(_link(f"{on} ›", page_path(page + 1), "next"))
    return Node("div", ("pagination",), tuple(links))


def _sidebar(listing: Listing, heading: str, popular: list[Row]) -> Node:
    leads = [row[listing.lead] for row in popular]
    entries = [Node("li", children=(_link(v.text, v.link) if v.link else v.text,)) for v in leads]
    box = Node("ol", ("popular",), tuple(entries))
    return parse("aside.sidebar[h3[HEADING] BOX]", {"HEADING": heading, "BOX": box})
