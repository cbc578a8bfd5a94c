"""Pages of a made-up venue."""

import json


def page(title, body="", *links, head=""):
    anchors = " ".join(f'<a href="{link}">more</a>' for link in links)
    top = f"<html lang=en><head><title>{title}</title>{head}</head>"
    return f"{top}<body><h1>{title}</h1>{body}<p>{anchors}</p></body></html>"


def marked(name, start="2031-03-04T19:30", *links, **more):
    """An event's page with JSON-LD."""
    event = {"@context": "https://schema.org", "@type": "Event", "name": name, "startDate": start}
    script = f'<script type="application/ld+json">{json.dumps(event | more)}</script>'
    return page(name, "", *links, head=script)


def paths(workspace, crawl, status):
    listed = workspace.crawl_pages(crawl.job_id, status=status)
    return {"/" + one["url"].split("/", 3)[3]: one["error"] for one in listed}
