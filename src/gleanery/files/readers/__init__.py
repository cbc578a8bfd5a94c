"""Reads files as people and their programs save them.

Start at `tables` (CSV, JSON and workbooks), `url_lists` or `taxonomy`.
"""
