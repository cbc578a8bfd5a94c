"""Asks the user about doubtful pairs, and learns from the answers."""
