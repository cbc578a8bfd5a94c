"""Dates and times, in the languages that Unicode's CLDR knows.

`cells` reads a short text that must be one date as a whole, so it can accept any year and the
months of any language. `text` and `clocks` search running text, where those would be false alarms.
Both take their words from `words`, and build their results from `calendars` and `time_zones`.
"""
