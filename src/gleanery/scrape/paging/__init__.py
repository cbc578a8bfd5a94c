"""Walks a listing page by page.

Each way of paging is a `by_*` module that yields a `Walk`, and `strategies` chooses among them.
A new one also needs a `Strategy` (in `scrape.structure`) and a trial by which analysis finds it
(in `scrape.learning.analyser`).
"""
