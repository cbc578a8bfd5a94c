"""Hub pages, works and PDFs for the tests of collecting."""

import sqlalchemy as sa

from gleanery.store.schema import metadata

BEES = "Beekeeping: hives, honey bees, their diseases and the harvest of honey."
SAILING = "Sailing: boats, sails, knots and navigation at sea."
ON_BEES = [
    "How to treat varroa mites in a honey bee colony",
    "Building a top-bar beehive from cedar",
    "Why queen bees are superseded in late summer",
    "Extracting and bottling your first honey harvest",
    "Swarm control for the backyard apiary",
]
ON_SAILING = [
    "Reefing the mainsail in a rising wind",
    "Ten knots that every sailor should know",
    "Crossing the Atlantic in a small yacht",
]
ON_NEITHER = [
    "The central bank raises interest rates again",
    "A gentle introduction to Rust lifetimes",
    "Who will win the basketball playoffs?",
    "Wedding dresses of the nineteenth century",
    "Filing your tax return as a freelancer",
]


def address(title, base="https://works.example"):
    return f"{base}/{sum(title.encode())}{len(title)}"


def hub(*titles, name="Links", base="https://works.example"):
    """Each is a title, or a title and its URL."""
    pairs = [(t, address(t, base)) if isinstance(t, str) else t for t in titles]
    items = "".join(f'<li><a href="{url}">{title}</a></li>' for title, url in pairs)
    return f"<title>{name}</title><main><ul>{items}</ul></main>"


def stored(workspace, table, *order):
    table = metadata.tables[table]
    query = sa.select(table).order_by(*table.c[order or ("url",)])
    with workspace._database.read() as connection:
        return [dict(row) for row in connection.execute(query).mappings()]


def pdf(lines, info=None, links=()):
    """One page. Each line is its size and its text; each link a line's index and a URL."""
    heights = [760 - 24 * n for n in range(len(lines))]
    drawn = "\n".join(
        f"BT /F1 {size} Tf 50 {y} Td ({text}) Tj ET"
        for (size, text), y in zip(lines, heights, strict=True)
    )
    notes = " ".join(
        f"<< /Subtype /Link /Rect [50 {heights[n] - 2} 90 {heights[n] + 9}] "
        f"/A << /URI ({url}) >> >>"
        for n, url in links
    )
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R "
        f"/Resources << /Font << /F1 5 0 R >> >> /Annots [{notes}] >>",
        f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        "<< " + " ".join(f"/{name} ({value})" for name, value in (info or {}).items()) + " >>",
    ]
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    trailer = f"trailer << /Size 7 /Root 1 0 R /Info 6 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 7\n0000000000 65535 f \n{table}{trailer}".encode("latin-1")
