"""The catalogue's works in other markup, and a site whose design a test can change."""

from support.catalogue import card, next_link, page, path_of, work


def shown(n):
    return work(n) | {"price": f"${work(n)['price']:,.2f}", "n": n}


def markup(template):
    return lambda n: template.format(**shown(n))


TITLE = '<h3><a href="/works/{n}">{title}</a></h3>'
RENAMED = markup(
    '<div class="k1">' + TITLE + '<span class="k2">{artist}</span> '
    '<span class="k3">{price}</span> <span class="k4">{date}</span></div>'
)


def publish(site, numbers, card=card, size=100, pager=next_link, around="{}"):
    """List these works at /list, and return its URL."""
    numbers = list(numbers)
    pages = [numbers[at : at + size] for at in range(0, len(numbers), size)]
    for number, held in enumerate(pages, 1):
        items = around.format("".join(map(card, held)))
        site.pages[path_of(number)] = page(
            f'<div id="works">{items}</div>{pager(number, len(pages))}'
        )
    return f"{site.url}/list"


def true_rows(site, numbers):
    return [work(n) | {"link": f"{site.url}/works/{n}", "currency": "USD"} for n in numbers]


def table(site, headers, rows):
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    site.pages["/list"] = page(
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )
    return f"{site.url}/list"
