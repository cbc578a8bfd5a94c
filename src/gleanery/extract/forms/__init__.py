"""Reads a page's forms, tells a search from a login and the rest, and works out what each sends."""
