"""Finds the items and fields of a listing page, and reads its rows."""
