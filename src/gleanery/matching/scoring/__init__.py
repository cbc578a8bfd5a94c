"""Turns a pair's evidence into the log-odds that its rows are one thing."""
