"""Moved."""

from gleanery.core.text import Span as Span
from gleanery.core.text import first_sentence as first_sentence
from gleanery.core.text import first_sentences as first_sentences
from gleanery.core.text import sentence_spans as sentence_spans
from gleanery.core.text import shorten as shorten
