"""The pages of a made-up newsletter, whose issues link to articles on and off its subject."""

from gleanery.core.word_lists import read_text
from gleanery.server.demo.galleries import ARTISTS, Pages, document

TOPIC = "Printmaking: etching, woodcuts, lithography, presses, inks and editions of art prints."
ISSUES = ("/issues/1", "/issues/2", "/issues/3")


def newsletter() -> Pages:
    lines = read_text(__package__, "readings.txt").splitlines()
    pages, entries = {}, []
    for number, line in enumerate(lines):
        title, about = line.split("|")
        article = {"@type": "BlogPosting", "headline": title, "description": about}
        article |= {"author": ARTISTS[number].name, "datePublished": f"2025-03-{number + 1:02}"}
        pages[f"/articles/{number}"] = document(title, f"<p>{about}</p>", article)
        entries.append(f'<li><a href="/articles/{number}?utm_source=letter">{title}</a> – {about}')
    for number, path in enumerate(ISSUES):
        chosen = dict.fromkeys([*entries[number :: len(ISSUES)], entries[0]])
        pages[path] = document(
            f"The Proof newsletter, issue {number + 1}", f"<ul>{''.join(chosen)}</ul>"
        )
    return pages
