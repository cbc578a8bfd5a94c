"""Finds the way to a listing's next page, and the totals that it states.

The words that are looked for are in `words.toml`. Following a pager is the job of `scrape.paging`.
"""
