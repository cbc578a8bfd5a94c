"""What stands around the items: navigation, a sidebar, a pager and a footer."""

from random import Random

from benchmarks.healing.listing import Listing
from benchmarks.healing.markup import Node, parse
from benchmarks.healing.restyling import mapped, restyled
from benchmarks.healing.values import Row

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


def address(page: int) -> str:
    return PATH if page == 1 else f"{PATH}?page={page}"


def furnished(listing: Listing, items: Node, page: int, popular: list[Row], seed: str) -> Node:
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
    frame = restyled(parse(rng.choice(FRAMES), parts), listing.classes, seed)
    return mapped(frame, lambda node: items if node.field == "ITEMS" else node)


def _link(text: str, href: str, *classes: str) -> Node:
    return Node("a", classes, (text,), (("href", href),))


def _pager(page: int, pages: int, back: str, on: str, *, numbered: bool) -> Node | str:
    if pages == 1:
        return ""
    links = [_link(f"‹ {back}", address(page - 1), "prev")] if page > 1 else []
    for each in range(1, pages + 1) if numbered else ():
        link = _link(str(each), address(each), "page-link")
        links.append(Node("span", ("current",), link.children) if each == page else link)
    if page < pages:
        links.append(_link(f"{on} ›", address(page + 1), "next"))
    return Node("div", ("pagination",), tuple(links))


def _sidebar(listing: Listing, heading: str, popular: list[Row]) -> Node:
    leads = [row[listing.lead] for row in popular]
    entries = [Node("li", children=(_link(v.text, v.link) if v.link else v.text,)) for v in leads]
    box = Node("ol", ("popular",), tuple(entries))
    return parse("aside.sidebar[h3[HEADING] BOX]", {"HEADING": heading, "BOX": box})
