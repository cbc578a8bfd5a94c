"""Turns displayed text into typed values: numbers, prices, dates and time zones.

`numbers` and `dates.cells` give every possible reading of one cell, and `columns` picks one.
"""
