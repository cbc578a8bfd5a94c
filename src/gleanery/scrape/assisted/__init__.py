"""Recon with a language model."""
