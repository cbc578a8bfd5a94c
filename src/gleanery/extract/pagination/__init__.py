"""Finds the way to a listing's next page, and the totals that it states.

Each kind of pager has a `*_pagers` module, whose findings `pager.Pager` weighs. The words that they
look for are in `words.toml`. Following a pager is the job of `gleanery.scrape`.
"""
