"""Moved."""

from gleanery.extract.details.plan import Sample as Sample
from gleanery.extract.details.plan import extend_plan as extend_plan
from gleanery.extract.details.plan import find_boilerplate as find_boilerplate
from gleanery.extract.details.plan import learn_plan as learn_plan
from gleanery.extract.details.plan import unused_name as unused_name
