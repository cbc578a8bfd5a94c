"""Texts to vectors, by a model on this machine or by a service."""

from gleanery.ai.embedding.choice import open_embedder
from gleanery.ai.embedding.embedder import Embedder, EmbedderError

__all__ = ["Embedder", "EmbedderError", "open_embedder"]
