"""Listings that are read as data: an address that is JSON, a feed or CSV, or a site's own API.

`loading` gets and parses an answer. `address` learns a data address, and `discovery` finds the
API behind a page. `check` tries either before a rerun, and `paging.by_api` walks it.
"""
