"""Crawls a site, breadth first, into stored pages.

The `job` takes URLs from the `frontier`, has the `downloader` fetch and parse them, and passes each
result through `page_checks` to the `pipeline`, which stores the page and queues its links.
"""
