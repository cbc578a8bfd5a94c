"""The REST API. Each route parses a request, calls the workspace, and returns what that gives.

A route goes in the module of its feature, beside the model of its request body.
What it returns is a TypedDict from that feature's own `schemas.py`.
"""

from fastapi import APIRouter, Depends

from gleanery.server.api import (
    collect,
    crawls,
    datasets,
    golden,
    jobs,
    publications,
    reading,
    recipes,
    review,
    similarity,
)
from gleanery.server.api.dependencies import refuse_unknown_parameters
from gleanery.server.api.responses import PROBLEMS

router = APIRouter(
    prefix="/api", dependencies=[Depends(refuse_unknown_parameters)], responses=PROBLEMS
)
_MODULES = (
    recipes,
    datasets,
    collect,
    reading,
    crawls,
    review,
    similarity,
    golden,
    publications,
    jobs,
)
for _module in _MODULES:
    router.include_router(_module.router)
