"""Learns a listing's `Structure` from the live site, with or without a language model."""
