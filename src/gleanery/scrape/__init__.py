"""Scraping: turns a listing into a dataset, and keeps a recipe to do so again.

A user's `request` is run as a job (`run/`). The job learns the listing's `structure`
(`learning/`), walks its pages (`paging/`) and judges whether it got everything (`ending`). What
was learned is stored as a Source, and what was asked for as a recipe (`recipes/`), which can also
be written as a TOML file.
"""
