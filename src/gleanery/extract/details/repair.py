"""Moved."""

from gleanery.extract.details.plan import DetailRepair as DetailRepair
from gleanery.extract.details.plan import repair_plan as repair_plan
