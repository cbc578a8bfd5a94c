"""Gets pages from the web.

`loader` turns a URL into a page and its status. Below it, `fetcher` applies one policy (robots.txt,
pacing, retries, addresses) to the three engines: `http`, `browser/` and `firecrawl`.
"""
