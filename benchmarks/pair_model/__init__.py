"""Fits the pair model of the matcher, and scores it on tables that were left out of the fit."""
