"""The web app. Each page parses its address, calls the workspace, and fills a template."""

from pathlib import Path

from fastapi import APIRouter
from starlette.staticfiles import StaticFiles

from gleanery.server.web import (
    collect,
    crawls,
    datasets,
    golden,
    home,
    jobs,
    login,
    recipes,
    review,
    similarity,
)

router = APIRouter(include_in_schema=False)
for _part in (home, datasets, recipes, collect, crawls, review, similarity, golden, jobs, login):
    router.include_router(_part.router)

static = StaticFiles(directory=Path(__file__).with_name("static"))
