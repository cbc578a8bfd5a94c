"""The web app. Each route reads its inputs, calls the workspace, and fills a template.

There is a module of routes for each entry of the main menu. `inputs`, `responses` and
`formatting` serve them all.
"""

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
    review,
    similarity,
)

router = APIRouter(include_in_schema=False)
for _module in (home, datasets, collect, crawls, review, similarity, golden, jobs, login):
    router.include_router(_module.router)

static = StaticFiles(directory=Path(__file__).with_name("static"))
