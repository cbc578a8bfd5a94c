"""Learns a listing's `Structure` from the live site, and repairs one that no longer fits."""
