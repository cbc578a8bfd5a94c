"""The REST API. Each route parses, calls the workspace, and presents."""

from fastapi import APIRouter, Depends

from gleanery.server.api import collect, crawls, datasets, golden, jobs, recipes, review, similarity
from gleanery.server.api.asking import refuse_unknown_parameters
from gleanery.server.api.errors import PROBLEMS

router = APIRouter(
    prefix="/api", dependencies=[Depends(refuse_unknown_parameters)], responses=PROBLEMS
)
for _part in (recipes, datasets, collect, crawls, review, similarity, golden, jobs):
    router.include_router(_part.router)
