"""Moved."""

from gleanery.extract.proposals import FieldEditor as FieldEditor
from gleanery.extract.proposals import ProposedField as ProposedField
from gleanery.extract.proposals import ShortText as ShortText
from gleanery.extract.proposals import to_field_name as to_field_name
