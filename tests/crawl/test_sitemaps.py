import gzip

import pytest
from support.site import Reply, in_turn
from support.venue import page, paths

ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
PLAIN = "<urlset><url><loc>SITE/a?b=1&amp;copy=2</loc></url><url><loc>SITE/é</loc></url></urlset>"
FORMS = {
    "rss": """<?xml version="1.0"?><rss version="2.0"><channel><link>SITE/blog</link>
        <item><link>SITE/a?b=1&amp;copy=2</link><enclosure url="SITE/audio"/></item>
        <item><guid>SITE/é</guid></item><item><guid isPermaLink="false">7</guid></item>
        </channel></rss>""",
    "rss 1": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://purl.org/rss/1.0/"><item><link>SITE/a?b=1&amp;copy=2</link></item>
        <item><link><![CDATA[SITE/é]]></link></item></rdf:RDF>""",
    "atom": f"""<feed {ATOM}><link rel="self" href="SITE/self"/>
        <entry><link rel="edit" href="/edit"/><link href="/a?b=1&amp;copy=2"/></entry>
        <entry><link rel='alternate' href='SITE/é'/></entry></feed>""",
    "prefixed atom": """<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry>
        <a:link href="/a?b=1&amp;copy=2"/></a:entry><a:entry><a:link href="/é"/></a:entry>
        </a:feed>""",
    "prefix": """<!-- <sitemapindex> --><sm:urlset xmlns:sm="s" xmlns:image="i"><sm:url>
        <sm:loc> SITE/a?b=1&copy=2 </sm:loc><image:image><image:loc>SITE/photo</image:loc>
        </image:image></sm:url><!-- <sm:url><sm:loc>SITE/old</sm:loc></sm:url> -->
        <sm:url><sm:loc xmlns="">SITE/&#233;</sm:loc></sm:url></sm:urlset>""",
    "text": "\ufeffSITE/a?b=1&copy=2\r\n\r\nSITE/é\r\n",
}


def serve(site, sitemap):
    index = "<s:sitemapindex><s:sitemap><s:loc>/map</s:loc></s:sitemap></s:sitemapindex>"
    site.pages = {"/robots.txt": f"Sitemap: {site.url}/index", "/index": index, "/map": sitemap}
    site.fallback = lambda request: page(request.path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_sitemap_gives_its_pages_and_no_more(site, workspace, form, encoding):
    text = FORMS[form].replace("SITE", site.url)
    serve(site, Reply(text.removeprefix("\ufeff" * (encoding == "utf-16")).encode(encoding)))
    crawl = workspace.crawl(site.url, extract=False)
    assert list(paths(workspace, crawl, None)) == ["/", "/a?b=1&copy=2", "/%C3%A9"]
    assert (crawl.complete, crawl.warnings) == (True, [])


@pytest.mark.parametrize("fault", ["cut off", "cut in its compression", "unavailable"])
def test_a_sitemap_that_is_lost_leaves_the_crawl_incomplete(site, workspace, fault):
    whole = PLAIN.replace("SITE", site.url).encode()
    bad = {
        "cut off": Reply(whole[:-30]),
        "cut in its compression": Reply(gzip.compress(whole)[:-20]),
        "unavailable": Reply(status=500),
    }[fault]
    serve(site, in_turn(bad, bad, bad, Reply(whole)))
    crawl = workspace.crawl(site.url, extract=False)
    assert (crawl.complete, crawl.stop_reason) == (False, "sitemap_failed")
    again = workspace.retry_crawl("latest")
    assert (again.complete, again.pages) == (True, 3)


@pytest.mark.parametrize("sitemap", [Reply(status=404), "<urlset xmlns='s'/>"])
def test_an_absent_or_empty_sitemap_loses_nothing(site, workspace, sitemap):
    serve(site, sitemap)
    assert workspace.crawl(site.url, extract=False).complete
